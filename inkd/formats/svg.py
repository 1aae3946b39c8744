"""SVG at true size: one filled outline per stroke, with the page's millimetres as user units."""

import numpy as np
import orjson

from inkd.brush.outline import outlines
from inkd.formats.document import Document, WriteOptions
from inkd_protocols.ink import Rows

MARGIN_MM = 5.0
EMPTY_PAGE_MM = (297.0, 210.0)
_DECIMALS = 3


def encode(document: Document, options: WriteOptions) -> bytes:
    ink = document.sheets[0].ink
    polygons = outlines([stroke.samples for stroke in ink if stroke.tool == "pen"])
    left, top, width, height = (f"{mm:.{_DECIMALS}f}" for mm in _frame_mm(polygons))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" '
        f'viewBox="{left} {top} {width} {height}" fill="#000" fill-rule="nonzero">\n'
    )
    return b"".join([opening.encode(), *map(path_element, polygons), b"</svg>\n"])


def _frame_mm(polygons: list[Rows]) -> tuple[float, ...]:
    if not polygons:
        return (0.0, 0.0, *EMPTY_PAGE_MM)
    x_mm, y_mm = np.concatenate(polygons).T
    left, top = x_mm.min() - MARGIN_MM, y_mm.min() - MARGIN_MM
    return left, top, x_mm.max() + MARGIN_MM - left, y_mm.max() + MARGIN_MM - top


def path_element(polygon: Rows) -> bytes:
    # A JSON list of numbers is valid path data: pairs after the first are line-tos.
    numbers = orjson.dumps(polygon.round(_DECIMALS).ravel(), option=orjson.OPT_SERIALIZE_NUMPY)
    return b'<path d="M%bZ"/>\n' % numbers[1:-1]
