"""What has been learned of one hand: its raw words, and their tokens in clusters. Bounded."""

from collections import deque

import numpy as np

from inkd.beautify import cells
from inkd.beautify.kernel import Floats, Integers
from inkd.beautify.matching import match
from inkd.beautify.means import Trust, blend, mean_moves, weigh_fellows
from inkd.beautify.tokens import (
    DIMENSIONS,
    PAD,
    TRACK_ROWS,
    TokenKind,
    describe,
    spread_middles,
    token_kind,
)
from inkd_protocols.ink import Rows

# Some 3,000 words. The oldest give way.
TRACK_COLUMNS = 700_000
DISTANCES_KEPT = 200

WORD_TOKENS = token_kind(points=89, query_stride=12, store_stride=2, fellows=16)
WORD_TRUST = Trust(reach=0.28, medians=1.9, bests=1.6, whole_word=0.25, local=1.7, own_weight=0.5)


class TokenIndex:
    """The tokens of one length."""

    def __init__(self, kind: TokenKind, trust: Trust) -> None:
        self.kind = kind
        self.trust = trust
        self.cells = cells.new_cells(DIMENSIONS)
        self.frames = np.zeros((TRACK_COLUMNS, 3), np.float32)
        self.reach = trust.reach
        self._best_distances: deque[float] = deque(maxlen=DISTANCES_KEPT)

    def add(self, track: Floats, place: int) -> None:
        middles = spread_middles(track, self.kind.store_stride)
        descriptors, frames = describe(track, middles, self.kind)
        self.frames[place % TRACK_COLUMNS + middles] = frames
        cells.insert(self.cells, descriptors, place + middles)

    def note_distances(self, best: list[float]) -> None:
        """A steady writer gets a short reach, so that look-alikes stay apart."""
        self._best_distances.extend(best)
        median = sorted(self._best_distances)[len(self._best_distances) // 2]
        self.reach = min(self.trust.reach, self.trust.medians * median + 1e-3)


class Hand:
    """Words lie end to end on a circular track. A place counts columns from its very start."""

    def __init__(self) -> None:
        self._track = np.zeros((TRACK_ROWS, TRACK_COLUMNS), np.float32)
        # For each column, the place where its word begins; -1 once forgotten.
        self._words: Integers = np.zeros(TRACK_COLUMNS, np.int64)
        self._next_place = 0
        self._index = TokenIndex(WORD_TOKENS, WORD_TRUST)

    @property
    def tokens(self) -> int:
        return int(self._index.cells.sizes.sum())

    @property
    def oldest_place(self) -> int:
        return max(self._next_place - TRACK_COLUMNS, 0)

    def learn(self, track: Floats, best_distances: list[float]) -> range:
        """Returns the word's places, to forget it by."""
        columns, room = track.shape[1], TRACK_COLUMNS - self._next_place % TRACK_COLUMNS
        place = self._next_place + (room if columns > room else 0)
        first, self._next_place = place % TRACK_COLUMNS, place + columns
        self._track[:, first : first + columns] = track
        self._words[first : first + columns] = place
        self._index.add(track, place)
        if best_distances:
            self._index.note_distances(best_distances)
        return range(place, place + columns)

    def forget(self, places: range) -> None:
        kept = np.arange(max(places.start, self.oldest_place), places.stop)
        self._words[kept % TRACK_COLUMNS] = -1

    def moves_to_means(self, track: Floats, own_place: int = -1) -> tuple[Rows, list[float]]:
        """Each point's move, and each token's distance to its nearest fellow.

        A word that has been learned, at `own_place`, is not its own fellow.
        """
        index = self._index
        kind, trust = index.kind, index.trust
        middles = spread_middles(track, kind.query_stride)
        descriptors, frames = describe(track, middles, kind)
        places = cells.nearest(index.cells, descriptors, kind.fellows, self.oldest_place + PAD)
        columns = places % TRACK_COLUMNS
        words = self._words[columns]
        columns[(places < 0) | (words < 0) | (words == own_place)] = -1
        words = np.sort(words, axis=None).searchsorted(words)

        window = kind.window
        matches = match(track, middles, frames, self._track, columns, index.frames, window)
        distances = matches.distances
        weights, reaches = weigh_fellows(
            track, middles, window, distances, words, index.reach, trust
        )
        moves = mean_moves(track, middles, frames, window, matches, weights, reaches, trust)
        return blend(track, middles, window, moves), distances.min(axis=1).tolist()
