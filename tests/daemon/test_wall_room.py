"""The wall's bookkeeping, with the test as a broker that loses and garbles messages."""

import random

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkd.daemon.hub import Stamper
from inkd.daemon.wall import room
from inkd.daemon.wall.checked import KINDS
from inkd.daemon.wall.follower import SILENT_S
from inkd.daemon.wall.room import Room, Viewer
from inkd_protocols.encoding import encode
from inkd_protocols.replica import PageReplica
from tests.listening import line
from tests.stations import Bench

FIELDS = {
    "run": "r",
    "seq": 1,
    "page": "p",
    "stroke": "s",
    "color": "#000000ff",
    "online": True,
    "points": bytes(28),
    "tail": b"",
    "start": 0,
    "order": 0,
    "revision": 1,
    "final": True,
    "count": 0,
    "strokes": [{"stroke": "s", "revision": 2}],
    "changes": 0,
}
PAGE = {"id": "p", "width": 297, "height": 210}


def tell(wall, name, kind, now=0.0, **fields):
    fields = FIELDS | ({"page": PAGE} if kind == "hello" else {}) | fields
    wall.hear(name, kind, msgpack.packb(fields), now)


def drain(viewer):
    return iter(lambda: viewer.take_wet() or viewer.take_dry(), None)


@pytest.mark.parametrize("loss", [0.02, 0.3])
def test_whatever_is_lost_the_page_ends_up_whole(loss):
    for seed in range(60):
        dice, bench, wall, viewer = random.Random(seed), Bench(), Room(), Viewer(lambda: None)
        station, stamper, shown = bench.station, Stamper(bench.hub, "msgpack"), PageReplica()
        pen = station.add_pen("a")
        wall.admit(viewer)
        actions = [lambda pen=pen: (pen.touch(line(count=2).tolist()), pen.lift())] * 6
        actions += [station.undo, station.undo, station.redo, station.new_page]
        actions += [station.previous_page, bench.outbox.resync]
        for now in range(100):
            if now < 30:
                dice.choice(actions)()
            # The retained status always gets through in the end.
            page_id = station.notebook.current.id
            bench.hub.publish({"type": "status", "online": True, "page": page_id})
            for message in bench.drain():
                payload = stamper.encode(message)
                if now >= 30 or dice.random() > loss:
                    wall.hear("desk", message["type"], payload, now)
            if wall.tick(now):
                bench.outbox.resync()
            for message in drain(viewer):
                shown.apply(message)
        _, *strokes, _ = station.snapshot()
        assert wall.summary()["stations"] == {"desk": "live"}, seed
        held = [[(s["stroke"], s["revision"]) for s in page] for page in (shown.strokes, strokes)]
        assert held[0] == held[1], seed


values = st.recursive(
    st.none() | st.floats() | st.integers(-(2**63), 2**64 - 1) | st.text() | st.binary(),
    lambda inner: st.lists(inner, max_size=7) | st.dictionaries(st.sampled_from([*PAGE]), inner),
    max_leaves=8,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(KINDS), st.sampled_from([*FIELDS]), values)
def test_any_value_in_any_field_is_ignored_or_fit_for_a_browser(kind, name, value):
    wall, viewer = Room(), Viewer(lambda: None)
    wall.admit(viewer)
    tell(wall, "bad", "hello")
    list(drain(viewer))
    tell(wall, "bad", kind, **{name: value})
    for message in drain(viewer):
        assert b":null" not in encode(message, "json")
        assert b",null" not in encode(message, "json")


def test_the_largest_page_gives_way(monkeypatch):
    monkeypatch.setattr(room, "PAGE_BYTES", 80_000)
    monkeypatch.setattr(room, "ROOM_BYTES", 100_000)
    wall = Room()
    for name, count in [("endless", 1000), ("large", 90), ("small", 60)]:
        tell(wall, name, "hello")
        tell(wall, name, "synced")
        for number in range(count):
            tell(wall, name, "stroke", stroke=f"s{number}")
    states = {"endless": "too_large", "large": "too_large", "small": "live"}
    assert wall.summary()["stations"] == states
    assert [bool(s.mirror.size_bytes) for s in wall.stations.values()] == [False, False, True]


def test_a_full_wall_makes_room_only_by_dropping_the_offline(monkeypatch):
    monkeypatch.setattr(room, "MAX_STATIONS", 2)
    wall = Room()
    for name in "abc":
        tell(wall, name, "status")
    assert list(wall.stations) == ["a", "b"]
    tell(wall, "a", "status", online=False, seq=2)
    tell(wall, "c", "status")
    assert list(wall.stations) == ["b", "c"]


def test_a_retained_status_with_no_station_behind_it_is_asked_a_few_times():
    wall, asks = Room(), 0
    for now in range(10 * int(SILENT_S)):
        tell(wall, "gone", "status", now)
        asks += len(wall.tick(now))
    assert wall.summary()["stations"] == {"gone": "offline"}
    assert 1 < asks < 5


def test_an_earlier_runs_last_will_does_not_take_a_station_offline():
    wall = Room()
    tell(wall, "desk", "hello")
    tell(wall, "desk", "synced")
    tell(wall, "desk", "status", run="earlier", online=False)
    assert wall.summary()["stations"] == {"desk": "live"}
