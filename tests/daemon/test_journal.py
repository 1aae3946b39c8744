"""The journal, through the real daemon and the real commands."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import urllib.request
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import inkd
from benchmarks.crashes import crash_rounds
from inkd.pipeline.synthetic import write_text
from inkd.store.journal import journal_path, open_journal
from inkd.store.state import state_folder
from inkd.store.writers import Writers
from inkd_protocols.client import connect
from tests.children import children_of
from tests.listening import contents, final_page, line, next_of
from tests.programs import INKD, PATIENCE_S, eventually

VERSION_1 = Path(__file__).parents[1] / "store" / "version1"
NO_ANALYSIS = ["stroke", "erase", "status"]


def command(*arguments):
    words = [INKD, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE_S)


def stored():
    with open_journal() as journal:
        return [stroke for page in journal.pages() for stroke in journal.strokes(page.id)]


def files_with(secret):
    return [file.name for file in state_folder().iterdir() if secret in file.read_bytes()]


def crash(daemon):
    daemon.process.kill()
    daemon.process.wait()


def heights(client):
    return [round(float(stroke["points"][0, 1])) for stroke in client.page.strokes]


async def saved(daemon):
    return await daemon.until(lambda status: status["journal"]["unsaved"] == 0)


async def synced(client):
    await next_of(client, "synced")
    return client.page.strokes


@pytest.fixture
def version_1():
    shutil.copytree(VERSION_1, state_folder())


async def test_a_few_kills_lose_nothing_that_was_kept():
    figures = await crash_rounds(3)
    assert figures["strokes_kept"] > 0
    assert figures["integrity"] == "ok"
    for name in ("set_aside", "kept_and_later_lost", "revisions_that_did_not_rise"):
        assert figures[name] == 0


async def test_the_page_its_history_and_an_open_stroke_survive_a_crash(start_daemon):
    daemon = start_daemon("--source=none")
    async with connect(daemon.url, topics=NO_ANALYSIS) as client:
        await client.write(line(5))
        first = client.page.page["id"]
        await client.command("new_page")
        for y_mm in (10, 20, 30):
            await client.write(line(y_mm, t_s=y_mm))
        before = client.page.strokes
        await client.command("erase", strokes=[before[0]["stroke"]])
        await client.command("pause")
        await client.write(line(99))
        await client.command("resume")
        await client.write(line(77), up=False, pen="palm")
        await client.write(line(40, t_s=40), up=False)
        await eventually(lambda: len(stored()) == 6)
        await client.write([], up=False, pen="palm", cancel=True)
        await client.write(line(41, t_s=41), up=False)
        await eventually(lambda: [len(s.rows) for s in stored()[4:]] == [40])
        crash(daemon)

    async with connect(start_daemon("--source=none").url, raw=True) as client:
        after = await synced(client)
        assert client.page.page["id"] == before[0]["page"]
        assert heights(client) == [20, 30, 40]
        assert len(after[2]["raw"]) == 40
        assert all(stroke["final"] for stroke in after)
        assert after[0]["revision"] > before[1]["revision"]
        await client.command("undo")
        await client.command("undo")
        assert heights(client) == [10, 20, 30]
        await client.write(line(50))
        assert client.page.strokes[-1]["order"] > after[-1]["order"]
        await client.command("previous_page")
        assert (client.page.page["id"], heights(client)) == (first, [5])


async def test_a_restored_page_stays_put_until_it_is_polished(start_daemon, tmp_path):
    ink = write_text("the mill the mill the mill")
    inkd.write(ink, source := tmp_path / "in.csv")
    daemon = start_daemon(f"--source=replay:{source}", "--speed=0", "--writer=Ada")
    await daemon.until(lambda s: s["sources"][0]["state"] == "ended" and not s["pending"])
    async with connect(daemon.url, topics=NO_ANALYSIS) as client:
        before = await synced(client)
    daemon.stop()
    words = Writers().require("Ada").words

    daemon = start_daemon("--source=none")
    status = await daemon.until(lambda status: status["hand"])
    assert (status["hand"]["writer"], status["hand"]["words"]) == ("Ada", words)
    async with connect(daemon.url, topics=NO_ANALYSIS) as client:
        shapes = [stroke["points"].tobytes() for stroke in await synced(client)]
        assert shapes == [stroke["points"].tobytes() for stroke in before]
        await client.command("polish")
        await daemon.until(lambda status: not status["polishing"])
        await client.command("sync")
        polished = await final_page(client, len(ink))
    assert polished[0]["points"].tobytes() != shapes[0]
    for old, new in zip(before, polished, strict=True):
        assert np.abs(old["points"][:, :2].mean(0) - new["points"][:, :2].mean(0)).max() < 1.5

    assert command("pages", "export", "--raw", "-o", tmp_path / "raw.csv").returncode == 0
    assert (tmp_path / "raw.csv").read_bytes() == source.read_bytes()
    assert Writers().require("Ada").words == words
    assert files_with(b"Ada") == ["writers.sqlite3"]
    assert command("writers", "forget", "Ada").returncode == 0
    assert files_with(b"Ada") == []


async def test_pages_leave_memory_only_once_final_and_can_still_be_polished(start_daemon):
    daemon, ink = start_daemon("--source=none"), write_text("the mill the mill the mill")
    await daemon.until_neatening()
    [neatener] = children_of(daemon, "neatening.child")
    async with connect(daemon.url, topics=NO_ANALYSIS) as client:
        os.kill(neatener, signal.SIGSTOP)
        for stroke in ink:
            await client.write(stroke.samples)
        first = client.page.page["id"]
        await client.command("new_page")
        for _ in range(3):
            await client.write(line(count=8000))  # which together fill the cache of pages
        await saved(daemon)
        await client.command("new_page")
        os.kill(neatener, signal.SIGCONT)
        await daemon.until(lambda status: not (status["pending"] or status["journal"]["unsaved"]))
        assert all(stroke.final for stroke in stored())

        await client.command("new_page")
        await client.command("open_page", page=first)
        before = contents(client.page)
        await client.command("polish")
        await daemon.until(lambda status: not status["polishing"])
        await client.command("sync")
    assert contents(client.page)[0][2] != before[0][2]


async def test_deleting_a_page_leaves_no_trace_while_the_daemon_runs(start_daemon):
    daemon, dice = start_daemon("--source=none"), np.random.default_rng(1)
    async with connect(daemon.url, topics=NO_ANALYSIS) as client:
        await client.write(line(5))
        other = client.page.page["id"]
        await client.command("new_page")
        doomed, secrets = client.page.page["id"], []
        for _ in range(30):
            for page in (other, doomed):
                await client.command("open_page", page=page)
                await client.write(samples := line(dice.uniform(0, 200), dice.integers(2, 40)))
            secrets += [samples[0, :2].tobytes(), samples[0, :2].astype("<f4").tobytes()]
        await saved(daemon)
        assert files_with(secrets[0]) and files_with(secrets[1])
        assert command("pages", "delete", doomed).returncode == 0
        while client.page.page["id"] == doomed:
            await next_of(client, "synced")
        assert client.page.strokes == []
        assert not any(map(files_with, [*secrets, doomed.encode()]))
        await client.command("open_page", page=other)
        assert len(client.page.strokes) == 31


async def test_ink_flows_while_the_journal_cannot_grow_and_is_saved_afterwards(start_daemon):
    daemon = start_daemon("--source=none")
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
    async with connect(daemon.url, topics=NO_ANALYSIS) as client:
        for y_mm in (10, 20, 30):
            await client.write(line(y_mm))
            await client.command("new_page")
        await client.write(line(40))
        while (status := await next_of(client, "status"))["journal"]["state"] == "ok":
            pass
    assert "kept in memory" in status["journal"]["error"]
    with urllib.request.urlopen(f"{daemon.url}/export.pdf") as download:
        assert download.read().startswith(b"%PDF")
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
    assert (await saved(daemon))["journal"]["state"] in ("ok", "low")
    assert [stroke.rows[0, 1] for stroke in stored()] == [10, 20, 30, 40]


@pytest.mark.parametrize(("table", "salvaged"), [(None, 0), ("steps", 2)])
async def test_a_damaged_journal_is_kept_and_another_begun(
    start_daemon, version_1, table, salvaged
):
    with closing(sqlite3.connect(journal_path())) as database:
        roots = dict(database.execute("SELECT name, rootpage FROM sqlite_schema"))
    with journal_path().open("r+b") as file:
        file.seek(4096 * (roots.get(table, 1) - 1))
        file.write(b"\xff" * 4096)
    damaged = journal_path().read_bytes()

    daemon = start_daemon("--source=none")
    async with connect(daemon.url, topics=NO_ANALYSIS) as client:
        assert len(await synced(client)) == salvaged
        await client.write(line(70))
    assert (await saved(daemon))["journal"]["state"] == "damaged"
    assert stored()[-1].rows[0, 1] == 70
    assert [f.read_bytes() for f in state_folder().glob("*damaged*.sqlite3")] == [damaged]


def test_a_second_daemon_is_refused_but_not_the_demo(start_daemon):
    start_daemon("--source=none")
    second = command("run", "--port=0", "--source=none")
    assert (second.returncode, second.stdout) == (1, "")
    assert "another inkd is already running" in second.stderr
    assert start_daemon(command="demo").health()["journal"] is None
    assert stored() == []


def test_a_newer_journal_is_refused_untouched(version_1):
    with closing(sqlite3.connect(journal_path())) as database:
        database.execute("PRAGMA user_version = 999")
    before = journal_path().read_bytes()
    for words in (["run", "--port=0", "--source=none"], ["pages", "delete", "1"]):
        refused = command(*words)
        assert refused.returncode == 1
        assert "upgrade inkd" in refused.stderr and "Traceback" not in refused.stderr
    assert journal_path().read_bytes() == before


async def test_the_first_format_still_opens(start_daemon, version_1, tmp_path):
    listed = [json.loads(row) for row in command("pages", "list", "--json").stdout.splitlines()]
    word = write_text("mill")
    assert [(page["strokes"], page["current"]) for page in listed] == [(len(word), 0), (2, 1)]
    command("pages", "export", "1-", "--raw", "-o", tmp_path / "both.csv")
    assert len(inkd.read(tmp_path / "both.csv")) == len(word) + 2
    assert len(Writers().hand("Ada")) >= 1
    late = command("pages", "export", "--since", "2999-01-01", "-o", tmp_path / "none.pdf")
    assert "no ink to export" in late.stderr

    daemon = start_daemon("--source=none")
    assert daemon.health()["settings"]["writer"] == "Ada"
    async with connect(daemon.url, topics=NO_ANALYSIS) as client:
        assert [stroke["color"] for stroke in await synced(client)] == ["#c62828ff"] * 2
        await client.command("undo")
        await client.command("undo")
        assert heights(client) == [20, 40]
