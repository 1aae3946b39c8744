"""What a user can set for a tablet and its pen. Every value may also be given as text."""

import dataclasses
import math
import re
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from inkd_protocols.errors import InkError

ACTIONS = (
    *("erase", "undo", "redo", "new_page", "previous_page", "next_page"),
    *("color", "pause", "mode", "none"),
)
_LONGEST_SIDE_MM = 10_000


@dataclass(frozen=True, slots=True)
class PenSettings:
    tablet_size: tuple[float, float] | None = None  # mm
    tablet_area: tuple[float, float, float, float] | None = None  # left, top, width, height in mm
    rotation: int = 0  # how far the tablet has been turned clockwise, in degrees
    pressure_threshold: float = 0.01
    pressure_curve: float = 1.0  # an exponent
    lower_button: str | None = None  # erase, or mode if the pen has no other button
    upper_button: str = "mode"
    third_button: str = "none"
    pad_keys: tuple[str, ...] = ("undo", "redo", "previous_page", "next_page", "new_page", "color")

    def changed(self, values: Mapping[str, object]) -> "PenSettings":
        parsed = {}
        for name, value in values.items():
            parse, expected = _PARSERS[name]
            words = value if isinstance(value, list) else re.split(r" *, *", str(value).strip())
            try:
                parsed[name] = parse([str(word) for word in words])
            except ValueError:
                raise InkError(f"{name} must be {expected}, not {reprlib.repr(value)}") from None
        return dataclasses.replace(self, **parsed)


def _number(words: list[str], least: float, most: float) -> float:
    [number] = map(float, words)
    if not (math.isfinite(number) and least <= number <= most):
        raise ValueError
    return number


def _size(words: list[str]) -> tuple[float, ...]:
    width, height = re.split("[xX×]", "x".join(words))
    return tuple(_number([side], 1, _LONGEST_SIDE_MM) for side in (width, height))


def _area(words: list[str]) -> tuple[float, ...]:
    left, top, *size = words
    return *(_number([edge], 0, _LONGEST_SIDE_MM) for edge in (left, top)), *_size(size)


def _choice(words: list[str], choices: tuple[str, ...]) -> str:
    [word] = words
    return choices[choices.index(word)]


_ONE_OF_ACTIONS = f"one of {', '.join(ACTIONS)}"
_BUTTON = (lambda words: _choice(words, ACTIONS), _ONE_OF_ACTIONS)
_PARSERS: dict[str, tuple[Callable[[list[str]], Any], str]] = {
    "tablet_size": (_size, "millimetres, as 254x159"),
    "tablet_area": (_area, "left, top, width and height in millimetres, as 0,0,150,100"),
    "rotation": (lambda words: int(_choice(words, ("0", "90", "180", "270"))), "0, 90, 180 or 270"),
    "pressure_threshold": (lambda words: _number(words, 0, 0.9), "from 0 to 0.9"),
    "pressure_curve": (lambda words: _number(words, 0.1, 10), "from 0.1 to 10"),
    "lower_button": _BUTTON,
    "upper_button": _BUTTON,
    "third_button": _BUTTON,
    "pad_keys": (
        lambda words: tuple(_choice([word], ACTIONS) for word in words),
        f"a list joined by commas, each {_ONE_OF_ACTIONS}",
    ),
}
PEN_SETTING_NAMES = tuple(_PARSERS)


@dataclass(frozen=True, slots=True)
class TabletSettings:
    """The settings for every tablet, and changes for those whose name holds some text."""

    common: PenSettings = dataclasses.field(default_factory=PenSettings)
    by_name: Mapping[str, Mapping[str, object]] = dataclasses.field(default_factory=dict)

    def of(self, name: str) -> PenSettings:
        settings = self.common
        for part in sorted(self.by_name, key=len):
            if part.casefold() in name.casefold():
                settings = settings.changed(self.by_name[part])
        return settings
