"""A few characters of our own drawing, to write with a pen and to keep in a library."""

import csv

import numpy as np

from inkd import write
from inkd_protocols.ink import Stroke
from tests.sharing import inkd

# Strokes as x, y, x, y... in a square of 10.
SHAPES = {
    "永": [
        (4, 0, 6, 1),
        (3, 3, 5, 3, 5, 10, 4, 9),
        (0, 5, 3, 5, 0, 9),
        (9, 3, 6, 5),
        (5, 5, 10, 9),
    ],
    "田": [(1, 1, 1, 9), (1, 1, 9, 1, 9, 9), (1, 5, 9, 5), (5, 1, 5, 9), (1, 9, 9, 9)],
    "川": [(2, 1, 2, 6, 0, 10), (5, 2, 5, 8), (9, 0, 9, 10)],
    "三": [(1, 1, 9, 1), (2, 5, 8, 5), (0, 9, 10, 9)],
    "林": [
        *[(0, 3, 4, 3), (2, 0, 2, 10), (2, 3, 0, 8), (3, 5, 4, 6)],
        *[(5, 3, 10, 3), (7, 0, 7, 10), (7, 3, 4.5, 8), (7, 3, 10, 8)],
    ],
}


def strokes_of(character, left_mm=40, top_mm=40, size_mm=40):
    """Each as rows of a pen's samples."""
    strokes = []
    for corners in SHAPES[character]:
        xs, ys = np.reshape(corners, (-1, 2)).T * size_mm / 10
        steps = np.arange(8 * (len(xs) - 1) + 1)
        rows = np.tile([left_mm, top_mm, 0, 0.5, 0, 0], (len(steps), 1))
        rows[:, 0] += np.interp(steps / 8, range(len(xs)), xs)
        rows[:, 1] += np.interp(steps / 8, range(len(ys)), ys)
        rows[:, 2] = 0.02 * steps
        strokes.append(rows)
    return strokes


async def write_character(client, *where, **fields):
    for rows in strokes_of(*where):
        await client.write(rows, **fields)


def add_to_library(folder, characters, calligrapher="Ada"):
    folder.mkdir()
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        labels = csv.writer(file)
        labels.writerow(["file", "character", "calligrapher", "script"])
        for number, character in enumerate(characters):
            write([Stroke(rows) for rows in strokes_of(character)], folder / f"{number}.inkml")
            labels.writerow([f"{number}.inkml", character, calligrapher, "regular"])
    result = inkd("library", "add", folder)
    assert result.returncode == 0, result.stderr
