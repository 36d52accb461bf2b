"""The report: one HTML file on a network and its verification.

`findings` and `curves` run what the report shows; `pictures`, `plots`, `overview`, `portrait` and
`solutions` draw it; `schematic` picks a neuron to draw; and `page` fills the templates.
"""

from hopfab.report.page import render

__all__ = ["render"]
