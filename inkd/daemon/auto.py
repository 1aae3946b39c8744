"""The source `auto`: each tablet inks for as long as it is plugged in."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from inkd.daemon.sleeps import SleepWatch
from inkd.daemon.tablet_pen import drive, problem_of
from inkd_drivers.tablets import sysfs
from inkd_drivers.tablets.discovery import Device, TabletNode, Whereabouts, find_tablets
from inkd_drivers.tablets.opening import open_node, why_unknown, why_unreadable
from inkd_drivers.tablets.tablet import Tablet

if TYPE_CHECKING:
    from inkd.daemon.sources import SourceContext

# Looking needs no udevd and no netlink, and costs less than would matter.
LOOK_EVERY_S = 0.5
# udev sets permissions, and a driver adds its nodes, some time after the first node appears.
LOOKS_BEFORE_COMPLAINING = 3
LOOKS_BETWEEN_TRIES = 4

log = logging.getLogger(__name__)


class _Plan(NamedTuple):
    """What to do with one node. When any of it changes, the stream starts over."""

    spec: str
    interface: str  # differs after a replug, though the node may not
    companions: tuple[str, ...]
    state: str  # `starting` if it is to be read
    obstacle: str | None


@dataclass(slots=True)
class _Stream:
    device: Device
    node: TabletNode
    state: str = "starting"
    problem: str | None = None
    looks: int = 0
    task: asyncio.Task[None] | None = None
    told: set[str] = field(default_factory=set)

    def fail(self, state: str, problem: str) -> None:
        self.state, self.problem = state, problem
        if problem not in self.told:
            self.told.add(problem)
            log.warning("%s: %s", self.device.label, problem)

    def status(self) -> dict[str, str]:
        entry = {"name": self.device.main.name, "source": self.node.spec, "state": self.state}
        return entry | ({"problem": self.problem} if self.problem else {})


@dataclass
class Auto:
    named: Sequence[Whereabouts] = ()  # these tablets are left to the sources that name them
    open_node: Callable[[Device, TabletNode], Awaitable[Tablet]] = open_node
    name: str = "auto"
    _streams: dict[_Plan, _Stream] = field(default_factory=dict, init=False)

    async def run(self, context: "SourceContext") -> None:
        if not sysfs.has_input_devices():
            context.set_state("ended")
            return
        async with asyncio.TaskGroup() as tasks:
            await self._watch(tasks, context)

    async def _watch(self, tasks: asyncio.TaskGroup, context: "SourceContext") -> None:
        fingerprint, shown, sleeps = None, None, SleepWatch()
        while True:
            if fingerprint != (fingerprint := sysfs.fingerprint()):
                devices = await asyncio.to_thread(find_tablets)
            self._keep_only({} if sleeps.has_slept() else self._plans(devices))
            for plan, stream in self._streams.items():
                # Only at the second look, unless it was there all along: its nodes come one by one.
                stream.looks += 2 if shown is None else 1
                if plan.obstacle and stream.looks > LOOKS_BEFORE_COMPLAINING:
                    stream.fail(plan.state, plan.obstacle)
                elif not plan.obstacle and stream.task is None and stream.looks > 1:
                    stream.task = tasks.create_task(self._read(stream, context))
            if shown != (shown := [stream.status() for stream in self._streams.values()]):
                context.set_tablets(shown)
                context.set_state(_summary({tablet["state"] for tablet in shown}))
            await asyncio.sleep(LOOK_EVERY_S)

    def _plans(self, devices: list[Device]) -> dict[_Plan, _Stream]:
        # At every look, since udev makes a link some time after its node.
        taken = [found[0] for named in self.named if (found := named.among(devices))]
        plans = {}
        for device in (device for device in devices if device not in taken):
            for node in device.pens or [device.main]:
                if device.pens:
                    obstacle = why_unreadable(node)
                    state = "denied" if obstacle else "starting"
                else:
                    obstacle, state = why_unknown(device), "unknown"
                companions = device.companions_of(node)
                plan = _Plan(node.spec, str(node.interface), companions, state, obstacle)
                plans[plan] = _Stream(device, node)
        return plans

    def _keep_only(self, plans: dict[_Plan, _Stream]) -> None:
        for plan, stream in self._streams.items():
            if plan not in plans and stream.task:
                stream.task.cancel()
                log.info("No longer reading %s", stream.device.label)
        self._streams = {plan: self._streams.get(plan, stream) for plan, stream in plans.items()}

    async def _read(self, stream: _Stream, context: "SourceContext") -> None:
        """Until cancelled. Whatever goes wrong stays with this one tablet."""
        while True:
            try:
                with closing(await self.open_node(stream.device, stream.node)) as tablet:
                    stream.state, stream.problem = "reading", None
                    if not stream.told:
                        log.info("Reading %s at %s", stream.device.label, stream.node.spec)
                    await drive(tablet, context)
            except Exception as error:
                # If it was only unplugged, this is cancelled before it has complained.
                await asyncio.sleep(2 * LOOK_EVERY_S)
                stream.fail("failed", problem_of(error))
            await asyncio.sleep(LOOKS_BETWEEN_TRIES * LOOK_EVERY_S)


def _summary(states: set[str]) -> str:
    by_urgency = ("denied", "failed", "reading", "unknown", "starting")
    return next((state for state in by_urgency if state in states), "searching")
