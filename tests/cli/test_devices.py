import gzip
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from inkd.cli.tablets.events import as_line, as_map
from inkd_drivers.tablets.recordings.hid_recorder import read_hid
from inkd_drivers.tablets.tablet import Frame, PadKeys, TabletInfo
from tests.cli.calling import facts, run
from tests.machine import KEYBOARD, KEYBOARD_REPORTS, PAD, PEN, PEN_REPORTS, VENDOR_REPORTS, Machine
from tests.programs import INKD, PATIENCE_S, eventually, require_program

PEN_REPORT = bytes.fromhex("02 03 f401 f401 2c01")
TYPED, TYPED_IN_A_VENDOR_REPORT = b"\x01secret!", b"\x55secret!"


def inkd(*arguments):
    """With no more right to a file than its mode gives, even for root."""
    dropped = ["--bounding-set", "-dac_override,-dac_read_search"]
    prefix = [require_program("setpriv"), *dropped] if os.geteuid() == 0 else []
    command = [*prefix, INKD, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert "Traceback" not in result.stderr, result.stderr
    return result


async def record(node, reports, *arguments, stop=None):
    """Sends reports one by one, as hidraw does, then unplugs the node or signals."""
    import fcntl
    import termios

    command = [INKD, "record", *map(str, arguments)]
    pipe = open(node, "r+b", buffering=0)  # noqa: SIM115, PTH123
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, pipe:
        assert "Recording" in (said := process.stderr.readline()), said
        for report in reports:
            pipe.write(report)
            await eventually(lambda: not any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4))))
        process.send_signal(stop) if stop else pipe.close()
        return process.wait(PATIENCE_S), process.stderr.read()


def reports_in(data):
    (recording,) = read_hid(data)
    return [report for _, report in recording.reports]


def test_devices_lists_tablets_only_and_names_cannot_command_the_terminal():
    machine = Machine()
    _, pen, pad = machine.plug("Evil\x1b]0;x\x07\u202e", PEN, PAD)
    machine.plug("Keyboard", KEYBOARD, descriptor=KEYBOARD_REPORTS, port="1-2")

    found, text = facts("devices")[0], run("devices").stdout

    assert (found["sources"], found["pads"]) == ([f"evdev:{pen}"], [f"evdev:{pad}"])
    assert text.startswith("Evil") and pen in text
    assert all(line.isprintable() for line in text.split("\n"))


def test_a_pen_that_cannot_be_read_is_seen_with_its_node_and_the_cure(tmp_path):
    _, pen = Machine().plug("Tablet", PEN)
    Path(pen).chmod(0)
    cure = f"setfacl -m u:$USER:r {pen}"

    assert cure in inkd("devices").stdout
    for command in (["doctor", "--port", 0], ["events"], ["record", "-o", tmp_path / "a.evemu"]):
        result = inkd(*command)
        assert (result.returncode, (result.stdout + result.stderr).count(cure)) == (1, 1)


def test_doctor_passes_a_sound_machine_and_finds_what_else_is_wrong(tmp_path, monkeypatch):
    Machine().plug("Tablet", descriptor=PEN_REPORTS)
    assert {each["verdict"] for each in facts("doctor", "--port", 0)} == {"ok"}

    (tmp_path / "state").mkdir(mode=0o500)
    (tmp_path / "ttyS9").touch(mode=0)
    monkeypatch.setenv("INKD_SOURCE", f"isdv4:{tmp_path}/ttyS9")
    with socket.socket() as other:
        other.bind(("127.0.0.1", 0))
        result = inkd("doctor", "--port", other.getsockname()[1])

    problems = [line for line in result.stdout.splitlines() if line.startswith("problem")]
    assert result.returncode == 1
    for problem, cure in zip(problems, ["dialout", "INKD_STATE_DIR", "--port"], strict=True):
        assert cure in problem


def test_with_several_tablets_one_must_be_named():
    machine = Machine()
    pens = [machine.plug("Twin", PEN, port=port)[1] for port in ("1-1", "1-2")]

    result = run("events", status=2)

    assert all(f"evdev:{pen}" in result.stderr for pen in pens)


def test_frames_are_shown_in_millimetres_where_the_size_is_known():
    frame = Frame(0.5, 0.25, 9.0, 0.4, -10, 5, True, True, "pen", buttons=2)
    line = as_line(TabletInfo("Pen", "hid", size_mm=(200, 100)), frame, 1.5)

    assert " ".join(line.split()) == (
        "1.500 s pen down x 100.00 y 25.00 mm pressure 0.400 tilt -10 +5 buttons 2"
    )
    assert as_map(PadKeys(0b101), 1.5) == {"type": "pad", "t_s": 1.5, "keys": [1, 3]}


@pytest.mark.parametrize("stop", [None, signal.SIGINT], ids=["unplug", "ctrl-c"])
async def test_a_recording_is_whole_and_holds_no_typing(tmp_path, stop):
    descriptor = KEYBOARD_REPORTS + PEN_REPORTS + VENDOR_REPORTS
    node, _ = Machine().plug("Cover", KEYBOARD, descriptor=descriptor)
    sent, output = [PEN_REPORT, TYPED, TYPED_IN_A_VENDOR_REPORT, PEN_REPORT], tmp_path / "a.hid.gz"

    status, _ = await record(node, sent, "-o", output, stop=stop)

    assert status == 0
    assert reports_in(gzip.decompress(output.read_bytes())) == [PEN_REPORT] * 2


async def test_an_unknown_tablet_is_recorded_from_the_interface_that_speaks(tmp_path):
    machine, output = Machine(), tmp_path / "tablet.hid"
    machine.plug("Odd Pen Tablet")
    (speaking,) = machine.plug("Odd Pen Tablet")
    assert "inkd record -o tablet.hid.gz" in run("devices").stdout

    await record(speaking, [b"\x55unknown"], "-o", output)

    assert reports_in(output.read_bytes()) == [b"\x55unknown"]


def test_no_node_of_a_keyboard_is_recorded(tmp_path):
    machine = Machine()
    hidraw, event = machine.plug("Keys", KEYBOARD, descriptor=KEYBOARD_REPORTS)
    (vendor_interface,) = machine.plug("Keys")

    for spec in (f"evdev:{event}", f"hid:{hidraw}", f"hid:{vendor_interface}"):
        output = tmp_path / ("a.hid" if spec.startswith("hid") else "a.evemu")
        assert "keyboard" in run("record", spec, "-o", output, "--seconds", 0.1, status=1).stderr


def test_record_replaces_nothing_unasked_and_nothing_with_silence(tmp_path):
    Machine().plug("Tablet", descriptor=PEN_REPORTS)
    (output := tmp_path / "old.hid").write_text("old")

    assert "--force" in run("record", "-o", output, status=1).stderr
    assert "sent nothing" in inkd("record", "-o", output, "--force", "--seconds", 0.1).stderr
    assert output.read_text() == "old"
