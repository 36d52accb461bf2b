"""Figures that stand alone as files: their look, and their PNG or SVG."""

import contextlib
import io
from pathlib import Path

import matplotlib.style
from matplotlib import font_manager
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


def drawable(name: str) -> str:
    """With an escape for each character that the font would draw as an empty box."""
    glyphs = font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap()
    return "".join(each if ord(each) in glyphs else ascii(each)[1:-1] for each in name)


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
