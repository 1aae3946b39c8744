"""Hot-plug. The nodes here are pipes, so a scripted tablet stands in for the kernel's side."""

import asyncio
import logging
from pathlib import Path

import pytest

from inkd.daemon import auto, sleeps, sources
from inkd.daemon.daemon import Daemon, Setup
from inkd.daemon.site import Site
from inkd.pipeline.settings import Settings
from inkd_drivers.tablets.discovery import Whereabouts, find_tablets
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.opening import locate
from inkd_drivers.tablets.tablet import Frame, TabletInfo
from tests.machine import KEYBOARD, KEYBOARD_REPORTS, PAD, PEN, PEN_REPORTS, Machine
from tests.programs import eventually


class ScriptedTablet:
    def __init__(self, node, companions):
        self.info = TabletInfo(node.name, "evdev", size_mm=(297, 210))
        self.path, self.companions = node.path, companions
        self.failure = asyncio.get_running_loop().create_future()
        self.is_open = True

    async def read(self, on_event):
        self.on_event = on_event
        await self.failure

    def press(self):
        now_s = asyncio.get_running_loop().time()
        for step in range(5):
            x = 0.5 + step / 1000
            self.on_event(Frame(x, 0.5, now_s + step / 200, 0.5, 0, 0, True, True, "pen"))

    def grab(self, is_grabbed):
        pass

    def close(self):
        self.is_open = False


class Desk:
    """A daemon's station with `auto` running at it."""

    def __init__(self):
        self.machine, self.opened, self.asleep_s, self.looks = Machine(), [], 0.0, 0

    def start(self, *named_paths):
        self.run(auto.Auto([Whereabouts(path) for path in named_paths], self._open))

    def run(self, source):
        self.daemon = Daemon(
            Setup(Site("localhost", 0), "desk", (297, 210), Settings(), [source], None)
        )
        self.context = self.daemon._context(self.daemon._sources[0])
        self.task = asyncio.create_task(source.run(self.context))

    @property
    def status(self):
        return self.daemon.status()["sources"][0]

    @property
    def being_read(self):
        return [tablet.path for tablet in self.opened if tablet.is_open]

    async def settle(self):
        enough = self.looks + 4 * auto.LOOKS_BETWEEN_TRIES
        await eventually(lambda: self.looks > enough)

    async def _open(self, device, node):
        self.opened.append(ScriptedTablet(node, device.companions_of(node)))
        return self.opened[-1]

    async def open_tablet(self, spec):
        return await self._open(*locate(spec))

    def time_asleep_s(self):
        self.looks += 1
        return self.asleep_s


@pytest.fixture
async def desk(monkeypatch):
    monkeypatch.setattr(auto, "LOOK_EVERY_S", 0.003)
    monkeypatch.setattr(sources, "REOPEN_S", 0.003)
    desk = Desk()
    monkeypatch.setattr(sleeps, "time_asleep_s", desk.time_asleep_s)
    monkeypatch.setattr(sources, "open_tablet", desk.open_tablet)
    yield desk
    desk.task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await desk.task
    assert desk.being_read == []


def warnings(caplog):
    return [entry.getMessage() for entry in caplog.records if entry.levelno >= logging.WARNING]


async def test_a_tablet_is_read_once_when_plugged_in_and_again_after_a_replug(desk, caplog):
    desk.machine.plug("Keyboard", KEYBOARD, descriptor=KEYBOARD_REPORTS, port="1-2")
    desk.start()
    await eventually(lambda: desk.status["state"] == "searching")

    _, pen, pad = desk.machine.plug("Tablet", PEN, PAD, descriptor=PEN_REPORTS)
    await desk.settle()
    assert [(tablet.path, tablet.companions) for tablet in desk.opened] == [(pen, (pad,))]
    assert desk.status["tablets"] == [
        {"name": "Tablet", "source": f"evdev:{pen}", "state": "reading"}
    ]

    desk.opened[0].press()
    desk.machine.unplug()
    desk.machine.plug("Tablet", PEN, PAD, descriptor=PEN_REPORTS)
    await desk.settle()
    assert [tablet.is_open for tablet in desk.opened] == [False, True]
    assert len(desk.context.station.notebook.current.strokes) == 1
    assert warnings(caplog) == []


async def test_a_pen_node_that_comes_late_takes_over_from_hidraw(desk):
    (hidraw,) = desk.machine.plug("Tablet", descriptor=PEN_REPORTS)
    desk.start()
    await eventually(lambda: desk.being_read == [hidraw])

    _, pen = desk.machine.plug("Tablet", PEN)

    await eventually(lambda: pen in desk.being_read)
    assert desk.being_read == [pen]


async def test_a_tablet_that_is_named_by_any_of_its_nodes_is_left_alone(desk, tmp_path):
    hidraw, _ = desk.machine.plug("Named", PEN, descriptor=PEN_REPORTS)
    _, other = desk.machine.plug("Other", PEN, port="1-2")
    (tmp_path / "by-id").symlink_to(hidraw)
    desk.start(f"{tmp_path}/by-id")

    await desk.settle()

    assert [tablet.path for tablet in desk.opened] == [other]


async def test_a_named_tablet_is_followed_to_its_new_node_and_auto_leaves_it_alone(desk):
    _, first_node = desk.machine.plug("Twin", PEN)
    searching, named = await sources.open_sources(["auto", f"evdev:{first_node}"], speed=1)
    desk.run(named)

    desk.machine.unplug()
    _, twin = desk.machine.plug("Twin", PEN, port="1-2")
    _, second_node = desk.machine.plug("Twin", PEN)
    desk.opened[0].failure.set_exception(ZeroDivisionError())

    await eventually(lambda: desk.being_read == [second_node])
    assert [plan.spec for plan in searching._plans(find_tablets())] == [f"evdev:{twin}"]
    assert twin == first_node


@pytest.mark.parametrize("turns", range(5))
async def test_a_named_tablet_that_fails_as_the_daemon_stops_lets_it_stop(desk, turns):
    _, pen = desk.machine.plug("Tablet", PEN)
    desk.run(*await sources.open_sources([f"evdev:{pen}"], speed=1))
    await desk.settle()

    desk.opened[0].failure.set_exception(TabletError("it was unplugged"))
    for _ in range(turns):
        await asyncio.sleep(0)
    desk.task.cancel()

    await eventually(lambda: desk.task.done() or len(desk.opened) > 1)
    assert desk.task.cancelled()


@pytest.mark.parametrize("spec", ["auto", "evdev:{}"])
async def test_tablets_are_opened_afresh_after_a_sleep(desk, spec):
    _, pen = desk.machine.plug("Tablet", PEN)
    if spec == "auto":
        desk.start()
    else:
        desk.run(*await sources.open_sources([spec.format(pen)], speed=1))
    await desk.settle()

    desk.asleep_s += 60
    await desk.settle()

    assert [tablet.is_open for tablet in desk.opened] == [False, True]


@pytest.mark.parametrize("error", [TabletError("it broke"), ZeroDivisionError("it broke")])
async def test_a_failing_tablet_is_told_of_once_tried_again_and_harms_no_other(desk, caplog, error):
    for port in ("1-1", "1-2"):
        desk.machine.plug("Tablet", PEN, port=port)
    desk.start()
    await desk.settle()

    for failing in (1, 2):
        desk.opened[failing].failure.set_exception(error)
        await desk.settle()

    assert [tablet.is_open for tablet in desk.opened] == [True, False, False, True]
    assert ["it broke" in warning for warning in warnings(caplog)] == [True]


async def test_a_node_that_is_closed_to_us_is_told_of_once_and_read_when_it_opens(desk, caplog):
    _, pen = desk.machine.plug("Tablet", PEN)
    Path(pen).rename(f"{pen}.away")  # as no file mode stops root
    desk.start()
    await desk.settle()

    assert desk.status["state"] == "denied"
    assert pen in desk.status["tablets"][0]["problem"]
    assert [pen in warning for warning in warnings(caplog)] == [True]

    Path(f"{pen}.away").rename(pen)
    await eventually(lambda: desk.status["state"] == "reading")
    assert "problem" not in desk.status["tablets"][0]
