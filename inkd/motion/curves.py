"""Measuring, resampling and smoothing rows. A stroke is too short for numpy's calls to pay."""

import math

import numpy as np

from inkd.kernel import kernel
from inkd_drivers.robots.robot import X, Y
from inkd_protocols.ink import Rows


@kernel
def along(rows: Rows) -> Rows:
    """How far each row is from the first, by way of the others, in x and y."""
    places = np.zeros(len(rows))
    for row in range(1, len(rows)):
        across, up = rows[row, X] - rows[row - 1, X], rows[row, Y] - rows[row - 1, Y]
        places[row] = places[row - 1] + math.sqrt(across**2 + up**2)
    return places


@kernel
def at(rows: Rows, measure: Rows, places: Rows) -> Rows:
    """Each column, interpolated at rising places within the rows' own measure."""
    found, before = np.zeros((len(places), rows.shape[1])), 0
    for index, place in enumerate(places):
        while before + 1 < len(rows) and measure[before + 1] <= place:
            before += 1
        after = min(before + 1, len(rows) - 1)
        share = (place - measure[before]) / max(measure[after] - measure[before], 1e-300)
        for column in range(rows.shape[1]):
            first = rows[before, column]
            found[index, column] = first + share * (rows[after, column] - first)
    return found


def headings(rows: Rows) -> Rows:
    """The step in x and y through each row."""
    steps = rows[1:, X : Y + 1] - rows[:-1, X : Y + 1]
    return np.concatenate([steps[:1], (steps[1:] + steps[:-1]) / 2, steps[-1:]])


def smoothed(values: Rows, sigma_rows: float, keeps_ends: bool = False) -> Rows:
    """One column or several, by a Gaussian."""
    columns = np.ascontiguousarray(values.reshape(len(values), -1))
    return _smoothed(columns, float(sigma_rows), keeps_ends).reshape(values.shape)


@kernel
def _smoothed(columns: Rows, sigma_rows: float, keeps_ends: bool) -> Rows:
    """Past each end they go on as in a mirror, or turned about the end if that is to stay."""
    last = len(columns) - 1
    reach = min(int(3 * sigma_rows), last)
    if reach < 1:
        return columns
    bell, total = np.zeros(reach + 1), -1.0
    for away in range(reach + 1):
        bell[away] = math.exp(-0.5 * (away / sigma_rows) ** 2)
        total += 2 * bell[away]
    means = np.zeros((last + 1, columns.shape[1]))
    for column in range(columns.shape[1]):
        for row in range(last + 1):
            weighted = 0.0
            for other in range(row - reach, row + reach + 1):
                end = min(max(other, 0), last)
                value = columns[2 * end - other, column]
                if keeps_ends:
                    value = 2 * columns[end, column] - value
                weighted += bell[abs(other - row)] * value
            means[row, column] = weighted / total
    return means
