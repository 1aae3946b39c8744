import json

import numpy as np
import pytest

from inkd.glyphs.model import Model
from inkd.search.embedding import embed
from inkd.training import masters
from inkd.training.job import Job
from inkd.training.search.split import held_out
from inkd_protocols.errors import InkError
from tests.programs import require_module
from tests.search.characters import STROKES, glyph_of, paths_of, save_font
from tests.shared_data import SHARED, needs_shared
from tests.training.sets import save_set

# Simplified, traditional and Japanese.
FORMS = ["乐樂楽", "广廣広", "气氣気", "龙龍竜", "图圖図", "发發発", "实實実", "对對対"]
SHAPES = dict(zip([forms[0] for forms in FORMS], 2 * list(STROKES), strict=False))


def save_hands(folder, shapes, hands):
    save_set(folder, [(glyph_of(shapes[c], h), c, h, "running") for c in shapes for h in hands])


@pytest.fixture
def job(tmp_path):
    save_hands(tmp_path / "data/running_masters", SHAPES, range(5))
    save_hands(tmp_path / "data/regular_masters", {"山": "山"}, [9])
    shapes = {form: SHAPES[forms[0]] for forms in FORMS for form in forms}
    (tmp_path / "strokes").mkdir()
    for form, shape in shapes.items():
        medians = [(path * [9, -9] + [0, 900]).tolist() for path in paths_of(shape)]
        entry = {"medians": medians, "strokes": ["M 0 0 Z"] * len(medians)}
        (tmp_path / f"strokes/{form}.json").write_text(json.dumps(entry))
    font = save_font(tmp_path / "sticks.ttf", shapes)
    return Job(tmp_path / "data", tmp_path / "search.onnx", (font,), tmp_path / "strokes")


def test_a_set_is_read_as_ink_beside_its_own_labels(job):
    sample = masters.load(job.data, masters.TRAINABLE)[7]

    assert (sample.character, sample.hand) == ("广", "2")
    assert np.array_equal(sample.glyph, glyph_of(SHAPES["广"], 2))


def test_a_missing_or_broken_set_is_named(job, tmp_path):
    with pytest.raises(InkError, match="has none of running_masters"):
        masters.load(tmp_path)
    (job.data / "running_masters/images-00.npz").write_bytes(b"PK\3\4")
    with pytest.raises(InkError, match="running_masters cannot be read"):
        masters.load(job.data)


def test_no_form_of_a_held_out_character_and_no_regular_master_is_trained_on(job):
    require_module("opencc")
    from inkd.training.search.material import examples_of

    tuning, test = held_out(masters.load(job.data))
    seen = {"master": set(), "font": set(), "pen": set()}
    for source, character, _ in examples_of(job):
        seen[source].add(character)

    assert (len(tuning), len(test), len(tuning | test)) == (1, 2, 3)
    kept = [forms for forms in FORMS if forms[0] not in tuning | test]
    assert seen["master"] == {forms[0] for forms in kept}
    assert seen["font"] == seen["pen"] == set("".join(kept))


@needs_shared
def test_the_split_is_the_one_that_the_shipped_model_had():
    samples = masters.load(SHARED / "data/calligraphy")

    counts = [sum(each.character in part for each in samples) for part in held_out(samples)]

    assert counts == [689, 2573]


def test_a_few_steps_teach_which_unlike_shapes_are_one_character(tmp_path, monkeypatch):
    require_module("torch")
    from inkd.training.search import recipe

    running, cursive = "十口三", "人木山"
    for name, shapes in {"running_masters": running, "cursive_masters": cursive}.items():
        save_hands(tmp_path / name, dict(zip("甲乙丙", shapes, strict=True)), range(3))
    monkeypatch.setattr(recipe, "BATCH", 16)

    recipe.train(Job(tmp_path, tmp_path / "search.onnx", steps=30))

    model = Model(tmp_path / "search.onnx")
    vectors = embed((glyph_of(shape, 20) for shape in running + cursive), model)
    cosines = vectors[:3] @ vectors[3:].T
    assert cosines.argmax(axis=1).tolist() == [0, 1, 2]
    assert cosines.diagonal().mean() - cosines.mean() > 0.2
