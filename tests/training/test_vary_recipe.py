import numpy as np

from inkd.generate.vary.pyramid import learned, lines_of
from inkd.glyphs.form import drawn
from inkd.glyphs.model import Model
from inkd.training.job import Job
from inkd.training.masters import Sample
from inkd.training.splits import split_of
from inkd.training.vary.repetitions import repetitions
from tests.programs import require_module
from tests.training.sets import save_set

CHARACTER = next(each for each in "王三工土" if split_of(each) == "train")


def king(middle):
    """王, with its middle bar at this height, from 0 to 110."""
    bars = [(0, y, 110, y) for y in (0, middle, 110)]
    return drawn([np.reshape(ends, (2, 2)).astype(float) for ends in [*bars, (55, 0, 55, 110)]])


def test_a_repetition_says_how_far_a_stroke_moved():
    samples = [Sample(king(y), CHARACTER, "running", "Ada", "", "") for y in (55, 63)]

    (found,) = repetitions(samples)

    right, down = abs(found.fields[-1])
    assert 6 < down[8, 4] < 10
    assert max(right[8, 4], down[1, 4], down[15, 4]) < 2


def test_it_learns_that_this_hand_varies_mostly_up_and_down(tmp_path, monkeypatch):
    require_module("torch")
    from inkd.training.vary import recipe

    rows = [(king(y), CHARACTER, "Ada", "running") for y in (45, 52, 58, 65)]
    save_set(tmp_path / "running_masters", rows)
    (tmp_path / "regular_masters").mkdir()  # unreadable, so it must not be read
    monkeypatch.setattr(recipe, "BATCHES", (16, 2, 2))

    recipe.train(Job(tmp_path, tmp_path / "vary.onnx", steps=90))

    model, word = Model(tmp_path / "vary.onnx"), np.tile(lines_of(king(55)), 2)
    fields = learned(word, 100, np.random.default_rng(0), model)
    assert fields.shape == (100, 2, 17, 33)
    sideways, upwards = fields[..., 6:11, 6:-6].std(axis=(0, 2, 3))
    assert sideways < 0.85 * upwards, (sideways, upwards)  # untrained, they are equal
