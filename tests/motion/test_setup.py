from pathlib import Path

import numpy as np
import pytest

from inkd.motion.ladder import Ladder
from inkd.motion.layout import Layout
from inkd.motion.limits import Limits
from inkd.motion.paper import Plane
from inkd.motion.setup import DRIVERS, Setup
from inkd.motion.tables import names_of
from inkd_protocols.errors import InkError


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"lift": 3}, "did you mean lift_mm"),
        ({"sped_mm_s": 3}, "did you mean speed_mm_s"),
        ({"grbl": {"bawd": 3}}, "did you mean baud"),
        ({"ebb": {"step_per_mm": 3}}, "did you mean steps_per_mm"),
        ({"steps_per_mm": 3}, r"under \[robot.ebb\]"),
        ({"grbl": 3}, r"under the line \[robot.grbl\]"),
        ({"lift_mm": "high"}, "lift_mm"),
        ({"lift_mm": True}, "lift_mm"),
        ({"depth_mm": float("nan")}, "depth_mm must be from"),
        ({"speed_mm_s": -1}, "speed_mm_s must be from"),
        ({"tilt_deg": 10}, "cannot tilt"),
        ({"paper": "a44"}, "did you mean a4"),
        ({"paper": "nanxinf"}, "sides must be"),
        ({"ladder_mm": [[1, 5], [2, 3], [3, 1]]}, "must grow with depth"),
        ({"wipe_mm": [1, 2, 3]}, "needs a well_mm"),
    ],
)
def test_a_bad_setting_is_named(table, words):
    with pytest.raises(InkError, match=words):
        Setup.of("grbl", table)


@pytest.mark.parametrize("kind", DRIVERS)
def test_no_driver_takes_a_number_that_could_overflow(kind):
    for name, usual in vars(DRIVERS[kind]()).items():
        if not isinstance(usual, str):
            for number in 10**18, -(10**18):
                value = [number] * 3 if isinstance(usual, tuple) else number
                with pytest.raises(InkError, match=f"{name} must be from"):
                    Setup.of(kind, {name: value})


def test_later_tables_and_a_kinds_own_overrule():
    stored = {"lift_mm": 4, "depth_mm": 2}
    file = {
        "lift_mm": 5,
        "speed_mm_s": 20,
        "grbl": {"speed_mm_s": 30, "pen": "servo"},
        "ebb": {"lift_mm": 1},
    }
    setup = Setup.of("grbl", stored, file)
    assert (setup.lift_mm, setup.depth_mm, setup.limits.speed_mm_s) == (5, 2, 30)
    assert setup.is_servo and setup.driver.pen == "servo"


@pytest.mark.parametrize(
    ("points", "words"),
    [
        ([(100, 0, 0), (200, 5, 0)], "nearly in line"),
        ([(5, 0, 0), (0, 100, 0)], "too close"),
        ([(100, 0, 20), (0, 100, 0)], "slopes by 11.3"),
        ([(100, 0, 0), (0, -100, 0)], "mirror"),
        ([(100, 0, 1), (0, 100, 1), (100, 100, 1)], "fourth point is 1.00 mm off"),
        ([(100, 0, 0), (0, np.nan, 0)], "three or four points"),
    ],
)
def test_a_doubtful_plane_is_refused(points, words):
    with pytest.raises(InkError, match=words):
        Plane([(0, 0, 0), *points])


def test_a_plane_passes_through_its_touches_and_keeps_lengths():
    touched = np.array([(10, 20, 3), (90, 80, 5), (0, 130, 2.0)])
    on_paper = Plane(touched).to_paper(touched)
    assert on_paper[:, 2] == pytest.approx(0, abs=1e-9)
    assert on_paper[1] == pytest.approx((np.linalg.norm(touched[1] - touched[0]), 0, 0))


def test_a_ladder_with_a_misread_rung_still_has_an_inverse():
    ladder = Ladder([(3, 2.9), (1, 1.0), (2, 3.1), (4, 6.0)], 10)
    widths = np.linspace(0, 6, 50)
    assert (np.diff(ladder.depths_mm(widths)) > 0).all()
    assert ladder.widths_mm(ladder.depths_mm(widths)) == pytest.approx(widths)
    assert ladder.depths_mm(np.array([50.0])) == 4


def test_a_layout_has_one_size():
    with pytest.raises(InkError, match="not both"):
        Layout(scale=2, character_mm=10)


@pytest.mark.parametrize("kind", DRIVERS)
def test_every_kind_takes_the_common_limits(kind):
    setup = Setup.of(kind, {"acceleration_mm_s2": 120})
    assert (
        setup.limits.acceleration_mm_s2 == getattr(setup.driver, "acceleration_mm_s2", 120) == 120
    )


def test_every_setting_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/robot-settings.md").read_text()
    names = {*names_of(Setup), *names_of(Limits), *names_of(Layout)} - {"kind", "driver", "limits"}
    assert [name for name in names if f"`{name}`" not in manual] == []
