"""Our G-code as LinuxCNC reads it, and our steps as plotink counts them."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from inkd import plot
from inkd.motion.job import plan
from inkd.motion.setup import Setup
from inkd.pipeline.synthetic.brushwork import write_yong
from inkd.pipeline.synthetic.page import write_text
from inkd_drivers.robots.ebb.codec import Carriage, slices_of
from inkd_drivers.robots.grbl.gcode import Writer, gcode_of, knots_of
from inkd_drivers.robots.grbl.settings import GrblSettings
from inkd_drivers.robots.robot import DOWN, T, X, Z
from inkd_drivers.robots.timeline import position_in
from inkd_protocols.errors import InkError
from tests.programs import PATIENCE_S, require_module, require_program
from tests.robots.plotting import apart_mm, loops, through

# Where .ci/prepare-rs274 unpacks it.
RS274 = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "inkd/rs274/rs274"


def read_by_rs274(file):
    """Each call that it would make of a machine, with its numbers."""
    command = [require_program("rs274", str(RS274)), "-t", os.devnull, "-g", file.name]
    read = subprocess.run(
        command,
        cwd=file.parent,
        env={**os.environ, "HOME": str(file.parent)},
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )
    assert read.returncode == 0, read.stderr
    assert "PROGRAM_END()" in read.stdout
    return [
        (name, [float(number) for number in re.findall(r"-?\d+\.\d+", arguments)])
        for name, arguments in re.findall(r"(\w+)\((.*)\)", read.stdout)
    ]


def timed_path(calls):
    """Rows of t, x, y, z from the first row of the plan, which the first two moves go to."""
    rows = []
    for name, numbers in calls:
        if name == "SET_FEED_RATE":
            speed_mm_s = numbers[0] / 60
        elif name == "STRAIGHT_FEED":
            gone_mm = np.linalg.norm(np.subtract(numbers[:3], rows[-1][1:])) if rows else 0
            rows.append((rows[-1][0] + gone_mm / speed_mm_s if len(rows) > 1 else 0, *numbers[:3]))
        elif name == "DWELL" and rows:
            rows.append((rows[-1][0] + numbers[0], *rows[-1][1:]))
    return np.array(rows[1:])


def test_rs274_reads_what_inkd_plot_writes(tmp_path):
    plot(write_yong(), gcode := tmp_path / "(yong!).gcode", csv := tmp_path / "yong.csv")
    rows = np.loadtxt(csv, delimiter=",", skiprows=1)[:, 1:]
    path = timed_path(read_by_rs274(gcode))
    assert apart_mm(path[:, 1:], rows) < 0.1
    assert path[-1, 0] == pytest.approx(rows[-1, T], rel=0.01)
    assert re.fullmatch(r"[GXYZFMP\d.\n-]+", gcode.read_text())


def test_rs274_lowers_a_servo_pen_where_the_plan_does(tmp_path):
    well = {"paper": "a5", "well_mm": [260, 100, 5]}
    setup = Setup.of("grbl", {"pen": "servo", "pen_wait_s": 0.6, **well})
    rows = plan(write_yong(), setup).sheets[0].trajectory
    (file := tmp_path / "pen.gcode").write_text(gcode_of(rows, setup.driver))
    landings, calls = [], read_by_rs274(file)
    for name, numbers in calls:
        if name == "STRAIGHT_FEED":
            *place, z = numbers[:3]
            assert z == 0
        elif name == "START_SPINDLE_CLOCKWISE":
            landings.append(place)
    assert landings == pytest.approx(rows[:-1][np.diff(rows[:, DOWN]) > 0, X:Z], abs=0.001)
    assert landings[0] == [260, 100]
    # The estimate has the waits. A servo's file has one move before the plan's first, not two.
    first = next(n for n, (name, _) in enumerate(calls) if name == "STRAIGHT_FEED")
    path = timed_path(calls[: first + 1] + calls[first:])
    assert path[-1, 0] == pytest.approx(rows[-1, T], rel=0.02)


def test_a_pause_in_the_plan_is_a_dwell_and_tiny_numbers_have_no_exponent(tmp_path):
    rows = through((0, 0, 0, 3), (1, 1e-5, 9, 3), (3, 1e-5, 9, 3), (4, 9, -1e-7, 3))
    (file := tmp_path / "pause.gcode").write_text(gcode_of(rows, GrblSettings()))
    assert timed_path(read_by_rs274(file)) == pytest.approx(rows[:, : Z + 1], abs=0.001)


@pytest.mark.parametrize("row", [(1, np.nan, 0, 3), (0, 5, 0, 3), (-1, 0, 0, 3)])
def test_no_gcode_is_written_for_an_impossible_row(row):
    with pytest.raises(InkError, match=r"not a number|jumps"):
        gcode_of(through((0, 0, 0, 3), row), GrblSettings())


def test_grbl_1144_fine_segments_do_not_starve_the_planner():
    speed_mm_s, acceleration_mm_s2 = 100, 1000
    rows = loops(speed_mm_s=speed_mm_s, step_mm=0.2)[2:-1]
    knots = knots_of(rows)
    writer = Writer(GrblSettings(), offset=(-123.456, -123.456, -12.345))
    for [line], duration_s in zip(writer.lines(knots), np.diff(knots[:-1, T]), strict=False):
        assert duration_s > max(1 / 200, (len(line) + 1) * 10 / 115200)
        # Its 15 blocks must hold the distance in which it can stop.
        assert 15 * duration_s * speed_mm_s > speed_mm_s**2 / (2 * acceleration_mm_s2)
    assert apart_mm(knots[:, X : Z + 1], rows) < 0.06


def test_plotink_ends_every_stroke_of_a_page_within_one_step():
    ebb_calc = require_module("plotink.ebb_calc")
    setup = Setup.of("ebb")
    [sheet] = plan(write_text("the quick brown fox jumps over the lazy dog " * 6), setup).sheets
    origin = position_in(sheet.trajectory[0])
    carriage, motors = Carriage(setup.driver, origin), np.zeros(2)

    @cache
    def steps_made(steps, duration_ms):
        # The firmware's rate for SM: steps for each tick of 40 µs, in units of 2^-31.
        ticks = duration_ms * 25
        return ebb_calc.move_dist_lt(np.sign(steps) * -(-abs(steps) * 2**31 // ticks), 0, ticks)[0]

    for piece in sheet.pieces:
        for each in slices_of(piece.trajectory):
            duration_ms, *steps = map(int, carriage.commands(each)[-1].split(",")[1:])
            motors += [steps_made(count, duration_ms) for count in steps]
        right, up, _ = piece.trajectory[-1, X : Z + 1] - origin
        assert np.abs(motors - 80 * np.array([right - up, right + up])).max() < 1
