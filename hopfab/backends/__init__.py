"""The hardware back ends: for each, recall and the files to take away."""
