"""`inkd vary` beside real repetitions. python -m benchmarks.variations AMOUNT... tunes."""

import itertools
import json
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from benchmarks.character_pages import read_glyphs
from inkd.generate.vary import varied_paths
from inkd.generate.vary.pyramid import learned
from inkd.generate.vary.warp import topology
from inkd.glyphs.form import drawn, fitted
from inkd.pipeline.varying import DEFAULT_AMOUNT, varied_glyph, varied_ink
from inkd.training import masters
from inkd.training.search.material import folded
from inkd.training.splits import split_of
from inkd.training.vary.repetitions import repetitions
from inkd_protocols.ink import Stroke

ALONG = np.linspace(0, 1, 12)
UNGUARDED_PX = 3.0  # a pen whose topology the product does not look at


def measure(shared: Path, quick: bool, half: int = 1, amount: float = DEFAULT_AMOUNT) -> dict:
    samples = masters.load(shared / "data/calligraphy")
    writings = repeated(shared, half)
    if half:
        seen = trained_on(samples)
        writings = {key: each for key, each in writings.items() if folded(key[1]) not in seen}
    groups = list(writings.values())[:: 4 if quick else 1]
    real = [pair for group in groups for pair in itertools.combinations(group, 2)]
    figures = {"kanji": len({label for _, label in writings}), "repetitions": compared(real)}

    started = time.process_time()
    made = [
        (paths, by_ink(paths, amount, seed))
        for seed, paths in enumerate(paths for group in groups for paths in group * 2)
    ]
    milliseconds = round(1000 * (time.process_time() - started) / len(made))
    figures["ink"] = compared(made) | {"ms": milliseconds}
    figures["ink_as_pictures"] = of_pictures([drawn(p) for g in groups for p in g], amount)
    unseen = [s.glyph for s in samples if s.character and split_of(s.character) == "test"]
    figures["masters"] = of_pictures(unseen[half :: 40 if quick else 8], amount)
    figures["learned"] = foresight(groups, amount, learned)
    figures["untrained"] = foresight(groups, amount, smooth_noise)
    if half:
        figures["masters_forecast"] = masters_foresight(samples)
    return figures


def repeated(shared: Path, half: int) -> dict:
    """By writer and kanji. Every other kanji is in half 0, for tuning, and the rest in half 1."""
    writings = defaultdict(list)
    for writer in ("native", "learner"):
        for label, curves in read_glyphs(shared / f"data/ink/tegaki/japanese-{writer}1.jsonl.gz"):
            writings[writer, label].append([20 * np.c_[z.real, z.imag] for z in curves])
    labels = sorted({label for _, label in writings})[half::2]
    return {key: each for key, each in writings.items() if key[1] in labels}


def trained_on(samples) -> set:
    """Every character of the training split that a trainable hand repeats."""
    counts = defaultdict(int)
    for each in samples:
        if each.collection in masters.TRAINABLE and each.character:
            counts[each.hand, each.script, each.character] += 1
    return {key[2] for key, count in counts.items() if count > 1 and split_of(key[2]) == "train"}


def by_ink(paths, amount, seed):
    ink = [Stroke(np.pad(path, ((0, 0), (0, 4)))) for path in paths]
    return [stroke.samples[:, :2] for stroke in varied_ink(ink, amount, seed)]


def smooth_noise(lines, count, rng):
    """What the generator's three levels give before any training, to a close approximation."""
    fields = 0
    for apart, spread_px in ((32, 4.5), (16, 1.2), (8, 0.5)):
        noise = rng.normal(size=(count, 2, *(side // apart + 1 for side in lines.shape)))
        smooth = ndimage.gaussian_filter(noise, 0.707, axes=(2, 3), mode="constant") * 2.47
        zoom = [(side // 8 + 1) / (side // apart + 1) for side in lines.shape]
        fields = fields + spread_px * ndimage.zoom(smooth, (1, 1, *zoom), order=1)
    return fields


def stops(paths):
    """Points evenly along each stroke, in the glyph's pixels."""
    strokes = []
    for path in fitted(paths):
        along = np.r_[0, np.hypot(*np.diff(path, axis=0).T).cumsum()]
        strokes.append(np.column_stack([np.interp(ALONG * along[-1], along, a) for a in path.T]))
    return np.array(strokes)


def chamfer(one, other):
    """The mean distance from each picture's ink to the other's."""
    a, b = one > 127, other > 127
    return np.mean([ndimage.distance_transform_edt(~x)[y].mean() for x, y in ((a, b), (b, a))])


def bend(one, other):
    """What is left of each stroke's change, once it has been moved, turned and stretched."""
    a, b = ((p - p.mean(axis=1, keepdims=True)) @ [1, 1j] for p in (one, other))
    factor = (b * a.conj()).sum(axis=1) / ((abs(a) ** 2).sum(axis=1) + 1e-9)
    return abs(b - factor[:, None] * a).mean()


def compared(pairs):
    alike = [(stops(a), stops(b)) for a, b in pairs if len(a) == len(b)]
    figures = {
        "chamfer_px": np.mean([chamfer(drawn(a, 2), drawn(b, 2)) for a, b in pairs]),
        # The median, as a writer sometimes changes the order of the strokes.
        "stroke_px": np.median([np.linalg.norm(a - b, axis=2).mean() for a, b in alike]),
        "bend_px": np.median([bend(a, b) for a, b in alike]),
        "kept": np.mean([topology(drawn(a)) == topology(drawn(b)) for a, b in pairs]),
        "kept_unguarded": np.mean(
            [topology(drawn(a, UNGUARDED_PX)) == topology(drawn(b, UNGUARDED_PX)) for a, b in pairs]
        ),
        "picture_chamfer_px": np.mean([chamfer(drawn(a), drawn(b)) for a, b in pairs]),
    }
    return {"pairs": len(pairs)} | {name: round(float(v), 3) for name, v in figures.items()}


def of_pictures(glyphs, amount):
    started = time.process_time()
    pairs = [(glyph, varied_glyph(glyph, amount, seed)) for seed, glyph in enumerate(glyphs)]
    return {
        "pairs": len(pairs),
        "ms": round(1000 * (time.process_time() - started) / len(pairs)),
        "kept": round(np.mean([topology(a) == topology(b) for a, b in pairs]), 3),
        "picture_chamfer_px": round(np.mean([chamfer(a, b) for a, b in pairs]), 3),
    }


def foresight(groups, amount, pyramid):
    """Variations as a forecast of the writer's other tries."""
    rng, cases = np.random.default_rng(0), []
    for first, *others in groups:
        start = stops(first).ravel()
        real = [stops(each).ravel() - start for each in others if len(each) == len(first)]
        if real:
            made = [stops(varied_paths(first, amount, rng, pyramid)).ravel() for _ in range(6)]
            cases.append((np.array(made) - start, real))
    return energy(cases)


def masters_foresight(samples):
    """The bare fields, on the skeleton, as a forecast of how a master wrote it the next time."""
    unseen = [s for s in samples if s.character and split_of(s.character) == "test"]
    found = repetitions([each for each in unseen if each.collection in masters.TRAINABLE])
    figures, rng = {"pairs": len(found)}, np.random.default_rng(0)
    for name, pyramid in (("learned", learned), ("untrained", smooth_noise)):
        cases = []
        for lines, fields, _ in found:
            rows, columns = np.unique((np.argwhere(lines > 0.5) + 4) // 8, axis=0).T
            made = pyramid(lines, 6, rng)[..., rows, columns].reshape(6, -1)
            cases.append((made, [fields[-1][:, rows, columns].ravel()]))
        figures[name] = energy(cases)
    return figures


def energy(cases):
    """The energy score, where lower is better, at the best overall size: only shape counts."""
    scores, unchanged, sizes = [], [], np.linspace(0.5, 2, 7)
    for made, real in cases:
        norm = np.sqrt(made.shape[1] / 2)
        apart = cdist(made, made).sum() / (len(made) * (len(made) - 1))
        scores.append([(cdist(s * made, real).mean() - s * apart / 2) / norm for s in sizes])
        unchanged.append(np.linalg.norm(real, axis=1).mean() / norm)
    return {
        "energy_px": round(np.mean(scores, axis=0).min(), 2),
        "unchanged_px": round(np.mean(unchanged), 2),
    }


if __name__ == "__main__":
    for given in sys.argv[1:]:
        print(json.dumps(measure(Path(__file__).parents[2] / "shared", True, 0, float(given))))
