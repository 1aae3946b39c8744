import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inkd
from inkd.generate.vary.warp import topology
from inkd.glyphs.form import drawn
from inkd_protocols.ink import Stroke
from tests.characters import strokes_of
from tests.cli.calling import run


def coverage_of(path):
    return 255 - np.array(Image.open(path))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inkd.write([Stroke(rows) for rows in strokes_of("永")], "yong.csv")
    field = np.pad(drawn(strokes_of("田"), 9), ((30, 10), (5, 70)))
    Image.fromarray(255 - field).save("field.png")
    Image.fromarray(255 - np.tile(field[:, :160], (2, 4))).save("page.png")


def test_an_image_gives_marked_images_of_its_size_as_the_api_does():
    facts = json.loads(run("vary", "field.png", "-o", "out/", "--count", 3, "--json").stdout)

    assert facts["generated"]
    assert facts["outputs"] == [f"out/field-{n}.png" for n in (1, 2, 3)]
    pictures = [Image.open(path) for path in facts["outputs"]]
    assert {(each.size, each.info["generated"]) for each in pictures} == {((203, 168), "true")}
    assert {topology(coverage_of(path)) for path in facts["outputs"]} == {(1, 4)}
    assert len({each.tobytes() for each in pictures}) == 3
    assert np.array_equal(inkd.vary("field.png", count=2)[1], pictures[1])


def test_ink_gives_ink_that_the_seed_decides():
    for out, seed in (("a/", 1), ("b/", 1), ("c/", 2)):
        run("vary", "yong.csv", "-o", out, "--seed", seed)

    a, b, c = (Path(out, "yong-1.csv").read_bytes() for out in "abc")
    assert a == b != c
    (twin,) = inkd.vary(inkd.read("yong.csv"), seed=1)
    for written, returned in zip(inkd.read("a/yong-1.csv"), twin, strict=True):
        assert np.allclose(written.samples, returned.samples, atol=1e-3)


def test_skeletons_strokes_and_pages_on_request():
    run("vary", "field.png", "-o", "out/", "--skeleton")
    run("vary", "field.png", "-o", "out/", "--to", "csv")
    run("vary", "page.png", "-o", "out/", "--page")
    run("vary", "yong.csv", "-o", "out/", "--to", "png")

    lines = coverage_of("out/field-1.png")
    assert topology(lines) == (1, 4)
    assert (lines > 0).sum() < (coverage_of("field.png") > 127).sum() / 5
    assert len(inkd.read("out/field-1.csv")) == len(inkd.trace("field.png"))
    assert topology(coverage_of("out/page-1.png")) == (8, 32)
    assert Image.open("out/yong-1.png").info["generated"] == "true"


@pytest.mark.parametrize(
    "wrong",
    [
        ("--count", 0),
        ("--amount", 1.5),
        ("--amount", "nan"),
        ("--seed", -1),
        ("--skeleton", "--to", "csv"),
        ("-o", "one.csv", "--count", 2),
    ],
)
def test_a_wrong_call_writes_nothing(wrong):
    run("vary", "yong.csv", "-o", "out/", *wrong, status=2)

    assert not Path("out").exists()


def test_a_failed_input_is_named_and_no_input_is_replaced():
    Image.new("L", (64, 64), 255).save("blank.png")
    Path("yong-1.csv").write_bytes(before := Path("yong.csv").read_bytes())

    result = run("vary", "blank.png", "yong.csv", "yong-1.csv", "-o", "./", status=1)

    assert "blank.png" in result.stderr
    assert "would replace" in result.stderr
    assert Path("yong-1.csv").read_bytes() == before
    assert Path("yong-1-1.csv").exists()
