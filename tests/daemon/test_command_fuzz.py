"""Whatever a client sends is obeyed or answered by `error`, and all that follows is well formed."""

import asyncio
import json

import msgpack
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from inkd.daemon.commander import Commander
from inkd.daemon.hub import Stamper
from inkd_protocols.encoding import ROW_FIELDS, decode
from tests.stations import Bench

NUMBERS = st.floats() | st.integers(-(2**63), 2**64 - 1) | st.floats(0, 1)
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | st.text(max_size=4) | st.binary(max_size=48),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)
POSITIONS = st.floats(-1e5, 1e5) | st.floats(0, 3)
TIMES = st.floats(-1e11, 1e11) | st.floats(0, 0.05)
SAMPLES = st.lists(st.tuples(POSITIONS, POSITIONS, TIMES, NUMBERS, NUMBERS, NUMBERS), max_size=12)
PLAUSIBLE = {
    "id": st.integers(0, 9),
    "points": SAMPLES,
    "up": st.booleans(),
    "cancel": st.booleans(),
    "pen": st.sampled_from("ab"),
    "tool": st.sampled_from(["pen", "eraser"]),
    "strokes": st.lists(st.sampled_from(["run-1", "run-2"])),
    "page": st.just("run-p1"),
    "settings": st.dictionaries(st.sampled_from(["neatness", "smoothing", "x", b"x"]), NUMBERS),
}
KINDS = ["erase", "undo", "redo", "new_page", "open_page", "resume", "set", "sync", "robot"]
PENS = st.fixed_dictionaries(
    {"type": st.just("pen"), "points": SAMPLES | st.binary(min_size=23, max_size=25)},
    optional={name: PLAUSIBLE[name] for name in ("up", "tool")},
)
MAPS = st.fixed_dictionaries(
    {"type": st.just("pen") | st.sampled_from(KINDS) | VALUES},
    optional={name: plausible | VALUES for name, plausible in PLAUSIBLE.items()},
)
PAYLOADS = st.one_of(
    PENS.map(msgpack.packb),
    MAPS.map(msgpack.packb),
    MAPS.map(lambda command: json.dumps(command, default=repr, skipkeys=True)),
    st.binary(max_size=30).map(lambda tail: b"\x82\xa4type\xa3pen\xa6points" + tail),
    st.binary(max_size=30),
    st.text(max_size=30),
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(PAYLOADS, min_size=1, max_size=6))
def test_no_command_raises_or_publishes_nonsense(payloads):
    async def obey_all():
        bench = Bench()
        commander, messages = Commander("pad", bench.station, bench.outbox), bench.drain()
        for payload in payloads:
            await commander.obey(payload)
            messages += bench.drain()
        commander.close()
        for encoding in ("msgpack", "json"):
            stamper = Stamper(bench.hub, encoding, raw=True)
            for message in map(decode, map(stamper.encode, messages)):
                assert all(np.isfinite(message.get(name, 0)).all() for name in ROW_FIELDS)

    asyncio.run(obey_all())
