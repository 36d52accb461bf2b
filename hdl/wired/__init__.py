"""Networks whose weights are wiring: layers of adders, and a memory that feeds one back."""
