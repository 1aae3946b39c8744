"""PNG on white, with its true size recorded as pixels per inch."""

import io
import math
from itertools import groupby

import numpy as np
from PIL import Image

from inkd.brush.raster import Pixels, paint
from inkd.brush.texture import BLEED_WIDTHS, STEP_MM, brush_stroke
from inkd.formats.document import Document, WriteOptions
from inkd.formats.drawing import Drawing, draw
from inkd.formats.units import MM_PER
from inkd_protocols.ink import InkError, Rows

DEFAULT_DPI = 200
LEGIBLE_DPI = 50  # the default gives way this far to fit a large picture
MAX_PIXELS = 50_000_000
MAX_PIXEL_VISITS = 2e9  # a few seconds' painting, and a hundred times a dense page's


def encode(document: Document, options: WriteOptions) -> bytes:
    drawing = draw(document.sheets[0])
    dpi = _dpi(drawing.size_mm, options.dpi)
    file = io.BytesIO()
    rasterise(drawing, dpi / MM_PER["in"]).save(file, "PNG", dpi=(dpi, dpi), compress_level=3)
    return file.getvalue()


def _dpi(size_mm: Rows, asked: float | None) -> float:
    most = math.floor(MM_PER["in"] * math.sqrt(MAX_PIXELS / size_mm.prod()))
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
    if pixel_visits(drawing, pixels_per_mm) > MAX_PIXEL_VISITS:
        raise InkError("there is too much ink to paint at this size; write a PDF, or lower --dpi")
    # Grey takes a third of the memory and the time.
    is_grey = all(color[1:3] == color[3:5] == color[5:7] for color in set(drawing.colors))
    paper = np.full((height, width, 1 if is_grey else 3), 255, np.uint8)
    lay(drawing, paper, drawing.corner_mm, pixels_per_mm)
    return Image.fromarray(paper[:, :, 0] if is_grey else paper)


def lay(drawing: Drawing, paper: Pixels, corner_mm: Rows, per_mm: float, seed: int = 0) -> None:
    """Adds the ink to paper that begins at this corner. `seed` is the first stroke's number."""
    discs_mm, bounds = drawing.trails
    discs = (discs_mm - np.array([*corner_mm, 0])) * per_mm
    rgba = bytes.fromhex("".join(color[1:] for color in drawing.colors))
    colors = np.frombuffer(rgba, np.uint8).reshape(-1, 4)[:, 3 - paper.shape[2] :].astype(float)
    for is_brushed, run in groupby(range(len(colors)), drawing.brushed.__contains__):
        numbers = list(run)
        if not is_brushed:
            paint(paper, discs, bounds[numbers[0] : numbers[-1] + 2], colors[numbers[0] :])
            continue
        for n in numbers:
            (brush, samples), trail = drawing.brushed[n], discs_mm[bounds[n] : bounds[n + 1]]
            brush_stroke(paper, corner_mm, per_mm, trail, samples, brush, colors[n], seed + n)


def pixel_visits(drawing: Drawing, per_mm: float) -> float:
    """About how much work the ink is to paint."""
    discs, bounds = drawing.trails.discs * per_mm, drawing.trails.bounds
    lengths = np.hypot(*np.diff(discs[:, :2], axis=0, append=discs[-1:, :2]).T)
    lengths[bounds[1:] - 1] = 0
    spans = 2 * np.maximum(discs[:, 2], np.roll(discs[:, 2], -1)) + 1
    visits = np.minimum(spans * (lengths + spans), drawing.size_mm.prod() * per_mm**2).sum()
    if drawing.brushed:
        step = STEP_MM * per_mm
        swept = (1 + lengths / step) * (spans * (1 + 2 * BLEED_WIDTHS) + step + 4) ** 2
        for n in drawing.brushed:
            own = slice(bounds[n], bounds[n + 1])
            visits += swept[own].sum() + np.ptp(discs[own, :2], axis=0).prod()
    return float(visits)
