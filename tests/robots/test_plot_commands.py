"""`inkd plot --robot` and `inkd robot`, against the fake GRBL."""

import numpy as np
import pytest

import inkd
from inkd.formats.document import Document, Sheet
from inkd.formats.registry import write_document
from inkd.store.calibration import bookmark_of, calibration_of
from tests.cli import calling
from tests.ink_makers import stroke_of
from tests.robots.fakes.grbl import FakeGrbl
from tests.robots.terminal import Terminal, until

LIFT_MM = 3


@pytest.fixture
def lines(tmp_path):
    """Two long wavy lines, which leave time for a key."""
    x = np.linspace(20, 270, 500)
    ink = [stroke_of(x + 1j * (y + 5 * np.sin(x / 5)), y) for y in (150, 180)]
    inkd.write(ink, path := tmp_path / "lines.csv")
    return path


def run(*arguments):
    """With no terminal. Gives all that it said."""
    return calling.run(*arguments, status=None).output


def in_mid_stroke(grbl, paper_z=0):
    """From here the machine crawls, so that it is still in this stroke when it is interrupted."""
    grbl.speed_up = 10
    until(lambda: grbl.position[2] < paper_z - 0.5 and grbl.position[0] > 100)
    grbl.speed_up = 0.2


def test_a_real_robot_is_not_even_opened_without_a_yes(lines):
    with FakeGrbl() as grbl:
        assert "A dry run" in run("plot", lines, "--robot", grbl.spec)
        with Terminal("plot", lines, "--robot", grbl.spec) as terminal:
            terminal.answer("[y/N]")
            terminal.see("A dry run")
            assert terminal.exit_status() == 0
        assert not grbl.commands


def test_nothing_moves_without_an_origin_or_outside_the_workspace(lines):
    with FakeGrbl() as grbl:
        lost = run("plot", lines, "--robot", grbl.spec, "--yes")
        assert "--origin home" in lost
        huge = run("plot", lines, "--robot", grbl.spec, "--yes", "--paper=a3", "--align=top")
        assert "outside the workspace" in huge
        assert not grbl.moves


def test_pause_and_ctrl_c_lift_and_a_later_command_resumes_after_homing(lines):
    with FakeGrbl() as grbl:
        with Terminal("plot", lines, "--robot", grbl.spec) as terminal:
            terminal.answer("now? [y/N]", "y")
            terminal.answer("Home it?", "y")
            in_mid_stroke(grbl, paper_z=-10)
            terminal.see("% ")
            terminal.type(" ")
            terminal.see("Paused")
            terminal.type("\x03")
            terminal.see("--resume")
            assert terminal.exit_status() == 1
        stopped_x, _, z = grbl.position
        assert z == pytest.approx(LIFT_MM - 10, abs=0.01)  # home is 10 mm above the paper

        grbl.speed_up, grbl.path = 100, []
        resumed = run("plot", lines, "--robot", grbl.spec, "--yes", "--resume", "--origin=home")
        assert "Done" in resumed
        assert next(x for x, _, z in grbl.path if z < -10) == pytest.approx(stopped_x - 5, abs=5)
        assert bookmark_of("grbl") is None


@pytest.mark.parametrize("how", ["closed terminal", "inkd robot stop"])
def test_it_stops_and_lifts(lines, how):
    arguments = "plot", lines, "--robot"
    with FakeGrbl() as grbl, Terminal(*arguments, grbl.spec, "--yes", "--origin=here") as terminal:
        in_mid_stroke(grbl)
        terminal.hang_up() if how == "closed terminal" else run("robot", "stop")
        until(lambda: grbl.position[2] > -0.5)
        grbl.speed_up = 10
        assert terminal.exit_status() != 0
        assert grbl.position[2] == pytest.approx(LIFT_MM, abs=0.01) and grbl.position[0] < 260
        assert bookmark_of("grbl").done_s > 1


def test_a_newcomer_calibrates_and_a_running_daemon_uses_it(start_daemon, lines, tmp_path):
    (tmp_path / "config/inkd").mkdir(parents=True)
    (tmp_path / "config/inkd/config.toml").write_text('[robot]\npaper = "a5"')
    with FakeGrbl(speed_up=100) as grbl:
        daemon = start_daemon("--source", "none", "--robot", grbl.spec)
        until(lambda: daemon.health()["robot"]["state"] == "disarmed")
        assert "does not know where it is" in run("robot", "arm")
        assert calling.facts("robot", "arm")[0]["state"] == "needs_origin"
        with Terminal("robot", "calibrate") as terminal:
            terminal.answer("Go on? [y/N]", "y")
            terminal.answer("homing switches", "n")
            terminal.jog("bottom left corner", "RRdd")
            terminal.jog("bottom edge", "3RRR2ddd")
            terminal.jog("top left", "3LLLUUU2ddd")
            terminal.jog("top right", "3RRR2dd")
            terminal.see("off the plane")
            terminal.jog("bottom left corner", "3LLLDDD2dddd")
            terminal.jog("bottom edge", "3RRR2ddd")
            terminal.jog("top left", "3LLLUUU2ddd")
            terminal.jog("top right", "3RRR2ddd")
            terminal.answer("back to the corner")
            terminal.answer("be pressed", "lots")
            terminal.answer("be pressed", "2.1")
            terminal.answer("Ink the brush")
            for width in "0", "0,8", "1.5 mm", "2", "3":
                terminal.answer("Width of line", width)
            terminal.answer("The trail")
            terminal.answer("How far behind", "1")
            terminal.answer("hands away")
            terminal.answer("ink well", "y")
            terminal.jog("dip the hairs", "3u" + "R" * 22 + "dddddd")
            assert "Refused" in terminal.screen  # the last step right would leave the bed
            terminal.jog("against the rim", "2uuuuR")
            terminal.jog("clears the rim", "uuu")
            terminal.answer("The test")
            terminal.answer("upright F", "y")
            terminal.answer("40 mm", "y")
            assert terminal.exit_status() == 0
        settings = calibration_of("grbl").settings
        assert settings["ladder_mm"][-1] == [2, 3] and settings["trail_per_depth"] == 0.5
        assert min(z for *_, z in grbl.path) == pytest.approx(-2 - 2, abs=0.05)

        assert settings["well_mm"] == [295, 48, 1] and settings["rise_mm"] == 8

        grbl.path, pages = [], tmp_path / "pages.xopp"
        write_document(Document([Sheet(inkd.read(lines)[:1])] * 2), pages)
        with Terminal("plot", pages, "--robot", grbl.spec, "--yes") as terminal:
            terminal.see("Through the running inkd")
            terminal.answer("By hand")
            corner_z = grbl.position[2]
            terminal.answer("to start")
            terminal.answer("Put sheet 2 of 2")
            terminal.see("Done")
            assert terminal.exit_status() == 0
        # Half pressure is half of 3 mm, which was the third line's width.
        assert corner_z - min(z for *_, z in grbl.path) == pytest.approx(1.2, abs=0.1)
        assert daemon.health()["robot"]["state"] == "disarmed"
