"""Figures that stand alone as files: their look, and their PNG or SVG."""

import contextlib
import io
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

from hopfab.outputs import MARK

INK, GREY = "#1d2530", "#6b7685"

_STYLE = {
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "font.size": 10,
    "svg.hashsalt": "figure",
    "text.color": INK,
    "text.parse_math": False,  # a pattern's name may have dollar signs
    "xtick.color": GREY,
    "ytick.color": GREY,
}


def styled() -> contextlib.AbstractContextManager[None]:
    return matplotlib.style.context(["default", _STYLE])


def saved(figure: Figure, path: Path) -> bytes | str:
    """The content for ``path``, which ends in .png or .svg."""
    return png(figure) if path.suffix.lower() == ".png" else svg(figure)


def png(figure: Figure) -> bytes:
    with styled():
        figure.savefig(data := io.BytesIO(), format="png", dpi=160)
    return data.getvalue()


def svg(figure: Figure) -> str:
    metadata = {"Creator": MARK, "Date": None}
    with styled():
        figure.savefig(text := io.StringIO(), format="svg", metadata=metadata)
    return text.getvalue()
