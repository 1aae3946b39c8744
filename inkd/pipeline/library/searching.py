"""Searching the library, for the command, the daemon and the Python API."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np

from inkd.glyphs.form import Glyph
from inkd.pipeline.library.index import Progress, described, silently
from inkd.search import ranking
from inkd.search.ranking import Vectors
from inkd.store.library import Box, Library, Method
from inkd_protocols.ink import Ink, InkError


@dataclass(frozen=True, slots=True)
class Match:
    id: int
    file: str  # where it was when it was last added
    score: float  # at most 1
    character: str | None
    calligrapher: str | None
    script: str | None
    work: str | None
    box: Box | None  # where it is on its page


@dataclass(frozen=True, slots=True)
class Found:
    matches: list[Match]  # best first
    held: bool | None  # whether the library seems to hold it; the skeleton method cannot tell
    size: int  # of the library
    character: str | None = None  # as the skeleton method's fuzzy SVM names it


class Searcher:
    """Holds the library's index in memory, and follows what other processes add and remove."""

    def __init__(
        self,
        method: Method = "embedding",
        library: Library | None = None,
        progress: Progress = silently,
    ) -> None:
        self.library = library or Library()
        self._method, self._progress = method, progress
        self._revision = (0, 0)
        self._forget()

    def search(self, glyph: Glyph, top: int) -> Found:
        """An empty library gives no matches and a size of 0."""
        if not (size := self.refresh()):
            return Found([], False, 0)
        if self._method == "skeleton":
            return self._by_skeleton(glyph, top)
        from inkd.search.embedding import embed

        tuning = ranking.shipped_tuning()
        vectors = np.frombuffer(self._vectors, np.float32).reshape(size, -1)
        cosines = vectors @ embed([glyph])[0]
        matches = self._matches(ranking.diffused(cosines, vectors, tuning), top)
        return Found(matches, ranking.seems_held(cosines, tuning), size)

    def glyph(self, id_: int) -> Glyph:
        if (glyph := self.library.glyphs([id_]).get(id_)) is None:
            raise InkError(f"the library has no character with the id {id_}")
        return glyph

    def refresh(self) -> int:
        """Catches up with the stored library, and returns its size."""
        if (revision := self.library.revision()) != self._revision:
            if revision[0] != self._revision[0]:
                self._forget()
            after = self._ids[-1] if self._ids else 0
            new = described(self.library, self._method, after, self._progress)
            self._ids += new
            if self._method == "skeleton":
                self._skeletons |= new
            else:
                self._vectors += b"".join(new.values())
            self._revision = revision
        return len(self._ids)

    def _forget(self) -> None:
        self._ids: list[int] = []
        self._vectors = b""
        self._skeletons: dict[int, bytes] = {}

    def _by_skeleton(self, glyph: Glyph, top: int) -> Found:
        from inkd.search import cascade

        query = cascade.describe(glyph)
        scores = cascade.scores(query, list(self._skeletons.values()))
        matches = self._matches(scores, max(top, cascade.NAMING_MATCHES))
        nearest = [each.character for each in matches[: cascade.NAMING_MATCHES] if each.character]
        character = cascade.named(query, nearest, self._examples_of)
        return Found(matches[:top], None, len(self._ids), character)

    def _examples_of(self, character: str, most: int) -> list[bytes]:
        ids = self.library.examples_of(character, most)
        return [self._skeletons[id_] for id_ in ids if id_ in self._skeletons]

    def _matches(self, scores: Vectors, top: int) -> list[Match]:
        score_of = {self._ids[row]: float(scores[row]) for row in ranking.best(scores, top)}
        entries = self.library.entries(list(score_of))
        return [
            Match(id_, _as_text(entry.path), round(score, 5), *entry.labels, entry.box)
            for id_, score in score_of.items()
            if (entry := entries.get(id_))
        ]


def found_in(source: str | Path | Ink, top: int, method: Method, page: bool) -> list[Found]:
    from inkd.pipeline.writing import characters_of, read_characters

    if top < 1 or method not in get_args(Method):
        raise InkError(f"top is at least 1, and method is {' or '.join(get_args(Method))}")
    searcher = Searcher(method)
    if not searcher.refresh():
        raise searcher.library.empty_error()
    if isinstance(source, str | Path):
        characters = read_characters(source, page=page)
    else:
        characters = characters_of(source, page=page)
    return [searcher.search(character.glyph, top) for character in characters]


def _as_text(path: Path) -> str:
    """A name that is not UTF-8 can still be printed, and sent in a message."""
    return os.fsencode(path).decode(errors="backslashreplace")
