"""Bytes to frames: against the kernel's decoding, and with every kind of damage."""

import gzip
import itertools
import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.serial import isdv4, wacom4
from inkd_drivers.tablets.serial.stream import LONGEST_STEP_MM, SerialDecoder
from tests.drivers.serial.simulated import Isdv4, Pen, Wacom4
from tests.shared_data import SHARED, needs_shared

STREAMS = SHARED / "data/devices/serial"
BAUD = 9600
# Both tablets have 100 units to the millimetre.
SIZE = (24000, 18000)
PACKERS = {"isdv4": Isdv4.packet, "wacom4": Wacom4().packet}
AWAY = Pen(0, 0, near=False)

both = pytest.mark.parametrize("protocol", PACKERS)
seeded = settings(max_examples=30, derandomize=True, deadline=None, database=None)


def decoder_for(protocol):
    if protocol == "isdv4":
        return SerialDecoder(isdv4.Isdv4Codec(isdv4.Limits(*SIZE, 1023, 0, 0)), BAUD)
    model = wacom4.model_of("port", "UD V1.4")
    return SerialDecoder(wacom4.Wacom4Codec("UD", model, SIZE, (2540, 2540)), BAUD)


def packed(protocol, motion):
    return b"".join(map(PACKERS[protocol], motion))


def strokes_mm(frames):
    runs = itertools.groupby(frames, lambda frame: frame.near and frame.tip)
    return [np.array([f[:2] for f in run]) * SIZE / 100 for is_down, run in runs if is_down]


def line(start_mm, step_mm, count, y_mm=50):
    return [Pen(round(100 * (start_mm + step_mm * i)), 100 * y_mm, 99) for i in range(count)]


def kernel_states(protocol):
    """By packet number: the value of each (type, code) after it."""
    states, values = {}, {}
    with gzip.open(STREAMS / f"{protocol}.pen.evemu.gz", "rt") as file:
        for row in file:
            if row.startswith("E:"):
                _, _, kind, code, value, *comment = row.split()
                values[int(kind, 16), int(code, 16)] = int(value)
                if comment:
                    states[int(comment[-1])] = dict(values)
    return states


@needs_shared
@both
def test_the_shared_streams_decode_as_the_kernel_decoded_them(protocol):
    def from_tablet(text):
        rows = [row.split(maxsplit=2) for row in text.splitlines() if row.startswith("<")]
        return [(float(t_s), bytes.fromhex(data)) for _, t_s, data in rows]

    text = gzip.decompress((STREAMS / f"{protocol}.txt.gz").read_bytes()).decode()
    replies, packets = map(from_tablet, text.split("# packets"))
    answers = b"".join(reply for _, reply in replies)
    if protocol == "isdv4":
        codec = isdv4.Isdv4Codec(isdv4.limits_in(answers))
        tops, size_mm = (22400, 14800, 1023), (224, 148)
    else:
        identity = wacom4.identity_in(answers)
        codec = wacom4.codec_for("port", identity, answers)
        tops, size_mm = (15240, 15240, 255), (304.8, 304.8)
    decoder = SerialDecoder(codec, BAUD)

    frames = {frame.t_s: frame for packet in packets for frame in decoder.feed(*packet)}

    assert decoder.info.size_mm == pytest.approx(size_mm)
    assert len(frames) == len(packets)
    assert len(strokes_mm(frames.values())) == 4
    for number, state in kernel_states(protocol).items():
        frame = frames[packets[number][0]]
        x, y, pressure = (state.get((3, code), 0) for code in (0x00, 0x01, 0x18))
        pen, eraser, touch = (state.get((1, code), 0) for code in (0x140, 0x141, 0x14A))
        assert (frame.near, frame.tip) == (pen or eraser, touch)
        if frame.near:
            assert frame.tool == ("eraser" if eraser else "pen")
            assert np.multiply((frame.x, frame.y, frame.pressure), tops) == pytest.approx(
                (x, y, pressure)
            )


@both
def test_the_samples_of_one_read_are_spread_by_the_baud_rate(protocol):
    data, decoder = packed(protocol, line(10, 1, 5)), decoder_for(protocol)

    times_s = [frame.t_s for frame in decoder.feed(100.0, data)]
    # An adapter may hand over more than the time since the last read could have carried.
    crowded_s = [frame.t_s for frame in decoder.feed(100.001, data)]

    assert times_s[-1] == 100.0
    assert np.diff(times_s) == pytest.approx(len(data) / 5 * 10 / BAUD)
    assert len(crowded_s) == 5
    assert np.all(np.diff(times_s + crowded_s) > 0)


@both
@pytest.mark.parametrize("step_mm", [0, 1, 6, 18])
def test_a_fast_pen_loses_nothing_even_byte_by_byte(protocol, step_mm):
    motion, decoder = line(10, step_mm, 12), decoder_for(protocol)
    data = packed(protocol, [*motion, motion[-1]._replace(pressure=0)])

    frames = [f for i, byte in enumerate(data) for f in decoder.feed(i / 960, bytes([byte]))]

    [stroke] = strokes_mm(frames)
    assert stroke[:, 0] == pytest.approx([pen.x / 100 for pen in motion])


@both
def test_one_wild_packet_is_dropped_and_the_stroke_stays_whole(protocol):
    for wild in (Pen(20000, 9000, 99), Pen(1400, 6000, 99), Pen(60000, 5000, 99)):
        data = packed(protocol, [*line(10, 1, 5), wild, *line(15, 1, 5)])

        [stroke] = strokes_mm(decoder_for(protocol).feed(0.0, data))

        assert stroke[:, 0] == pytest.approx(range(10, 20))


@both
def test_a_lost_lift_does_not_join_two_strokes(protocol):
    first, near, far = (packed(protocol, line(start_mm, 1, 5)) for start_mm in (10, 16, 100))
    decoder = decoder_for(protocol)

    frames = decoder.feed(1.0, first + near[:3]) + decoder.feed(1.3, near)
    frames += decoder.feed(1.35, far)

    assert [len(stroke) for stroke in strokes_mm(frames)] == [5, 5, 5]


def test_fingers_and_pucks_never_ink():
    fingers = [b"\x91" + bytes(range(1, length)) for length in (5, 7, 13)]
    pen_among_fingers = b"".join(map(bytes.__add__, fingers * 3, map(Isdv4.packet, line(10, 1, 9))))
    puck = bytes([0xC8, 10, 10, 0x08, 10, 10, 0x20])

    [stroke] = strokes_mm(decoder_for("isdv4").feed(0.0, pen_among_fingers))

    assert stroke[:, 0] == pytest.approx(range(10, 19))
    assert decoder_for("wacom4").feed(0.0, puck * 9) == []


@both
def test_a_minute_of_noise_draws_nothing(protocol):
    noise = random.Random(1).randbytes(60 * BAUD // 10)

    assert strokes_mm(decoder_for(protocol).feed(0.0, noise)) == []


@both
@seeded
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 300), st.binary(max_size=30))))
def test_damage_never_draws_across_the_page_and_ink_resumes(protocol, damages):
    rows = [[*line(10 + 60 * row, 1, 40, y_mm=20 + 60 * row), AWAY] for row in range(3)]
    data = bytearray(packed(protocol, itertools.chain(*rows)))
    for where, lost, noise in damages:
        start = where * len(data) // 1000
        data[start : start + lost] = noise
    decoder = decoder_for(protocol)

    frames = decoder.feed(10.0, bytes(data))
    afterwards = decoder.feed(20.0, packed(protocol, [AWAY] * 3 + line(10, 1, 9)))

    for stroke in strokes_mm(frames):
        assert all(math.dist(*step) <= LONGEST_STEP_MM for step in itertools.pairwise(stroke))
        assert np.ptp(stroke[:, 1]) < 40
    assert all(0 <= share <= 1 for f in frames for share in (f.x, f.y, f.pressure))
    assert np.all(np.diff([frame.t_s for frame in frames + afterwards]) >= 0)
    assert strokes_mm(afterwards)[-1][:, 0] == pytest.approx(range(10, 19))


@pytest.mark.parametrize("answers", [b"~C1,15240\r", b"~R0,0,1,1\r~C15240,15240\r", b"~C0,0\r"])
def test_a_damaged_size_is_refused(answers):
    with pytest.raises(TabletError, match="does not tell its size"):
        wacom4.codec_for("port", "UD-1212-R00 V1.4-4", answers)
