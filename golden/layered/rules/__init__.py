"""Learning rules: from labelled rows or a truth table to a layered network."""
