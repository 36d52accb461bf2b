"""The files that a user takes away with a core."""
