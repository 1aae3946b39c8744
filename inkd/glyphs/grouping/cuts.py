"""Where one pen's strokes are cut into characters or words, by their shapes and places alone.

A Viterbi search. Its hidden state is the size of the writing and its manner: characters in a row,
characters in a column, or words. Each stroke is one step of it, so a page costs the same whether
it comes whole or as it is written. Costs are rough negative log odds, and lengths are in sizes.

Levelling has cuts of its own. Those need a line of three characters first, and leave every doubt
uncut; these must commit from the first stroke.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]  # of boxes, the first axis is left, top, right, bottom

MOST_STROKES = 40
ROW, COLUMN, WORDS = range(3)
SIZES = (2 ** np.arange(-2, 12, 1 / 7)).astype(np.float32)

JUMP = 3.5  # to a new line, or anywhere else
NEW_MANNER = 6.0
NEW_SIZE, NEXT_SIZE = 5.0, 0.7


class Span(NamedTuple):
    start: int
    stop: int
    is_word: bool


class Cuts:
    def __init__(self) -> None:
        # The best readings of all strokes up to each of the last few, newest first, by manner and
        # size: their costs, their last groups' boxes, and the boxes of the last 1, 2, 3... strokes.
        self._costs = np.zeros((1, 3, len(SIZES)), np.float32)
        self._lasts = np.full((4, *self._costs.shape), np.nan, np.float32)
        self._tails = np.full((4, 1, MOST_STROKES), np.nan, np.float32)
        self._boxes: list[Floats] = []
        # For each stroke and state, the last group's strokes and the state that it was read in.
        self._links: list[tuple[NDArray[np.uint8], NDArray[np.int16]]] = []
        self._newest = 0, 0  # the same for the best reading, whose last group may be half written

    def add(self, box: Floats, is_brushlike: bool) -> None:
        self._boxes.append(box)
        count = len(self._costs)
        tails = _joined(np.column_stack([box, self._tails[:, 0, :-1]]), box[:, None])
        # Axes from here on: strokes in the last group, manner, size.
        groups = tails[:, :count, None, None]
        # A stroke's own cost counts in every group that it may come to be in. The least is the
        # same for all readings, and is taken off to keep the sums small.
        self._costs += _stroke_costs(box, is_brushlike) - self._costs[0].min()
        extents = (groups[2:] - groups[:2])[:, :, 0] / SIZES
        gaps = _widest_gaps(tails, self._tails)
        costs = self._costs + _inner_costs(extents, gaps[:, :, None] / SIZES)
        # At any size, a gap that is wider than the longest stroke is a cut.
        boxes = np.array(self._boxes[: -count - 1 : -1])
        longest = np.maximum.accumulate((boxes[:, 2:] - boxes[:, :2]).max(axis=1)) + SIZES[0]
        costs += _misfit(gaps.max(axis=0) / longest - 0.8, 0.15, 15)[:, None, None]
        costs += _cut_costs(self._lasts, groups)
        shortfall = _shortfall_costs(extents)

        # The newest group may be half written, so it is forgiven much of what it lacks.
        length, state = divmod(int((costs + 0.3 * shortfall).argmin()), costs[0].size)
        self._newest = length + 1, state
        costs += shortfall
        lengths = costs.argmin(axis=0).ravel()
        cost, origins = _after_a_change(costs.min(axis=0))
        lengths = lengths[origins]
        self._links.append(((lengths + 1).astype(np.uint8), origins))
        last = tails[:, lengths].reshape(4, *cost.shape)
        self._costs = np.concatenate([cost[None], self._costs[: MOST_STROKES - 1]])
        self._lasts, self._tails = _pushed(last, self._lasts), _pushed(tails, self._tails)

    def forget(self, count: int) -> None:
        """The oldest strokes. At least MOST_STROKES must stay."""
        del self._boxes[:count], self._links[:count]

    def newest_first(self) -> Iterator[Span]:
        stop, (length, state) = len(self._links), self._newest
        while stop:
            length = min(length, stop)  # it may reach back into what is forgotten
            yield Span(stop - length, stop, state // len(SIZES) == WORDS)
            stop -= length
            lengths, origins = self._links[stop - 1]
            length, state = int(lengths[state]), int(origins[state])

    def boxes_of(self, spans: list[Span]) -> Floats:
        """A row for each of the first few of `newest_first`."""
        first = spans[-1].start
        boxes, starts = np.array(self._boxes[first:]), [span.start - first for span in spans[::-1]]
        lows, highs = np.minimum.reduceat(boxes, starts), np.maximum.reduceat(boxes, starts)
        return np.hstack([lows[:, :2], highs[:, 2:]])[::-1]


def _pushed(newest: Floats, earlier: Floats) -> Floats:
    return np.concatenate([newest[:, None], earlier[:, : MOST_STROKES - 1]], axis=1)


def _joined(boxes: Floats, others: Floats) -> Floats:
    return np.concatenate([np.minimum(boxes[:2], others[:2]), np.maximum(boxes[2:], others[2:])])


def _gaps(boxes: Floats, others: Floats) -> Floats:
    """Across and down. Negative where they overlap."""
    gaps: Floats = np.maximum(others[:2] - boxes[2:], boxes[:2] - others[2:])
    return gaps


def _widest_gaps(tails: Floats, earlier_tails: Floats) -> Floats:
    """Across and down, each group's widest clear band between its earlier and later strokes."""
    count = earlier_tails.shape[1]
    back, length = np.arange(count)[:, None], np.arange(count)
    earlier = earlier_tails.reshape(4, -1).take(back * (MOST_STROKES - 1) + length - 1, axis=1)
    gaps = _gaps(earlier, tails[:, :count, None])
    widest: Floats = np.where(back < length, gaps, -np.inf).max(axis=1)
    return widest


def _misfit(excess: Floats, deviation: float, most: float = np.inf) -> Floats:
    unit = deviation * math.sqrt(2)
    misfit: Floats = np.square(excess.clip(0, math.sqrt(most) * unit) * (1 / unit))
    return misfit


def _stroke_costs(box: Floats, is_brushlike: bool) -> Floats:
    """Without these, a paragraph would pass for one large character."""
    width, height = (box[2:] - box[:2])[:, None] / SIZES
    characters = _misfit(0.25 - np.maximum(width, height), 0.09, 1.5) + 0.3 * (not is_brushlike)
    words = _misfit(0.35 - height, 0.1, 2.5) + 0.3 * is_brushlike
    return np.stack([characters, characters, words])


def _inner_costs(extents: Floats, gaps: Floats) -> Floats:
    width, height = extents
    oversize = _misfit(extents - 1, 0.1).sum(axis=0)
    # A gap along the line may be a cut. One across it, as in 三 in a row, cannot.
    along = np.clip(14 * (gaps + 0.03), 0, 3) + _misfit(gaps - 0.5, 0.1)
    across = np.clip(3 * gaps, 0, 1) + _misfit(gaps - 0.6, 0.1)
    strokes = np.arange(1, len(width) + 1, dtype=np.float32)[:, None]
    # Only a few strokes lie flat or stand alone. More than that are several characters.
    aspect = np.maximum(width, height) / (np.minimum(width, height) + 1e-3)
    oversize += _misfit(aspect - 1.7, 0.25, 6) * ((strokes - 4) / 3).clip(0, 1)
    # No alphabet has as many strokes to a square as characters do.
    words = (
        0.5 * width
        + _misfit(width - 3, 1.5)
        + _misfit(height - 1, 0.3)
        + np.maximum(strokes - 3 * width - 2, 0)
    )
    words += _misfit(gaps[0] - 0.15, 0.08) + _misfit(gaps[1] - 0.2, 0.1)
    return np.stack([oversize + along[0] + across[1], oversize + along[1] + across[0], words], 1)


def _shortfall_costs(extents: Floats) -> Floats:
    longer, shorter = extents.max(axis=0), extents.min(axis=0)
    characters = _misfit(0.95 - longer, 0.12, 6) + _misfit(0.85 - shorter, 0.17, 2.5)
    return np.stack([characters, characters, _misfit(0.6 - extents[1], 0.2, 4)], axis=1)


def _cut_costs(before: Floats, groups: Floats) -> Floats:
    gaps = _gaps(before, groups) / SIZES
    step = (groups[:2] + groups[2:] - before[:2] - before[2:]) / (2 * SIZES)
    for pair in (gaps, step):
        pair[:, :, COLUMN] = pair[::-1, :, COLUMN]
    (along, across), gap, clear = step, gaps[0], np.maximum(*gaps)
    in_line = (
        _misfit(abs(across) - 0.1, 0.17) + _misfit(gap - 1, 0.5) + np.float32(JUMP) * (along < 0)
    )
    distance = np.maximum(*abs(step))
    crowding = _misfit(0.15 - clear, 0.1, 25) + _misfit(0.9 - distance, 0.15, 6)
    crowding += np.clip(3 * (0.4 - clear), 0, 1)
    crowding[:, WORDS] = _misfit(0.35 - clear[:, WORDS], 0.08, 25)
    in_line[:, WORDS] /= 3
    # The first group follows nothing.
    costs: Floats = np.fmax(in_line.clip(0, JUMP) + crowding, 0)
    return costs


def _after_a_change(costs: Floats) -> tuple[Floats, NDArray[np.int16]]:
    """The cheapest way into each state between two groups, and the state that it comes from."""
    states = np.arange(costs.size, dtype=np.int16).reshape(costs.shape)
    ways = [
        *((np.roll(costs, by, 1) + NEXT_SIZE, np.roll(states, by, 1)) for by in (-1, 1)),
        (costs.min(1, keepdims=True) + NEW_SIZE, states[:, :1] + costs.argmin(1, keepdims=True)),
        (costs.min() + NEW_MANNER, costs.argmin()),
    ]
    best, origins = costs.copy(), states.copy()
    for cost, origin in ways:
        np.copyto(origins, origin, "unsafe", cost < best)
        np.minimum(best, cost, out=best)
    return best, origins.ravel()
