"""Every setting of a robot, with safe defaults for each kind. See docs/robot-settings.md."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from inkd.known import check_known
from inkd.motion.ladder import Ladder
from inkd.motion.layout import Layout, Size, paper_size_mm
from inkd.motion.limits import TOLERANCE_MM, Limits
from inkd.motion.paper import Plane, level_at
from inkd.motion.safety import Workspace
from inkd.motion.tables import from_table, names_of
from inkd_drivers.robots.dobot.settings import DobotSettings
from inkd_drivers.robots.ebb.settings import EbbSettings
from inkd_drivers.robots.grbl.settings import GrblSettings
from inkd_drivers.robots.ranges import ANYWHERE_MM, RATES, check_ranges
from inkd_drivers.robots.robot import Position
from inkd_drivers.robots.ros.settings import RosSettings
from inkd_drivers.robots.sim import SimSettings
from inkd_protocols.ink import InkError, Rows

DRIVERS: dict[str, Any] = {
    "grbl": GrblSettings,
    "ebb": EbbSettings,
    "dobot": DobotSettings,
    "ros": RosSettings,
    "sim": SimSettings,
}
# An arm's paper lies in front of it, with its bottom edge towards the base.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "grbl": {},
    "ebb": {"pen": "servo"},
    "dobot": {
        "paper": "150x100",
        "touched_mm": ((180, 75, 0), (180, -75, 0), (280, 75, 0)),
        "bed_mm": (0, -320, 320, 320),
        "reach_mm": (150, 315),
        "acceleration_mm_s2": DobotSettings.acceleration_mm_s2,
    },
    "ros": {
        "touched_mm": ((250, 148, 0), (250, -148, 0), (460, 148, 0)),
        "bed_mm": (200, -250, 500, 250),
        "ceiling_mm": 300,
        # The whole wrist swings round the tip.
        "tilt_speed_deg_s": 15,
        "tilt_acceleration_deg_s2": 60,
    },
    # Quick enough to keep up with a writer, which is safe only where nothing can be hit.
    "sim": {
        "speed_mm_s": 100,
        "acceleration_mm_s2": 1000,
        "z_speed_mm_s": 100,
        "z_acceleration_mm_s2": 3000,
        "tilt_speed_deg_s": 200,
        "tilt_acceleration_deg_s2": 2000,
        "tilt_deg": 20,
        "hop_mm": 1,
    },
}
_QUICKEST_SERVO_S = 0.01
_CAN_TILT = ("ros", "sim")


@dataclass(frozen=True)
class Setup:
    """Heights are above the paper. Positions are the machine's."""

    kind: str = "grbl"
    driver: Any = field(default_factory=GrblSettings)  # of that kind's class
    limits: Limits = field(default_factory=Limits)

    bed_mm: tuple[float, float, float, float] = (0.0, 0.0, 300.0, 218.0)  # least x, y; greatest
    reach_mm: tuple[float, float] | None = None
    ceiling_mm: float = 100.0
    paper: str = "a4"
    touched_mm: tuple[Position, ...] = level_at(0.0, 0.0)

    pen: Literal["brush", "servo"] = "brush"
    lift_mm: float = 3.0
    hop_mm: float | None = None  # a lower lift, between mirrored strokes that are close together
    depth_mm: float = 3.0  # the floor
    lightest_mm: float = 0.2
    ladder_mm: tuple[tuple[float, float], ...] = ()
    pressure_width_mm: float | None = None  # None suits the writing's size, up to the brush's
    trail_per_depth: float = 0.0
    landing_mm: float = 1.0
    leaving_mm: float = 1.5
    lighten: float = 0.3
    smoothing_mm: float = 0.15
    tilt_deg: float = 0.0

    well_mm: Position | None = None
    wipe_mm: Position | None = None
    rise_mm: float = 40.0
    load_mm2: float = 1500.0

    def __post_init__(self) -> None:
        check_known(self.kind, DRIVERS, "kind of robot")
        check_ranges(self, bed_mm=ANYWHERE_MM, well_mm=ANYWHERE_MM, wipe_mm=ANYWHERE_MM)
        check_ranges(self, ceiling_mm=(1, 2000), rise_mm=(0.5, 2000), load_mm2=(10, 1e7))
        check_ranges(self, lift_mm=(0.5, 100), depth_mm=(0.2, 50), lightest_mm=(0, 50))
        check_ranges(self, landing_mm=(0, 50), leaving_mm=(0, 50), smoothing_mm=(0, 5))
        check_ranges(self, trail_per_depth=(0, 2), lighten=(0, 0.9), tilt_deg=(0, 45))
        check_ranges(self, pressure_width_mm=(0.01, 200), hop_mm=(0.5, 100))
        if self.tilt_deg and self.kind not in _CAN_TILT:
            raise InkError(f"a {self.kind} robot cannot tilt: leave tilt_deg out")
        if self.wipe_mm and not self.well_mm:
            raise InkError("wipe_mm needs a well_mm")
        if self.wipe_mm and self.is_switched:
            raise InkError("a servo on GRBL is only up or down, and cannot wipe: leave wipe_mm out")
        if not self.lift_mm <= (self.rise_mm if self.well_mm else self.lift_mm) <= self.ceiling_mm:
            raise InkError("lift_mm must not be above rise_mm, nor either above ceiling_mm")
        # Built now, so that a bad setting is refused where it is read.
        _ = self.paper_mm, self.ladder, self.workspace

    @classmethod
    def of(cls, kind: str = "grbl", *tables: Mapping[str, Any]) -> "Setup":
        """A later table overrules an earlier one. In each, `[robot.KIND]` overrules the rest."""
        check_known(kind, DRIVERS, "kind of robot")
        values = dict(_DEFAULTS[kind])
        for table in tables:
            values |= _flattened(table, kind)
        driver = {name: values.pop(name) for name in _driver_names(kind) if name in values}
        limits = {name: values.pop(name) for name in names_of(Limits) if name in values}
        values["limits"] = from_table(Limits, limits, "robot")
        for name in {*names_of(DRIVERS[kind])} & {*names_of(Limits)}:
            driver[name] = getattr(values["limits"], name)
        if kind == "grbl" and values.get("pen") == "servo":
            driver["pen"] = "servo"
        values["driver"] = from_table(DRIVERS[kind], driver, kind)
        setup = from_table(cls, {**values, "kind": kind}, "robot")
        return setup._timed_as_its_servo() if setup.is_switched else setup

    def _timed_as_its_servo(self) -> "Setup":
        """The plan's z then only stands for the servo, so each rise or fall lasts as its wait."""
        speed_mm_s = self.lift_mm / max(self.driver.pen_wait_s, _QUICKEST_SERVO_S)
        limits = replace(self.limits, z_speed_mm_s=speed_mm_s, z_acceleration_mm_s2=RATES[1])
        return replace(self, limits=limits, rise_mm=self.lift_mm, hop_mm=None)

    @property
    def is_switched(self) -> bool:
        """The pen is only up or down, as DOWN says, and z does not reach the machine."""
        return self.is_servo and self.kind == "grbl"

    @property
    def is_servo(self) -> bool:
        return self.pen == "servo"

    @cached_property
    def paper_mm(self) -> Size:
        return paper_size_mm(self.paper)

    def paper_for(self, layout: Layout) -> Size:
        return paper_size_mm(layout.paper or self.paper)

    @cached_property
    def plane(self) -> Plane:
        return Plane(self.touched_mm)

    @cached_property
    def ladder(self) -> Ladder:
        return Ladder(self.ladder_mm, self.depth_mm * self.plane.axes[2, 2] - TOLERANCE_MM)

    @property
    def full_width_mm(self) -> float:
        return self.pressure_width_mm or self.ladder.widest_mm

    @cached_property
    def workspace(self) -> Workspace:
        left, bottom, right, top = self.bed_mm
        normal = self.plane.axes[2] / self.plane.axes[2, 2]
        paper = float(normal @ self.plane.origin), -float(normal[0]), -float(normal[1])
        corners_mm = np.array([(1, x, y) for x in (left, right) for y in (bottom, top)]) @ paper
        return Workspace(
            (left, bottom, float(corners_mm.min()) - self.depth_mm),
            (right, top, float(corners_mm.max()) + self.ceiling_mm),
            paper,
            self.depth_mm,
            self.reach_mm or (0.0, math.inf),
            self.tilt_deg,
        )

    def lift_z_mm(self, position: Position | None) -> float:
        """Where a halt lifts to. A robot that has lost its place is taken to be at the origin."""
        x, y, _ = position or self.touched_mm[0]
        return self.above(x, y)[2]

    @property
    def parked(self) -> Position:
        """Out of the way of a paper change, and near for the next touching of the origin."""
        return self.above(*self.touched_mm[0][:2])

    def is_off_paper(self, places: Rows) -> bool:
        """Any of them, in the machine."""
        on_paper = self.plane.to_paper(places)[..., :2]
        return bool(((on_paper < -TOLERANCE_MM) | (on_paper > self.paper_mm)).any())

    def above(self, x_mm: float, y_mm: float, height_mm: float | None = None) -> Position:
        """The lifted place, or that height, over a place in the machine."""
        level, per_x, per_y = self.workspace.paper
        height_mm = self.lift_mm if height_mm is None else height_mm
        return x_mm, y_mm, level + per_x * x_mm + per_y * y_mm + height_mm


def _driver_names(kind: str) -> list[str]:
    """Without those that it is given from the common settings."""
    return [name for name in names_of(DRIVERS[kind]) if name not in ("pen", *names_of(Limits))]


def _flattened(table: Mapping[str, Any], kind: str) -> dict[str, Any]:
    """The other kinds' tables are checked too, and left out."""
    if not isinstance(table, Mapping):
        raise InkError("robot settings go under a line such as [robot]")
    own = [name for name in names_of(Setup) if name not in ("kind", "driver", "limits")]
    common = [*own, *names_of(Limits)]
    for name, value in table.items():
        owners = [other for other in DRIVERS if name in _driver_names(other)]
        if owners and kind not in owners:
            raise InkError(f"{name} is not for a {kind} robot: put it under [robot.{owners[0]}]")
        check_known(name, [*common, *DRIVERS, *_driver_names(kind)], "robot setting")
        if name in DRIVERS:
            if not isinstance(value, Mapping):
                raise InkError(f"{name}'s settings go under the line [robot.{name}]")
            for inner in value:
                check_known(inner, [*common, *_driver_names(name)], f"{name} setting")
    return {n: value for n, value in table.items() if n not in DRIVERS} | dict(table.get(kind, {}))
