"""A real daemon that stores hands and polishes pages."""

import asyncio
import resource
import subprocess
import sys

import numpy as np
import pytest

import inkd
from inkd.daemon.pen_clock import RestClock
from inkd.pipeline.neaten_ink import words_in
from inkd.pipeline.synthetic import DEMO_TEXT, write_text
from inkd.store.state import state_folder
from inkd.store.writers import Writers
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from tests.children import children_of
from tests.ink_makers import joined, unsteady_copies
from tests.listening import contents, final_page, line, next_of, of_type, read_until
from tests.programs import INKD, eventually
from tests.stations import Bench

WORD = write_text("then", sloppiness=0)
# With no listener for analysis, its process is not started.
INK = ["stroke", "erase"]
COPIES = unsteady_copies(WORD, 12)


def stored():
    return {writer.name: writer.words for writer in Writers().all()}


def writers(*arguments):
    return subprocess.run([INKD, "writers", *map(str, arguments)], capture_output=True, text=True)


async def write(client, words):
    for stroke in joined(words):
        await client.write(stroke.samples)


def gap_mm(strokes, ink):
    pairs = zip(strokes, ink, strict=True)
    return max(np.abs(shown["points"][:, :2] - own.samples[:, :2]).max() for shown, own in pairs)


async def test_words_go_to_their_writer_unless_erased_or_paused(start_daemon):
    daemon = start_daemon("--writer", "Ada")
    async with connect(daemon.url, topics=INK) as client:
        assert (await next_of(client, "hello"))["settings"]["writer"] == "Ada"
        await write(client, COPIES[:4])
        strokes = await final_page(client, 4 * len(WORD))
        await eventually(lambda: stored() == {"Ada": 3})  # the last may yet gain a dot

        assert writers("switch", "Bo", "--port", daemon.port).returncode == 0
        await eventually(lambda: stored() == {"Ada": 4, "Bo": 0})
        await client.command("erase", strokes=[strokes[0]["stroke"]])
        await eventually(lambda: stored() == {"Ada": 3, "Bo": 0})

        await client.command("pause")
        await write(client, COPIES[4:6])
        await client.command("resume")
        await write(client, COPIES[6:8])
        await client.command("undo")
        await write(client, COPIES[8:9])
    assert daemon.stop() == 0
    assert stored() == {"Ada": 3, "Bo": 2}
    assert "no inkd answers" in writers("switch", "Bo", "--port", daemon.port).stderr


async def test_a_running_daemon_follows_learn_and_forget(start_daemon, tmp_path):
    inkd.write(joined(COPIES[:10]), tmp_path / "old.csv")
    daemon = start_daemon("--writer", "Ada", "--level", 0)
    await daemon.until_neatening()
    writers("learn", "ada", tmp_path / "old.csv")
    await daemon.until(lambda status: status["hand"]["words"] == 10)
    helped, alone = (inkd.neaten(COPIES[10], writer=name, level=0) for name in ("Ada", None))
    async with connect(daemon.url, topics=INK) as client:
        await write(client, COPIES[10:11])
        strokes = await final_page(client, len(WORD))
        assert gap_mm(strokes, helped) < 1e-3 < 0.1 < gap_mm(strokes, alone)

        writers("forget", "Ada")
        await daemon.until(lambda status: status["hand"]["words"] == 0)
        await client.command("new_page")
        assert stored() == {}
        await write(client, COPIES[10:11])
        assert gap_mm(await final_page(client, len(WORD)), alone) < 1e-3
    daemon.stop()
    assert stored() == {"Ada": 1}


async def test_a_polished_replay_is_what_beautify_writes(start_daemon, tmp_path):
    Writers().add("Ada", words_in(write_text(DEMO_TEXT[:200], seed=1)))
    inkd.write(write_text(DEMO_TEXT[:200], seed=2), tmp_path / "page.csv")
    expected = inkd.neaten(inkd.read(tmp_path / "page.csv"), writer="Ada", polish=True)
    daemon = start_daemon(
        "--source", f"replay:{tmp_path}/page.csv", "--speed", 0, "--polish", "--writer", "Ada"
    )
    await daemon.until(lambda s: s["sources"][0]["state"] == "ended" and not s["polishing"])
    async with connect(daemon.url, topics=INK) as client:
        assert gap_mm(await final_page(client, len(expected)), expected) < 1e-3


async def test_polish_shows_a_new_setting_and_without_a_writer_nothing_is_stored(start_daemon):
    daemon = start_daemon("--level", 0)
    async with connect(daemon.url, topics=INK) as client:
        await write(client, COPIES)
        await client.command("polish")
        await daemon.until(lambda status: not status["polishing"])
        await client.command("sync")
        assert gap_mm(client.page.strokes, inkd.neaten(joined(COPIES), polish=True, level=0)) < 1e-3

        before = contents(client.page)
        await client.command("polish")
        await daemon.until(lambda status: not status["polishing"])
        await client.command("sync")
        assert contents(client.page) == before

        await client.command("set", settings={"neatness": 0})
        await client.command("polish")
        await daemon.until(lambda status: not status["polishing"])
        await client.command("undo")
        assert gap_mm(client.page.strokes, joined(COPIES)[:-1]) < 1e-3
    daemon.stop()
    assert not (state_folder() / "writers.sqlite3").exists()


async def test_a_new_stroke_overtakes_a_long_polish(start_daemon, tmp_path):
    page = joined(unsteady_copies(WORD, 150))
    inkd.write(page, tmp_path / "page.csv")
    daemon = start_daemon("--source", f"replay:{tmp_path}/page.csv", "--speed", 0)
    await daemon.until(lambda s: s["sources"][0]["state"] == "ended" and not s["pending"])
    async with connect(daemon.url, topics=["stroke"]) as client:
        await read_until(client, "synced")
        await client.command("set", settings={"neatness": 0.5})
        await client.command("polish")
        await next_of(client, "stroke")
        await client.write(line())
        last = client.page.strokes[len(page) - 1]["stroke"]
        sent = of_type(await read_until(client, "stroke", stroke=last), "stroke")
    assert any(stroke["order"] == len(page) and stroke["final"] for stroke in sent)


async def test_a_damaged_store_stops_no_ink_and_is_kept(start_daemon):
    state_folder().mkdir()
    Writers().path.write_bytes(damage := b"not a database" * 99)
    daemon = start_daemon("--writer", "Ada")
    async with connect(daemon.url, topics=INK) as client:
        await write(client, COPIES[:3])
        await final_page(client, 3 * len(WORD))
    assert "is damaged" in daemon.health()["hand"]["error"]
    assert Writers().path.read_bytes() == damage
    Writers().path.unlink()
    daemon.stop()
    assert stored() == {"Ada": 3}


@pytest.mark.skipif(sys.platform != "linux", reason="limits the child's files through prlimit")
async def test_words_wait_while_the_store_cannot_grow(start_daemon):
    daemon = start_daemon("--writer", "Ada")
    await daemon.until_neatening()
    [child] = children_of(daemon, "neatening.child")
    limits = resource.prlimit(child, resource.RLIMIT_FSIZE)
    resource.prlimit(child, resource.RLIMIT_FSIZE, (Writers().path.stat().st_size, limits[1]))
    async with connect(daemon.url, topics=INK) as client:
        await write(client, COPIES)
        await daemon.until(lambda status: status["hand"]["error"])
        await final_page(client, len(joined(COPIES)))
    assert stored() == {"Ada": 0}
    resource.prlimit(child, resource.RLIMIT_FSIZE, limits)
    daemon.stop()
    assert stored() == {"Ada": len(COPIES)}


async def test_the_demo_takes_no_writer(start_daemon):
    daemon = start_daemon(command="demo", env={"INKD_WRITER": "Ada"})
    async with connect(daemon.url, topics=INK) as client:
        with pytest.raises(CommandError, match="keeps nothing"):
            await client.command("set", settings={"writer": "Ada"})
    assert daemon.health()["settings"]["writer"] is None


@pytest.mark.parametrize("polishes", [True, False])
async def test_a_page_is_polished_when_it_is_turned_and_after_a_long_rest(polishes):
    bench = Bench(polishes)
    bench.station.on_stroke = RestClock(bench.station, rest_s=0).wrote
    pen = bench.station.add_pen("pen")

    def polished():
        return [request[1] for request in bench.requests if request[0] == "polish"]

    for _ in range(2):
        bench.station.new_page()
        pen.touch(line().tolist())
        pen.lift()
    assert polished() == [["run-1"]] * polishes
    await asyncio.sleep(0.01)
    assert polished() == [["run-1"], ["run-2"]] * polishes
    bench.station.new_page()
    assert len(polished()) == 2 * polishes
