"""Layers of units: their training, and their arithmetic."""
