"""The report: one HTML file on a network and its verification.

`gathering` runs what it shows, `page` fills the templates, and the other modules draw.
"""
