"""Vector PDF at true size: a page for each sheet, and one filled outline for each stroke."""

import io
import math
import zlib
from itertools import pairwise

import numpy as np
import orjson
import pydyf

from inkd.brush.outline import outlines
from inkd.formats.document import GENERATED, Document, Sheet, WriteOptions
from inkd.formats.drawing import Drawing, draw
from inkd.formats.units import MM_PER

MAX_SIDE_UNITS = 14_400  # viewers refuse more, so a larger page is given larger units
_STEPS_PER_MM = 200


def encode(document: Document, options: WriteOptions) -> bytes:
    pdf = pydyf.PDF()
    if options.is_generated:
        pdf.info["Subject"] = pydyf.String(GENERATED)
    for sheet in document.sheets or [Sheet([])]:
        _add_page(pdf, draw(sheet))
    file = io.BytesIO()
    pdf.write(file)
    return file.getvalue()


def _add_page(pdf: pydyf.PDF, drawing: Drawing) -> None:
    unit_pt = math.ceil(drawing.size_mm.max() / MM_PER["pt"] / MAX_SIDE_UNITS)
    width, height = (drawing.size_mm / MM_PER["pt"] / unit_pt).tolist()
    step = 1 / MM_PER["pt"] / unit_pt / _STEPS_PER_MM
    content = b"%.12f 0 0 %.12f 0 %f cm\n%b" % (step, -step, height, _fills(drawing))
    # Not pydyf's own compression, whose level takes many times as long on digits.
    stream = pydyf.Stream([zlib.compress(content, 4)], {"Filter": "/FlateDecode"})
    pdf.add_object(stream)
    alphas = {
        f"A{alpha}": pydyf.Dictionary({"ca": alpha / 255})
        for alpha in sorted({int(color[7:], 16) for color in drawing.colors})
    }
    page = {
        "Type": "/Page",
        "Parent": pdf.pages.reference,
        "MediaBox": pydyf.Array([0, 0, width, height]),
        "UserUnit": unit_pt,
        "Resources": pydyf.Dictionary({"ExtGState": pydyf.Dictionary(alphas)}),
        "Contents": stream.reference,
    }
    pdf.add_page(pydyf.Dictionary(page))


def _fills(drawing: Drawing) -> bytes:
    corners, bounds = outlines(drawing.trails)
    steps = np.rint((corners - drawing.corner_mm) * _STEPS_PER_MM).astype(np.int64)
    parts, in_use = [], None
    for color, (first, end) in zip(drawing.colors, pairwise(bounds.tolist()), strict=True):
        if color != in_use:
            *rgb, alpha = bytes.fromhex(color[1:])
            parts.append(b"%.4f %.4f %.4f rg /A%d gs" % (*(value / 255 for value in rgb), alpha))
            in_use = color
        # Counted from the stroke's own start, the numbers are short.
        rows = orjson.dumps(
            steps[first + 1 : end] - steps[first], option=orjson.OPT_SERIALIZE_NUMPY
        )
        lines = rows[2:-2].replace(b"],[", b" l ").replace(b",", b" ")
        x, y = steps[first].tolist()
        parts.append(b"q 1 0 0 1 %d %d cm 0 0 m %b l f Q" % (x, y, lines))
    return b"\n".join(parts)
