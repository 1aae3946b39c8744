"""The serial drivers, through pyserial, on a pty."""

import asyncio
import os
from contextlib import asynccontextmanager, closing

import pytest

from inkd_drivers import serial_port
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.serial.device import open_isdv4, open_wacom4
from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON
from tests.drivers.serial.simulated import Isdv4, Pen, Wacom4, scribble, wacom4_models
from tests.programs import eventually

AWAY = Pen(0, 0, near=False)


@asynccontextmanager
async def reading(simulated):
    open_port = open_isdv4 if isinstance(simulated, Isdv4) else open_wacom4
    with simulated, closing(await open_port(simulated.path)) as tablet:
        frames = []
        task = asyncio.create_task(tablet.read(frames.append))
        await eventually(lambda: simulated.is_started)
        try:
            yield tablet, frames, task
        finally:
            task.cancel()


async def played(simulated, motion):
    async with reading(simulated) as (tablet, frames, _):
        simulated.play(motion)
        await eventually(lambda: sum(not frame.near for frame in frames) == motion.count(AWAY))
    return tablet.info, [frame for frame in frames if frame.near]


async def check_scribble(simulated, size_mm):
    motion = scribble(simulated.top_pressure)
    info, frames = await played(simulated, motion)

    assert info.size_mm == pytest.approx(size_mm, abs=0.1), info
    width, height = simulated.size
    for frame, pen in zip(frames, [pen for pen in motion if pen.near], strict=True):
        in_units = (frame.x * width, frame.y * height, frame.pressure * simulated.top_pressure)
        assert in_units == pytest.approx(pen[:3]), info
        assert frame.tip == (pen.pressure > 0)
        assert (frame.tool == "eraser", frame.buttons == LOWER_BUTTON) == (pen.eraser, pen.lower)


async def refusal(open_port, simulated):
    with simulated, pytest.raises(TabletError, match=f"^{simulated.path}: ") as caught:
        await open_port(simulated.path)
    return str(caught.value)


# Handshakes are mostly waiting, so each test holds several at once.
async def test_isdv4_is_found_at_either_rate():
    await asyncio.gather(*(check_scribble(Isdv4(baud), (247.8, 186.3)) for baud in (19200, 38400)))


async def test_every_wacom4_model_gives_its_true_size_and_pressure():
    models = wacom4_models()

    await asyncio.gather(
        check_scribble(models["digitizer"], (152.4, 152.4)),
        check_scribble(models["old digitizer"], (102.4, 76.8)),
        check_scribble(models["graphire"], (127.6, 92.8)),
        check_scribble(models["penpartner"], (128.0, 96.0)),
        check_scribble(models["cintiq"], (307.2, 230.4)),
        check_scribble(Wacom4("KT-0405-R00 V1.3-2\r", size=(12800, 9600)), (128.0, 96.0)),
        check_scribble(Wacom4("CT-0045R,V1.3-5,", size=(5000, 3000)), (127, 76.2)),
        check_scribble(Wacom4("CT-0045R,V1.3-5,", size=(5040, 3780), ignores=["~C"]), (128, 96)),
    )

    assert "PH1" in models["penpartner"].commands
    assert "~C" not in models["graphire"].commands


async def test_wacom4_is_found_at_whatever_rate_it_was_left_or_is_fixed():
    left_fast, fixed = Wacom4(baud=38400), Wacom4(baud=19200, baud_after_reset=19200)

    await asyncio.gather(*(check_scribble(each, (152.4, 152.4)) for each in (left_fast, fixed)))

    assert (left_fast.baud, fixed.baud) == (9600, 19200)


async def test_tilt_comes_in_degrees_from_the_tablets_that_have_it():
    async def last_tilt(simulated, tilt):
        _, frames = await played(simulated, [Pen(900, 900, 99, tilt=tilt)] * 5 + [AWAY])
        assert len(frames) == 5
        return frames[-1].tilt_x, frames[-1].tilt_y

    tilts = await asyncio.gather(
        last_tilt(Isdv4(top_tilt=(127, 100)), (34, 70)),
        last_tilt(Wacom4("UD-1212-R00 V1.4-4\r"), (-30, 20)),
        last_tilt(Isdv4(), (34, 70)),
        last_tilt(Wacom4("UD-1212-R00 V1.4-4\r", ignores=["FM1"]), (-30, 20)),
    )

    assert tilts == [(-30, 20), (-30, 20), (0, 0), (0, 0)]


async def test_the_upper_button_is_not_taken_for_the_eraser():
    motion = [Pen(900, 900), Pen(900, 900, upper=True), AWAY]
    tablets = [Isdv4(), wacom4_models()["graphire"]]

    for _, frames in await asyncio.gather(*(played(each, motion) for each in tablets)):
        assert [(f.tool, f.buttons) for f in frames] == [("pen", 0), ("pen", UPPER_BUTTON)]


async def test_what_cannot_be_read_is_named_with_the_cure():
    intuos, unknown, sizeless, not_isdv4, not_wacom4 = await asyncio.gather(
        refusal(open_wacom4, Wacom4("GD-0608-R00,V1.2-7\r")),
        refusal(open_wacom4, Wacom4("SD-510C V3.1\r")),
        refusal(open_wacom4, Wacom4(ignores=["~C"])),
        refusal(open_isdv4, Wacom4()),
        refusal(open_wacom4, Isdv4()),
    )

    assert "'GD-0608-R00,V1.2-7' is a serial Intuos, which speaks Wacom protocol V" in intuos
    assert "'SD-510C V3.1' is not a Wacom IV model" in unknown
    assert "does not tell its size" in sizeless
    assert "try wacom4:/dev/" in not_isdv4
    assert "try isdv4:/dev/" in not_wacom4


async def test_a_wrong_path_is_explained_and_left_untouched(tmp_path):
    notes = tmp_path / "notes"
    with pytest.raises(TabletError, match="notes: there is no such port"):
        await open_isdv4(str(notes))

    notes.write_text("mine")
    with pytest.raises(TabletError, match="notes: it does not act as a serial port"):
        await open_wacom4(str(notes))
    assert notes.read_text() == "mine"


async def test_a_port_has_one_reader_and_unplugging_says_so():
    async with reading(simulated := Isdv4()) as (_, _, task):
        with pytest.raises(TabletError, match="another program is using it"):
            await open_isdv4(simulated.path)

        simulated.unplug()

        with pytest.raises(TabletError, match=f"{simulated.path}: the port was unplugged"):
            await task


async def test_a_tablet_that_lost_power_is_started_again(monkeypatch):
    monkeypatch.setattr(serial_port, "SILENCE_S", 0.2)
    async with reading(simulated := Isdv4()) as (_, frames, _):
        simulated.is_started = False

        await eventually(lambda: simulated.is_started)
        simulated.play([Pen(900, 900, 500)] * 2)

        await eventually(lambda: len(frames) == 2)


async def test_cancelling_a_handshake_frees_the_port():
    with Wacom4() as simulated:

        def times_open():
            folder = "/proc/self/fd"
            return [os.path.realpath(fd) for fd in os.scandir(folder)].count(simulated.path)

        opening = asyncio.create_task(open_wacom4(simulated.path))
        await eventually(lambda: times_open() == 2)
        opening.cancel()

        await eventually(lambda: times_open() == 1)
