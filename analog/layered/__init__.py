"""The circuit of a feed-forward layered network, whose inputs are driven pins."""
