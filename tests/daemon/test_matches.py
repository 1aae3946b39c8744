"""The analysis process, and what it publishes, through a real daemon."""

import asyncio
import io
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from inkd.store.library import Library
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from inkd_protocols.messages import no_matches
from tests.characters import add_to_library, strokes_of, write_character
from tests.children import children_of
from tests.listening import line, next_of, of_type, read_until
from tests.programs import PATIENCE_S, eventually
from tests.sharing import SHARED, tokens
from tests.stations import Bench

pytestmark = pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs Linux's /proc")


async def matches_of(client, stroke_count):
    async with asyncio.timeout(PATIENCE_S):
        while len((message := await next_of(client, "matches"))["strokes"]) != stroke_count:
            pass
    return message


async def test_matches_follow_the_library_and_the_page(start_daemon, tmp_path):
    daemon = start_daemon("--source", "none")
    async with connect(daemon.url, encoding="json") as client:
        await write_character(client, "永")
        assert (await matches_of(client, 5))["library"] == 0
        assert not Library().path.exists()

        add_to_library(tmp_path / "masters", "永田川三林")
        *most, last = strokes_of("林", 100)
        for rows in most:
            await client.write(rows)
        await matches_of(client, 7)
        await client.write(last)
        found = await matches_of(client, 8)
        assert found["strokes"] == [stroke["stroke"] for stroke in client.page.strokes[5:]]
        best = found["matches"][0]
        assert (found["library"], best["character"], best["calligrapher"]) == (5, "林", "Ada")
        assert Image.open(io.BytesIO(best["image"])).size == (128, 128)
        assert tmp_path.name not in str(found)
        [child] = children_of(daemon, "analysis.child")
        assert os.getpriority(os.PRIO_PROCESS, child) > os.getpriority(os.PRIO_PROCESS, 0)
        mapped = Path(f"/proc/{child}/maps").read_text()
        assert [name for name in ("onnx", "numba", "sklearn") if name in mapped] == ["onnx"]

        async with connect(daemon.url) as latecomer:
            assert (await next_of(latecomer, "matches"))["matches"] == found["matches"]
        await client.command("undo")
        assert (await matches_of(client, 0))["matches"] == []
        await client.command("redo")
        assert (await matches_of(client, 8))["strokes"] == found["strokes"]

        # Ink flows past a frozen process, and the next one takes up the newest character alone.
        os.kill(child, signal.SIGSTOP)
        await write_character(client, "川", 160)
        await write_character(client, "田", 220)
        os.kill(child, signal.SIGKILL)
        assert (await next_of(client, "matches"))["matches"][0]["character"] == "田"

        await client.command("new_page")
        assert (await matches_of(client, 0))["page"] == client.page.page["id"]
        (tmp_path / "damaged").write_bytes(b"not a database" * 100)
        (tmp_path / "damaged").replace(Library().path)  # never empty, which would be a new one
        await write_character(client, "永")
        assert (await matches_of(client, 5))["library"] is None
    assert "analysis process ended" in daemon.log
    assert "damaged" in daemon.log


async def test_a_pause_holds_analysis_back(start_daemon):
    daemon = start_daemon("--source", "none")
    async with connect(daemon.url, topics=[]) as writer:
        await write_character(writer, "永")
        await writer.command("pause")
        async with connect(daemon.url) as client:
            assert not of_type(await read_until(client, "status", pending=0), "matches")
            assert not children_of(daemon, "analysis.child")
            await writer.command("resume")
            await matches_of(client, 5)


async def test_a_watcher_replays_at_an_exhibit_until_it_resets(start_daemon, tmp_path):
    add_to_library(tmp_path / "masters", "永田川三")
    daemon = start_daemon(*SHARED, "--exhibit")
    watch, control = tokens()
    async with (
        connect(daemon.url, token=control) as visitor,
        connect(daemon.url, token=watch) as watcher,
    ):
        assert (await matches_of(watcher, 0))["library"] == 4
        for wrong in (1, "1", None):
            with pytest.raises(CommandError, match="match must be"):
                await watcher.command("replay", match=wrong)
        await write_character(visitor, "三")
        best = (await matches_of(watcher, 3))["matches"][0]
        await watcher.command("replay", match=best["id"])
        replay = await next_of(watcher, "replay", match=best["id"])
        assert len(replay["counts"]) == 3
        assert replay["starts"] == sorted(set(replay["starts"]))
        ink = np.asarray(Image.open(io.BytesIO(best["image"]))) > 0
        columns, rows = replay["points"][:, :2].astype(int).T
        assert ink[rows, columns].mean() > 0.9
        assert 4 < np.median(replay["points"][:, 6]) < 8

        [tracer] = children_of(daemon, "studio.child")
        os.kill(tracer, signal.SIGKILL)
        await eventually(lambda: not Path(f"/proc/{tracer}").exists())
        await visitor.command("replay", match=best["id"])
        await visitor.write(line(200))
        assert len(visitor.page.strokes) == 4
        await matches_of(watcher, 1)
        await visitor.command("done")
        assert (await matches_of(watcher, 0))["matches"] == []


def test_a_slow_client_gets_only_the_newest_matches():
    bench = Bench()
    bench.drain()
    for size in range(5):
        bench.hub.publish(no_matches("page", size))
    assert [message["library"] for message in bench.drain()] == [4]
