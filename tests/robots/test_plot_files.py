import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import inkd
from inkd.cli.robots.plot import plot
from inkd.pipeline.plotting import setup_of
from inkd.store.calibration import Bookmark, bookmark_of, calibration_path, keep_calibration
from inkd.store.state import TooNew
from tests.ink_makers import stroke_of

LINE = [stroke_of(np.linspace(50, 150, 200) + 40j)]


def test_the_files_hold_the_plan(tmp_path):
    paths = [tmp_path / f"out.{kind}" for kind in ("gcode", "csv", "png")]
    job = inkd.plot(LINE, *paths, settings={"speed_mm_s": 20})
    rows = np.genfromtxt(paths[1], delimiter=",", names=True)
    assert rows["t"][-1] == pytest.approx(job.duration_s) and job.duration_s > 5
    assert rows["y"][rows["down"] == 1] == pytest.approx(210 - 40, abs=0.01)
    assert "Z-" in paths[0].read_text()
    dark = np.argwhere(np.array(Image.open(paths[2]).convert("L")) < 20)
    assert np.ptp(dark[:, 1]) / 1800 * 297 == pytest.approx(100, abs=3)


def test_an_input_is_never_replaced(tmp_path):
    inkd.write(LINE, path := tmp_path / "ink.csv")
    before = path.read_bytes()
    with pytest.raises(inkd.InkError, match="would replace"):
        inkd.plot(path, path)
    assert path.read_bytes() == before


@pytest.fixture
def version_1():
    shutil.copytree(Path(__file__).parents[1] / "store/version1", calibration_path().parent)


def test_a_page_of_the_journal_is_plotted(version_1, tmp_path):
    result = CliRunner().invoke(plot, ["page:", "-o", str(path := tmp_path / "page.gcode")])
    assert "1 sheet" in result.output and "Z-" in path.read_text()
    assert "no page '99'" in CliRunner().invoke(plot, ["page:99", "-o", str(path)]).stderr


def test_the_first_format_opens(version_1):
    setup = setup_of("grbl", {"depth_mm": 1, "lift_mm": 5})
    assert (setup.touched_mm[0], setup.depth_mm, setup.lift_mm) == ((5, 6, -20), 4, 5)
    assert bookmark_of("grbl") == Bookmark("0f", 1, 2.5, (30, 40, -17))
    for_a_file = setup_of(None, {})
    assert for_a_file.touched_mm[0] == (0, 0, 0) and for_a_file.ladder_mm == setup.ladder_mm


def test_a_newer_format_is_refused_untouched(version_1):
    database = sqlite3.connect(calibration_path())
    database.execute("PRAGMA user_version = 2")
    database.close()
    before = calibration_path().read_bytes()
    for use in (lambda: setup_of("grbl", {})), (lambda: keep_calibration("grbl", None)):
        with pytest.raises(TooNew):
            use()
    assert calibration_path().read_bytes() == before
