"""Pictures, in whatever format Pillow opens. Ink is +1, and background is -1."""

import io
import re
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.limits import MAX_UNITS
from hopfab.readers.sheet import Sheet, check_size

_GRAIN = 1 / 8  # of the range from black to white; less than this among many tones is only noise
_RAW_BITMAP = re.compile(rb"P4(?:(?:\s|#[^\n]*+)++\d+){2}\s")


def read_image(path: Path, content: bytes) -> Sheet | None:
    """One row for each frame, or None if the file neither is nor is named as an image."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of metadata, and of sizes refused below
            Image.open(io.BytesIO(content)) as image,
        ):
            # A camera's further frames are previews.
            frames = [image] if image.format == "MPO" else ImageSequence.Iterator(image)
            inks = []
            for count, frame in enumerate(frames, 1):
                inks.append(ink_of(frame, str(path), count))
    except UnidentifiedImageError as error:
        if path.suffix.lower() not in Image.registered_extensions():
            return None
        raise InputError(f"{path}: not an image that can be opened; save it as PNG") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: far more than {MAX_UNITS:,} pixels; scale it down") from error
    except InputError:
        raise
    except Exception as error:  # Pillow's decoders raise nearly every kind
        raise InputError(f"{path}: the image is damaged or cut off ({error})") from error

    if len(inks) == 1 and (end := _second_bitmap(content, inks[0].shape)):
        raise InputError(f"{path}: another image starts at byte {end}; save each in its own file")
    if len({ink.shape for ink in inks}) > 1:
        raise InputError(f"{path}: its frames differ in size; save the one that is meant alone")
    height, width = inks[0].shape
    return Sheet(str(path), np.reshape(inks, (len(inks), -1)), shape=(height, width))


def _second_bitmap(content: bytes, shape: tuple[int, ...]) -> int | None:
    """Where a raw PBM file goes on to a further image, which Pillow would leave unread."""
    if header := _RAW_BITMAP.match(content):
        end = header.end() + shape[0] * -(-shape[1] // 8)
        if _RAW_BITMAP.match(content[end:].lstrip()):
            return end
    return None


def ink_of(image: Image.Image, origin: str, count: int) -> NDArray[np.bool_]:
    """The darker tone of a picture, one of ``count``. What is transparent is never ink."""
    check_size(f"{origin} ({image.width}×{image.height} pixels)", count, image.width * image.height)
    light, opacity = _tones(ImageOps.exif_transpose(image) or image)
    opaque = opacity > opacity.max() / 2
    if not opaque.any():
        return opaque
    darkest, lightest = light[opaque].min(), light[opaque].max()
    if lightest - darkest >= _GRAIN or len(np.unique(light[opaque])) == 2:
        return opaque & (light <= (darkest + lightest) / 2)
    # One tone: on transparency it is the drawing, whatever its colour.
    return np.full_like(opaque, light.mean() < 0.5) if opaque.all() else opaque


def _tones(image: Image.Image) -> tuple[Reals, Reals]:
    """Each pixel's lightness and opacity, from 0 to 1."""
    if not image.mode.startswith(("I", "F")):
        pixels = np.asarray(image.convert("RGBA").convert("LA")) / 255
        return pixels[..., 0], pixels[..., 1]
    # Pillow would clip these to 8 bits, not scale them.
    levels = np.asarray(image, np.float64)
    if not np.isfinite(levels).all():
        raise ValueError("a pixel is not a finite number")
    white = next((white for white in (1, 255) if levels.max() <= white), 65535)
    return levels / white, 1.0 * (levels != image.info.get("transparency"))
