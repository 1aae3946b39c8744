"""Robots' replies and settings, and all that is worked out from them with no I/O."""

import json
import math
import re
import struct
from contextlib import suppress

import numba
import numpy as np

from inkd.motion.job import plan
from inkd.motion.layout import Layout
from inkd.motion.limits import Limits
from inkd.motion.setup import DRIVERS, Setup
from inkd.motion.tables import names_of
from inkd_drivers.robots.dobot import codec as dobot
from inkd_drivers.robots.dobot import moves as dobot_moves
from inkd_drivers.robots.dobot.reach import reaches
from inkd_drivers.robots.ebb import codec as ebb
from inkd_drivers.robots.ebb.settings import EbbSettings
from inkd_drivers.robots.grbl import codec as grbl
from inkd_drivers.robots.grbl.gcode import Writer, gcode_of
from inkd_drivers.robots.grbl.machine import Machine
from inkd_drivers.robots.grbl.settings import GrblSettings
from inkd_drivers.robots.opening import robot_from
from inkd_drivers.robots.robot import RobotFault, T, X, Z
from inkd_drivers.robots.ros import codec as ros
from inkd_drivers.robots.ros import goals
from inkd_drivers.robots.ros.kinematics import JOINTS
from inkd_drivers.robots.ros.settings import RosSettings
from inkd_drivers.robots.serial_link import POLL_S, lines_in
from inkd_drivers.robots.timeline import Timeline, moves_between
from inkd_protocols.errors import InkError
from inkd_protocols.ink import Stroke
from tests.fuzz.target import Target
from tests.motion.rates import assert_safe

ROWS = np.array([[0, 0, 0, 3, 0, 0, 0], [1, 5, 0, 3, 0, 0, 0], [2, 5, 5, -1, 0, 0, 1]], float)
MOVE = "G53G1X-100.125Y-100.125Z-10.125F2999.9"
GCODE_LINE = re.compile(r"([GXYZFMPS]-?\d{1,10}(\.\d{1,3})? ?)+")
UR, JOINT_NAMES = RosSettings("ur5e", 150), [f"{joint}_joint" for joint in JOINTS]
ODD = 0, -1, 1e-320, 1e-9, 1e9, 1e308, 2**63 - 1, math.nan, math.inf, True, "", "a4", [], {}


def in_reads(data):
    size = 1 + sum(data[:2]) % 97
    return [data[start : start + size] for start in range(0, len(data), size)]


def lines_of(data):
    lines, rest = [], b""
    for read in in_reads(data):
        more, rest = lines_in(rest + read)
        lines += more
    assert (lines, rest) == lines_in(data)
    return lines


def assert_stated(message):
    assert message.isprintable() and 0 < len(message) < 1000, message


def assert_gcode(lines):
    assert all(GCODE_LINE.fullmatch(line) and len(line) < 80 for line in lines), lines


def assert_on_the_path(reported, axes):
    timeline = Timeline((0.0, 0.0, 3.0), axes)
    for move in moves_between(ROWS):
        timeline.add(move)
    if timeline.confirm(reported, 0.05):
        assert timeline.gap_mm(timeline.position, reported) <= 0.05 + 1e-9
    assert 0 <= timeline.done_s <= 2 and timeline.done_s + timeline.progress.queued_s > 2 - 1e-9


def grbl_replies(data):
    dialogue = grbl.Dialogue()
    dialogue.is_reset_awaited = True
    for line in lines_of(data):
        if not dialogue.unanswered:
            assert dialogue.fits(MOVE)
            dialogue.say(MOVE)
        try:
            dialogue.hear(line)
        except RobotFault as fault:
            assert_stated(str(fault))
    settings, machine = GrblSettings(speed_mm_s=50), Machine(dialogue.settings, 3)
    assert machine.resolution_mm <= 1 and machine.braking_s <= 60
    if why := machine.why_unfit(settings):
        assert_stated(why)
    assert_on_the_path(dialogue.position, 3)
    here = machine.homed_at(dialogue.position, 10.0)
    offset = tuple(np.subtract(dialogue.position, here).tolist())
    writer = Writer(settings, offset)
    assert_gcode(writer.lift(min(3.0, machine.top(offset))))
    with suppress(InkError):
        machine.check(ROWS, offset, here)
        assert_gcode([line for lines in writer.lines(ROWS) for line in lines])


def grbl_seeds():
    numbers = {13: 0, 23: 3, 27: 1, 32: 0, 100: 80, 102: 400, 110: 9000, 120: 500, 130: 300}
    settings = "".join(f"${number}={value:.3f}\r\n" for number, value in numbers.items())
    start = f"Grbl 1.1h ['$' for help]\r\n[OPT:V,15,128]\r\nok\r\n{settings}ok\r\n"
    yield f"{start}<Run|MPos:2.500,0.000,3.000|FS:3000,0>\r\n<Hold:1|MPos:5.000,1.000,2.200>\r\n"
    yield f"{start}<Idle|WPos:0.1000,0.0000,0.0000|WCO:1.0000,2.0000,0.5000>\r\nerror:9\r\n"
    yield "Grbl 3.7 [FluidNC]\nALARM:14\n<Alarm|MPos:0.000,0.000>\n>G20:ok\n<Door:1|MPos:1,1,1>\n"
    yield f"$131={'9' * 400}\n<Idle|MPos:{'9' * 400},0,0>\n"


def ebb_replies(data):
    dialogue, carriage = ebb.Dialogue(), ebb.Carriage(EbbSettings(), (0.0, 0.0, 3.0))
    for line in lines_of(data):
        if dialogue.version and not dialogue.awaited:
            dialogue.say("QG", "QS", "QL", "QC", "SM,20,1,1")
        try:
            dialogue.hear(line)
        except RobotFault as fault:
            assert_stated(str(fault))
            dialogue.start_over()
        assert len(dialogue.awaited) <= 8
    sizes = {"QG": 1, "QS": 2, "QL": 1, "QC": 2}
    for query in dialogue.answers:
        assert len(dialogue.numbers(query)) == sizes[query]
    if "QS" in dialogue.answers:
        assert_on_the_path(carriage.position_at(dialogue.numbers("QS")), 2)


def ebb_seeds():
    version = "EBBv13_and_above EB Firmware Version 2.8.1\r\n"
    for steps in "200,200", f"-{'7' * 400},1":
        yield f"OK\r\n{version}2E\r\n{steps}\n\rOK\r\n073\r\nOK\r\n0394,0300\r\nOK\r\nOK\r\n"
    yield f"{version}!8 Err: Unknown command\r\n{version}00\r\n"


def frames_of(reads):
    frames, rest = [], b""
    try:
        for read in reads:
            frame, rest = dobot.first_frame(rest + read)
            while frame:
                frames.append(frame)
                frame, rest = dobot.first_frame(rest)
            assert len(rest) < 260
    except dobot.Garbled:
        frames.append(None)
    return frames


def dobot_frames(data):
    frames = frames_of([data])
    assert frames == frames_of(in_reads(data))
    # A random checksum is seldom right, so the bytes are also taken as a frame's parameters.
    for frame in *filter(None, frames), dobot.Frame(0, 0, data[:253]):
        assert dobot.first_frame(frame.encoded()) == (frame, b"")
        with suppress(dobot.Garbled):
            assert 0 <= dobot.index_in(frame) < 2**64
        with suppress(dobot.Garbled):
            alarms = dobot.alarms_in(frame)
            assert dobot.explained(alarms).count("alarm 0x") == len(alarms)
        with suppress(dobot.Garbled):
            position = dobot.position_in(frame)
            assert dobot.target_of(dobot.path_to(position, 20)) == position
            assert not reaches(np.array([position]))[0] or math.hypot(*position) < 321


def dobot_seeds():
    replies = {10: struct.pack("<8f", 200, -5, 7, *[0] * 5), 20: b"\x01" * 16, 246: bytes(8)}
    yield b"boot" + b"".join(dobot.Frame(n, 0, reply).encoded() for n, reply in replies.items())
    yield from replies.values()


def rosbridge_messages(data):
    """Few changes leave JSON whole, so the bytes also choose the values of sound messages."""
    odd = [ODD[byte % len(ODD)] for byte in data[:6]]
    angles = [byte / 20 - 6.4 if byte < 250 else ODD[data[-1] % len(ODD)] for byte in data[:6]]
    result = dict(zip(("result", "status", "values"), odd, strict=False))
    values = dict(zip(("error_code", "error_string"), odd[3:], strict=False))
    hear_rosbridge(data)
    for message in (
        {"op": "publish", "msg": {"name": JOINT_NAMES, "position": angles}},
        {"op": "action_result", "id": "a", **result},
        {"op": "action_result", "id": "a", **result, "values": values},
    ):
        hear_rosbridge(json.dumps(message))


def hear_rosbridge(text):
    try:
        message = ros.decoded(text, UR)
    except ros.Garbled:
        return
    if isinstance(message, ros.Measured):
        assert message.angles.shape == (len(JOINTS),)
        pose = UR.arm.poses(message.angles[None])[0]
        assert np.isfinite(pose).all()
        with suppress(InkError):
            lift = goals.lift_from(message.angles, pose[2] + 3, 0.0, UR)
            assert "null" not in ros.sending("id", lift, UR)
            assert np.abs(lift.angles[0] - message.angles).max() < 1e-5
            assert np.abs(UR.arm.poses(lift.angles)[:, :2] - pose[:2]).max() < 0.01
            assert lift.reached(pose[:3], 0)
    elif message and message[-1] is not None:
        assert message[-1].isprintable() and len(message[-1]) < 2500


def rosbridge_seeds():
    names, angles = JOINT_NAMES, [3.1, -1.5, 1.6, -1.7, -1.6, 0.3]
    result = {"op": "action_result", "id": "a", "result": True, "status": 6}
    for message in (
        {"op": "publish", "msg": {"name": names, "position": angles}},
        {"op": "publish", "msg": {"name": names, "position": [[angle] for angle in angles]}},
        result | {"values": {"error_code": -4, "error_string": "off"}},
        result | {"result": False, "values": "No action server available"},
        {"op": "status", "level": "error", "msg": "no"},
    ):
        yield json.dumps(message)


# A small machine, so that the kernels can plan for it as plain Python.
SOUND = {
    "paper": "9x9",
    "touched_mm": [[200, 0, 0], [300, 0, 0], [200, 100, 0]],
    "bed_mm": [190, -5, 230, 20],
    "lift_mm": 0.5,
    "rise_mm": 1,
    "well_mm": [211, 5, 0],
    "wipe_mm": [212, 5, 0.5],
    "ladder_mm": [[0.5, 0.4], [2, 2.5]],
    "reach_mm": [150, 315],
    "home_mm": [0, 0, 10],
    "pen": "servo",
    "pen_down": "M3 S90",
}
NAMES = sorted(set(DRIVERS).union(*map(names_of, [Setup, Limits, *DRIVERS.values()])))
INK = [Stroke(np.array([(4, 4, 0, 0.5, 9, 0), (5, 4, 0.1, 1, 0, 0), (5, 5, 0.2, 0.2, 0, 9)]))]
RECORD = struct.Struct("<3Bf")


def table_in(data):
    """Each record sets one name: to a sound value, to an odd one, to a number, or one within it."""
    table = {name: SOUND[name] for name in ("paper", "touched_mm", "bed_mm", "lift_mm", "rise_mm")}
    for name, how, which, number in RECORD.iter_unpack(data[: len(data) - len(data) % RECORD.size]):
        name = NAMES[name % len(NAMES)]
        value = [SOUND.get(name, 1), ODD[which % len(ODD)], number, which][how % 4]
        if how & 4 and isinstance(SOUND.get(name), list):
            numbers = np.array(SOUND[name], object)
            numbers.flat[how // 8 % numbers.size] = value
            value = numbers.tolist()
        table[name] = value
    return table


def is_slow_to_plan(setup):
    places = np.array([setup.parked, setup.well_mm or setup.parked, setup.wipe_mm or setup.parked])
    sizes_mm = np.ptp(places, axis=0).max(), setup.lift_mm, setup.rise_mm, setup.full_width_mm
    return numba.config.DISABLE_JIT and (max(sizes_mm) > 20 or setup.limits.speeds.min() < 2)


def settings(data):
    kind = list(DRIVERS)[sum(data[:1]) % len(DRIVERS)]
    arm = {"ros": {"model": "ur3e", "tool_length_mm": 100}}
    try:
        setup = Setup.of(kind, arm, table_in(data[1:]))
        robot = robot_from(kind if kind == "sim" else f"{kind}:unopened", setup.driver)
        if is_slow_to_plan(setup):
            return
        rows = plan(INK, setup, Layout(margin_mm=0)).sheets[0].trajectory
        if rows[-1, T] > 60:
            return
        robot.check(rows)
    except InkError as error:
        assert_stated(str(error))
        return
    assert_safe(rows, setup)
    assert 0 < math.ceil(getattr(setup.driver, "timeout_s", 1) / POLL_S) < 1e5
    assert np.isfinite(robot.progress.position or 0).all()
    if kind in SENDERS:
        SENDERS[kind](rows, setup)


def as_gcode(rows, setup):
    text = gcode_of(rows, setup.driver)
    assert_gcode([*text.splitlines(), *Writer(setup.driver).lift(setup.driver.home_z_mm)])
    for letter, planned in zip("XYZ", rows[:, X : Z + 1].T, strict=True):
        for number in re.findall(rf"{letter}(-?[\d.]+)", text):
            assert planned.min() - 0.001 <= float(number) <= planned.max() + 0.001


def as_steps(rows, setup):
    carriage = ebb.Carriage(setup.driver, tuple(rows[0, X : Z + 1]))
    for piece in ebb.slices_of(rows):
        *height, move = (map(int, each.split(",")[1:]) for each in carriage.commands(piece))
        duration_ms, *steps = move
        assert duration_ms > 0 and max(map(abs, steps)) <= 25 * duration_ms
        assert all(0 < next(numbers) <= 36_000 for numbers in height)
    assert math.dist(carriage.position_at(carriage.steps)[:2], rows[-1, X:Z]) < 1


def as_frames(rows, setup):
    driver = setup.driver
    dobot.path_settings(driver.acceleration_mm_s2, driver.corner_speed_mm_s)
    assert any(dobot.path_to((0, 0, 0), driver.lift_speed_mm_s).parameters[-4:])
    for move in dobot_moves.moves_of(rows):
        if target := dobot.target_of(move.frame):
            assert np.abs(rows[:, X : Z + 1] - target).max(axis=1).min() < 0.001


def as_lift(rows, setup):
    with suppress(InkError):
        joints = setup.driver.arm.joints(rows[:1], np.radians([0.0, -90, 90, -90, -90, 0]))[0]
        assert len(goals.lift_from(joints, rows[0, Z] + 3, 0.0, setup.driver).rows) < 10_000


SENDERS = {"grbl": as_gcode, "ebb": as_steps, "dobot": as_frames, "ros": as_lift}


def settings_seeds():
    for kind in range(len(DRIVERS)):
        for names in ("ladder_mm", "trail_per_depth"), ("pen", "well_mm"):
            yield bytes([kind]) + b"".join(RECORD.pack(NAMES.index(n), 0, 0, 1) for n in names)


def encoded(seeds):
    return lambda: (seed.encode() for seed in seeds())


TARGETS = {
    "grbl": Target(grbl_replies, encoded(grbl_seeds), 2048),
    "ebb": Target(ebb_replies, encoded(ebb_seeds), 2048),
    "dobot": Target(dobot_frames, dobot_seeds, 1024),
    "rosbridge": Target(rosbridge_messages, encoded(rosbridge_seeds), 1024),
    "settings": Target(settings, settings_seeds, 64),
}
