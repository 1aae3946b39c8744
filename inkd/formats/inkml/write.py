"""InkML in plain decimals, with no difference encoding, which few programs read."""

import numpy as np

from inkd.formats.document import GENERATED, Document, WriteOptions
from inkd.formats.inkml.context import Brush
from inkd.formats.number_text import spell_numbers
from inkd_protocols.ink import PRESSURE, TILT_X, T

_CHANNELS = [
    'name="X" units="mm"',
    'name="Y" units="mm"',
    'name="T" units="ms"',
    'name="F" min="0" max="1"',
]
_TILT = ['name="OTx" units="deg"', 'name="OTy" units="deg"']
_WIDTH = 'name="W" units="mm"'


def encode(document: Document, options: WriteOptions) -> bytes:
    sheet = document.sheets[0]
    has_tilt = any(stroke.samples[:, TILT_X:].any() for stroke in sheet.ink)
    channels = _CHANNELS + _TILT if has_tilt else _CHANNELS
    brushes: dict[Brush, int] = {}
    contexts, traces = {"pen": channels}, []
    for stroke, look in zip(sheet.ink, sheet.each_look(), strict=True):
        if stroke.tool != "pen":
            continue
        rows = stroke.samples[:, : None if has_tilt else PRESSURE + 1].astype(float)
        rows[:, T] = (rows[:, T] * 1000).round(3)
        context, width_mm = "pen", None
        if look.widths_mm is not None:
            width_mm = round(float(look.widths_mm.mean()), 2)
            if look.widths_mm.min() < look.widths_mm.max():
                context, rows = "widths", np.column_stack([rows, look.widths_mm.round(4)])
                contexts[context] = [*channels, _WIDTH]
        brush = brushes.setdefault(Brush(look.color, width_mm, look.is_highlighter), len(brushes))
        references = f'contextRef="#{context}" brushRef="#brush{brush}"'
        traces.append(f"<trace {references}>{spell_numbers(rows)}</trace>")
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<ink xmlns="http://www.w3.org/2003/InkML">',
        *[f'<annotation type="description">{GENERATED}</annotation>'] * options.is_generated,
        "<definitions>",
        *(_context(*each) for each in contexts.items()),
        *(_brush(number, brush) for brush, number in brushes.items()),
        "</definitions>",
        *traces,
        "</ink>\n",
    ]
    return "\n".join(lines).encode()


def _context(name: str, channels: list[str]) -> str:
    elements = "".join(f'  <channel {channel} type="decimal"/>\n' for channel in channels)
    return f'<context xml:id="{name}"><traceFormat>\n{elements}</traceFormat></context>'


def _brush(number: int, brush: Brush) -> str:
    details = [f'name="color" value="{brush.color[:7].upper()}"']
    if clear := 255 - int(brush.color[7:], 16):
        details.append(f'name="transparency" value="{clear}"')
    if brush.width_mm:
        details += (f'name="{n}" value="{brush.width_mm}" units="mm"' for n in ("width", "height"))
    if brush.is_highlighter:
        details.append('name="rasterOp" value="maskPen"')
    elements = "".join(f"<brushProperty {detail}/>" for detail in details)
    return f'<brush xml:id="brush{number}">{elements}</brush>'
