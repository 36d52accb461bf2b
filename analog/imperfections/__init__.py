"""What a real circuit has that the design has not, and what that does to its memories."""
