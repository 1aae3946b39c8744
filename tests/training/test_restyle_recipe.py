import numpy as np
import pytest
from PIL import Image

import inkd
from inkd.glyphs.form import drawn
from inkd.training.job import Job
from inkd_protocols.ink import InkError, Stroke
from tests.characters import SHAPES, strokes_of
from tests.programs import require_module


@pytest.fixture
def recipe():
    require_module("torch")
    from inkd.training.restyle import recipe

    return recipe


def write_style(folder, width_px, aspect):
    folder.mkdir(parents=True)
    for number, character in enumerate("田林"):
        paths = [rows[:, :2] * [aspect, 1] for rows in strokes_of(character)]
        Image.fromarray(255 - drawn(paths, width_px)).save(folder / f"{number}.png")


def test_it_learns_folders_of_images_as_styles(recipe, tmp_path, monkeypatch, capsys):
    data, out = tmp_path / "data", tmp_path / "models/own.onnx"
    write_style(data / "bold", 12, 1.4)
    write_style(data / "fine", 4, 0.7)
    (data / "fine/torn.png").write_bytes(b"not a picture")
    monkeypatch.setattr(recipe, "_PAIRED_SHARE", 0.95)

    recipe.train(Job(data, out, steps=28))

    assert "torn.png" in capsys.readouterr().err
    assert [style.name for style in inkd.restyle_styles(out)] == ["bold", "fine"]
    assert Image.open(out.with_name("own.onnx.samples.png")).info["generated"] == "true"
    unseen = [Stroke(rows) for rows in strokes_of("永")]
    bold, fine = (
        np.array(inkd.restyle(unseen, style=name, model=out)) < 128 for name in ("bold", "fine")
    )
    assert 0.5 > bold.mean() > 1.5 * fine.mean() > 0.02
    assert bold.any(axis=0).sum() > 1.2 * fine.any(axis=0).sum()

    (data / "bold").rename(data / "black")
    with pytest.raises(InkError, match="other data"):
        recipe.train(Job(data, out, steps=28))


def test_a_folder_without_images_is_refused(recipe, tmp_path):
    (tmp_path / "notes.txt").write_text("".join(SHAPES))

    with pytest.raises(InkError, match="has no images"):
        recipe.train(Job(tmp_path, tmp_path / "own.onnx"))
