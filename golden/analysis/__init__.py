"""What a network does besides recall: its fixed points and cycles, under noise and under damage."""
