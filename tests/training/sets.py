"""A labelled set of calligraphy, as the recipes read it."""

import csv

import numpy as np


def save_set(folder, rows):
    """Each row is a glyph, its character, its hand and its script. The images are out of order."""
    folder.mkdir(parents=True)
    images = np.stack([255 - glyph for glyph, *_ in rows])
    np.savez(folder / "images-00.npz", images=images[::-1], index=np.arange(len(rows))[::-1])
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        labels = csv.writer(file)
        labels.writerow(["index", "character_key", "calligrapher", "script", "work"])
        labels.writerows([index, *row[1:], ""] for index, row in enumerate(rows))
