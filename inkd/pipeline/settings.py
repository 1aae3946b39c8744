"""The settings that shape ink. A client can change them while the daemon runs."""

import dataclasses
import re
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from inkd.known import check_known as check_known
from inkd.store.names import tidy_name
from inkd_protocols.errors import InkError

# Blue-black, red, blue and green: what a pen's `color` button steps through.
PALETTE = ("#1c2333ff", "#c62828ff", "#1565c0ff", "#2e7d32ff")
THEMES = ("paper", "chalkboard")
GUIDES = ("none", "ruled", "grid")


@dataclass(frozen=True, slots=True)
class Settings:
    neatness: float = 0.7
    level: float = 1.0
    smoothing: float = 0.5
    writer: str | None = None
    color: str = PALETTE[0]
    brush: str = "pen"  # a station checks that it has one of this name
    # How displays show the page. They are the station's, so that a stage follows its writer.
    theme: str = THEMES[0]
    guide: str = GUIDES[0]
    particles: bool = False

    def __post_init__(self) -> None:
        if self.writer is not None:
            object.__setattr__(self, "writer", tidy_name(self.writer))
        if not (isinstance(self.color, str) and re.fullmatch("#([0-9a-fA-F]{2}){3,4}", self.color)):
            raise InkError(f"color must be #rrggbb or #rrggbbaa, not {reprlib.repr(self.color)}")
        object.__setattr__(self, "color", self.color.lower().ljust(9, "f"))
        check_known(self.theme, THEMES, "theme")
        check_known(self.guide, GUIDES, "guide")
        if not isinstance(self.particles, bool):
            raise InkError(f"particles must be true or false, not {reprlib.repr(self.particles)}")
        if not isinstance(self.brush, str):
            raise InkError(f"brush must be a name, not {reprlib.repr(self.brush)}")
        for name in ("neatness", "level", "smoothing"):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
                raise InkError(f"{name} must be a number from 0 to 1, not {reprlib.repr(value)}")

    def as_map(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        for name in values:
            check_known(name, self.__slots__)
        return dataclasses.replace(self, **values)


def next_color(settings: Settings) -> Settings:
    place = PALETTE.index(settings.color) + 1 if settings.color in PALETTE else 0
    return dataclasses.replace(settings, color=PALETTE[place % len(PALETTE)])
