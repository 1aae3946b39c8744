"""Each command on a real daemon. The checks share one, since starting it is most of their cost."""

import numpy as np
import pytest

from inkd.daemon.commander import MAX_PENS
from inkd.pipeline.synthetic import write_text
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from tests.listening import final_page, line, next_of, of_type, read_until


def heights(client):
    return [round(float(stroke["raw"][0, 1])) for stroke in client.page.strokes]


async def erase_undo_redo_and_the_eraser(daemon, client):
    for y_mm in (10, 20, 30):
        await client.write(line(y_mm))
    first = client.page.strokes[0]["stroke"]
    with pytest.raises(CommandError, match="no stroke 'other'"):
        await client.command("erase", strokes=[first, "other"])
    assert heights(client) == [10, 20, 30]
    await client.command("erase", strokes=[first])
    assert heights(client) == [20, 30]
    await client.command("undo")
    assert heights(client) == [10, 20, 30]
    await client.command("redo")
    assert heights(client) == [20, 30]

    await client.command("sync")
    await next_of(client, "synced", count=2)
    await client.write([[20, 25, 0, 0.5, 0, 0], [20, 35, 0.1, 0.5, 0, 0]], tool="eraser")
    assert heights(client) == [20]
    assert not of_type(await read_until(client, "erase"), "ink")


async def pages_keep_their_strokes_and_their_undo(daemon, client):
    first = client.page.page["id"]
    await client.write(line(10), up=False)
    await client.command("new_page")
    assert (heights(client), client.page.page["id"] == first) == ([], False)
    await client.write(line(20))
    await client.command("open_page", page=first)
    assert heights(client) == [10]
    await final_page(client, 1)
    await client.command("undo")
    assert heights(client) == []
    with pytest.raises(CommandError, match="no page 'other'"):
        await client.command("open_page", page="other")


async def what_is_written_in_a_pause_never_appears(daemon, client):
    await client.command("pause")
    await client.write(line(10))
    await client.command("sync")
    messages = await read_until(client, "hello", paused=True)
    await client.command("resume")
    await client.write(line(20))
    messages += await read_until(client, "stroke")
    assert [round(float(ink["points"][0, 1])) for ink in of_type(messages, "ink")] == [20]
    assert heights(client) == [20]


async def set_changes_what_is_written_next(daemon, client):
    with pytest.raises(CommandError, match="did you mean neatness"):
        await client.command("set", settings={"smoothing": 1, "neatnes": 0})
    await client.command("set", settings={"neatness": 0})
    await client.command("sync")
    settings = (await next_of(client, "hello"))["settings"]
    assert (settings["neatness"], settings["smoothing"]) == (0, 0.5)
    ink = write_text("then then then then")
    for stroke in ink:
        await client.write(stroke.samples)
    for stroke in await final_page(client, len(ink)):
        np.testing.assert_allclose(stroke["points"], stroke["raw"], atol=1e-3)


async def pens_overlap_and_a_lost_connection_ends_its_strokes(daemon, client):
    async with connect(daemon.url) as other:
        for rows in np.split(np.arange(20), 4):
            await client.write(line(10)[rows], up=False, pen="left")
            await client.write(line(20)[rows], up=False, pen="right")
            await other.write(line(30)[rows], up=False, pen="left")
        await client.write([], pen="right")
        await client.write([], pen="left")
    strokes = await final_page(client, 3)
    for stroke, y_mm in zip(strokes, (20, 10, 30), strict=True):
        np.testing.assert_allclose(stroke["raw"][:, :6], line(y_mm), atol=1e-5)
    assert len({stroke["pen"] for stroke in strokes}) == 3


async def only_pens_that_are_down_count_against_the_limit(daemon, client):
    for number in range(MAX_PENS):
        await client.write(line(), up=False, pen=str(number))
    with pytest.raises(CommandError, match="pens down at once"):
        await client.write(line(), pen="extra")
    await client.write([], pen="0")
    await client.write(line(), pen="extra")
    assert len(client.page.strokes) == 2


async def test_commands(start_daemon):
    daemon = start_daemon()
    for check in (
        erase_undo_redo_and_the_eraser,
        pages_keep_their_strokes_and_their_undo,
        what_is_written_in_a_pause_never_appears,
        set_changes_what_is_written_next,
        pens_overlap_and_a_lost_connection_ends_its_strokes,
        only_pens_that_are_down_count_against_the_limit,
    ):
        async with connect(daemon.url, raw=True) as client:
            await next_of(client, "synced")
            await check(daemon, client)
            await client.command("new_page")
