import numpy as np
import pytest

from inkd.pipeline.live_pen import SILENCE_S
from inkd.pipeline.refiner import PAUSE_S
from inkd_protocols.encoding import unpack_rows
from tests.listening import line, of_type
from tests.stations import Bench


@pytest.fixture
def bench():
    bench = Bench()
    bench.drain()
    return bench


def write(pen, rows):
    pen.touch(rows.tolist())
    pen.lift()


def test_wet_ink_is_the_same_however_samples_are_grouped(bench):
    rows = line(count=30) + np.random.default_rng(0).normal(0, 0.1, (30, 6)) * [1, 1, 0, 0, 0, 0]
    pen, points = bench.station.add_pen("a"), []
    for size in (1, 7, 30):
        messages = []
        for first in range(0, len(rows), size):
            pen.touch(rows[first : first + size].tolist())
            messages += of_type(bench.drain(), "ink")
        pen.lift()
        assert [message["start"] for message in messages] == list(range(0, len(rows), size))
        points.append(b"".join(message["points"] for message in messages))
    assert len(set(points)) == 1


def test_a_stroke_is_timed_from_its_start_and_ends_where_the_pen_left(bench):
    rows = line(t_s=1.8e9)
    rows[-1, 1] += 0.3
    write(bench.station.add_pen("a"), rows)
    [stroke] = of_type(bench.drain(), "stroke")
    points = unpack_rows(stroke["points"])
    np.testing.assert_allclose(points[:, 2], rows[:, 2] - 1.8e9, atol=1e-6)
    np.testing.assert_allclose(points[-1, :2], rows[-1, :2], atol=1e-5)


def test_a_pen_rests_only_when_it_is_up(bench):
    pen = bench.station.add_pen("a")
    pen.touch(line().tolist())
    pen.idle(PAUSE_S)
    assert pen.is_down
    assert bench.requests == []
    pen.idle(SILENCE_S)
    assert [request[0] for request in bench.requests] == ["add", "settle"]


def test_a_cancelled_stroke_is_neither_kept_nor_learned(bench):
    pen = bench.station.add_pen("a")
    pen.touch(line().tolist())
    pen.cancel()
    pen.lift()
    ink, erase = bench.drain()
    assert erase["strokes"][0]["stroke"] == ink["stroke"]
    assert bench.requests == bench.station.notebook.current.snapshot() == []


def test_a_late_revision_does_not_bring_an_erased_stroke_back(bench):
    write(bench.station.add_pen("a"), line())
    [stroke] = of_type(bench.drain(), "stroke")
    bench.station.erase([stroke["stroke"]])
    bench.station.revise(stroke["stroke"], bytes(28), True)
    [erase] = bench.drain()
    assert bench.requests[-1] == ("forget", [stroke["stroke"]])
    bench.station.undo()
    [restored] = bench.drain()
    assert restored["revision"] > erase["strokes"][0]["revision"]
    assert (restored["points"][:24], restored["final"]) == (bytes(24), True)


def test_pausing_takes_a_hovering_pen_away_and_hides_it(bench):
    pen = bench.station.add_pen("a")
    pen.hover(1, 2, "pen")
    bench.station.set_paused(True)
    pen.hover(1, 2, "pen")
    assert [message["near"] for message in bench.drain()] == [False]


def test_a_full_page_turns_by_itself():
    bench = Bench(page_bytes=5000)
    pen = bench.station.add_pen("a")
    for _ in range(3):
        write(pen, line())
    assert [len(page.strokes) for page in bench.station.notebook.pages.values()] == [2, 1]
    assert of_type(bench.drain(), "hello")[-1]["page"]["id"] == bench.station.notebook.current.id
