"""Small files of other programs' formats, written here."""

import io
import json

import rmscene
from rmscene import CrdtId, LwwValue
from rmscene.crdt_sequence import CrdtSequenceItem
from rmscene.scene_items import Line, Pen, PenColor, Point

SVC = b"""5
1000 3000 500 0 900 450 200
1100 2000 510 1 900 450 1023
1200 1000 520 1 900 450 300
2000 1000 700 0 1800 600 100
2100 1000 710 1 1800 600 100
"""

UNIPEN = b""".VERSION 1.0
.COORD X Y
.X_POINTS_PER_MM 10
.Y_POINTS_PER_INCH 508
.X_DIM 1000
.Y_DIM 1000
.POINTS_PER_SECOND 100
.HIERARCHY WORD CHAR
.SEGMENT WORD 0-2 OK "it"
.SEGMENT CHAR 2:0-2:1 OK "t"
.PEN_DOWN
100 800
100 600
.PEN_UP
150 700
.PEN_DOWN
200 800 200 600
.PEN_UP
.SEGMENT WORD 3 OK "l"
.PEN_DOWN
100 900
100 600
"""

XOURNAL = b"""<xournal><page width="842" height="400"><background domain="attach" filename="a.pdf"/>
<layer name="Brushwork at true width"><stroke tool="pen" color="red" width="2 1 1,5">1 2 3 4 5 6
</stroke><stroke tool="eraser" width="8">1 2 4 4</stroke><text/></layer></page>
<page width="99" height="99"><layer><stroke tool="highlighter" color="#ffff007f" width="8"
pressures="3">1 2 3 4</stroke><stroke tool="pen" width="1">5 0 4 3 3 4 0 5 -3 4 -5 0 -4 -3 -3 -4
0 -5 4 -3 5 0</stroke></layer></page></xournal>"""


def svg(body, root='width="100mm" height="50mm" viewBox="0 0 100 50" stroke="black"'):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f"{root}>{body}</svg>"
    ).encode()


SVG = svg(
    '<style>.a { stroke: red }</style><g transform="rotate(10) scale(2)" opacity="0.5">'
    '<path id="p" class="a" d="M1 1l2 3C4 5 6 7 8 1q1 1 2 0a3 2 0 0 1 5 5z"/></g>'
    '<use href="#p" x="5"/><polyline style="stroke-width:2mm" points="1,2 3,4"/>'
    '<svg width="9" height="9" viewBox="0 0 3 3"><circle cx="1" cy="1" r="1"/></svg>'
    '<rect width="4" height="3" rx="1" stroke="rgb(1,2,3)"/>'
)

_STYLE = {
    "smooth": {
        "stroke_width": 2.0,
        "stroke_color": {"r": 1.0, "g": 0.0, "b": 0.2, "a": 1.0},
        "pressure_curve": "linear",
    }
}


def rnote_brush(start, end, kind="lineto", **controls):
    segment = {kind: {"end": {"pos": end, "pressure": 1.0}, **controls}}
    path = {"start": {"pos": start, "pressure": 0.5}, "segments": [segment]}
    return {"brushstroke": {"path": path, "style": _STYLE}}


def rnote_shape(**shape):
    return {"shapestroke": {"shape": shape, "style": _STYLE}}


def rnote(*items, turns=None, layer=None, layout="fixed_size", version="0.9.4"):
    """At a millimetre to the unit, on pages of 100 by 200."""
    paper = {"format": {"width": 100, "height": 200, "dpi": 25.4}, "layout": layout}
    chronology = [{"t": t, "layer": layer or {"user_layer": 0}} for t in turns or range(len(items))]
    snapshot = {
        "document": {"config": paper} if version == "0.13.0" else paper,
        "stroke_components": [{"value": item, "version": 1} for item in (None, *items)],
        "chrono_components": [{"value": turn, "version": 1} for turn in (None, *chronology)],
    }
    return json.dumps({"version": version, "data": {"engine_snapshot": snapshot}}).encode()


RNOTE = rnote(
    rnote_brush([1, 2], [30, 4], "quadbezto", cp=[9, 9]),
    rnote_shape(arrow={"start": [1, 1], "tip": [50, 1]}),
    rnote_shape(ellipse={"radii": [2, 1], "transform": {"affine": [1, 0, 0, 0, 1, 0, 5, 5, 1]}}),
)


def remarkable(*tools, visible=True, anchor_x=None, software="3.14"):
    """A line of one inch for each tool, on a page with two typed paragraphs."""
    blocks = list(rmscene.simple_text_document("one\ntwo"))
    layer = [block.group for block in blocks if isinstance(block, rmscene.TreeNodeBlock)][-1]
    layer.visible = LwwValue(CrdtId(0, 0), visible)
    if anchor_x is not None:
        layer.anchor_id = LwwValue(CrdtId(0, 0), CrdtId(1, 21))
        layer.anchor_type = LwwValue(CrdtId(0, 0), 2)
        layer.anchor_threshold = LwwValue(CrdtId(0, 0), 1.0)
        layer.anchor_origin_x = LwwValue(CrdtId(0, 0), anchor_x)
    points = [Point(0, 226, 0, 0, 8, 51), Point(226, 226, 0, 0, 16, 255)]
    for number, tool in enumerate(tools):
        line = Line(PenColor.BLUE, tool, points, 1.0, 0.0)
        item = CrdtSequenceItem(CrdtId(1, 100 + number), CrdtId(0, 0), CrdtId(0, 0), 0, line)
        blocks.append(rmscene.SceneLineItemBlock(parent_id=layer.node_id, item=item))
    file = io.BytesIO()
    rmscene.write_blocks(file, blocks, {"version": software})
    return file.getvalue()


REMARKABLE = remarkable(Pen.FINELINER_2, Pen.HIGHLIGHTER_2, Pen.ERASER)
