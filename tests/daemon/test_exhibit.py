"""`--exhibit`: what a visitor can do, what is left of them, and the works in between."""

import asyncio
import gc
import json
import subprocess

import aiohttp
import numpy as np
import pytest

import inkd
from inkd.daemon.commander import Commander
from inkd.daemon.exhibit import Exhibit, ExhibitSetup
from inkd.daemon.exhibit.works import Works
from inkd.daemon.tablet_pen import drive
from inkd.formats import write_document
from inkd.formats.document import Document, Sheet
from inkd.pipeline.neatener import Neatener
from inkd.pipeline.settings import Settings
from inkd.pipeline.synthetic import write_text
from inkd.store.page import PageStroke
from inkd_drivers.tablets.tablet import UPPER_BUTTON, PadKeys
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from inkd_protocols.ink import Stroke
from tests.daemon.test_tablet_pen import HeldTablet
from tests.daemon.viewer_tab import until
from tests.listening import final_page, line, next_of, of_type
from tests.pens import INFO
from tests.programs import INKD, PATIENCE_S
from tests.stations import Bench

VISITORS_MAY = {"pen", "erase", "undo", "redo", "polish", "sync", "done", "new_page"}


def exhibit_bench(idle_s=3600, works=None):
    bench = Bench()
    setup = ExhibitSetup(idle_s, works, speed=1)
    bench.exhibit = Exhibit(setup, bench.station, bench.requests.start_over)
    bench.hub.listeners.append(bench.exhibit.note)
    bench.pen = bench.station.add_pen("visitor")
    return bench


def visit(bench):
    bench.pen.touch(line().tolist())
    bench.pen.lift()


async def test_a_visit_from_first_stroke_to_done(start_daemon, broker, tmp_path):
    works = tmp_path / "works"
    works.mkdir()
    slow = line(count=500) * (1, 1, 100, 1, 1, 1)  # still being written when the visitor comes
    inkd.write([Stroke(line(10, count=2)), Stroke(slow)], works / "work.csv")
    subscriber = await broker.subscribe()
    daemon = start_daemon(
        *("--exhibit", "--idle-time=3600", "--works", works, "--source=none", "--station=hall"),
        *("--mqtt", broker.url, "--mqtt-commands"),
    )
    async with connect(daemon.url, raw=True) as visitor, aiohttp.ClientSession() as session:
        assert (await next_of(visitor, "hello"))["exhibit"] == {"state": "idle"}
        work = await next_of(visitor, "stroke")
        assert (work["pen"], work["final"], work["revision"]) == ("work", True, 1)
        await next_of(visitor, "ink", pen="work")

        await visitor.write(line(100))
        assert (await next_of(visitor, "hello"))["exhibit"] == {"state": "visited"}
        [stroke] = await final_page(visitor, 1)
        np.testing.assert_allclose(stroke["raw"][:, :6], line(100), atol=1e-4)
        with pytest.raises(CommandError, match="exhibit"):
            await visitor.command("set", settings={"neatness": 0})
        await next_of(subscriber, "synced")
        broker.publish("inkd/hall/command", b'{"type": "robot", "action": "arm", "id": "arm"}')
        assert (await next_of(subscriber, "error", id="arm"))["code"] == "forbidden"
        async with session.get(f"{daemon.url}/export.csv?raw=1") as export:
            assert ",100.0," in await export.text()

        late_export = asyncio.create_task(session.get(f"{daemon.url}/export.csv?raw=1"))
        await asyncio.sleep(0.02)
        await visitor.command("done")
        assert ",100.0," not in await (await late_export).text()
        assert (await next_of(visitor, "stroke", pen="work"))["page"] != work["page"]
        for kind in ("undo", "previous_page", "open_page"):
            with pytest.raises(CommandError, match="exhibit"):
                await visitor.command(kind, page=stroke["page"])
    async with connect(daemon.url) as latecomer:
        assert (await next_of(latecomer, "hello"))["page"]["count"] == 1
        await next_of(latecomer, "synced")
        assert {stroke["pen"] for stroke in latecomer.page.strokes} == {"work"}
    status = daemon.health()
    assert (status["exhibit"], status["journal"]) == ({"state": "idle"}, None)
    assert daemon.stop() == 0
    assert [p for p in (tmp_path / "state").rglob("*") if p.is_file() and p.stat().st_size] == []


@pytest.mark.parametrize("wrong", ["--exhibit --writer=Ada", "--works=.", "--idle-time=nan"])
def test_a_wrong_call_is_refused(wrong):
    command = [INKD, "run", "--port=0", "--source=none", *wrong.split()]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert result.returncode == 2
    assert wrong.split()[-1].split("=")[0] in result.stderr


async def test_every_other_command_is_forbidden_even_a_later_one():
    bench = exhibit_bench()
    visit(bench)
    commander = Commander("pad", bench.station, bench.outbox)
    commander._actions["later"] = lambda command: None
    for kind in commander._actions.keys() - VISITORS_MAY:
        await commander.obey(json.dumps({"type": kind}))
        assert [error["code"] for error in of_type(bench.drain(), "error")] == ["forbidden"], kind


async def test_buttons_and_keys_can_end_a_visit_and_change_no_setting():
    bench, tablet = exhibit_bench(), HeldTablet(INFO, is_busy=False)
    station = bench.station
    reading = asyncio.create_task(drive(tablet, bench.context(pad_keys="color,pause,new_page")))
    await until(lambda: tablet.is_grabbed)
    tablet.hand.line(50)
    tablet.hand.click(UPPER_BUTTON)
    for keys in (1, 2, 0):
        tablet.hand.feed(PadKeys(keys))
    assert (station.exhibit, station.is_writing, station.settings) == ("visited", True, Settings())
    tablet.hand.feed(PadKeys(4))
    assert (station.exhibit, station.notebook.current.strokes) == ("idle", {})
    reading.cancel()


async def test_idle_time_resets_but_not_under_a_pen_and_a_slow_client_gets_no_old_ink():
    bench = exhibit_bench(idle_s=0.01)
    bench.pen.touch(line().tolist())
    await asyncio.sleep(0.05)
    assert bench.station.exhibit == "visited"
    bench.pen.lift()
    await until(lambda: bench.station.exhibit == "idle")
    assert bench.requests[-1] == ("start_over",)
    bench.station.revise("run-1", None, True)
    assert [message["type"] for message in bench.drain()] == ["hello", "synced"]


async def test_a_thousand_visitors_leave_no_stroke_in_memory():
    bench = exhibit_bench()
    for _ in range(1000):
        visit(bench)
        bench.station.new_page()
    assert len(bench.station.notebook.pages) == len(bench.station.notebook.numbers) == 1
    gc.collect()
    strokes = [each for each in gc.get_objects() if type(each) is PageStroke]
    assert not [stroke for stroke in strokes if stroke.heading["pen"] == "visitor"]


def test_the_next_visitor_is_neatened_as_if_first():
    def write(neatener, name, seed):
        revisions = []
        for number, stroke in enumerate(write_text("the mill the mill", seed=seed)):
            revisions += neatener.add("pen", f"{name}{number}", stroke.samples)
        return {r.stroke_id: r.samples.tobytes() for r in revisions + neatener.release("pen")}

    used = Neatener(Settings())
    earlier = write(used, "a", seed=1)
    used.forget_all()
    assert (used.polish(earlier), used.take_learned()) == ([], [])
    assert write(used, "b", seed=2) == write(Neatener(Settings()), "b", seed=2)


async def test_works_are_fitted_and_take_turns_and_a_bad_one_is_named_once(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("not ink")
    (tmp_path / "photo.jpg").write_text("")
    pages = [Sheet([Stroke(line())] * count) for count in (1, 2)]
    write_document(Document(pages), tmp_path / "b.xopp")
    works = Works(tmp_path, (300.0, 200.0))
    [first] = await works.next_page()
    np.testing.assert_allclose(first.samples[[0, -1], :2], [(20, 100), (280, 100)])
    assert len(await works.next_page()) == 2
    (tmp_path / "added.csv").write_text("stroke,x,y\n0,5,5\n")
    [dot] = await works.next_page()
    assert dot.samples[0, :2].tolist() == [150, 100]
    assert ["a.csv" in message for message in caplog.messages] == [True]


async def test_a_replay_takes_a_unit_and_can_be_turned_over(start_daemon, tmp_path):
    (tmp_path / "cm.csv").write_text("stroke,x,y\n0,1,2\n0,3,4\n")
    daemon = start_daemon("--source", f"replay:{tmp_path}/cm.csv", "--unit=cm", "--flip-y")
    async with connect(daemon.url, raw=True) as client:
        assert (await next_of(client, "stroke"))["raw"][:, :2].tolist() == [[10, 40], [30, 20]]
