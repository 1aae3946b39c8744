import json

import numpy as np
import pytest
from PIL import Image

import inkd
from inkd.glyphs.skeleton import METHODS
from inkd.pipeline.synthetic.brushwork import write_yong
from inkd_protocols.ink import PRESSURE, T
from tests.cli.calling import run
from tests.glyphs.sticks import KING, RIVER, brushed, save_stroke_data

YONG = ["dot", "compound", "compound", "left-falling", "right-falling"]


def strokes(*arguments):
    return json.loads(run("trace", *arguments, "--json").stdout)["strokes"]


def classes(*arguments):
    return [stroke["class"] for stroke in strokes(*arguments)]


def cropped(path):
    ink = Image.open(path).convert("L").point(lambda tone: 255 * (tone < 128))
    return ink.crop(ink.getbbox())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(255 - brushed(KING, 200)).save("king.png")


@pytest.fixture
def yong():
    inkd.render(write_yong(), "yong.png", brush="wet", dpi=80)
    return "yong.png"


@pytest.mark.parametrize("method", METHODS)
def test_a_png_is_the_skeleton_at_the_size_of_the_input(method):
    run("trace", "king.png", "-o", "bones.png", "--method", method)

    tones = np.array(Image.open("bones.png"))
    lines = tones == 0
    assert tones.shape == (200, 200) and set(tones.flat) == {0, 255}
    assert 400 < lines.sum() < 600 and (brushed(KING, 200)[lines] > 127).all()
    assert not (lines[1:, 1:] & lines[:-1, 1:] & lines[1:, :-1] & lines[:-1, :-1]).any()
    assert np.array_equal(inkd.skeleton("king.png", method=method), tones)


@pytest.mark.parametrize("extension", ["csv", "inkml", "xopp"])
def test_plain_render_draws_traced_ink_back_at_its_own_widths(yong, extension):
    run("trace", yong, "-o", f"ink.{extension}")
    run("render", f"ink.{extension}", "-o", "again.png", "--dpi", 51)

    written, again = cropped(yong), cropped("again.png")
    assert np.allclose(np.divide(again.size, 51 / 25.4), written.size, atol=3)
    before, after = np.array(written) > 0, np.array(again.resize(written.size)) > 127
    assert (before & after).sum() / (before | after).sum() > 0.85


def test_a_csv_has_five_columns_and_the_pace_of_a_hand(yong, tmp_path):
    assert classes(yong, "-o", "ink.csv") == YONG

    assert (tmp_path / "ink.csv").read_text().startswith("stroke,x,y,t,pressure\n0,")
    rows = np.loadtxt("ink.csv", delimiter=",", skiprows=1)[:, 1:]
    assert (np.diff(rows[:, T]) > 0).all() and 2 < rows[-1, T] < 8
    assert rows[:, PRESSURE].min() > 0 and rows[:, PRESSURE].max() == 1


def test_size_is_the_longer_side_of_the_writing():
    ink = inkd.trace("king.png", size=100)
    inkd.render(ink, "king-100.png", dpi=127)

    assert max(cropped("king-100.png").size) == pytest.approx(500, abs=2)
    assert np.median(np.concatenate(ink.widths_mm)) == pytest.approx(7 / 87 * 100, rel=0.1)


def test_a_page_is_written_down_its_columns_from_the_right():
    columns = [np.vstack([brushed(shape, 120) for shape in 3 * [s]]) for s in (KING, RIVER)]
    Image.fromarray(255 - np.hstack([np.pad(c, 20) for c in columns])).save("page.png")

    numbers = [stroke["character"] for stroke in strokes("page.png", "--page", "-o", "page.csv")]

    assert np.bincount(numbers).tolist() == [3, 3, 3, 4, 4, 4]
    firsts = np.array([inkd.read("page.csv")[numbers.index(n)].samples[0] for n in range(6)])
    assert (firsts[:3, 0] > 160).all() and (firsts[3:, 0] < 160).all()
    assert (np.diff(firsts[:, 1].reshape(2, 3)) > 100).all() and (np.diff(firsts[:, T]) > 1).all()


@pytest.mark.parametrize("source", ["king.png", "king.csv"])
def test_a_named_character_takes_its_standard_order_however_odd(tmp_path, source):
    run("trace", "king.png", "-o", "king.csv")
    odd = [path[::-1] for path in KING[::-1]]
    data = save_stroke_data(tmp_path / "data", {"王": odd})

    run("trace", source, "-o", "odd.csv", "--character", "王", "--stroke-data", data)

    starts = [stroke.samples[0, :2] / 2 for stroke in inkd.read("odd.csv")]
    assert np.allclose(starts, [path[0] for path in odd], atol=5)


def test_ink_keeps_its_own_strokes_and_gains_their_classes():
    inkd.write(write_yong(), "pen.csv")

    assert classes("pen.csv", "-o", "traced.csv") == YONG
    for traced, written in zip(inkd.read("traced.csv"), write_yong(), strict=True):
        assert np.allclose(traced.samples[[0, -1], :2], written.samples[[0, -1], :2], atol=1e-3)
    run("trace", "pen.csv", "-o", "bones.png")
    run("render", "pen.csv", "-o", "pen.png")
    assert Image.open("bones.png").size == Image.open("pen.png").size


def test_bad_inputs_are_named_and_the_rest_are_done(tmp_path):
    Image.new("L", (90, 90), 255).save("blank.png")
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    (tmp_path / "empty.csv").write_text("stroke,x,y\n")
    bad = ["blank.png", "broken.jpg", "empty.csv", "absent.png"]

    for extension in ("svg", "png"):
        result = run("trace", *bad, "king.png", "-o", "out/", "--to", extension, status=1)
        assert [line.split(": ")[1] for line in result.stderr.splitlines()] == bad
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["king.png", "king.svg"]
    assert "would replace the input" in run("trace", "king.png", "-o", "king.png", status=1).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--method templet", "did you mean template"),
        ("--size 0", "size must be"),
        ("--size nan", "size must be"),
        ("--character 王", "--stroke-data"),
        ("--stroke-data data", "needs --character"),
        ("--character 永 --stroke-data data", "does not have"),
        ("--character 王王 --stroke-data data", "--page"),
    ],
)
def test_a_wrong_call_says_why(tmp_path, options, cause):
    save_stroke_data(tmp_path / "data", {"王": KING})

    assert cause in run("trace", "king.png", "-o", "ink.csv", *options.split(), status=2).stderr
