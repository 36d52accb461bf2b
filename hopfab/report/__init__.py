"""The report: one HTML file on a network and its verification.

`gathering` runs what it shows, `page` fills the templates, and the other modules draw.
"""

from hopfab.report.page import render

__all__ = ["render"]
