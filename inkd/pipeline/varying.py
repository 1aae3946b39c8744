"""Writing done again, a little differently: `inkd vary` and `inkd.vary`."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

from inkd.formats.document import Document, Sheet
from inkd.formats.paged_ink import document_of
from inkd.formats.photograph import read_photograph
from inkd.formats.registry import encode_document, read_document
from inkd.generate.vary import varied_paths, varied_picture
from inkd.glyphs.form import Coverage, Glyph
from inkd.glyphs.grouping import grouped
from inkd.glyphs.skeleton import skeleton
from inkd.pipeline.generated import write_generated_ink, write_generated_png
from inkd.pipeline.writing import Character, is_picture, read_characters
from inkd_protocols.ink import Ink, InkError, Stroke

DEFAULT_AMOUNT = 0.7
MOST_VARIATIONS = 10_000
DESCRIPTION = "a variation by inkd vary"
_MOST_PARTS, _MOST_ASPECT = 3, 1.7  # of a lone character that grouping takes for several

Seed = int | Sequence[int]
Groups = Sequence[Sequence[int]]  # the numbers of the strokes of each character or word


@dataclass(frozen=True, slots=True)
class Varying:
    count: int = 1
    amount: float = DEFAULT_AMOUNT
    seed: int = 0
    page: bool = False  # a picture has many characters

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MOST_VARIATIONS:
            raise InkError(f"count must be from 1 to {MOST_VARIATIONS}")
        _chance(self.amount, self.seed)


def varied_ink(
    ink: Ink, amount: float = DEFAULT_AMOUNT, seed: Seed = 0, groups: Groups | None = None
) -> Ink:
    """Each character or word is varied in its place. Only x and y change."""
    rng, result = _chance(amount, seed), list(ink)
    for group in _groups(ink, [True] * len(ink)) if groups is None else groups:
        moved = varied_paths([ink[each].samples[:, :2] for each in group], amount, rng)
        for each, path in zip(group, moved, strict=True):
            result[each] = Stroke(np.hstack([path, ink[each].samples[:, 2:]]))
    return result


def varied_glyph(glyph: Glyph, amount: float = DEFAULT_AMOUNT, seed: Seed = 0) -> Glyph:
    return varied_picture(glyph, amount, _chance(amount, seed))


def variations(
    source: str | Path | Ink, how: Varying, *, as_ink: bool = False
) -> tuple[Iterator[Coverage | Document], list[str]]:
    """Pictures of a picture, unless `as_ink`, and remarks. The first few are so for any count."""
    seeds = [(how.seed, number) for number in range(how.count)]
    if isinstance(source, list):
        document = document_of(source)
    elif not is_picture(source):
        document = read_document(source)
    elif as_ink:
        from inkd.pipeline.tracing import Tracing, trace  # which imports numba

        traced = trace(source, Tracing(page=how.page))
        runs = groupby(range(len(traced)), traced.characters.__getitem__)
        groups = [list(numbers) for _, numbers in runs]
        inks = (varied_ink(traced, how.amount, seed, groups) for seed in seeds)
        return (Document([Sheet(ink)]) for ink in inks), traced.remarks
    else:
        characters = read_characters(source, page=how.page)
        shape = read_photograph(Path(source)).size[::-1]
        pictures = (_picture(characters, shape, how.amount, seed) for seed in seeds)
        return pictures, list(characters[0].remarks)
    if not any(stroke.tool == "pen" for sheet in document.sheets for stroke in sheet.ink):
        raise InkError(f"{'' if isinstance(source, list) else f'{source}: '}there is no ink in it")
    return _documents(document, how.amount, seeds), list(document.remarks)


def write_variation(variation: Coverage | Document, path: Path, *, as_skeleton: bool) -> list[str]:
    """Returns remarks on what the format could not hold."""
    if isinstance(variation, Document):
        if path.suffix.lower() != ".png":
            return write_generated_ink(variation, path)
        try:
            rendered = Image.open(io.BytesIO(encode_document(variation, ".png")))
        except InkError as error:
            raise InkError(f"{path}: {error}") from None
        variation = 255 - np.array(rendered.convert("L"))
    coverage = skeleton(variation) * np.uint8(255) if as_skeleton else variation
    write_generated_png(coverage, path, DESCRIPTION)
    return []


def _chance(amount: float, seed: Seed) -> np.random.Generator:
    if not 0 <= amount <= 1:
        raise InkError("amount must be from 0 to 1")
    if np.min(seed) < 0:
        raise InkError("seed must not be negative")
    return np.random.default_rng(seed)


def _groups(ink: Ink, is_writing: Sequence[bool]) -> Groups:
    numbers = [n for n, stroke in enumerate(ink) if stroke.tool == "pen" and is_writing[n]]
    if not (paths := [ink[number].samples[:, :2] for number in numbers]):
        return []
    groups, sides = grouped(paths), np.ptp(np.concatenate(paths), axis=0)
    is_one = len(groups) <= _MOST_PARTS and sides.max() <= _MOST_ASPECT * sides.min()
    return [numbers] if is_one else [[numbers[each] for each in group] for group in groups]


def _documents(
    document: Document, amount: float, seeds: Sequence[Sequence[int]]
) -> Iterator[Document]:
    """Highlights and ruled shapes stay as they are."""
    groups = [
        _groups(sheet.ink, [look.is_writing for look in sheet.each_look()])
        for sheet in document.sheets
    ]
    for seed in seeds:
        sheets = [
            replace(sheet, ink=varied_ink(sheet.ink, amount, (*seed, page), groups[page]))
            for page, sheet in enumerate(document.sheets)
        ]
        yield replace(document, sheets=sheets)


def _picture(
    characters: Sequence[Character], shape: tuple[int, int], amount: float, seed: Seed
) -> Coverage:
    rng, paper = _chance(amount, seed), np.zeros(shape, np.uint8)
    for character in characters:
        assert character.coverage is not None
        left, top, right, bottom = map(int, character.box)
        spare = max(character.coverage.shape) // 8 + 1
        x, y = min(left, spare), min(top, spare)
        place = paper[top - y : bottom + spare, left - x : right + spare]
        own = np.zeros_like(place)
        own[y : y + bottom - top, x : x + right - left] = character.coverage
        np.maximum(place, varied_picture(own, amount, rng), out=place)
    return paper
