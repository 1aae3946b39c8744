"""Who may connect, and what each client is sent."""

import asyncio
import json
import socket

import aiohttp
import numpy as np
import pytest

from inkd.daemon.outbox import MAX_CHANGES
from inkd_protocols.client import Client, connect
from tests.listening import bare_client, contents, final_page, line, next_of, of_type, read_until
from tests.programs import PATIENCE_S


async def only_its_own_pages_may_connect(daemon):
    local = f"localhost:{daemon.port}"
    allowed = [{}, {"Origin": daemon.url}, {"Host": local, "Origin": f"http://{local}"}]
    allowed.append({"Host": "[::1]:1", "Origin": "http://[::1]:1"})
    refused = [
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Host": "["},
        {"Host": "localhost/rebound.example"},
        {"Host": "rebound.example@localhost"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "10.0.0.7"},
    ]
    for headers in allowed:
        async with bare_client(daemon, headers=headers) as client:
            assert (await client.receive())["type"] == "hello"
    async with aiohttp.ClientSession() as session:
        for headers in refused:
            with pytest.raises(aiohttp.WSServerHandshakeError) as refusal:
                await session.ws_connect(f"{daemon.url}/ws", headers=headers)
            assert refusal.value.status in (400, 403), headers
            for path in ("/", "/health", "/viewer/main.js"):
                async with session.get(daemon.url + path, headers=headers) as response:
                    assert response.status == refusal.value.status, (path, headers)
                    if "X-Forwarded-For" in headers:
                        assert "--public-url" in await response.text()


async def a_client_chooses_topics_raw_rows_and_format(daemon):
    async with (
        bare_client(daemon, "topics=ink") as only_ink,
        bare_client(daemon, "topics=stroke&format=json&raw=1") as only_strokes,
        connect(daemon.url) as writer,
    ):
        await writer.write(line())
        assert "raw" not in await next_of(writer, "stroke")
        received = []
        for client in (only_ink, only_strokes):
            await client.send('{"type": "sync", "id": 1}')
            received.append(await read_until(client, "ok"))
    assert {message["type"] for message in received[0]} == {"hello", "synced", "ok", "ink"}
    assert {message["type"] for message in received[1]} == {"hello", "synced", "ok", "stroke"}
    np.testing.assert_allclose(of_type(received[1], "stroke")[0]["raw"][:, :6], line(), atol=1e-5)
    assert {type(frame) for frame in only_ink.frames} == {bytes}
    assert {type(frame) for frame in only_strokes.frames} == {str}

    async with aiohttp.ClientSession() as session:
        for query, hint in [
            ("ws?topics=strokes", "stroke?"),
            ("ws?format=jsno", "json?"),
            ("export.csv?today=False", "false?"),
        ]:
            async with session.get(f"{daemon.url}/{query}") as response:
                assert response.status == 400
                assert f"did you mean {hint}" in await response.text()


async def a_late_joiner_gets_the_page_and_seq_rises(daemon):
    async with connect(daemon.url) as writer:
        for y_mm in (10, 20, 30):
            await writer.write(line(y_mm, t_s=y_mm))
        await writer.command("undo")
        await final_page(writer, 2)
        async with connect(daemon.url) as late:
            snapshot = await read_until(late, "synced", count=2)
            status = await next_of(late, "status")
        assert [message["type"] for message in snapshot] == ["hello", "stroke", "stroke", "synced"]
        assert status["last_seq"] == snapshot[2]["seq"]
        assert contents(late.page) == contents(writer.page)

        await writer.command("new_page")
        await writer.write(line(count=200))
        await writer.command("sync")
        seqs = [message["seq"] for message in await read_until(writer, "synced", count=1)]
        assert seqs == sorted(set(seqs))


async def a_client_that_comes_back_ends_its_earlier_connection_first(daemon):
    async with bare_client(daemon, "client=tab") as old:
        await old.send(json.dumps({"type": "pen", "points": line().tolist()}))
        await next_of(old, "ink")
        async with bare_client(daemon, "client=tab") as new:
            assert (await next_of(new, "synced"))["count"] == 1
        with pytest.raises(ConnectionError):
            await read_until(old, "never sent")


def small_socket(address):
    narrow = socket.socket(*address[:3])
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    return narrow


async def a_frozen_client_delays_no_one_and_catches_up(daemon):
    connector = aiohttp.TCPConnector(socket_factory=small_socket)
    async with (
        asyncio.timeout(PATIENCE_S),
        aiohttp.ClientSession(connector=connector) as session,
        session.ws_connect(f"{daemon.url}/ws?format=json&raw=1") as unread,
        connect(daemon.url) as writer,
    ):
        await writer.write(line(count=2000))
        await final_page(writer, 1)
        # Each redo sends the long stroke again, until every buffer is full and the outbox too.
        while not daemon.health()["drops"]["overflows"]:
            for _ in range(MAX_CHANGES // 8):
                await writer.command("undo")
                await writer.command("redo")
        await writer.write(line(40))
        await next_of(writer, "ink", stroke=writer.page.strokes[-1]["stroke"])
        await final_page(writer, 2)

        frozen = Client(unread)
        await next_of(frozen, "synced", count=2)
        assert contents(frozen.page) == contents(writer.page)


async def test_clients(start_daemon):
    daemon = start_daemon("--neatness", 0)
    for check in (
        only_its_own_pages_may_connect,
        a_client_chooses_topics_raw_rows_and_format,
        a_late_joiner_gets_the_page_and_seq_rises,
        a_client_that_comes_back_ends_its_earlier_connection_first,
        a_frozen_client_delays_no_one_and_catches_up,
    ):
        await check(daemon)
        async with connect(daemon.url) as client:
            await client.command("new_page")
