"""States and weights as PNG images, one pixel for each value, inside ``data:`` addresses."""

import base64
import io
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from hopfab.golden.patterns import States

POSITIVE, NEGATIVE = "#2f7fe0", "#e8762c"
"""The colours of signs, which show on a light page and on a dark one."""

PAPER = "#eef0f4"
"""The colour of -1 in a state, on either page."""

# Indexed by (state is +1) + 2 * (state is wrong); the last fills out a folded row.
_STATE_COLOURS = (PAPER, "#1d2433", "#ffb9b0", "#d92d20", "#00000000")
_SHADES = 127


@dataclass(frozen=True)
class Picture:
    address: str
    width: int
    height: int


def state(values: States, shape: tuple[int, int] | None, wanted: States | None = None) -> Picture:
    """A state, red where it differs from ``wanted``. Without a shape it is folded to a square."""
    indices = (values > 0) + 2 * (values != (values if wanted is None else wanted))
    height, width = shape or folded(len(values))
    padding = 0, height * width - len(values)
    indices = np.pad(indices, padding, constant_values=len(_STATE_COLOURS) - 1)
    palette = [ImageColor.getcolor(colour, "RGBA") for colour in _STATE_COLOURS]
    return _png(indices.reshape(height, width), np.array(palette))


def folded(units: int) -> tuple[int, int]:
    """The height and width in which a row that is no picture is drawn."""
    width = math.isqrt(units - 1) + 1
    return -(-units // width), width


def matrix(weights: NDArray[np.int16], peak: int) -> Picture:
    """A colour for each sign, from clear at zero to solid at ±``peak``."""
    shades = np.arange(-_SHADES, _SHADES + 1)
    hues = np.where(shades[:, None] < 0, ImageColor.getrgb(NEGATIVE), ImageColor.getrgb(POSITIVE))
    palette = np.column_stack([hues, np.abs(shades) * 255 // _SHADES])
    return _png(np.rint(weights / max(peak, 1) * _SHADES) + _SHADES, palette)


def _png(indices: NDArray[np.number], palette: NDArray[np.integer]) -> Picture:
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(palette.astype(np.uint8).tobytes(), "RGBA")
    image.save(buffer := io.BytesIO(), "PNG")
    return Picture(
        f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}", *image.size
    )
