"""The daemon and its neatening process: starting, settling, failing and stopping."""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

from inkd.pipeline.synthetic import write_text
from inkd_protocols.client import connect
from tests.children import children_of
from tests.listening import final_page, line, next_of, of_type, read_until
from tests.programs import PATIENCE_S, eventually

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="finds the child through /proc")

WORDS = write_text("then then then then then then", seed=2)


async def write_words(client):
    for stroke in WORDS:
        await client.write(stroke.samples)


def is_neatened(strokes):
    return any(
        s["points"].shape != s["raw"].shape or np.abs(s["points"] - s["raw"])[:, :2].max() > 0.05
        for s in strokes
    )


def child_of(daemon):
    [child] = children_of(daemon, "neatening.child")
    return child


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


async def test_strokes_are_revised_and_become_final_after_a_pause(start_daemon):
    daemon = start_daemon()
    await daemon.until_neatening()
    async with connect(daemon.url, raw=True) as client, connect(daemon.url) as watcher:
        await write_words(client)
        assert is_neatened(await final_page(client, len(WORDS)))
        await client.command("new_page")
        await next_of(watcher, "synced")
        live = of_type(await read_until(watcher, "hello"), "stroke")
    assert len({stroke["stroke"] for stroke in live}) == len(WORDS)
    for stroke in live:
        history = [message for message in live if message["stroke"] == stroke["stroke"]]
        revisions = [message["revision"] for message in history]
        assert revisions == sorted(set(revisions))
        assert [message["final"] for message in history] == [False] * len(history[1:]) + [True]
    assert len(live) > len(WORDS)
    status = daemon.health()
    assert status["pending"] == 0
    assert status["latency_ms"]["p50"] > 0


@needs_proc
async def test_ink_flows_while_numba_compiles_in_another_process(start_daemon, tmp_path):
    daemon = start_daemon(env={"NUMBA_CACHE_DIR": str(tmp_path / "numba")})
    async with connect(daemon.url) as client:
        await write_words(client)
        await next_of(client, "ink")
        assert [stroke["final"] for stroke in client.page.strokes] == [False] * len(WORDS)
        await eventually(lambda: list((tmp_path / "numba").rglob("*.nbi")))
    assert daemon.health()["neatener"] == "starting"
    assert "llvmlite" not in Path(f"/proc/{daemon.process.pid}/maps").read_text()


@needs_proc
async def test_a_killed_neatener_loses_no_stroke_and_a_killed_daemon_leaves_nothing(start_daemon):
    daemon = start_daemon()
    await daemon.until_neatening()
    child = child_of(daemon)
    async with connect(daemon.url, topics=["stroke"], raw=True) as client:
        os.kill(*children_of(daemon, "fork_server"), signal.SIGKILL)
        os.kill(child, signal.SIGSTOP)
        try:
            await client.write(line())
        finally:
            os.kill(child, signal.SIGKILL)
        await final_page(client, 1)
        await client.command("new_page")
        await write_words(client)
        assert is_neatened(await final_page(client, len(WORDS)))
    assert "neatening process ended (status -9)" in daemon.log
    left = child_of(daemon), *children_of(daemon, "fork_server")
    daemon.process.kill()
    await eventually(lambda: not any(map(is_running, left)))


async def test_a_neatener_that_keeps_dying_is_started_ever_more_slowly(start_daemon, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def hook(event, about):\n"
        "    if event == 'import' and about[0].endswith('.hand_keeper'): os._exit(3)\n"
        "sys.addaudithook(hook)\n"
    )
    daemon = start_daemon(env={"PYTHONPATH": str(tmp_path)})
    await eventually(lambda: "(status 3); another can start in 2 s" in daemon.log)


@needs_proc
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
async def test_stopping_settles_the_open_stroke_and_says_goodbye(start_daemon, number):
    daemon = start_daemon()
    await daemon.until_neatening()
    child = child_of(daemon)
    async with connect(daemon.url) as client:
        await client.write(line(), up=False)
        daemon.process.send_signal(number)
        with pytest.raises(ConnectionError, match="code 1001"):
            await read_until(client, "nothing")
    assert [stroke["final"] for stroke in client.page.strokes] == [True]
    assert daemon.process.wait(PATIENCE_S) == 0
    assert not is_running(child)


async def test_the_demo_writes_until_a_visitor_does(start_daemon):
    daemon = start_daemon("--speed", 3, command="demo")
    async with connect(daemon.url) as watcher:
        assert (await next_of(watcher, "stroke"))["pen"].startswith("synthetic")
        assert daemon.health()["sources"][0]["state"] == "playing"
        async with connect(daemon.url) as visitor:
            await visitor.write(line(200))
        status = await daemon.until(lambda status: status["sources"][0]["state"] == "ended")
        await daemon.until(lambda status: status["pending"] == 0)
        await watcher.command("sync")
    pens = [stroke["pen"] for stroke in watcher.page.strokes]
    assert sum(pen.startswith("pad") for pen in pens) == 1
    assert all(stroke["final"] for stroke in watcher.page.strokes)
    assert watcher.page.page["id"] == status["page"]
