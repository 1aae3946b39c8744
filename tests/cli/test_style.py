import json

import numpy as np
import pytest
from PIL import Image

import inkd as api
from inkd.glyphs.form import drawn
from inkd.style.network import SCRIPTS
from inkd_protocols.ink import Stroke
from tests.characters import strokes_of
from tests.cli.calling import facts, run


def ink_of(text, lean=0.0):
    ink = [Stroke(rows) for at, each in enumerate(text) for rows in strokes_of(each, 40 + 60 * at)]
    for stroke in ink:
        stroke.samples[:, 0] -= lean * stroke.samples[:, 1]
    return ink


def written(path, text, lean=0.0):
    api.write(ink_of(text, lean), path)
    return path


def test_pictures_and_ink_are_judged_and_a_bad_file_stops_nothing(tmp_path):
    picture, ink = tmp_path / "a.png", written(tmp_path / "b.csv", "永")
    Image.fromarray(255 - drawn(strokes_of("永"), 9)).save(picture)
    brush, gone, pen = facts("style", picture, tmp_path / "gone.png", ink, status=1)
    assert "gone.png" in gone["error"]
    for found in (brush, pen):
        assert found["script"] in (*SCRIPTS, None)
        assert sum(found["probabilities"][name] for name in SCRIPTS) == pytest.approx(1, abs=1e-3)
    assert brush["features"]["thickness"] == pytest.approx(9 / 116, rel=0.15)
    assert pen["features"]["speed"] > 0
    assert api.style_of(ink).items() <= pen.items()


def test_ink_of_many_characters_needs_no_option():
    assert [api.style_of(ink_of(text))["count"] for text in ("川", "林", "永田")] == [1, 1, 2]
    line = api.style_of(ink_of("永田林田永田林", lean=0.1))
    assert (line["count"], line["characters"]) == (7, [])
    assert line["features"]["slant"] == pytest.approx(np.degrees(0.1), abs=1)


def test_a_page_lists_its_characters_for_a_person_too(tmp_path):
    page = written(tmp_path / "page.csv", "永田林")
    boxes = [each["box"] for each in api.style_of(page, page=True)["characters"]]
    assert [round(box[0]) for box in boxes] == [40, 104, 160]
    shown = run("style", page, "--page").stdout
    assert "3 at 160,40" in shown
    assert "slant of verticals" in shown


def test_together_is_one_verdict_on_the_files_that_could_be_read(tmp_path):
    files = [written(tmp_path / f"{lean}.csv", "田", lean) for lean in (0, 0.1, 0.4)]
    result = run("style", tmp_path / "gone.csv", *files, "--together", "--json", status=1)
    work = json.loads(result.stdout)
    assert "gone.csv" in result.stderr
    assert (work["files"], work["count"]) == (list(map(str, files)), 3)
    assert work["features"]["slant"] == pytest.approx(np.degrees(0.1), abs=1)
