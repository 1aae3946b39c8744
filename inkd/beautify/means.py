"""The weighted mean of each token's fellows, and the overlapping means blended into one move."""

import math
from typing import NamedTuple

import numpy as np

from inkd.beautify.matching import Matches
from inkd.beautify.tokens import AIR_WEIGHT, DOWN, PX, PY, RADIUS
from inkd.kernel import Floats, Integers, kernel
from inkd_protocols.ink import Rows

# A token with less ink than this many points shows less, so its fellows must be closer.
_FULL_EVIDENCE = 40.0
_WHOLE_WORD_POINTS = 60.0
_MISFIT, CONFIDENCE = 2, 2
# Where the summed confidence is about this low, half of the move is made.
_DOUBT = 0.05


class Trust(NamedTuple):
    """Which fellows count. Their weight falls steeply at a distance called the reach."""

    reach: float  # at most
    quantile: float  # this one of recent tokens' best distances is the writer's usual
    usuals: float  # the reach is at most this many times that
    bests: float  # and at most this many times the token's own best distance
    whole_word: float  # the share that it grows by for a fellow that fits all along the word
    local: float  # a fellow loses its say where its misfit is this many reaches
    other_letter: float  # or this much, unless it fits all along the word
    own_weight: float
    stitches: int  # rounds of blending; after the first, means slide to agree


@kernel
def weigh_fellows(
    track: Floats,
    middles: Integers,
    window: Floats,
    distances: Floats,
    words: Integers,
    reach: float,
    trust: Trust,
) -> tuple[Floats, Floats]:
    """Each fellow's weight and local reach. `words` numbers the fellows' words from 0."""
    tokens, fellows = distances.shape
    fits = np.zeros(words.max() + 1)
    for token in range(tokens):
        for fellow in range(fellows):
            fit = math.exp(-((min(distances[token, fellow] / (1.2 * reach), 3.0)) ** 4)) / tokens
            fits[words[token, fellow]] += fit
    bonus = trust.whole_word * min(1.0, (track[DOWN].sum() / _WHOLE_WORD_POINTS) ** 2)

    weights, local_reaches = np.zeros_like(distances), np.empty_like(distances)
    for token in range(tokens):
        down, evidence = track[DOWN, middles[token] - len(window) // 2 :], 0.0
        for i in range(len(window)):
            evidence += window[i] * max(down[i], AIR_WEIGHT)
        token_reach = min(
            reach * (evidence / _FULL_EVIDENCE) ** 0.2, trust.bests * distances[token].min() + 0.01
        )
        for fellow in range(fellows):
            wholeness = min(fits[words[token, fellow]], 1.0)
            remoteness = distances[token, fellow] / (token_reach * (1 + bonus * wholeness))
            other_letter = trust.other_letter * (1 + 2 * bonus * wholeness**2)
            local_reaches[token, fellow] = min(trust.local * token_reach, other_letter)
            if remoteness < 1.25:
                weights[token, fellow] = math.exp(-(remoteness**8))
    return weights, local_reaches


@kernel
def mean_moves(
    track: Floats,
    middles: Integers,
    frames: Floats,
    window: Floats,
    matches: Matches,
    weights: Floats,
    local_reaches: Floats,
    trust: Trust,
) -> Floats:
    """For each token, rows of its points' moves toward the mean, and of the confidence in them."""
    size = len(window)
    moves = np.zeros((len(middles), 3, size), np.float32)
    says, totals = np.empty(size, np.float32), np.empty(size, np.float32)
    for token in range(len(middles)):
        move, first = moves[token], middles[token] - size // 2
        totals[:] = trust.own_weight
        total = mean_size = trust.own_weight
        for fellow in range(weights.shape[1]):
            weight = weights[token, fellow]
            if weight == 0:
                continue
            total += weight
            mean_size += weight * matches.sizes[token, fellow]
            offsets = matches.offsets[token, fellow]
            _local_says(offsets[_MISFIT], local_reaches[token, fellow], says)
            for i in range(size):
                totals[i] += weight * says[i]
                move[PX, i] += weight * says[i] * offsets[PX, i]
                move[PY, i] += weight * says[i] * offsets[PY, i]
        for i in range(size):
            move[PX, i] /= totals[i]
            move[PY, i] /= totals[i]
            visible = 0.05 + track[DOWN, first + i]
            move[CONFIDENCE, i] = window[i] ** 2 * visible * (1 - trust.own_weight / totals[i])
        _restore_size(track, first, frames[token], window, mean_size / total, move)
    return moves


@kernel
def _local_says(misfits: Floats, reach: float, says: Floats) -> None:
    """A fellow that shares two letters of three has no say about the third."""
    blend, misfit = np.float32(1 / 3), misfits[0]
    for i in range(len(says)):
        misfit += blend * (misfits[i] - misfit)
        says[i] = misfit
    for i in range(len(says) - 1, -1, -1):
        misfit += blend * (says[i] - misfit)
        says[i] = misfit
    gain = np.float32(1 / reach**2)
    for i in range(len(says)):
        says[i] = np.float32(1) / (np.float32(1) + (gain * says[i]) ** 4)


@kernel
def _restore_size(
    track: Floats, first: int, frame: Floats, window: Floats, size: float, move: Floats
) -> None:
    """A mean of shapes is smaller than the shapes."""
    before = after = 1e-6 * frame[RADIUS] ** 2
    for i in range(len(window)):
        weight = window[i] * max(track[DOWN, first + i], AIR_WEIGHT)
        x, y = track[PX, first + i] - frame[PX], track[PY, first + i] - frame[PY]
        before += weight * (x * x + y * y)
        after += weight * ((x + move[PX, i]) ** 2 + (y + move[PY, i]) ** 2)
    growth = size * math.sqrt(before / after) - 1
    for row in (PX, PY):
        for i in range(len(window)):
            move[row, i] += growth * (track[row, first + i] - frame[row] + move[row, i])


@kernel
def blend(track: Floats, middles: Integers, window: Floats, moves: Floats, rounds: int) -> Rows:
    """For each point on the page, its move and the confidence in it, from 0 to 1.

    Each mean is anchored at its token's own centroid, so nothing drifts. A few rounds then slide
    the means to agree where they overlap, which also evens out a long word's proportions.
    """
    size, tokens = len(window), len(middles)
    blended, shifts = np.empty((4, track.shape[1])), np.zeros((tokens, 2))
    for _ in range(rounds):
        blended[:] = 0
        for token in range(tokens):
            part, move = blended[:, middles[token] - size // 2 :], moves[token]
            for i in range(size):
                part[PX, i] += move[CONFIDENCE, i] * (move[PX, i] + shifts[token, PX])
                part[PY, i] += move[CONFIDENCE, i] * (move[PY, i] + shifts[token, PY])
                part[CONFIDENCE, i] += move[CONFIDENCE, i]
                part[3, i] += window[i] ** 2
        for row in (PX, PY):
            for column in range(track.shape[1]):
                blended[row, column] /= blended[CONFIDENCE, column] + _DOUBT
        for token in range(tokens):
            part, move = blended[:, middles[token] - size // 2 :], moves[token]
            x, y, total = 0.0, 0.0, 1e-6
            for i in range(size):
                x += move[CONFIDENCE, i] * (part[PX, i] - move[PX, i])
                y += move[CONFIDENCE, i] * (part[PY, i] - move[PY, i])
                total += move[CONFIDENCE, i]
            shifts[token, PX], shifts[token, PY] = x / total, y / total

    result, point = np.empty((int(track[DOWN].sum()), 3)), 0
    for column in range(track.shape[1]):
        if track[DOWN, column]:
            confidence = min(blended[CONFIDENCE, column] / (blended[3, column] + 1e-9), 1.0)
            result[point, PX], result[point, PY] = blended[PX, column], blended[PY, column]
            result[point, CONFIDENCE] = confidence
            point += 1
    return result
