"""PNG on white, with its true size recorded as pixels per inch."""

import io
import math

import numpy as np
from PIL import Image

from inkd.brush.raster import paint
from inkd.formats.document import Document, WriteOptions
from inkd.formats.drawing import Drawing, draw
from inkd_protocols.ink import InkError, Rows

MM_PER_INCH = 25.4
DEFAULT_DPI = 200
LEGIBLE_DPI = 50  # the default gives way this far to fit a large picture
MAX_PIXELS = 50_000_000
MAX_PIXEL_VISITS = 2e9  # a few seconds' painting, and a hundred times a dense page's


def encode(document: Document, options: WriteOptions) -> bytes:
    drawing = draw(document.sheets[0])
    dpi = _dpi(drawing.size_mm, options.dpi)
    file = io.BytesIO()
    rasterise(drawing, dpi / MM_PER_INCH).save(file, "PNG", dpi=(dpi, dpi), compress_level=3)
    return file.getvalue()


def _dpi(size_mm: Rows, asked: float | None) -> float:
    most = math.floor(MM_PER_INCH * math.sqrt(MAX_PIXELS / size_mm.prod()))
    dpi = asked or min(max(most, LEGIBLE_DPI), DEFAULT_DPI)
    if dpi > most:
        smaller = f", or use --dpi {most} or less" if most else ""
        raise InkError(
            f"{size_mm[0]:.0f} × {size_mm[1]:.0f} mm at {dpi:g} dpi is over the limit of "
            f"{MAX_PIXELS // 10**6} million pixels; write a PDF{smaller}"
        )
    return dpi


def rasterise(drawing: Drawing, pixels_per_mm: float) -> Image.Image:
    width, height = (max(round(mm * pixels_per_mm), 1) for mm in drawing.size_mm.tolist())
    discs = (drawing.trails.discs - np.array([*drawing.corner_mm, 0])) * pixels_per_mm
    if _pixel_visits(discs, drawing, width * height) > MAX_PIXEL_VISITS:
        raise InkError("there is too much ink to paint at this size; write a PDF, or lower --dpi")
    rgba = bytes.fromhex("".join(color[1:] for color in drawing.colors))
    colors = np.frombuffer(rgba, np.uint8).reshape(-1, 4).astype(np.float64)
    if is_grey := (colors[:, :2] == colors[:, 1:3]).all():  # a third of the memory and the time
        colors = colors[:, 2:].copy()
    paper = np.full((height, width, colors.shape[1] - 1), 255, np.uint8)
    paint(paper, discs, drawing.trails.bounds, colors)
    return Image.fromarray(paper[:, :, 0] if is_grey else paper)


def _pixel_visits(discs: Rows, drawing: Drawing, pixels: int) -> float:
    lengths = np.hypot(*np.diff(discs[:, :2], axis=0, append=discs[-1:, :2]).T)
    lengths[drawing.trails.bounds[1:] - 1] = 0
    spans = 2 * np.maximum(discs[:, 2], np.roll(discs[:, 2], -1)) + 1
    return float(np.minimum(spans * (lengths + spans), pixels).sum())
