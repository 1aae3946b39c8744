"""Characters in the brushwork of another hand: `inkd restyle` and `inkd.restyle`."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inkd.formats.document import Document, Sheet
from inkd.generate.restyle import Restyler, Style
from inkd.generate.restyle.lines import lines_of_glyph, lines_of_paths
from inkd.glyphs.form import SIZE_PX, Coverage, Glyph
from inkd.glyphs.model import Model, shipped
from inkd.pipeline.generated import write_generated_ink, write_generated_png
from inkd.pipeline.writing import Character, characters_of, read_characters
from inkd_protocols.ink import Ink, InkError

MOST_CHARACTERS = 2_000
_ROW = 10  # characters


def restyler_of(model: str | Path | None = None) -> Restyler:
    return _shipped() if model is None else Restyler(Model(Path(model)))


@functools.cache
def _shipped() -> Restyler:
    return Restyler(shipped("restyle"))


def styles() -> list[Style]:
    """Each has a `name`, a `chinese` name, a `script` and a `source`."""
    return list(_shipped().styles.values())


def restyled(
    character: Character, style: str, seed: int = 0, restyler: Restyler | None = None
) -> Glyph:
    """Pen ink needs no numba. Raises InkError for an unknown style."""
    restyler = restyler or _shipped()
    wanted = restyler.style(style)
    if character.ink:
        paths = [stroke.samples for stroke in character.ink]
        lines = lines_of_paths(paths, character.glyph, wanted.proportions)
    else:
        lines = lines_of_glyph(character.glyph, wanted.proportions)
    return restyler.brushed(lines, wanted, seed)


def characters_in(
    source: str | Path | Ink | None,
    text: str | None,
    font: str | Path | None,
    stroke_data: str | Path | None,
    page: bool,
) -> list[Character]:
    if source is None and text is not None:
        from inkd.pipeline.lettering import characters_for

        _check_count(len("".join(text.split())))
        return characters_for(text, font, stroke_data)
    if source is None or text is not None:
        raise InkError("give either a source or text")
    if isinstance(source, str | Path):
        return read_characters(source, page=page)
    return characters_of(source, page=page)


def _check_count(count: int) -> None:
    if count > MOST_CHARACTERS:
        raise InkError(f"{count} characters are too many: the limit is {MOST_CHARACTERS}")


@dataclass(frozen=True, slots=True)
class Restyling:
    restyler: Restyler
    style: str
    seed: int = 0
    size_mm: float | None = None  # of the strokes' longer side; None is 1 mm a pixel

    def __post_init__(self) -> None:
        self.restyler.style(self.style)
        if self.seed < 0:
            raise InkError("a seed cannot be negative")
        if self.size_mm is not None:
            from inkd.pipeline.tracing import Tracing

            Tracing(size_mm=self.size_mm)  # which refuses a size that cannot be traced

    @property
    def description(self) -> str:
        return f"restyled as {self.style}, seed {self.seed}"

    def picture(self, characters: Sequence[Character]) -> Coverage:
        """In rows, from the left."""
        glyphs = self._glyphs(characters)
        across = min(len(glyphs), _ROW)
        glyphs += [np.zeros_like(glyphs[0])] * (-len(glyphs) % across)
        return np.block([glyphs[n : n + across] for n in range(0, len(glyphs), across)])

    def strokes(self, characters: Sequence[Character]) -> Ink:
        """Traced from the picture, and laid out like it."""
        from inkd.glyphs.strokes import traced  # which imports numba
        from inkd.pipeline.tracing import TracedInk

        found = []
        for number, glyph in enumerate(self._glyphs(characters)):
            corner = SIZE_PX * np.array(divmod(number, _ROW)[::-1])
            found.append([replace(stroke, path=stroke.path + corner) for stroke in traced(glyph)])
        return TracedInk(found, self.size_mm)

    def write(self, characters: Sequence[Character], path: Path) -> None:
        if path.suffix.lower() == ".png":
            write_generated_png(self.picture(characters), path, self.description)
        else:
            write_generated_ink(Document([Sheet(self.strokes(characters))]), path)

    def _glyphs(self, characters: Sequence[Character]) -> list[Glyph]:
        """Each has a seed of its own, so that a repeated character is not a copy."""
        _check_count(len(characters))
        return [
            restyled(character, self.style, self.seed + (number << 32), self.restyler)
            for number, character in enumerate(characters)
        ]
