"""What a trace's numbers mean and how it looks, by way of InkML's references."""

import math
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from inkd.formats.document import BLACK
from inkd.formats.number_text import parse_number
from inkd.formats.units import MM_PER
from inkd_protocols.ink import MAX_COORDINATE_MM, InkError

MAX_CHANNELS = 64

_MAX_REFERENCES = 32  # in one chain
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_DEGREES_PER = {"": 1.0, "deg": 1.0, "rad": 180 / math.pi}
_OURS_PER = {
    **dict.fromkeys(["X", "Y", "W"], MM_PER),
    **dict.fromkeys(["OTx", "OTy"], _DEGREES_PER),
    "T": {"": 0.001, "ms": 0.001, "s": 1.0},
}


class Channel(NamedTuple):
    column: int
    # To millimetres, seconds, degrees or a share of full force; None if the file does not say.
    scale: float | None = None
    sign: float = 1.0


class Brush(NamedTuple):
    color: str = BLACK
    width_mm: float | None = None
    is_highlighter: bool = False


class Context(NamedTuple):
    channels: dict[str, Channel] = {"X": Channel(0), "Y": Channel(1)}  # noqa: RUF012
    brush: Brush = Brush()


def id_of(element: Element) -> str | None:
    return element.get(_XML_ID) or element.get("id")


class Definitions:
    """Each definition is worked out once, however often it is used."""

    def __init__(self, root: Element) -> None:
        kinds = ("context", "brush", "traceFormat", "inkSource")
        self._named = {(kind, id_of(e)): e for kind in kinds for e in root.iter(kind)}
        self._contexts: dict[Element, Context] = {}
        self._brushes: dict[Element, Brush] = {}
        self._channels: dict[tuple[Element, Element | None], dict[str, Channel]] = {}

    def applied(self, element: Element, context: Context, depth: int = 0) -> Context:
        """The context within a trace, a group or a `context`, given the one around it."""
        if element.get("contextRef") == "#DefaultContext":
            context = Context()
        elif (parent := self._referred(element, "context", depth)) is not None:
            if parent not in self._contexts:
                self._contexts[parent] = self.applied(parent, Context(), depth + 1)
            context = self._contexts[parent]
        if element.tag == "context":
            source = self._part(element, "inkSource")
            layout = self._part(element, "traceFormat")
            if layout is None and source is not None:
                layout = source.find("traceFormat")
            if layout is not None:
                context = self.with_format(context, layout, source)
        if (brush := self._part(element, "brush")) is not None:
            context = context._replace(brush=self._brush(brush))
        return context

    def with_format(self, context: Context, layout: Element, source: Element | None) -> Context:
        if (layout, source) not in self._channels:
            self._channels[layout, source] = _channels(layout, source)
        return context._replace(channels=self._channels[layout, source])

    def _part(self, element: Element, kind: str) -> Element | None:
        child = element.find(kind)
        return self._referred(element, kind) if child is None else child

    def _referred(self, element: Element, kind: str, depth: int = 0) -> Element | None:
        name = element.get(f"{kind}Ref", "").removeprefix("#")
        if depth > _MAX_REFERENCES:
            raise InkError(f"the {kind} {name[:40]!r} refers to itself, or too far")
        found = self._named.get((kind, name))
        # A missing brush costs only the colour, but without the others the numbers mean nothing.
        if found is None and name and kind != "brush" and not name.startswith("Default"):
            raise InkError(f"the {kind} {name[:40]!r} is not in the file")
        return found

    def _brush(self, element: Element, depth: int = 0) -> Brush:
        if element not in self._brushes:
            parent = self._referred(element, "brush", depth)
            brush = Brush() if parent is None else self._brush(parent, depth + 1)
            for detail in element.iterfind("brushProperty"):
                brush = _with_property(brush, detail)
            self._brushes[element] = brush
        return self._brushes[element]


def _with_property(brush: Brush, detail: Element) -> Brush:
    name, value = detail.get("name"), detail.get("value", "")
    if name == "color" and re.fullmatch("#[0-9a-fA-F]{6}", value):
        return brush._replace(color=value.lower() + brush.color[7:])
    if name == "transparency" and 0 <= (clear := parse_number(value, name)) <= 255:
        return brush._replace(color=f"{brush.color[:7]}{255 - round(clear):02x}")
    if name == "rasterOp":
        return brush._replace(is_highlighter=value == "maskPen")
    # A highlighter's tip is higher than it is wide, and is drawn sideways.
    if name in ("width", "height") and (unit_mm := MM_PER.get(detail.get("units", ""))):
        size_mm = parse_number(value, name) * unit_mm
        if 0 < size_mm < MAX_COORDINATE_MM:
            other_mm = brush.width_mm if name == "height" else None
            return brush._replace(width_mm=max(size_mm, other_mm or 0.0))
    return brush


def _channels(layout: Element, source: Element | None) -> dict[str, Channel]:
    elements = list(layout.iter("channel"))
    names = [element.get("name", "") for element in elements]
    if not {"X", "Y"} <= set(names) or not len(set(names)) == len(names) <= MAX_CHANNELS:
        raise InkError(
            f"a traceFormat needs X and Y among at most {MAX_CHANNELS} distinct channels"
        )
    details = () if source is None else source.iter("channelProperty")
    resolutions = {e.get("channel"): e for e in details if e.get("name") == "resolution"}
    return {
        name: Channel(
            column,
            _scale(name, element, resolutions.get(name)),
            -1.0 if element.get("orientation") == "-ve" else 1.0,
        )
        for column, (name, element) in enumerate(zip(names, elements, strict=True))
    }


def _scale(name: str, channel: Element, resolution: Element | None) -> float | None:
    if name == "F":
        most = parse_number(channel.get("max", "0"), "the max of F")
        return 1 / most if most > 0 else None
    per_unit = _OURS_PER.get(name, {})
    if resolution is not None:
        steps = parse_number(resolution.get("value", ""), f"the resolution of {name}")
        unit = resolution.get("units") or channel.get("units", "")
        if steps > 0 and unit.removeprefix("1/") in per_unit:
            return per_unit[unit.removeprefix("1/")] / steps
    return per_unit.get(channel.get("units", ""))
