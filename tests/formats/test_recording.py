"""Recordings of a made-up tablet, 200 by 100 mm, whose axes have different resolutions."""

import gzip
import json
import re
import struct

import numpy as np
import pytest

import inkd
from inkd.formats import recording, unpack
from inkd.formats.document import Frame
from inkd_drivers.tablets import evdev_codec as ev
from inkd_drivers.tablets.recordings import evemu_heading, evemu_line, hid_heading, hid_line
from inkd_protocols.client import connect
from inkd_protocols.ink import X, Y
from tests.cli.calling import run
from tests.listening import next_of

TURN = np.linspace(0, 2 * np.pi, 81)
CIRCLE_MM = np.column_stack([100 + 20 * np.cos(TURN), 50 + 20 * np.sin(TURN)])
# Time, x, y and pressure: hovering, the circle, and hovering again.
STATES = [
    (0.008 * n, round(x_mm * 100), round(y_mm * 200), 500 if 0 < n <= len(TURN) else 0)
    for n, (x_mm, y_mm) in enumerate([CIRCLE_MM[0], *CIRCLE_MM, CIRCLE_MM[-1]])
]
DESCRIPTOR = bytes.fromhex(
    "05 0d 09 02 a1 01 85 02 09 42 09 32 15 00 25 01 75 01 95 02 81 02 95 06 81 03"
    "05 01 75 10 95 01 55 0e 65 11 26 20 4e 46 d0 07 09 30 81 02 46 e8 03 09 31 81 02"
    "05 0d 09 30 26 e8 03 81 02 c0"
)
KEYBOARD = bytes.fromhex("05 01 09 06 a1 01 05 07 19 00 29 65 15 00 25 65 75 08 95 06 81 00 c0")
HID_HEADING = hid_heading(DESCRIPTOR, "Slate #2", 3, 0x1234, 0xABCD)
KEYBOARD_HEADING = hid_heading(KEYBOARD, "Keys\x1b\n", 3, 0x1234, 1)
AXES = {
    ev.ABS_X: ev.Axis(0, 20000, 100),
    ev.ABS_Y: ev.Axis(0, 20000, 200),
    ev.ABS_PRESSURE: ev.Axis(0, 1000),
}


def hid_lines(start_s=0.0):
    return [
        hid_line(start_s + t_s, struct.pack("<BBHHH", 2, 2 | bool(pressure), x, y, pressure))
        for t_s, x, y, pressure in STATES
    ]


def evemu_text(axes=AXES, start_s=0.0):
    capabilities = {ev.EV_KEY: [ev.BTN_TOOL_PEN, ev.BTN_TOUCH], ev.EV_ABS: list(axes)}
    text = evemu_heading("Slate #2", 3, 0x1234, 0xABCD, 1, capabilities, axes)
    last = {}
    for t_s, x, y, pressure in STATES:
        now = {
            (ev.EV_ABS, ev.ABS_X): x,
            (ev.EV_ABS, ev.ABS_Y): y,
            (ev.EV_ABS, ev.ABS_PRESSURE): pressure,
            (ev.EV_KEY, ev.BTN_TOUCH): int(pressure > 0),
            (ev.EV_KEY, ev.BTN_TOOL_PEN): 1,
        }
        changes = [(*key, value) for key, value in now.items() if last.get(key, 0) != value]
        text += "".join(evemu_line(start_s + t_s, *event) for event in [*changes, (0, 0, 0)])
        last = now
    return text


TEXTS = {"hid": HID_HEADING + "".join(hid_lines()), "evemu": evemu_text()}
VARIATIONS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "prompts": lambda text: "Available devices:\n/dev/input/event3: Slate\n\n" + text,
    "comments": lambda text: re.sub("(?m)^(E:.*)$", "# R: 1 / X: 5\n\\1\t# EV_ABS / X", text),
    "cut short": lambda text: text + "E: 9.000000 000",
    "cut at the tag": lambda text: text + "E",
    "other lines": lambda text: text.replace("I:", "P: usb-0000:00:14.0-1/input0\nL: 00 1\nI:"),
}


def decoded(text):
    return recording.decode(text.encode(), Frame()).sheets[0].ink


def assert_is_the_circle(stroke):
    np.testing.assert_allclose(stroke.samples[:, [X, Y]], CIRCLE_MM, atol=0.01)


@pytest.mark.parametrize("variation", VARIATIONS)
@pytest.mark.parametrize("kind", TEXTS)
def test_a_circle_comes_back_round_and_in_millimetres(kind, variation):
    [stroke] = decoded(VARIATIONS[variation](TEXTS[kind]))

    assert_is_the_circle(stroke)


def test_an_old_evemu_file_has_no_version_no_resolution_and_the_wall_clock():
    axes = {**AXES, ev.ABS_X: ev.Axis(0, 40000), ev.ABS_Y: ev.Axis(0, 20000)}
    text = re.sub(r"(?m)^# EVEMU.*\n|^P:.*\n|(?<= 0 0) \d+$", "", evemu_text(axes, 1.3e9))

    [stroke] = decoded(text)

    width_mm, height_mm = np.ptp(stroke.samples[:, [X, Y]], axis=0)
    assert height_mm / width_mm == pytest.approx(2)  # with no resolution, units are square


def test_a_pen_that_was_near_before_the_recording_began_inks():
    [stroke] = decoded(re.sub(r"E: \S+ 0001 0140.*\n", "", TEXTS["evemu"]))

    assert_is_the_circle(stroke)


def test_the_devices_of_one_file_keep_their_own_reports():
    text = f"D: 0\n{KEYBOARD_HEADING}D: 1\n{HID_HEADING}D:2\n{HID_HEADING}"
    for first, second in zip(hid_lines(), reversed(hid_lines()), strict=True):
        moment = first.split()[1]
        mirrored = re.sub(r"E: \S+", f"E: {moment}", second)
        text += f"D: 1\n{first}D: 0\n{hid_line(0, bytes(6))}D: 2\n{mirrored}"

    clockwise, anticlockwise = decoded(text)

    assert_is_the_circle(clockwise)
    np.testing.assert_allclose(anticlockwise.samples[::-1, [X, Y]], CIRCLE_MM, atol=0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not the UTF-8 text of hid-recorder"),
        ("".join(hid_lines()), "no description of the device"),
        (KEYBOARD_HEADING, r"'Keys' \(1234:0001\): its report descriptor declares no pen"),
        (evemu_text({}), r"'Slate #2' \(1234:abcd\): it reports no position"),
        (HID_HEADING + "E: 0.1 8 02 03\n", "line 4 is damaged"),
        (HID_HEADING + "E: nan 1 02\n", "line 4 is damaged"),
        (HID_HEADING + "D: 1\nE: 0.1 1 02\n", "line 5 is damaged"),
        (HID_HEADING * 2, "line 4 is damaged or out of place"),
        (TEXTS["evemu"] + "0003 0000 12\n", "is damaged"),
        (TEXTS["evemu"] + f"E: 9.0 0003 0000 {10**400}\n", "is damaged"),
        ("".join(f"D: {n}\n{HID_HEADING}" for n in range(99)), "more than 64 devices"),
        ("\n" * 5_000_001, "limit of 5,000,000 lines"),
    ],
    ids=range(12),
)
def test_what_cannot_be_decoded_is_refused_with_the_cause(text, cause):
    with pytest.raises(inkd.InkError, match=cause):
        decoded(text)


def test_a_gzip_file_is_bounded_by_what_it_holds_and_must_be_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(unpack, "MAX_FILE_BYTES", 1_000_000)
    (tmp_path / "bomb.hid.gz").write_bytes(gzip.compress(bytes(900_000)) * 200)
    (tmp_path / "cut.hid.gz").write_bytes(gzip.compress(TEXTS["hid"].encode())[:-20])

    with pytest.raises(inkd.InkError, match="over the limit of 1 MB"):
        inkd.read(tmp_path / "bomb.hid.gz")
    with pytest.raises(inkd.InkError, match=r"cut\.hid\.gz: is a damaged or unfinished gzip"):
        inkd.read(tmp_path / "cut.hid.gz")


def test_recordings_become_csv_files_named_by_their_stems(tmp_path, monkeypatch):
    (tmp_path / "a.hid.gz").write_bytes(gzip.compress(TEXTS["hid"].encode()))
    (tmp_path / "b.pen.EVEMU").write_text(TEXTS["evemu"])

    monkeypatch.chdir(tmp_path)

    lines = run("convert", "a.hid.gz", "b.pen.EVEMU", "-o", "out/", "--json").stdout.splitlines()

    outputs = [json.loads(line)["output"] for line in lines]
    assert outputs == ["out/a.csv", "out/b.pen.csv"]
    for output in outputs:
        assert_is_the_circle(*inkd.read(tmp_path / output))


async def test_the_daemon_replays_a_recording(start_daemon, tmp_path):
    (path := tmp_path / "a.evemu.gz").write_bytes(gzip.compress(TEXTS["evemu"].encode()))
    daemon = start_daemon("--source", f"replay:{path}", "--speed", 0)

    async with connect(daemon.url, raw=True) as client:
        stroke = await next_of(client, "stroke")  # not the final one, which waits for numba

    np.testing.assert_allclose(stroke["raw"][:, [X, Y]], CIRCLE_MM, atol=0.01)
