"""Bad input gets a sensible result or a clear error, and everyone carries on."""

import contextlib
import math

import numpy as np
import pytest

from inkd.daemon.websocket import MAX_FRAME_BYTES
from inkd_drivers.tablets.pen_state import MAX_STROKE_SAMPLES
from inkd_protocols.client import connect
from inkd_protocols.commands import MAX_COMMAND_BYTES
from inkd_protocols.encoding import encode
from tests.listening import bare_client, final_page, line, next_of, read_until


def pen(*row):
    return encode({"type": "pen", "points": [[1, 1, 0, 0.5, 0, 0], row], "up": True})


REFUSED = [
    (pen(math.nan, 0, 0, 0.5, 0, 0), "invalid", "must be finite"),
    (pen(0, 1e30, 0, 0.5, 0, 0), "invalid", "y=1e+30"),
    (pen(0, 0, math.inf, 0.5, 0, 0), "invalid", "t=inf"),
    (pen(1, 2, 3), "invalid", "six numbers"),
    (pen("1", 2, 3, 0.5, 0, 0), "invalid", "six numbers"),
    (encode({"type": "pen", "points": bytes(25)}), "invalid", "six numbers"),
    ('{"type": "pen", "tool": "quill"}', "invalid", "pen or eraser"),
    ('{"type": "udno"}', "invalid", "did you mean undo?"),
    ('{"type": "undo", "id": []}', "invalid", "id must be"),
    (encode({"type": "undo", "id": math.nan}), "invalid", "id must be"),
    ('{"type": "set", "settings": {"neatness": 2}}', "invalid", "from 0 to 1"),
    ("{}", "invalid", "type must be"),
    ("", "malformed", "not a map"),
    ("[1]", "malformed", "not a map"),
    ('{"type": "pen"', "malformed", "not a map"),
    ("[" * 100_000, "malformed", "not a map"),
    (b"\x91" * 100_000, "malformed", "not a map"),
    (b"\xdf\xff\xff\xff\xff", "malformed", "not a map"),
    (bytes(MAX_COMMAND_BYTES + 1), "too_large", "bytes at most"),
    ("é" * MAX_COMMAND_BYTES, "too_large", "bytes at most"),
]


async def a_bad_message_is_refused_and_harms_nothing(daemon):
    async with connect(daemon.url) as other, bare_client(daemon, "topics=") as client:
        await next_of(client, "synced")
        for payload, code, cause in REFUSED:
            await client.send(payload)
            reply = await client.receive()
            assert reply["code"] == code, payload[:80]
            assert cause in reply["message"]

        with contextlib.suppress(ConnectionError):
            await client.send(bytes(MAX_FRAME_BYTES + 1))
        with pytest.raises(ConnectionError):
            await client.receive()

        with pytest.raises(ValueError, match="6 columns"):
            await other.write(line()[:, :2])
        await other.write(line())
        kinds = [message["type"] for message in await read_until(other, "stroke")]
        assert [kind for kind in kinds if kind != "status"] == ["hello", "synced", "ink", "stroke"]


def changed(column, values):
    rows = line()
    rows[:, column] = values
    return rows


async def awkward_strokes_become_final_where_they_were_written(daemon):
    awkward = [
        line()[:1],
        changed(0, 10),
        changed(2, 0),
        changed(2, -np.arange(20)),
        changed(2, np.linspace(-1e11, 1e11, 20)),
        changed(0, [-1e5, 1e5] * 10),
        changed(3, [math.nan, -1, 7, math.inf] * 5),
        changed(4, math.nan),
    ]
    async with connect(daemon.url) as client:
        await client.write([])
        for rows in awkward:
            await client.write(rows)
        strokes = await final_page(client, len(awkward))
    for stroke, rows in zip(strokes, awkward, strict=True):
        points = stroke["points"]
        assert np.isfinite(points).all()
        assert (np.diff(points[:, 2]) >= 0).all()
        assert ((points[:, 3] >= 0) & (points[:, 3] <= 1)).all()
        np.testing.assert_allclose(points[[0, -1], :2], rows[[0, -1], :2], rtol=0, atol=1)


async def a_stroke_that_never_ends_comes_in_pieces_that_join(daemon):
    rows = line(count=3 * MAX_STROKE_SAMPLES)
    rows[:, 1] += 3 * np.sin(20 * rows[:, 2])
    async with connect(daemon.url, raw=True) as client:
        await client.write(rows, up=False)
        assert len(client.page.strokes) == 3
        await client.write([])
        first, *rest = [stroke["raw"][:, :2] for stroke in await final_page(client, 4)]
    joined = np.vstack([first, *(piece[1:] for piece in rest)])
    np.testing.assert_allclose(joined, rows[:, :2], atol=1e-4)


async def test_bad_input(start_daemon):
    daemon = start_daemon()
    for check in (
        a_bad_message_is_refused_and_harms_nothing,
        awkward_strokes_become_final_where_they_were_written,
        a_stroke_that_never_ends_comes_in_pieces_that_join,
    ):
        await check(daemon)
        async with connect(daemon.url) as client:
            await client.command("new_page")
    assert "process ended" not in daemon.log
