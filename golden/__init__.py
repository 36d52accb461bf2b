"""The specification: models, learning rules and their arithmetic. Knows no hardware tool."""
