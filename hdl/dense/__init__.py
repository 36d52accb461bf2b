"""The dense core: it keeps the patterns themselves, and lets the nearest of them vote."""
