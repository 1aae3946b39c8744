"""What has been learned of one hand: its raw words, and their tokens in clusters. Bounded."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from inkd.beautify import cells
from inkd.beautify.matching import LONE_POINTS, match
from inkd.beautify.means import CONFIDENCE, Trust, blend, mean_moves, weigh_fellows
from inkd.beautify.tokens import (
    DIMENSIONS,
    DOWN,
    PAD,
    PX,
    PY,
    TRACK_ROWS,
    TokenKind,
    describe,
    frames_at,
    spread_middles,
    token_kind,
)
from inkd.kernel import Floats, Integers
from inkd_protocols.ink import Rows

# Some 3,000 words. The oldest give way.
TRACK_COLUMNS = 700_000
DISTANCES_KEPT = 200

WORD_TOKENS = token_kind(points=89, query_stride=12, store_stride=2, fellows=16)
WORD_TRUST = Trust(
    reach=0.265,
    quantile=0.5,
    usuals=2.4,
    bests=2.4,
    whole_word=0.7,
    local=2.1,
    other_letter=0.28,
    own_weight=0.5,
    stitches=20,
)
# A lone letter is choosier, or C would be averaged with c.
LONE_BESTS = 1.6
LETTER_TOKENS = token_kind(points=21, query_stride=8, store_stride=3, fellows=10)
# Letters recur long before words do, so their closest matches are the first sign of a steady hand.
LETTER_TRUST = Trust(
    reach=0.32,
    quantile=0.03,
    usuals=2.8,
    bests=2.0,
    whole_word=0.0,
    local=1.7,
    other_letter=0.3,
    own_weight=0.5,
    stitches=1,
)
# Where fewer of the tokens over a point found fellows, the point makes only part of its move.
SURE = 0.6
# With less doubt than this left by the word tokens, letter tokens are not looked up.
WORTH_ASKING = 0.15
# Until this many words are known, the nearest token is mostly another word, and reach is short.
FIRST_WORDS = 30
# A word that is redone has time for more fellows, and leans on them more.
REDO_FELLOWS, REDO_OWN_WEIGHT = 2.5, 0.6


class Nearness(NamedTuple):
    """Each token's distance to its nearest fellow."""

    by_word: list[float]
    by_letter: list[float]


UNMATCHED = Nearness([], [])


class TokenIndex:
    """The tokens of one length."""

    def __init__(self, kind: TokenKind, trust: Trust) -> None:
        self.kind = kind
        self.trust = trust
        self.cells = cells.new_cells(DIMENSIONS)
        # A steady writer gets a short reach, so that look-alikes stay apart.
        self.unsteadiness = math.inf
        self._best_distances: deque[float] = deque(maxlen=DISTANCES_KEPT)

    def add(self, track: Floats, place: int) -> None:
        middles = spread_middles(track, self.kind.store_stride)
        descriptors, _ = describe(track, middles, self.kind)
        cells.insert(self.cells, descriptors, place + middles)

    def note_distances(self, best: list[float]) -> None:
        if best:
            self._best_distances.extend(best)
            ranked = sorted(self._best_distances)
            usual = ranked[int(self.trust.quantile * len(ranked))]
            self.unsteadiness = self.trust.usuals * usual + 1e-3


class Hand:
    """Words lie end to end on a circular track. A place counts columns from its very start."""

    def __init__(self) -> None:
        self._track = np.zeros((TRACK_ROWS, TRACK_COLUMNS), np.float32)
        # For each column, how far it lies into its word; -1 once forgotten.
        self._into_word = np.zeros(TRACK_COLUMNS, np.int32)
        self._next_place = 0
        self._index = TokenIndex(WORD_TOKENS, WORD_TRUST)
        self._letters = TokenIndex(LETTER_TOKENS, LETTER_TRUST)
        self._words_learned = 0
        self._reach = 1e-3

    @property
    def tokens(self) -> int:
        return int(self._index.cells.sizes.sum())

    @property
    def oldest_place(self) -> int:
        return max(self._next_place - TRACK_COLUMNS, 0)

    def learn(self, track: Floats, nearness: Nearness) -> range:
        """Returns the word's places, to forget it by."""
        columns, room = track.shape[1], TRACK_COLUMNS - self._next_place % TRACK_COLUMNS
        place = self._next_place + (room if columns > room else 0)
        first, self._next_place = place % TRACK_COLUMNS, place + columns
        self._track[:, first : first + columns] = track
        self._into_word[first : first + columns] = np.arange(columns)
        for index, best in zip((self._index, self._letters), nearness, strict=True):
            index.add(track, place)
            index.note_distances(best)
        self._words_learned += 1
        experience = WORD_TRUST.reach * (1 + self._words_learned / FIRST_WORDS) / 2
        self._reach = min(self._index.unsteadiness, self._letters.unsteadiness, experience)
        return range(place, place + columns)

    def forget(self, places: range) -> None:
        kept = np.arange(max(places.start, self.oldest_place), places.stop)
        self._into_word[kept % TRACK_COLUMNS] = -1

    def moves_to_means(self, track: Floats, own_place: int = -1) -> tuple[Rows, Nearness]:
        """Each point's move: by word tokens, and by letter tokens where those found little.

        A word that has been learned, at `own_place`, is not its own fellow.
        """
        middles = spread_middles(track, self._index.kind.query_stride)
        is_lone = track[DOWN].sum() < LONE_POINTS and np.ptp(track[PX]) < np.ptp(track[PY])
        trust = WORD_TRUST._replace(bests=LONE_BESTS) if is_lone else WORD_TRUST
        moves, by_word = self._moves(self._index, trust, track, middles, own_place)
        # A lone letter that matched nothing whole would be pulled toward parts of other letters.
        if is_lone:
            return moves, Nearness(by_word, [])
        doubt = (1 - moves[:, CONFIDENCE:]) ** 2
        middles = spread_middles(track, self._letters.kind.query_stride)
        # Each middle's nearest point on the page: the track also has points in the air.
        points = track[DOWN].cumsum(dtype=np.int64)[middles] - 1
        middles = middles[doubt[points, 0] > WORTH_ASKING]
        if not len(middles):
            return moves, Nearness(by_word, [])
        letter_moves, by_letter = self._moves(
            self._letters, LETTER_TRUST, track, middles, own_place
        )
        return moves + doubt * letter_moves, Nearness(by_word, by_letter)

    def _moves(
        self, index: TokenIndex, trust: Trust, track: Floats, middles: Integers, own_place: int
    ) -> tuple[Rows, list[float]]:
        kind = index.kind
        if own_place >= 0:
            kind = kind._replace(fellows=int(REDO_FELLOWS * kind.fellows))
            trust = trust._replace(own_weight=REDO_OWN_WEIGHT * trust.own_weight)
        descriptors, frames = describe(track, middles, kind)
        places = cells.nearest(index.cells, descriptors, kind.fellows, self.oldest_place + PAD)
        columns = places % TRACK_COLUMNS
        into_word = self._into_word[columns]
        words = places - into_word  # where each begins
        columns[(places < 0) | (into_word < 0) | (words == own_place)] = -1
        words = np.sort(words, axis=None).searchsorted(words)

        window, reach = kind.window, min(trust.reach, self._reach)
        fellow_frames = frames_at(self._track, columns, window)
        matches = match(track, middles, frames, self._track, columns, fellow_frames, window)
        distances = matches.distances
        weights, reaches = weigh_fellows(track, middles, window, distances, words, reach, trust)
        moves = mean_moves(track, middles, frames, window, matches, weights, reaches, trust)
        blended = blend(track, middles, window, moves, trust.stitches)
        blended[:, :CONFIDENCE] *= np.minimum(blended[:, CONFIDENCE:] / SURE, 1)
        return blended, distances.min(axis=1).tolist()
