"""From files to the samples that are enrolled or questioned, and what is measured of those."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkd.formats import read
from inkd.glyphs.form import SIZE_PX, Glyph
from inkd.pipeline.styling import characters_in, measured
from inkd.pipeline.writing import Character, characters_of, is_picture, read_characters
from inkd.store.enrolments import Arrays, Sample
from inkd.style.features import COMPARABLE, Features
from inkd.style.hands import penwork, texture
from inkd.style.hands.space import Space, measures_of
from inkd.style.network import Reading
from inkd_protocols.ink import Ink, InkError, Rows

Source = str | Path | Ink

MAX_CHARACTERS = 2000  # in one file


@dataclass(frozen=True, slots=True, eq=False)
class Writing:
    """Characters or words, all from pictures or all from a pen."""

    points: Rows
    penwork: Rows  # with no columns for pictures
    features: list[Features]
    simplicity: Rows
    running: Rows  # the probability that each is Chinese, in running or cursive script

    @property
    def is_ink(self) -> bool:
        return bool(self.penwork.size)

    def as_arrays(self) -> Arrays:
        names = sorted({name for each in self.features for name in each})
        values = np.array([[each.get(name, np.nan) for name in names] for each in self.features])
        own = {"points": self.points, "penwork": self.penwork, "running": self.running}
        return own | {"simplicity": self.simplicity, "names": np.array(names), "values": values}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Writing":
        names, values = arrays["names"], arrays["values"]
        features = [
            dict(zip(names[known].tolist(), row[known].tolist(), strict=True))
            for row, known in zip(values, np.isfinite(values), strict=True)
        ]
        return cls(
            arrays["points"], arrays["penwork"], features, arrays["simplicity"], arrays["running"]
        )

    @classmethod
    def joined(cls, several: Sequence["Writing"]) -> "Writing":
        return cls(
            np.vstack([each.points for each in several]),
            np.vstack([each.penwork for each in several]),
            [features for each in several for features in each.features],
            np.concatenate([each.simplicity for each in several]),
            np.concatenate([each.running for each in several]),
        )


@dataclass(frozen=True, slots=True, eq=False)
class Work:
    """What is questioned."""

    samples: list[Sample]
    glyphs: list[Glyph]
    writing: Writing

    @classmethod
    def of(cls, samples: Sequence[Sample], space: Space) -> "Work":
        characters = [each for sample in samples for each in characters_of_sample(sample)]
        return cls(list(samples), [each.glyph for each in characters], described(characters, space))

    @classmethod
    def joined(cls, works: Sequence["Work"]) -> "Work":
        if len({each.writing.is_ink for each in works}) != 1:
            raise InkError("one work is either pictures or pen ink: give one kind")
        return cls(
            [sample for each in works for sample in each.samples],
            [glyph for each in works for glyph in each.glyphs],
            Writing.joined([each.writing for each in works]),
        )


def samples_in(source: Source, *, page: bool) -> tuple[list[Sample], list[str]]:
    """And remarks for the user. Ink stays whole unless it is a `page`, as it may be a signature."""
    if isinstance(source, list):
        return _penned(source, page), []
    if is_picture(source):
        characters = read_characters(source, page=page)
        remarks = dict.fromkeys(said for each in characters for said in each.remarks)
        return [each.glyph for each in characters], list(remarks)
    ink = read(source)
    try:
        return _penned(ink, page), list(ink.remarks)
    except InkError as error:
        raise InkError(f"{source}: {error}") from None


def _penned(ink: Ink, page: bool) -> list[Sample]:
    characters = characters_of(ink, page=True)
    if len(characters) > MAX_CHARACTERS:
        raise InkError(f"holds over {MAX_CHARACTERS:,} characters or words; split it")
    strokes = [stroke for stroke in ink if stroke.tool == "pen"]
    if not any(np.ptp(stroke.samples[:, :2], axis=0).any() for stroke in strokes):
        raise InkError("there are only dots in it")
    return [each.ink for each in characters if each.ink] if page else [strokes]


def characters_of_sample(sample: Sample) -> list[Character]:
    if isinstance(sample, list):
        return characters_in(sample, page=False)
    return [Character(sample, None, (0, 0, SIZE_PX, SIZE_PX), None)]


def described(characters: Sequence[Character], space: Space) -> Writing:
    several, measures = [measured(each) for each in characters], []
    for character, (reading, features, _) in zip(characters, several, strict=True):
        # The space was made from pictures, whose other features a pen's do not match.
        usable = [name in COMPARABLE or character.ink is None for name in space.features]
        values = np.where(usable, [features.get(name, np.nan) for name in space.features], np.nan)
        measures.append(measures_of(character.glyph, reading.embedding, values))
    return Writing(
        space.points(np.array(measures)),
        np.array([penwork.of_ink(each.ink) if each.ink else [] for each in characters], np.float32),
        [each.features for each in several],
        np.array([texture.simplicity(each.glyph) for each in characters]),
        np.array([_running(each.reading) for each in several]),
    )


def _running(reading: Reading) -> float:
    return reading.chinese * (reading.probabilities["running"] + reading.probabilities["cursive"])
