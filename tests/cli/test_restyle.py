import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import inkd
from inkd.glyphs.form import drawn
from inkd.glyphs.model import WEIGHTS
from inkd.glyphs.prepare import as_glyph
from inkd.search.embedding import embed
from inkd_protocols.ink import Stroke
from tests.characters import SHAPES, strokes_of
from tests.cli.calling import run


def ink_of(character):
    return [Stroke(rows) for rows in strokes_of(character)]


def glyph_of(source, style, seed=0):
    return 255 - np.array(inkd.restyle(source, style=style, seed=seed))


def names():
    return [style.name for style in inkd.restyle_styles()]


def apart(one, other):
    return ((one > 127) ^ (other > 127)).sum() / ((one > 127) | (other > 127)).sum()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inkd.write(ink_of("永"), "yong.csv")
    Image.fromarray(255 - np.pad(drawn(strokes_of("田"), 9), 20)).save("field.png")


def test_it_lists_eight_styles_in_five_scripts():
    styles = [json.loads(line) for line in run("restyle", "--list", "--json").stdout.splitlines()]

    assert len({style["name"] for style in styles}) >= 8
    assert len({style["script"] for style in styles}) == 5


def test_ink_and_images_give_marked_glyphs_as_the_api_does():
    result = run("restyle", "yong.csv", "field.png", "--style", "sushi", "-o", "out/", "--json")

    for facts in map(json.loads, result.stdout.splitlines()):
        picture = Image.open(facts["output"])
        assert (facts["generated"], picture.info["generated"]) == (True, "true")
        assert np.array_equal(as_glyph(np.array(picture)), glyph_of(facts["file"], "sushi"))
    assert sorted(path.name for path in Path("out").iterdir()) == ["field.png", "yong.png"]


def test_every_style_keeps_the_character_whole_and_crisp():
    gallery = embed(drawn(strokes_of(each)) for each in SHAPES)
    for style in names():
        glyphs = {each: glyph_of(ink_of(each), style) for each in SHAPES}

        assert (embed(glyphs.values()) @ gallery.T).argmax(axis=1).tolist() == [0, 1, 2, 3, 4]
        pieces = [ndimage.label(glyphs[each] > 127, np.ones((3, 3)))[1] for each in "田川三"]
        assert pieces == [1, 3, 3], style
        for glyph in glyphs.values():
            is_edge = ndimage.morphological_gradient(glyph // 128, 3) > 0
            assert ((glyph > 40) & (glyph < 215) & ~is_edge).sum() < 10, style


def test_styles_and_seeds_differ_and_a_seed_repeats():
    glyphs = {style: glyph_of(ink_of("林"), style) for style in names()}

    assert min(itertools.starmap(apart, itertools.combinations(glyphs.values(), 2))) > 0.15
    for style, glyph in glyphs.items():
        assert apart(glyph, glyph_of(ink_of("林"), style, 1)) > 0.03
        assert np.array_equal(glyph, glyph_of(ink_of("林"), style))


def test_strokes_are_traced_from_the_result_at_the_size_asked_for():
    inkd.write(ink_of("三"), "three.csv")

    run("restyle", "three.csv", "--style", "mashanzheng", "-o", "out.csv", "--size", 50)

    ink = inkd.read("out.csv")
    assert len(ink) == 3
    assert 40 < np.ptp(np.concatenate([stroke.samples for stroke in ink])[:, 0]) <= 50


def test_text_is_set_in_a_row_and_no_repeat_is_a_copy():
    bar = "M 100 300 L 900 300 L 900 380 L 100 380 Z"
    entry = {"character": "一", "strokes": [bar], "medians": [[[100, 340], [900, 340]]]}
    Path("graphics.txt").write_text(json.dumps(entry))

    run("restyle", "--text=一 一", "--stroke-data=graphics.txt", "--style=sushi", "-o", "o.png")

    first, second = np.hsplit(255 - np.array(Image.open("o.png")), 2)
    assert first.shape == (128, 128)
    assert 0 < apart(first, second) < 0.6


def test_a_single_dot_is_still_ink():
    dot = [Stroke(np.array([[5.0, 5, 0, 0.5, 0, 0]]))]

    assert all(0 < (glyph_of(dot, style) > 127).mean() < 0.1 for style in names())


def test_pen_ink_is_restyled_without_numba():
    code = "import inkd, sys; inkd.restyle(inkd.read('yong.csv'), style='sushi')"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'numba' not in sys.modules"], check=True)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["field.png", "--style", "sushy", "-o", "o.png"], "did you mean sushi"),
        (["--style", "sushi", "-o", "o.png"], "give files or --text"),
        (["field.png", "--style", "sushi", "-o", "field.png"], "would replace"),
        (["field.png", "--style", "sushi", "-o", "o.csv", "--size", "0"], "size must be"),
        (["--text", "一" * 2001, "--style", "sushi", "-o", "o.png"], "too many"),
        (["--list", "--model", WEIGHTS / "skeleton.onnx"], "not made by"),
    ],
)
def test_what_cannot_work_is_refused(arguments, complaint):
    result = run("restyle", *arguments, status=None)

    assert result.exit_code != 0
    assert complaint in result.stderr
    assert sorted(path.name for path in Path().glob("*.???")) == ["field.png", "yong.csv"]
