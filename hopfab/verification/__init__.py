"""Hardware against the golden model."""
