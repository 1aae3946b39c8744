import pytest

from inkd.glyphs.form import drawn
from inkd.glyphs.model import Model
from inkd.style.network import read
from inkd.training.job import Job
from inkd.training.style.split import character_split, hand_split
from inkd_protocols.errors import InkError
from tests.programs import require_module
from tests.search.characters import STROKES, paths_of
from tests.training.sets import save_set

SHAPES = {"seal": (14, [0.5, 1]), "clerical": (8, [1, 0.5])}  # a pen's width, and a stretch


def glyph(script, character, seed):
    width, stretch = SHAPES[script]
    return drawn([path * stretch for path in paths_of(character, seed)], width)


def save_hands(folder, scripts):
    """`scripts` is by hand."""
    rows = [(each, hand, script) for hand, script in scripts.items() for each in STROKES]
    save_set(folder, [(glyph(row[2], row[0], seed), *row) for seed, row in enumerate(rows)])


@pytest.fixture
def job(tmp_path):
    require_module("torch")
    hands = {"米芾": "seal", "苏轼": "clerical", "欧阳询": "seal", "颜真卿": "clerical"}
    save_hands(tmp_path / "three_works", hands)
    save_hands(tmp_path / "regular_masters", {"赵孟頫": "seal"})
    return Job(tmp_path, tmp_path / "style.onnx", steps=30, ink=tmp_path)


def test_no_held_out_hand_or_character_and_no_regular_master_is_trained_on(job):
    from inkd.training.style.material import gathered

    kept = [each for each in STROKES if character_split(each) == "train"]

    assert (hand_split("欧阳询"), hand_split("颜真卿")) == ("tune", "test")
    assert len(kept) < len(STROKES)
    assert gathered(job).is_master.sum() == 2 * len(kept)


def test_broken_pen_strokes_are_named(job):
    from inkd.training.style.material import gathered

    (job.ink / "tomoe").mkdir()
    (job.ink / "tomoe/one.jsonl.gz").write_text("not gzip")

    with pytest.raises(InkError, match=r"one\.jsonl\.gz cannot be read"):
        gathered(job)


def test_haar_bands_keep_the_whole_picture():
    torch = require_module("torch")
    from inkd.training.style.network import haar

    picture = torch.arange(16.0).view(4, 4) ** 2
    mean, across, down, diagonal = haar(picture)

    assert torch.equal(mean + across / 2 + down / 2 + diagonal / 4, picture[::2, ::2])
    assert torch.equal(mean - across / 2 + down / 2 - diagonal / 4, picture[::2, 1::2])


def test_a_few_steps_teach_two_scripts(job, monkeypatch):
    from inkd.training.style import batches, recipe

    monkeypatch.setattr(batches, "PAIRS", 6)

    recipe.train(job)

    glyphs = [glyph(script, character, 99) for script in SHAPES for character in "木山"]
    scripts = [each.script for each in read(glyphs, Model(job.out))]
    assert scripts == ["seal", "seal", "clerical", "clerical"]
