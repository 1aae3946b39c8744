"""The few CSS properties that say whether a line shows, and how it looks."""

import re
from functools import cache, lru_cache
from xml.etree.ElementTree import Element

import tinycss2
from svgelements import Color

from inkd.formats.safe_xml import local_name
from inkd.formats.svg_reader.geometry import bounded
from inkd_protocols.errors import InkError

MAX_CSS_CHARACTERS = 1_000_000
INHERITED = frozenset(
    ("color", "fill", "fill-opacity", "stroke", "stroke-opacity", "stroke-width", "visibility")
)
_PROPERTIES = INHERITED | {"display", "opacity", "transform", "vector-effect", "clip-path", "mask"}
_LONGEST_COLOR = 64
_SIMPLE_SELECTOR = re.compile(r"\*|[\w-]+|[\w-]*[.#][\w-]+")

Style = dict[str, str]


class Styles:
    """A file's style sheets. A rule counts if it selects by tag, class or id."""

    def __init__(self, root: Element) -> None:
        self.skipped_rules = 0
        self._rules: dict[str, dict[str, tuple[int, str]]] = {}
        # Programs repeat one style attribute on every path.
        self._declared = cache(_declarations)
        css = "\n".join(e.text or "" for e in root.iter() if local_name(e.tag) == "style")
        rules = tinycss2.parse_stylesheet(
            _bounded_css(css), skip_comments=True, skip_whitespace=True
        )
        for order, rule in enumerate(rules):
            if rule.type != "qualified-rule":
                self.skipped_rules += rule.type == "at-rule" and rule.at_keyword != "font-face"
                continue
            declared = _declarations(tinycss2.serialize(rule.content))
            for selector in map(str.strip, tinycss2.serialize(rule.prelude).split(",")):
                if len(selector) < 200 and _SIMPLE_SELECTOR.fullmatch(selector):
                    ordered = {name: (order, value) for name, value in declared.items()}
                    self._rules.setdefault(selector, {}).update(ordered)
                else:
                    self.skipped_rules += bool(declared)

    def of(self, element: Element, tag: str) -> Style:
        """What is set on the element itself."""
        style = {name: value.strip() for name, value in element.items() if name in _PROPERTIES}
        if self._rules:
            classes = [f".{name}" for name in element.get("class", "").split()]
            ids = [f"#{element.get('id')}"]
            by_specificity = ["*"], [tag], classes, [tag + c for c in classes], ids, [tag + ids[0]]
            for selectors in by_specificity:
                found = [item for s in selectors for item in self._rules.get(s, {}).items()]
                style |= {name: value for name, (_, value) in sorted(found)}
        if inline := element.get("style"):
            style |= self._declared(inline)
        return {name: bounded(value) for name, value in style.items() if value != "inherit"}


def _bounded_css(css: str) -> str:
    if len(css) > MAX_CSS_CHARACTERS:
        # Embedded fonts are what makes a style sheet long.
        css = re.sub(r"base64,[\w+/=]+", "", css)
    if len(css) > MAX_CSS_CHARACTERS:
        raise InkError(f"is over the limit of {MAX_CSS_CHARACTERS:,} characters of CSS")
    return css


def _declarations(css: str) -> Style:
    return {
        item.lower_name: tinycss2.serialize(item.value).strip()
        for item in tinycss2.parse_blocks_contents(_bounded_css(css), skip_comments=True)
        if item.type == "declaration" and item.lower_name in _PROPERTIES
    }


def share(opacity: str | None) -> float:
    if not opacity:
        return 1.0
    value = float(opacity[:-1]) / 100 if opacity.endswith("%") else float(opacity)
    return min(max(value, 0.0), 1.0)


@lru_cache(maxsize=256)
def rgba(paint: str, opacity: float) -> str | None:
    """None if it does not show. A gradient or pattern is black."""
    if paint.lower() == "none":
        return None
    color = Color(paint[:_LONGEST_COLOR].lower())
    alpha = round(color.alpha * opacity)
    return "#" + bytes([color.red, color.green, color.blue, alpha]).hex() if alpha else None
