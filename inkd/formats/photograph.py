"""Photographs and scans, as upright 8-bit pixels on an opaque ground."""

import math
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from inkd_protocols.errors import InkError

MAX_PIXELS = 120_000_000
MAX_SIDE_PX = 65_535

_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF")
_WORKING_PIXELS = 6_500_000
_LIMIT = f"is over the limit of {MAX_PIXELS // 10**6} megapixels, or {MAX_SIDE_PX:,} pixels a side"


class Photograph(NamedTuple):
    pixels: NDArray[np.uint8]  # grey or RGB, reduced if there were very many
    size: tuple[int, int]  # the upright width and height, before any reduction


def read_photograph(path: Path) -> Photograph:
    """The file's first picture. The InkError leaves naming the file to the caller."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of odd metadata, and sizes below our limit
            path.open("rb") as file,  # given a name, Pillow before 13.1 garbles a turned TIFF
            Image.open(file, formats=_FORMATS) as image,
        ):
            return _decoded(image)
    except (InkError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise InkError(f"{_LIMIT}; scale it down") from None
    except UnidentifiedImageError:
        raise InkError("is damaged, or is not a PNG, JPEG, TIFF, WebP, BMP or GIF image") from None
    except Exception as error:  # Pillow's decoders share no narrower base
        if isinstance(error, OSError) and error.strerror:
            raise InkError(f"cannot be read: {error.strerror}") from None
        raise InkError(f"is damaged or cut short: {error}") from None


def _decoded(image: Image.Image) -> Photograph:
    width, height = image.size
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE_PX:
        raise InkError(f"at {width:,} × {height:,} {_LIMIT}; scale it down")
    if (factor := _reduction(image)) > 1:
        image.draft(None, (max(width // factor, 1), max(height // factor, 1)))
    image.load()
    # Pillow turns a TIFF itself: its size is upright from the start, and loading drops the tag.
    if image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
        width, height = height, width
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        image = _eight_bit(image)
    elif image.has_transparency_data:
        image = image.convert("RGBA")
    elif image.mode == "LAB":
        image = image.getchannel("L")
    elif image.mode not in ("L", "RGB"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    if (factor := _reduction(image)) > 1:
        image = image.reduce(factor)
    return Photograph(
        np.asarray(_opaque(image) if image.mode == "RGBA" else image), (width, height)
    )


def _reduction(image: Image.Image) -> int:
    return math.ceil(math.sqrt(image.width * image.height / _WORKING_PIXELS))


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scaled by the brightest value, since 10, 12 and 14 bits are all stored as 16."""
    levels = np.array(image, np.float32)
    np.nan_to_num(levels, copy=False, posinf=0).clip(0, None, out=levels)
    levels *= 255 / (levels.max() or 1)
    return Image.fromarray(levels.round(out=levels).astype(np.uint8))


def _opaque(image: Image.Image) -> Image.Image:
    """On white, unless all that shows is pale and would vanish there."""
    counts = image.convert("L").histogram(image.getchannel("A").point(lambda a: 255 * (a > 127)))
    is_pale = sum(counts[:160]) < 0.002 * sum(counts)
    ground = Image.new("RGB", image.size, "black" if is_pale else "white")
    ground.paste(image, mask=image)
    return ground
