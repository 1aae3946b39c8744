"""One page of a reMarkable tablet, in version 6 of its format, through rmscene."""

import logging
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
from rmscene.scene_items import GlyphRange, Group, Line, ParagraphStyle, Pen, PenColor, Text
from rmscene.scene_stream import UnreadableBlock, build_tree
from rmscene.scene_tree import SceneTree
from rmscene.tagged_block_common import CrdtId
from rmscene.text import TextDocument

from inkd.formats.document import Document, Frame, Look, Sheet
from inkd.formats.reading import left_out, untimed_ink
from inkd.formats.remarkable_blocks import read_blocks
from inkd.formats.units import MM_PER
from inkd_protocols.ink import InkError

MAX_PAGE_BYTES = 32_000_000
MAX_TYPED_CHARACTERS = 100_000

_HEADER = re.compile(
    rb"reMarkable \.lines file, version=(\d{1,3})|reMarkable lines with selections"
)
_SCREEN_PIXELS = (1404, 1872)
_PIXELS_PER_INCH = 226
_PAPER_PRO_PIXELS = (1620, 2160)
_PAPER_PRO_PIXELS_PER_INCH = 229
_HIGHLIGHTER_ALPHA = 0x50
_COLORS = {
    PenColor.BLACK: (0, 0, 0),
    PenColor.GRAY: (144, 144, 144),
    PenColor.WHITE: (255, 255, 255),
    PenColor.YELLOW: (251, 247, 25),
    PenColor.GREEN: (0, 255, 0),
    PenColor.PINK: (255, 192, 203),
    PenColor.BLUE: (78, 105, 201),
    PenColor.RED: (179, 62, 57),
    PenColor.GRAY_OVERLAP: (125, 125, 125),
    PenColor.HIGHLIGHT: (251, 247, 25),
    PenColor.GREEN_2: (161, 216, 125),
    PenColor.CYAN: (139, 208, 229),
    PenColor.MAGENTA: (183, 130, 205),
    PenColor.YELLOW_2: (247, 232, 81),
}
# The file does not say where typed text lies. These pixels are the rmc project's estimates.
_PAGE_ANCHOR_Y = 100
_FIRST_PARAGRAPH_Y = -88
_LIST_ITEM_HEIGHT = 35
_PARAGRAPH_HEIGHTS = {
    ParagraphStyle.BASIC: 70,
    ParagraphStyle.PLAIN: 70,
    ParagraphStyle.BOLD: 70,
    ParagraphStyle.HEADING: 150,
}

# What it cannot read is told once, in the remarks.
logging.getLogger("rmscene").setLevel(logging.CRITICAL)


def decode(data: bytes, frame: Frame) -> Document:
    if not (header := _HEADER.match(data)):
        raise InkError("is not a reMarkable page: its header is missing")
    if header[1] != b"6":
        raise InkError(
            f"is in version {(header[1] or b'2 or older').decode()} of reMarkable's format, but "
            "inkd reads only version 6, which the tablet's software 3 writes when a page is edited"
        )
    if len(data) > MAX_PAGE_BYTES:
        raise InkError(f"is over the limit of {MAX_PAGE_BYTES // 10**6} MB for a reMarkable page")
    tree = SceneTree()  # type: ignore[no-untyped-call]
    omitted: Counter[str] = Counter()
    try:
        blocks, points_by_line = read_blocks(data)
        build_tree(tree, blocks)
        anchors_y = _anchors_y(tree.root_text, omitted)
        lines = list(_lines(tree.root, 0.0, 0.0, anchors_y, omitted, set()))
    except InkError:
        raise
    except EOFError:
        raise InkError("is a reMarkable page that is cut short") from None
    except Exception as error:  # rmscene has no error of its own: it asserts, or lets one through
        raise InkError(f"is a damaged reMarkable page: {error!r:.120}") from None
    omitted["damaged or newer blocks"] = sum(isinstance(b, UnreadableBlock) for b in blocks)

    width, height = (tree.scene_info and tree.scene_info.paper_size) or _SCREEN_PIXELS
    is_pro = (width, height) == _PAPER_PRO_PIXELS
    unit_mm = frame.unit_mm or MM_PER["in"] / (
        _PAPER_PRO_PIXELS_PER_INCH if is_pro else _PIXELS_PER_INCH
    )
    paths, looks = [], []
    for line, x, y in lines:
        points = points_by_line[id(line)]
        if not len(points):
            continue
        # x is counted from the middle of the page.
        xy_mm = (points[:, :2] + (x + width / 2, y)) * unit_mm
        paths.append(np.column_stack([xy_mm, points[:, 2].clip(0, 1)]))
        widths_mm = points[:, 3].clip(0) * unit_mm
        is_writing = line.tool != Pen.SHADER and not Pen.is_highlighter(line.tool)
        looks.append(Look(_color(line), widths_mm, is_writing))
    remarks = left_out(omitted)
    if anchors_y and lines:
        remarks.append("ink beside typed text may be higher or lower than on the tablet")
    sheet = Sheet(untimed_ink(paths), looks, (width * unit_mm, height * unit_mm))
    return Document([sheet], remarks)


def _color(line: Line) -> str:
    *rgb, alpha = line.color_rgba or (*_COLORS[line.color], 0xFF)
    return "#" + bytes([*rgb, _HIGHLIGHTER_ALPHA if Pen.is_highlighter(line.tool) else alpha]).hex()


def _anchors_y(text: Text | None, omitted: Counter[str]) -> dict[CrdtId, float]:
    """The height of each typed character, since ink can be tied to one."""
    if text is None:
        return {}
    # rmscene makes an object for each, deleted ones too.
    characters = sum(i.deleted_length + len(str(i.value)) for i in text.items.sequence_items())
    if characters > MAX_TYPED_CHARACTERS:
        raise InkError(f"is over the limit of {MAX_TYPED_CHARACTERS:,} typed characters")
    anchors_y, y = {}, text.pos_y + _FIRST_PARAGRAPH_Y
    for paragraph in TextDocument.from_scene_item(text).contents:
        ids = [paragraph.start_id, *(id_ for span in paragraph.contents for id_ in span.i)]
        anchors_y.update(dict.fromkeys(ids, y))
        y += _PARAGRAPH_HEIGHTS.get(paragraph.style.value, _LIST_ITEM_HEIGHT)
        omitted["typed paragraphs"] += bool(str(paragraph).strip())
    return anchors_y


def _lines(
    group: Group,
    x: float,
    y: float,
    anchors_y: dict[CrdtId, float],
    omitted: Counter[str],
    visited: set[CrdtId],
) -> Iterator[tuple[Line, float, float]]:
    """The visible lines, each with the origin of its points."""
    if group.node_id in visited:
        raise ValueError("a layer is listed twice")
    visited.add(group.node_id)
    if not group.visible.value:
        omitted["hidden layers"] += 1
        return
    if group.anchor_id and group.anchor_origin_x:
        x += group.anchor_origin_x.value
        y += anchors_y.get(group.anchor_id.value, _PAGE_ANCHOR_Y)
    for item in group.children.values():
        if isinstance(item, Group):
            yield from _lines(item, x, y, anchors_y, omitted, visited)
        elif isinstance(item, GlyphRange):
            omitted["highlights of a PDF's text"] += 1
        elif isinstance(item, Line) and item.tool in (Pen.ERASER, Pen.ERASER_AREA):
            omitted["eraser paths"] += 1
        elif isinstance(item, Line):
            yield item, x, y
