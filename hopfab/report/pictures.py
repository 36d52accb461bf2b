"""States and weights as small images, a pixel or a bar for each value, in ``data:`` addresses."""

import base64
import io
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from hopfab.golden.fixed import Reals
from hopfab.golden.network.graded import MATCH

POSITIVE, NEGATIVE = "#2f7fe0", "#e8762c"
"""The colours of signs, which show on a light page and on a dark one."""

PAPER = "#eef0f4"
"""The colour of -1 in a state, on either page."""

_INK, _PINK, _RED = "#1d2433", "#ffb9b0", "#d92d20"
_SHADES = 127
_MOST_BARS = 16


@dataclass(frozen=True)
class Picture:
    address: str
    width: int
    height: int


def state(
    values: NDArray[Any], shape: tuple[int, int] | None, wanted: NDArray[Any] | None = None
) -> Picture:
    """A state, red where it does not match ``wanted``.

    Without a shape, a few graded outputs are drawn as bars, and anything else is folded square.
    """
    wanted = values if wanted is None else wanted
    wrong = np.abs(values - wanted) > MATCH
    if not shape and as_bars(values):
        return _bars(values, wanted, wrong)
    indices = np.rint((values.clip(-1, 1) + 1) / 2 * (_SHADES - 1)) + _SHADES * wrong
    palette = np.vstack([_ramp(PAPER, _INK), _ramp(_PINK, _RED), np.zeros(4)])
    height, width = shape or folded(len(values))
    indices = np.pad(indices, (0, height * width - len(values)), constant_values=len(palette) - 1)
    return _png(indices.reshape(height, width), palette)


def as_bars(values: NDArray[Any]) -> bool:
    """Whether states like these, if they are no pictures, are drawn as bars."""
    return values.dtype.kind == "f" and values.shape[-1] <= _MOST_BARS


def folded(units: int) -> tuple[int, int]:
    """The height and width in which a row that is no picture is drawn."""
    width = math.isqrt(units - 1) + 1
    return -(-units // width), width


def matrix(weights: NDArray[Any], peak: float) -> Picture:
    """A colour for each sign, from clear at zero to solid at ±``peak``."""
    shades = np.arange(-_SHADES, _SHADES + 1)
    hues = np.where(shades[:, None] < 0, ImageColor.getrgb(NEGATIVE), ImageColor.getrgb(POSITIVE))
    palette = np.column_stack([hues, np.abs(shades) * 255 // _SHADES])
    return _png(np.rint((weights / (peak or 1)).clip(-1, 1) * _SHADES) + _SHADES, palette)


def address(kind: str, image: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def _ramp(low: str, high: str) -> Reals:
    ends = (np.array(ImageColor.getcolor(colour, "RGBA")) for colour in (low, high))
    return np.rint(np.linspace(next(ends), next(ends), _SHADES))


def _bars(values: Reals, wanted: Reals, wrong: NDArray[np.bool_]) -> Picture:
    """From -1 at the bottom to +1 at the top. A line across a wrong bar marks what is wanted."""
    pitch = 2 / len(values)
    marks = ['<path d="M0 0H2" stroke="#9ba5b6" stroke-width=".02"/>']
    for unit, (value, target, off) in enumerate(zip(values, wanted, wrong, strict=True)):
        middle = pitch * (unit + 0.5)
        marks.append(
            f'<path d="M{middle:.3f} 0V{-value:.3f}" stroke="{_RED if off else _INK}" '
            f'stroke-width="{0.6 * pitch:.3f}"/>'
        )
        if off:
            marks.append(
                f'<path d="M{middle - 0.42 * pitch:.3f} {-target:.3f}h{0.84 * pitch:.3f}" '
                f'stroke="{_INK}" stroke-width=".04"/>'
            )
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -1 2 2">{"".join(marks)}</svg>'
    return Picture(address("svg+xml", svg.encode()), 1, 1)


def _png(indices: NDArray[np.number], palette: NDArray[np.number]) -> Picture:
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(palette.astype(np.uint8).tobytes(), "RGBA")
    image.save(buffer := io.BytesIO(), "PNG")
    return Picture(address("png", buffer.getvalue()), *image.size)
