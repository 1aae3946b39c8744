import random

import pytest

from inkd.daemon import outbox
from inkd_protocols.encoding import POINT_BYTES, pack_points
from inkd_protocols.replica import PageReplica
from tests.listening import line, of_type
from tests.stations import Bench


class Reader:
    """A replica, and the wet ink that a viewer would be showing."""

    def __init__(self, bench):
        self.bench, self.page, self.wet, self.seen = bench, PageReplica(), set(), set()

    def read(self, count):
        while count and (message := self.bench.take()):
            count -= 1
            self.page.apply(message)
            match message:
                case {"type": "hello"}:
                    self.wet, self.seen = set(), set()
                case {"type": "ink"} if message["page"] == self.page.page["id"]:
                    self.wet.add(message["stroke"])
                case {"type": "stroke"}:
                    self.seen.add(message["stroke"])
                case {"type": "erase"}:
                    self.seen.update(erased["stroke"] for erased in message["strokes"])


def act_at_random(bench, reader, pens, dice):
    station, pen = bench.station, dice.choice(pens)
    on_page = list(station.notebook.current.strokes) or None
    anywhere = [name for page in station.notebook.pages.values() for name in page.strokes] or None
    shape = pack_points([[dice.random()] * 7])
    actions = [
        (6, lambda: pen.touch(line(count=2).tolist())),
        (4, pen.lift),
        (1, pen.cancel),
        (3, lambda: anywhere and station.revise(dice.choice(anywhere), shape, True)),
        (2, lambda: on_page and station.erase(dice.choices(on_page, k=2))),
        (2, station.undo),
        (2, station.redo),
        (0.3, station.new_page),
        (0.5, lambda: station.open_page(dice.choice(list(station.notebook.pages)))),
        (0.5, bench.outbox.resync),
        (4, lambda: reader.read(dice.randint(1, 4))),
    ]
    weights, functions = zip(*actions, strict=True)
    dice.choices(functions, weights)[0]()


@pytest.mark.parametrize("bound", [2, 8, 4096])
def test_a_reader_at_any_pace_ends_up_with_the_page(monkeypatch, bound):
    monkeypatch.setattr(outbox, "MAX_CHANGES", bound)
    monkeypatch.setattr(outbox, "MAX_INK_MESSAGES", bound)
    overflows = 0
    for seed in range(250):
        bench, dice = Bench(), random.Random(seed)
        reader, pens = Reader(bench), [bench.station.add_pen(name) for name in "ab"]
        for _ in range(dice.randint(1, 120)):
            act_at_random(bench, reader, pens, dice)
        bench.station.put_pens_down()
        reader.read(10**6)
        hello, *strokes, _ = bench.station.snapshot()
        assert (reader.page.page, reader.page.synced) == (hello["page"], True), seed
        assert reader.page.strokes == strokes, seed
        assert reader.wet <= reader.seen, f"seed {seed} leaves wet ink that nothing replaces"
        overflows += bench.outbox.overflows
    assert bool(overflows) == (bound < 4096)


def test_wet_ink_goes_first_and_only_the_newest_revision_waits():
    bench = Bench()
    bench.drain()
    pen = bench.station.add_pen("a")
    pen.touch(line().tolist())
    pen.lift()
    first = bench.take()["stroke"]
    for _ in range(5):
        bench.station.revise(first, None, False)
    for row in line().tolist():
        pen.touch([row])
    ink, stroke = bench.drain()
    assert (ink["start"], len(ink["points"])) == (0, 20 * POINT_BYTES)
    assert (stroke["stroke"], stroke["revision"]) == (first, 6)


def test_a_client_that_is_a_page_behind_holds_no_old_page(monkeypatch):
    monkeypatch.setattr(outbox, "MAX_STALLED_CHANGES", 2)
    for turns, strokes_sent in ((1, 3), (2, 0)):
        bench = Bench()
        bench.drain()
        pen = bench.station.add_pen("a")
        for _ in range(3):
            pen.touch(line().tolist())
            pen.lift()
        for _ in range(turns):
            bench.station.new_page()
        assert len(of_type(bench.drain(), "stroke")) == strokes_sent
        assert bench.hub.drops["overflows"] == turns - 1


def test_an_overflow_holds_up_no_wet_ink(monkeypatch):
    monkeypatch.setattr(outbox, "MAX_CHANGES", 2)
    bench = Bench()
    pen = bench.station.add_pen("a")
    for _ in range(3):
        pen.touch(line().tolist())
        pen.lift()
        bench.drain()
    pen.touch(line().tolist())
    for stroke in bench.station.notebook.current.strokes:
        bench.station.revise(stroke, None, True)
    assert [bench.take()["type"] for _ in range(2)] == ["ink", "hello"]


def test_ink_on_a_new_page_follows_its_hello():
    bench = Bench()
    bench.drain()
    bench.station.new_page()
    bench.station.add_pen("a").touch(line().tolist())
    assert [message["type"] for message in bench.drain()] == ["hello", "ink", "synced"]


def test_dropped_ink_is_counted_and_no_stroke_is_lost_with_it():
    bench = Bench()
    bench.drain()
    pen, count = bench.station.add_pen("a"), outbox.MAX_INK_MESSAGES + 10
    for _ in range(count):
        pen.touch(line(count=2).tolist())
        pen.lift()
    assert len(of_type(bench.drain(), "stroke")) == count
    assert bench.hub.drops == {"ink": 10, "overflows": 0}


def test_wet_ink_waits_for_no_large_snapshot():
    bench = Bench()
    pen = bench.station.add_pen("a")
    for _ in range(2 * outbox.MAX_CHANGES_BEFORE_HELLO):
        pen.touch(line(count=2).tolist())
        pen.lift()
    assert [bench.take()["type"] for _ in range(2)] == ["hello", "ink"]
    list(iter(bench.outbox.take_wet, None))
    bench.outbox.resync()
    pen.touch(line().tolist())
    assert bench.take()["type"] == "ink"
    bench.station.new_page()
    pen.touch(line().tolist())
    assert [bench.take()["type"] for _ in range(2)] == ["hello", "ink"]
