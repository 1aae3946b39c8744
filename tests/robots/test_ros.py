import json
import logging
import traceback
from dataclasses import replace

import numpy as np
import pytest

from inkd_drivers.robots.opening import robot_from, shown, why_no_mirror
from inkd_drivers.robots.robot import DOWN, TILT_X, TILT_Y, RobotFault, T, X, Z
from inkd_drivers.robots.ros import codec, goals
from inkd_drivers.robots.ros.kinematics import MODELS, USUAL_JOINTS, Arm
from inkd_drivers.robots.ros.settings import RosSettings
from inkd_protocols.errors import InkError
from tests.programs import require_module
from tests.robots.arms import approach, armed, draw, off_mm, rows_through, setup_for, sheet_for
from tests.robots.fakes.ros import NAMES, FakeRos, spline_of

SETUP = setup_for("ros")


def peer_poses(model, joints, tool_length_mm=150.0):
    """The tips in mm, and the directions of the handle."""
    peer = getattr(require_module("ur_analytic_ik"), model)
    flanges = np.array([peer.forward_kinematics(*row) for row in joints])
    return 1000 * flanges[:, :3, 3] + tool_length_mm * flanges[:, :3, 2], -flanges[:, :3, 2]


def message_for(trajectory, settings):
    measured = settings.arm.joints(trajectory[:1], USUAL_JOINTS)[0]
    text = codec.sending("one", goals.goal_from(measured, trajectory, settings), settings)
    return json.loads(text)["args"]["trajectory"]


def tilted_loop():
    rows = sheet_for(SETUP).pieces[0].trajectory.copy()
    rows[:, T] *= 3
    share = np.sin(np.pi * rows[:, T] / rows[-1, T]) ** 2
    rows[:, TILT_X], rows[:, TILT_Y] = 20 * share, -10 * share
    rows[:, X : Z + 1] += np.array([380, 0, 0]) - rows[0, X : Z + 1]
    return rows


@pytest.mark.parametrize("model", MODELS)
def test_ur_analytic_ik_finds_the_tip_on_the_path_between_points_too(model):
    rows = tilted_loop()
    spline = spline_of(message_for(rows, RosSettings(model, tool_length_mm=120)))
    tips, handles = peer_poses(model, spline(np.linspace(0, spline.x[-1], 1500)), 120)
    assert off_mm(tips, rows) < 0.1
    tilts = np.degrees(np.arctan2(handles[:, :2], handles[:, 2:]))
    assert tilts[750] == pytest.approx([20, -10], abs=0.1)


def test_every_branch_is_kept_with_its_whole_turns():
    arm, kept = Arm(MODELS["ur5e"], 150.0), set()
    for joints in np.random.default_rng(1).uniform(-1, 1, (400, 6)) * [6, 6, 2.8, 6, 6, 6]:
        (tip,), (handle,) = peer_poses("ur5e", joints[None])
        pose = arm.poses(joints[None])[0]
        assert pose[:3] == pytest.approx(tip)
        if handle[2] > 0.3:
            try:
                found = arm.joints(np.array([[0, *pose, 0]]), joints)[0]
            except InkError as error:
                assert "singularity" in str(error)
                continue
            assert found == pytest.approx(joints)
            outwards = tip[0] * np.cos(joints[0]) + tip[1] * np.sin(joints[0])
            kept.add((outwards > 0, joints[2] > 0, np.sin(joints[4]) > 0))
    assert len(kept) == 8


def test_positions_are_in_base_where_the_outstretched_arm_points_along_minus_x():
    x, y, *_ = Arm(MODELS["ur5e"], 0.0).poses(np.zeros((1, 6)))[0]
    assert (x, y) == pytest.approx((-817.2, -232.9))


def test_rosbags_takes_our_joint_trajectory():
    typesys = require_module("rosbags.typesys")
    store = typesys.get_typestore(typesys.Stores.ROS2_JAZZY)
    ours = message_for(tilted_loop(), SETUP.driver)

    def made(name, **fields):
        return store.types[name](**fields)

    def point(time_from_start, **arrays):
        arrays = {"accelerations": [], "effort": []} | arrays  # rosbridge fills in what is left out
        return made(
            "trajectory_msgs/msg/JointTrajectoryPoint",
            time_from_start=made("builtin_interfaces/msg/Duration", **time_from_start),
            **{name: np.array(values, float) for name, values in arrays.items()},
        )

    stamp = made("builtin_interfaces/msg/Time", **ours["header"]["stamp"])
    header = made("std_msgs/msg/Header", **ours["header"] | {"stamp": stamp})
    name, points = "trajectory_msgs/msg/JointTrajectory", [point(**p) for p in ours["points"]]
    message = made(name, **ours | {"header": header, "points": points})
    back = store.deserialize_cdr(store.serialize_cdr(message, name), name)

    assert back.joint_names[0] == "shoulder_pan_joint"
    assert [p.positions.tolist() for p in back.points] == [p["positions"] for p in ours["points"]]
    times = [(p.time_from_start.sec, p.time_from_start.nanosec) for p in back.points]
    assert times == sorted(set(times))
    assert not back.points[-1].velocities.any()


@pytest.mark.parametrize(
    "place, words",
    [
        ((60, 60, 0), "shoulder singularity"),
        ((921, 0, 0), "elbow singularity"),
        ((1000, 0, 0), "beyond its reach"),
        ((np.nan, 0, 0), "not a number"),
    ],
)
def test_a_place_that_the_arm_cannot_take_is_refused_with_no_connection(place, words):
    with pytest.raises(InkError, match=words):
        robot_from("ros:ws://127.0.0.1:1", SETUP.driver).check(rows_through(place))


def test_a_move_that_ends_on_the_paper_or_in_motion_is_refused():
    assert why_no_mirror("ros:ws://127.0.0.1:1") and not why_no_mirror("dobot:port")
    rows = sheet_for(SETUP).pieces[0].trajectory
    cut = rows[: len(rows) // 2].copy()
    with pytest.raises(InkError, match="end lifted"):
        goals.check(cut, SETUP.driver, None)
    cut[:, DOWN] = 0
    with pytest.raises(InkError, match="joint_acceleration_deg_s2"):
        goals.check(cut, SETUP.driver, None)


def test_halrobotics_109_tight_curves_keep_a_ur3_within_its_joint_limits_or_are_refused():
    setup = setup_for("ros", model="ur3")
    curl = sheet_for(setup).pieces[1].trajectory
    spline = spline_of(message_for(curl, setup.driver))
    times_s = np.linspace(0, spline.x[-1], 20_000)
    for order, name in ((1, "joint_speed_deg_s"), (2, "joint_acceleration_deg_s2")):
        peak = np.degrees(np.abs(spline(times_s, order)).max())
        assert peak <= getattr(setup.driver, name)
        message_for(curl, replace(setup.driver, **{name: 1.05 * peak}))
        with pytest.raises(InkError, match=name):
            message_for(curl, replace(setup.driver, **{name: 0.99 * peak}))


async def test_each_goal_is_one_stroke_from_the_measured_joints_to_a_lifted_rest():
    sheet = sheet_for(SETUP)
    with FakeRos() as fake:
        async with armed(fake.spec, SETUP) as operator:
            await approach(operator, sheet)
            await draw(operator, sheet)
    assert (len(fake.goals), fake.replaced) == (1 + len(sheet.pieces), 0)
    assert max(fake.first_jumps_rad) < 1e-6
    ends = np.array([goal["points"][-1]["positions"] for goal in fake.goals])
    assert fake.arm.poses(ends)[:, 2] == pytest.approx(SETUP.lift_mm, abs=0.01)


async def test_an_arm_whose_brush_points_up_is_not_moved_even_to_lift():
    with FakeRos() as fake:
        fake.joints[4] *= -1
        robot = robot_from(fake.spec, SETUP.driver)
        await robot.connect()
        try:
            place = robot.progress.position
            with pytest.raises(InkError, match="point it down"):
                await robot.send(rows_through(place, place))
            assert not await robot.halt(place[2] + 5)
        finally:
            await robot.close()
    assert not fake.goals


@pytest.mark.parametrize("angle", [[1.0], "1.0", None, 1e300])
def test_a_joint_state_that_is_not_six_numbers_is_garbled(angle):
    state = {"op": "publish", "msg": {"name": NAMES, "position": [angle] * 6}}
    with pytest.raises(codec.Garbled):
        codec.decoded(json.dumps(state), SETUP.driver)


async def test_the_wrong_action_is_explained():
    setup = setup_for("ros", action="/elsewhere")
    with FakeRos() as fake:
        async with armed(fake.spec, setup) as operator:
            with pytest.raises(InkError, match=r"No action server available.*check `action`"):
                await approach(operator, sheet_for(setup))


@pytest.mark.parametrize("settings", [RosSettings("ur5e"), RosSettings("ur6", 150)])
def test_no_length_is_guessed(settings):
    with pytest.raises(InkError, match="describe the arm"):
        robot_from("ros:ws://127.0.0.1:1", settings)


async def test_secrets_in_the_url_reach_rosbridge_and_nothing_else(caplog):
    caplog.set_level(logging.DEBUG)
    with FakeRos() as fake:
        host = fake.spec.rpartition("/")[2]
        robot = robot_from(f"ros:ws://ann:hush@{host}/?token=hush", SETUP.driver)
        await robot.connect()
        await robot.close()
        assert fake.requests[0].query["token"] == "hush"
        assert fake.requests[0].headers["Authorization"] == "Basic YW5uOmh1c2g="
        failing = [f"ws://ann:hush@{host}/hush?token=hush", f"wss://ann:hush@{host}"]
        failing += [f"ann:hush@{host}", f"{host}/hush", "ws://ann:hush@127.0.0.1:port"]
        for url in failing:
            with pytest.raises(RobotFault) as fault:
                await robot_from(f"ros:{url}", SETUP.driver).connect()
            assert "hush" not in "".join(traceback.format_exception(fault.value))
    assert "hush" not in caplog.text


@pytest.mark.parametrize(
    "url", ["ws://a:hu/sh@arm", "ws://arm?mail=a@hush", "ws://arm/#hush", "a:hush@arm", "arm/hush"]
)
def test_a_url_is_shown_without_its_secrets_however_it_is_written(url):
    assert "hu" not in shown(f"ros:{url}")


@pytest.mark.filterwarnings("error")
def test_wild_rows_are_refused_or_keep_the_joint_limits():
    rng, accepted = np.random.default_rng(2), 0
    for _ in range(300):
        steps = rng.normal(size=(rng.integers(1, 9), 7)) * 10.0 ** rng.integers(-6, 4, 7)
        rows = np.cumsum(steps, axis=0)
        rows[:, X] += 400
        rows[:, T] = np.cumsum(np.abs(steps[:, T])) * rng.choice([1, 1, 1, -1])
        rows[:, DOWN] = 0
        try:
            goals.check(rows, SETUP.driver, None)
            spline = spline_of(message_for(rows, SETUP.driver))
        except InkError:
            continue
        accepted += 1
        times_s = np.linspace(0, spline.x[-1], 500)
        assert np.degrees(np.abs(spline(times_s, 1)).max()) <= SETUP.driver.joint_speed_deg_s
    assert 10 < accepted < 290
