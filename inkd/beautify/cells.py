"""Clusters of like tokens, kept up as ink arrives: k-means cells that split when they fill."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkd.kernel import Floats, Integers, kernel

MAX_CELLS = 768
CELL_TOKENS = 192
PROBED_CELLS = 8
# Tokens that lie closer than this along the track are one and the same piece of ink.
APART_POINTS = 10
_FAR = np.float32(1e30)
# Descriptors are kept as 16-bit numbers of these steps, which halves the largest arrays.
_STEPS_PER_UNIT = np.float32(4096)
_MOST_STEPS = np.float32(32767)

Steps = NDArray[np.int16]


class Cells(NamedTuple):
    """Descriptors lie along the last axis, so that a scan reads memory in order."""

    centres: Floats  # dimension, cell
    descriptors: Steps  # cell, dimension, slot
    places: Integers  # cell, slot: where the token's middle lies in the hand's track
    sizes: Integers  # cell
    used: Integers  # one number: how many cells there are


def new_cells(dimensions: int) -> Cells:
    return Cells(
        np.zeros((dimensions, MAX_CELLS), np.float32),
        np.zeros((MAX_CELLS, dimensions, CELL_TOKENS), np.int16),
        np.zeros((MAX_CELLS, CELL_TOKENS), np.int64),
        np.zeros(MAX_CELLS, np.int64),
        np.ones(1, np.int64),
    )


@kernel
def insert(cells: Cells, descriptors: Floats, places: Integers) -> None:
    """Once there can be no more cells, a full one gives up its oldest token."""
    distances = np.empty(max(MAX_CELLS, CELL_TOKENS), np.float32)
    for token in range(len(descriptors)):
        descriptor = _in_steps(descriptors[token])
        _measure(cells.centres, cells.used[0], descriptor, distances)
        cell = _least(distances, cells.used[0])
        if cells.sizes[cell] < CELL_TOKENS:
            slot = cells.sizes[cell]
            cells.sizes[cell] += 1
        else:
            slot = _least(cells.places[cell], CELL_TOKENS)
        cells.places[cell, slot] = places[token]
        for axis in range(len(descriptor)):
            cells.descriptors[cell, axis, slot] = descriptor[axis]
            pull = descriptor[axis] - cells.centres[axis, cell]
            cells.centres[axis, cell] += pull / cells.sizes[cell]
        if cells.sizes[cell] == CELL_TOKENS and cells.used[0] < MAX_CELLS:
            _split(cells, cell)


@kernel
def nearest(cells: Cells, descriptors: Floats, count: int, oldest: int) -> Integers:
    """For each descriptor, the places of the nearest tokens from `oldest` on; -1 for none."""
    found = np.full((len(descriptors), count), -1)
    to_cells = np.empty(MAX_CELLS, np.float32)
    to_tokens = np.empty(CELL_TOKENS, np.float32)
    best = np.empty(count, np.float32)
    for query in range(len(descriptors)):
        descriptor = _in_steps(descriptors[query])
        _measure(cells.centres, cells.used[0], descriptor, to_cells)
        best[:] = _FAR
        worst, places = 0, found[query]
        for _ in range(min(PROBED_CELLS, cells.used[0])):
            cell = _least(to_cells, cells.used[0])
            to_cells[cell] = _FAR
            _measure(cells.descriptors[cell], cells.sizes[cell], descriptor, to_tokens)
            for slot in range(cells.sizes[cell]):
                if to_tokens[slot] >= best[worst] or cells.places[cell, slot] < oldest:
                    continue
                place, rival = cells.places[cell, slot], worst
                for other in range(count):
                    if places[other] >= 0 and abs(places[other] - place) < APART_POINTS:
                        rival = other
                if to_tokens[slot] < best[rival]:
                    best[rival], places[rival] = to_tokens[slot], place
                    for other in range(count):
                        if best[other] > best[worst]:
                            worst = other
    return found


@kernel
def _in_steps(descriptor: Floats) -> Floats:
    steps = np.empty(len(descriptor), np.float32)
    for axis in range(len(descriptor)):
        steps[axis] = np.rint(
            min(max(descriptor[axis] * _STEPS_PER_UNIT, -_MOST_STEPS), _MOST_STEPS)
        )
    return steps


@kernel
def _measure(columns: Floats | Steps, count: int, descriptor: Floats, distances: Floats) -> None:
    """Squared distances, four axes in a pass: the number of dimensions is a multiple of four."""
    for column in range(count):
        distances[column] = 0
    for axis in range(0, len(descriptor), 4):
        a, b = descriptor[axis], descriptor[axis + 1]
        c, d = descriptor[axis + 2], descriptor[axis + 3]
        for column in range(count):
            distances[column] += (
                (columns[axis, column] - a) ** 2
                + (columns[axis + 1, column] - b) ** 2
                + (columns[axis + 2, column] - c) ** 2
                + (columns[axis + 3, column] - d) ** 2
            )


@kernel
def _least(values: Floats | Integers, count: int) -> int:
    least, value = 0, values[0]
    for index in range(1, count):
        if values[index] < value:
            least, value = index, values[index]
    return least


@kernel
def _split(cells: Cells, cell: int) -> None:
    """Two-means, from two tokens far apart."""
    tokens, dimensions = cells.descriptors[cell], len(cells.centres)
    pair = np.empty((2, dimensions), np.float32)
    distances = np.empty((2, CELL_TOKENS), np.float32)
    seed = 0
    for side in range(2):
        for axis in range(dimensions):
            pair[side, axis] = tokens[axis, seed]
        _measure(tokens, CELL_TOKENS, pair[side], distances[side])
        for slot in range(CELL_TOKENS):
            if distances[0, slot] > distances[0, seed]:
                seed = slot
    sides = np.empty(CELL_TOKENS, np.int64)
    for _ in range(4):
        for slot in range(CELL_TOKENS):
            lead = distances[0, slot] - distances[1, slot]
            # Identical tokens are dealt out in turn, so that both cells get room.
            sides[slot] = slot % 2 if abs(lead) < 16 else lead > 0
        for side in range(2):
            for axis in range(dimensions):
                total, members = 0.0, 0
                for slot in range(CELL_TOKENS):
                    total += tokens[axis, slot] * (sides[slot] == side)
                    members += sides[slot] == side
                pair[side, axis] = total / max(members, 1)
            _measure(tokens, CELL_TOKENS, pair[side], distances[side])

    homes = (cell, cells.used[0])
    cells.used[0] += 1
    cells.sizes[cell] = 0
    for slot in range(CELL_TOKENS):
        home = homes[sides[slot]]
        cells.places[home, cells.sizes[home]] = cells.places[cell, slot]
        for axis in range(dimensions):
            cells.descriptors[home, axis, cells.sizes[home]] = tokens[axis, slot]
            cells.centres[axis, home] = pair[sides[slot], axis]
        cells.sizes[home] += 1
