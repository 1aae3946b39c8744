"""Real recordings, which live beside the checkout and are never part of it."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from inkd_protocols.ink import Stroke

SHARED = Path(__file__).parents[2] / "shared"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the recordings in ../shared are absent"
)


def imadoc_page(writer, sentences=None):
    """A writer's sentences, one beneath the other, at 8 ms a sample."""
    with gzip.open(SHARED / "data/ink/imadoc" / f"{writer}.jsonl.gz", "rt") as file:
        records = [json.loads(line) for line in file][:sentences]
    page, top_mm, t_s = [], 10.0, 0.0
    for record in records:
        paths = [np.array(stroke, float)[:, :2] for stroke in record["strokes"]]
        heights = np.vstack(paths)[:, 1]
        for path in paths:
            samples = np.zeros((len(path), 6))
            samples[:, :2] = path + np.array([0, top_mm - heights.min()])
            samples[:, 2] = t_s + 0.008 * np.arange(len(path))
            samples[:, 3] = 0.5
            page.append(Stroke(samples))
            t_s = samples[-1, 2] + 0.15
        top_mm += np.ptp(heights) + 4
        t_s += 1.0
    return page
