"""The report: one HTML file on a network and its verification.

`findings` runs what the report shows, `pictures` and `plots` draw it, and `page` fills the
templates.
"""

from hopfab.report.page import render

__all__ = ["render"]
