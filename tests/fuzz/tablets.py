"""What tablets send, their recordings and their settings, each followed as far as strokes."""

import itertools
import math
import struct
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from inkd_drivers.tablets import evdev_codec as ev
from inkd_drivers.tablets import quirks
from inkd_drivers.tablets.contact import strokes_of
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.hid.codec import HidDecoder, why_not_a_hid_pen
from inkd_drivers.tablets.hid.descriptor import MAX_REPORT_BYTES, parse_descriptor
from inkd_drivers.tablets.mapping import PageMapping, size_of
from inkd_drivers.tablets.pen_settings import PEN_SETTING_NAMES, PenSettings
from inkd_drivers.tablets.recordings.decoding import decode_pens
from inkd_drivers.tablets.recordings.evemu import evemu_heading, evemu_line
from inkd_drivers.tablets.recordings.hid_recorder import hid_heading, hid_line
from inkd_drivers.tablets.serial import isdv4, wacom4
from inkd_drivers.tablets.serial.stream import SerialDecoder
from inkd_drivers.tablets.tablet import Frame, TabletInfo
from inkd_protocols.errors import InkError
from tests.drivers.hid.made_up import NEAR, TIP, keyboard, mouse, opaque, pad, pen, report
from tests.drivers.serial.simulated import Isdv4, Pen, Wacom4, scribble, wacom4_models
from tests.fuzz.target import Target

PAGE_MM = (297, 210)
HUION, XP_PEN, VEIKK = 0x256C, 0x28BD, 0x2FEB
STRING_200 = bytes.fromhex("12 03 a08601 50c300 e803 d813 000000000000")
STRING_100 = bytes.fromhex("0c 03 409c 204e 0000 e803 d813")
# A vendor, a descriptor, and how a report begins while the nib is down.
HID_TABLETS = [
    (1, pen() + pad(4) + keyboard(3), "02 41"),
    (1, mouse(), "02 01"),
    (HUION, opaque(8, 12), "08 81"),
    (HUION, opaque(7, 8), "07 81"),
    *((XP_PEN, opaque(2, length), "02 a1") for length in (8, 10, 12)),
    (VEIKK, opaque(9, 11), "09 41 a1"),
]
AXES = (ev.ABS_X, ev.ABS_Y, ev.ABS_PRESSURE, ev.ABS_TILT_X, ev.ABS_TILT_Y)
KEYS = (*range(ev.BTN_TOOL_PEN, ev.BTN_STYLUS2 + 1), ev.BTN_LEFT, ev.BTN_RIGHT, ev.BTN_0)
CODES = [
    *((ev.EV_SYN, code) for code in (ev.SYN_REPORT, ev.SYN_DROPPED)),
    *((ev.EV_ABS, code) for code in AXES),
    *((ev.EV_KEY, code) for code in KEYS),
]
NODE, EVENT = struct.Struct("<?H15i"), struct.Struct("<bBi")
RANGES = [(0, 20000, 100), (0, 10000, 100), (0, 1000, 0), (-64, 63, 57), (0, 127, 0)]
EVENTS = [
    (ev.EV_KEY, ev.BTN_TOOL_PEN, 1),
    (ev.EV_KEY, ev.BTN_TOUCH, 1),
    (ev.EV_ABS, ev.ABS_PRESSURE, 500),
    *(e for x in (100, 200, 300) for e in ((ev.EV_ABS, ev.ABS_X, x), (ev.EV_SYN, 0, 0))),
    (ev.EV_KEY, ev.BTN_TOOL_PEN, 0),
    (ev.EV_SYN, 0, 0),
]


def check_page(info, settings):
    """The tablet has a size that a tablet could have, and its corners lie on the page."""
    assert all(1 <= side <= 10_000 for side in size_of(info, settings)), info
    mapping = PageMapping(info, settings, PAGE_MM)
    for share in (0, 1):
        at = mapping.sample(Frame(share, share, 0, 0, 0, 0, True, True, "pen"), 0)
        assert all(-1e-6 <= mm <= side + 1e-6 for mm, side in zip(at, PAGE_MM, strict=False))


def check_ink(info, events):
    check_page(info, PenSettings())
    events = [event for event in events if event is not None]
    for frame in (event for event in events if isinstance(event, Frame)):
        assert all(0 <= share <= 1 for share in (frame.x, frame.y, frame.pressure)), frame
        assert math.isfinite(frame.t_s + frame.tilt_x + frame.tilt_y), frame
    ink = strokes_of(info, events)
    assert sum(len(stroke.samples) for stroke in ink) <= len(events)
    for stroke in ink:
        steps = np.diff(stroke.samples, axis=0)
        assert np.isfinite(stroke.samples).all()
        assert (np.hypot(steps[:, 0], steps[:, 1]) <= 50.001).all(), "a line that no hand drew"
        assert (steps[:, 2] >= 0).all()


def hid_descriptor(data):
    try:
        parsed = parse_descriptor(data)
    except TabletError:
        assert why_not_a_hid_pen(data, HUION, 1)
        return
    for field in parsed.inputs:
        assert field.report_id < 256
        assert field.shift + field.bits <= 8 * parsed.input_bytes[field.report_id]
    assert all(length <= MAX_REPORT_BYTES for length in parsed.input_bytes.values())
    if why_not_a_hid_pen(data, HUION, 1) is None:
        decoder = HidDecoder(data, "", HUION, 1, {100: STRING_100})
        reports = [
            bytes([report_id]) + bytes([fill]) * length
            for report_id, length in list(parsed.input_bytes.items())[:4]
            for fill in (0x00, 0x41, 0x01, 0xFF)
        ]
        check_ink(decoder.info, [decoder.feed(n / 200, each) for n, each in enumerate(reports)])


def hid_reports(data):
    """Which tablet, its USB strings, and then reports, each after its delay and its length."""
    vendor, descriptor, _ = HID_TABLETS[sum(data[:1]) % len(HID_TABLETS)]
    strings = {200: data[1:19], 100: data[19:33].removesuffix(b"\0\0")}
    try:
        decoder = HidDecoder(bytes.fromhex(descriptor), "", vendor, 1, strings)
    except TabletError:
        return
    rest, t_s, events = data[33:], 0.0, []
    while len(rest) > 2:
        t_s, end = t_s + rest[0] ** 2 / 10_000, 2 + rest[1] % 16
        events.append(decoder.feed(t_s, rest[2:end]))
        rest = rest[end:]
    check_ink(decoder.info, events)


def hid_report_seeds():
    for number, (vendor, _, head) in enumerate(HID_TABLETS):
        strings = (STRING_200 if number == 2 else bytes(18)) + STRING_100 + bytes(2)
        places = (f"{x:02x}10 0010" if vendor != VEIKK else f"{x:02x}1000 001000" for x in range(4))
        reports = (bytes.fromhex(f"{head} {place} f401").ljust(12, b"\0") for place in places)
        yield bytes([number]) + strings + b"".join(b"\x07\x0c" + each for each in reports)


def evdev_events(data):
    """What a node declares, and then its events."""
    is_huion, key_bits, *ranges = NODE.unpack(data[: NODE.size].ljust(NODE.size, b"\0"))
    keys = {key for place, key in enumerate(KEYS) if key_bits >> place & 1}
    axes = {code: ev.Axis(*ranges[3 * n : 3 * n + 3]) for n, code in enumerate(AXES)}
    if ev.why_not_a_pen(keys, axes):
        return
    decoder = ev.EvdevDecoder("", HUION if is_huion else 1, 1, keys, axes)
    rest, t_s, events = data[NODE.size :], 0.0, []
    for delay, code, value in EVENT.iter_unpack(rest[: len(rest) - len(rest) % EVENT.size]):
        t_s += delay**3 / 100_000
        events.append(decoder.feed(t_s, *CODES[code % len(CODES)], value))
    check_ink(decoder.info, events)


def evdev_seeds():
    events = b"".join(EVENT.pack(5, CODES.index(event[:2]), event[2]) for event in EVENTS)
    for is_huion, key_bits in ((False, 0xFFFF), (True, 0x0C03), (False, 0x6400)):
        yield NODE.pack(is_huion, key_bits, *itertools.chain(*RANGES)) + events


def serial_codec(answers):
    if limits := isdv4.limits_in(answers[:11]):
        return isdv4.Isdv4Codec(limits)
    if identity := wacom4.identity_in(answers):
        assert identity.isprintable()
        with suppress(TabletError):
            return wacom4.codec_for("port", identity, answers)
    return None


def serial_stream(data):
    """The length of a read, 64 bytes that answer the handshake, and then packets."""
    step, answers, stream = sum(data[:1]) % 32 + 1, data[1:65], data[65:]

    def frames(read_bytes):
        decoder, found = SerialDecoder(serial_codec(answers), 9001), []
        for start in range(0, len(stream), read_bytes):
            read = stream[start : start + read_bytes]
            found += decoder.feed((start + len(read)) * 10 / 9001 * (1 + 1e-6), read)
        return found

    if codec := serial_codec(answers):
        whole, cut = frames(len(stream) + 1), frames(step)
        check_ink(codec.info, cut)
        assert all(before.t_s <= after.t_s for before, after in itertools.pairwise(cut))
        assert [f._replace(t_s=0) for f in whole] == [f._replace(t_s=0) for f in cut]


def serial_seeds():
    reply = b"\xc0" + Isdv4.packet(Pen(*Isdv4.size, 1023, tilt=(127, 127)))[1:] + b"\0\1"
    yield b"\0" + reply.ljust(64) + b"".join(map(Isdv4.packet, scribble(1023)[18:30]))
    tilting = Wacom4("UD-1212-R00 V1.4-4\r")
    tilting.commands.append("FM1")
    for tablet in (tilting, *wacom4_models().values()):
        answers = f"~#{tablet.identity}~R0,0,1270,1270\r~C{tablet.size[0]},{tablet.size[1]}\r"
        packets = map(tablet.packet, scribble(tablet.top_pressure)[18:30])
        yield b"\4" + answers.encode().ljust(64) + b"".join(packets)


def recording(data):
    try:
        pens = decode_pens(data)
    except TabletError as error:
        assert str(error).isprintable()
        return
    for info, events in pens:
        assert info.name.isprintable()
        assert len(events) <= data.count(b"E:")
        check_ink(info, events)


def evemu_seeds():
    axes = {code: ev.Axis(*limits) for code, limits in zip(AXES, RANGES, strict=True)}
    heading = evemu_heading("Pen", 3, 1, 1, 1, {ev.EV_KEY: KEYS, ev.EV_ABS: AXES}, axes)
    yield (heading + "".join(evemu_line(n / 500, *e) for n, e in enumerate(EVENTS))).encode()


def hid_recorder_seeds():
    lines = "".join(hid_line(n / 200, report(NEAR | TIP, 50 * n, 9, 500)) for n in range(4))
    yield ("D: 0\n" + hid_heading(bytes.fromhex(pen()), "Pen", 3, 1, 1) + lines).encode()
    heading = hid_heading(bytes.fromhex(opaque(8, 12)), "Pen", 3, HUION, 1)
    lines = hid_line(0, bytes.fromhex("08 81 0010 0010 f401 0000 0000")) * 2
    yield f"# usb-string 200: {STRING_200.hex(' ')}\n{heading}{lines}".encode()


def quirks_file(data):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(data)
        try:
            quirks.use_quirks_file(Path(file.name))
            for _, descriptor, head in HID_TABLETS[0], HID_TABLETS[2]:
                decoder = HidDecoder(bytes.fromhex(descriptor), "Pen", HUION, 1)
                check_ink(decoder.info, [decoder.feed(0, bytes.fromhex(head + "01" * 10))])
        except TabletError as error:
            assert str(error).isprintable()
        finally:
            quirks.use_quirks_file(None)


def quirks_seeds():
    yield b'[[tablet]]\nname = "*p?n*"\nsize_mm = [254, 158.75]\nmax_position = [50800, 31750]\n'
    yield b'[[tablet]]\nusb_id = "256c:*"\nvendor_mode = "uclogic"\nmax_pressure = 8191\n'


def pen_settings(data):
    """A line for each setting."""
    lines = data.decode(errors="surrogateescape").split("\n")
    values = {name: line for name, line in zip(PEN_SETTING_NAMES, lines, strict=False) if line}
    try:
        settings = PenSettings().changed(values)
    except InkError as error:
        assert str(error).isprintable() and len(str(error)) < 300
        return
    info = TabletInfo("Pen", "evdev")
    check_page(info, settings)
    frames = [Frame(0.5, 0.5, n / 100, n / 9, 0, 0, True, True, "pen", n % 8) for n in range(10)]
    [stroke] = strokes_of(info, frames, settings)
    assert np.isfinite(stroke.samples).all()


TARGETS = {
    "hid-descriptor": Target(
        hid_descriptor, lambda: (bytes.fromhex(text) for _, text, _ in HID_TABLETS), 600
    ),
    "hid-reports": Target(hid_reports, hid_report_seeds, 400),
    "evdev": Target(evdev_events, evdev_seeds, 500),
    "serial": Target(serial_stream, serial_seeds, 400),
    "recordings": Target(recording, lambda: (*evemu_seeds(), *hid_recorder_seeds()), 1500),
    "quirks": Target(quirks_file, quirks_seeds, 300),
    "settings": Target(
        pen_settings,
        lambda: [b"254x159\n0,0,150,100\n90\n0.05\n0.8\nerase\nmode\nnone\nundo, redo"],
        200,
    ),
}
