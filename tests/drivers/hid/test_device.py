"""The shell without a kernel. tests/kernel reads a real hidraw node."""

import asyncio
import os
import socket
import tty
from contextlib import closing

import pytest

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.hid.device import QUEUED_REPORTS, HidTablet, open_hid
from tests.drivers.hid.made_up import NEAR, TIP, decoder, keyboard, pen, report


async def test_unplugging_ends_the_stroke_and_names_the_node():
    # A terminal fails with EIO once its other end has gone, as hidraw does.
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    os.set_blocking(ours, False)
    tablet, frames = HidTablet("/dev/hidraw9", ours, decoder(pen()), []), asyncio.Queue()
    reading = asyncio.create_task(tablet.read(frames.put_nowait))

    os.write(theirs, report(NEAR | TIP, pressure=500))
    assert (await asyncio.wait_for(frames.get(), 10)).tip
    os.close(theirs)

    with pytest.raises(TabletError, match="hidraw9: the tablet was unplugged"):
        await asyncio.wait_for(reading, 10)
    assert not frames.get_nowait().near
    tablet.close()


@pytest.mark.parametrize("waiting", [QUEUED_REPORTS - 1, QUEUED_REPORTS])
async def test_waiting_reports_are_taken_at_once_and_a_full_queue_ends_the_stroke(waiting):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)
    frames = asyncio.Queue()
    with theirs, closing(HidTablet("hidraw9", ours.detach(), decoder(pen()), [])) as tablet:
        for _ in range(waiting):
            theirs.send(report(NEAR | TIP, pressure=500))
        reading = asyncio.create_task(tablet.read(frames.put_nowait))
        await frames.get()
        rest = [frames.get_nowait().near for _ in range(frames.qsize())]
        reading.cancel()
        await asyncio.wait([reading])

    assert rest == [True] * (waiting - 1) + [False] * (waiting == QUEUED_REPORTS)


async def test_a_keyboard_is_refused_unopened(tmp_path, monkeypatch):
    monkeypatch.setenv("INKD_DEVICE_ROOT", str(tmp_path))
    device = tmp_path / "sys/class/hidraw/hidraw0/device"
    device.mkdir(parents=True)
    (device / "uevent").write_text("HID_ID=0003:0000256C:0000006D\nHID_NAME=Keys\n")
    (device / "report_descriptor").write_bytes(bytes.fromhex(keyboard(1)))

    # The node does not exist, so opening it would give another error.
    with pytest.raises(TabletError, match="'Keys' is not a pen"):
        await open_hid(str(tmp_path / "dev/hidraw0"))
    with pytest.raises(TabletError, match="is not a hidraw node"):
        await open_hid(str(tmp_path))
