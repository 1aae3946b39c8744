"""A brush is a few numbers. `presets.toml` has the built-in ones, in the form that users write."""

import reprlib
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any, NamedTuple

from inkd.known import check_known
from inkd_protocols.errors import InkError

MAX_BRUSHES, MAX_NAME_LENGTH = 64, 32


class Brush(NamedTuple):
    """The defaults are the pen's."""

    thinnest_mm: float = 0.2
    widest_mm: float = 0.8
    stiffness: float = 0.0
    speed: float = 0.0
    speed_alone: float = 0.5
    tilt: float = 0.0
    nib: float = 0.0
    nib_angle: float = 40.0
    entry_mm: float = 0.0
    exit_mm: float = 0.0
    pooling: float = 0.0
    bleed: float = 0.0
    dryness: float = 0.0
    edge: float = 0.0
    fit: float = 0.0

    def scaled(self, times: float) -> "Brush":
        return self._replace(
            **{key: getattr(self, key) * times for key in self._fields if key.endswith("_mm")}
        )

    @property
    def texture(self) -> dict[str, float]:
        """What a display needs beyond each row's width."""
        return {key: getattr(self, key) for key in ("bleed", "dryness", "edge", "widest_mm")}

    @property
    def is_textured(self) -> bool:
        return bool(self.bleed or self.dryness or self.edge)


Brushes = Mapping[str, Brush]

PEN = Brush()
_RANGES = dict.fromkeys(Brush._fields, (0, 1)) | {
    "thinnest_mm": (0, 50),
    "widest_mm": (0, 50),
    "stiffness": (-1, 1),
    "nib_angle": (-180, 180),
    "entry_mm": (0, 50),
    "exit_mm": (0, 50),
}


def parse_brushes(toml: str, known: Brushes) -> Brushes:
    """`known` and the text's own. A table changes the brush that it is `like`, or its namesake."""
    try:
        tables = tomllib.loads(toml)
    except (ValueError, RecursionError) as error:
        raise InkError(f"is not TOML: {error!s:.200}") from None
    brushes = dict(known)
    for name, table in tables.items():
        try:
            if not isinstance(table, dict):
                raise InkError("a brush's keys go under a line such as [wet]")
            if not 0 < len(name) <= MAX_NAME_LENGTH:
                raise InkError(f"a name has 1 to {MAX_NAME_LENGTH} characters")
            like = named(str(table["like"]), brushes) if "like" in table else brushes.get(name, PEN)
            brushes[name] = _changed(like, table)
        except InkError as error:
            raise InkError(f"{reprlib.repr(name)}: {error}") from None
        if len(brushes) > MAX_BRUSHES:
            raise InkError(f"there may be {MAX_BRUSHES} brushes at most")
    return brushes


def named(name: str, brushes: Brushes) -> Brush:
    check_known(name, brushes, "brush")
    return brushes[name]


def _changed(brush: Brush, table: dict[str, Any]) -> Brush:
    for key, value in table.items():
        check_known(key, [*_RANGES, "like"], "key")
        if key != "like":
            least, most = _RANGES[key]
            if type(value) not in (int, float) or not least <= value <= most:
                raise InkError(f"{key} must be from {least} to {most}, not {reprlib.repr(value)}")
            # Rounded, since dividing by a length of 1e-320 would overflow.
            brush = brush._replace(**{key: round(float(value), 6)})
    if brush.thinnest_mm > brush.widest_mm:
        raise InkError("thinnest_mm is more than widest_mm")
    return brush


BUILT_IN = parse_brushes(files(__package__).joinpath("presets.toml").read_text("utf-8"), {})
