"""The report: one HTML file on a network and its verification.

`findings`, `curves` and `labelling` run what the report shows; `pictures`, `plots`, `overview`,
`portrait`, `solutions` and `layers` draw it; `schematic` picks a neuron to draw; and `page` fills
the templates.
"""

from hopfab.report.page import render

__all__ = ["render"]
