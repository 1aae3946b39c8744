"""Grabs of a pen and its pad, as a second reader such as the desktop feels them."""

from contextlib import closing
from functools import partial

from evdev import InputDevice, UInput, ecodes

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_device import open_evdev
from inkd_drivers.tablets.tablet import PadKeys
from tests.kernel.scenes.devices import until
from tests.kernel.scenes.evdev_nodes import frame, plug_in_pen, reading


async def pad_and_rival():
    keys = {ecodes.EV_KEY: [ecodes.BTN_0, ecodes.BTN_1]}
    with plug_in_pen() as pen, UInput(keys, name="Test Pad") as pad:
        seen = {"node": pen.device.path}
        tablet = await open_evdev(pen.device.path, [pad.device.path])
        async with reading(tablet) as (events, _):
            with closing(InputDevice(pen.device.path)) as rival, rival.grab_context():
                try:
                    tablet.grab(True)
                except TabletError as error:
                    seen["refusal"] = str(error)
            for name, is_grabbed in (("grabbed", True), ("released", False)):
                tablet.grab(is_grabbed)
                frame(pad, BTN_1=int(is_grabbed))
                await until(partial(events.__contains__, PadKeys(2 * is_grabbed)))
                seen[f"desktop hears {name}"] = pad.device.read_one() is not None
        return seen | {"keys": [event.held for event in events]}


SCENES = [pad_and_rival]
