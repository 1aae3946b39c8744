"""Tokens, links and TLS."""

import asyncio
import json
import os
import pty
import re
import subprocess
from dataclasses import astuple

import aiohttp
import ifaddr
import pytest
import segno
from aiohttp import web

from inkd.daemon import site
from inkd.store.access import kept_tokens, whereabouts_of
from inkd_protocols.client import connect
from inkd_protocols.commands import CommandError
from tests.certificates import certify
from tests.listening import bare_client, final_page, line, next_of, of_type, read_until
from tests.programs import INKD, PATIENCE_S, eventually
from tests.sharing import PUBLIC_URL, SHARED, inkd, tokens


async def get(url, **options):
    async with aiohttp.ClientSession() as session, session.get(url, **options) as response:
        assert response.headers["Referrer-Policy"] == "no-referrer"
        assert response.headers["Cross-Origin-Resource-Policy"] == "same-origin"
        assert "Set-Cookie" not in response.headers
        return response.status, await response.text()


async def test_what_each_token_allows(start_daemon):
    daemon = start_daemon(*SHARED, "--station", "secret-station")
    watch, control = tokens()
    await a_watcher_changes_nothing_and_sees_only_the_current_page(daemon, watch, control)
    await without_a_token_nothing_is_readable_even_from_loopback(daemon, watch, control)


async def without_a_token_nothing_is_readable_even_from_loopback(daemon, watch, control):
    assert await get(f"{daemon.url}/health") == (200, '{"online": true}')
    for path in (
        "/",
        "/overlay",
        "/stage",
        "/ws",
        "/metrics",
        "/access",
        "/export.pdf",
        "/a-later-route",
        "/viewer/../metrics",
    ):
        for query in ("", "?token=", f"?token={control[:-1]}", "?token=%ff%00é"):
            status, text = await get(daemon.url + path + query)
            assert (status, "secret-station" in text) == (401, False), path + query
    assert (await get(f"{daemon.url}/health?token=old"))[0] == 401
    rebound = {"Host": "rebound.example", "Origin": "http://rebound.example"}
    assert (await get(f"{daemon.url}/metrics", headers=rebound))[0] == 401
    with pytest.raises(PermissionError):
        async with connect(daemon.url):
            pass

    for path in ("/export.pdf", "/a-later-route"):
        assert (await get(f"{daemon.url}{path}?token={watch}"))[0] == 403
    assert (await get(f"{daemon.url}/a-later-route?token={control}"))[0] == 404
    assert (await get(f"{daemon.url}/metrics?token={watch}"))[0] == 200
    assert "sources" not in (await get(f"{daemon.url}/health?token={watch}"))[1]
    bearer = {"Authorization": f"Bearer {control}"}
    assert "sources" in (await get(f"{daemon.url}/health", headers=bearer))[1]
    for origin, status in [(PUBLIC_URL, 200), ("https://elsewhere.example", 403)]:
        assert (await get(f"{daemon.url}/access", headers=bearer | {"Origin": origin}))[0] == status


async def a_watcher_changes_nothing_and_sees_only_the_current_page(daemon, watch, control):
    async with connect(daemon.url, token=control) as teacher:
        first = (await teacher.receive())["page"]["id"]
        await teacher.write(line())
        await teacher.command("new_page")
        async with connect(f"{daemon.url}/?token={watch}") as pupil:
            seen = await read_until(pupil, "synced")
            # The neatener is still starting, so the turned page's last revision is yet to come.
            await next_of(teacher, "stroke", page=first, final=True)
            await teacher.write(line(40))
            seen += await read_until(pupil, "stroke", final=True)
            assert {m["page"] for m in of_type(seen, "stroke")} == {seen[0]["page"]["id"]}
            assert not any("sources" in status for status in of_type(seen, "status"))

            fields = {
                "strokes": [seen[-1]["stroke"]],
                "page": first,
                "settings": {"neatness": 0},
                "mode": "pointer",
                "action": "arm",
            }
            before = (await get(f"{daemon.url}/health?token={control}"))[1]
            kinds = "pen erase undo redo new_page open_page previous_page next_page mode pause"
            for kind in [*kinds.split(), "resume", "set", "polish", "robot", "a_later_command"]:
                with pytest.raises(CommandError) as refusal:
                    await pupil.command(kind, points=line().tolist(), up=True, **fields)
                assert refusal.value.code == "forbidden"
            with pytest.raises(CommandError, match="only for watching"):
                await pupil.write(line(count=4000))
            await pupil.command("sync")
            assert len(await final_page(pupil, 1)) == 1
            after = (await get(f"{daemon.url}/health?token={control}"))[1]
    for name in ("page", "settings", "mode", "paused", "pending"):
        assert json.loads(before)[name] == json.loads(after)[name]


async def test_tokens_outlast_a_restart_and_renewal_cuts_their_holders_off(start_daemon, tmp_path):
    watch, control = astuple(kept_tokens("daemon"))  # as an earlier run left them
    daemon = start_daemon(*SHARED)
    assert (tmp_path / "state/daemon-tokens.json").stat().st_mode & 0o777 == 0o600
    async with connect(daemon.url, token=watch) as pupil, connect(daemon.url, token=control) as own:
        renewed, kept = tokens("--renew", "watch")
        assert (renewed != watch, kept) == (True, control)
        with pytest.raises(ConnectionError):
            await read_until(pupil, "never sent")
        await own.command("pause")
    assert "replaced" in (await get(f"{daemon.url}/ws?token={watch}"))[1]
    async with bare_client(daemon, f"token={renewed}") as pupil:
        assert (await pupil.receive())["paused"]
    assert not re.search("[0-9a-f]{32}", daemon.log)
    assert "inkd links" in daemon.log


@pytest.mark.parametrize(
    ("text", "cause", "renewal_status"),
    [('{"format": 9}', "upgrade", 1), ('{"format": 1, "watch": "", "control": ""}', "damaged", 0)],
)
def test_unusable_tokens_are_refused_untouched(tmp_path, text, cause, renewal_status):
    path = tmp_path / "state/daemon-tokens.json"
    path.parent.mkdir()
    path.write_text(text)
    result = inkd("run", "--port", 0, *SHARED)
    assert (result.returncode, result.stdout, path.read_text()) == (1, "", text)
    assert cause in result.stderr
    assert inkd("links", "--renew").returncode == renewal_status


def test_a_terminal_gets_links_and_the_watch_links_code_and_the_demo_keeps_none(tmp_path):
    ours, theirs = pty.openpty()
    command = [INKD, "demo", "--port", "0", "--public-url", PUBLIC_URL]
    demo = subprocess.Popen(command, stdout=theirs, stderr=subprocess.DEVNULL)
    os.close(theirs)
    try:
        with open(ours, encoding="utf-8") as terminal:  # noqa: PTH123
            _, control, watch = (terminal.readline().split()[-1] for _ in range(3))
            code = [list(row) for row in segno.make_qr(watch).matrix_iter()]
            rows = [re.sub(r"\x1b\[\d+m|\n", "", terminal.readline()) for _ in code[::2]]
    finally:
        demo.terminate()
        demo.wait(PATIENCE_S)
    assert control != watch
    assert watch.startswith(f"{PUBLIC_URL}/?token=")
    assert [[int(block not in "█▀") for block in row] for row in rows] == code[::2]
    assert not (tmp_path / "state").exists()


async def test_links_follow_a_network_that_comes_up_late(monkeypatch):
    monkeypatch.setattr(site, "NETWORKS_S", 0.01)
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    adapters = []
    async with site.listening(web.Application(), site.Site("0.0.0.0", 0), lambda *_: None):
        [at_boot] = whereabouts_of("daemon").shared_at
        assert at_boot.startswith("http://127.0.0.1:")
        adapters.append(ifaddr.Adapter("eth0", "eth0", [ifaddr.IP("192.0.2.7", 24, "eth0")]))
        later = at_boot.replace("127.0.0.1", "192.0.2.7")
        await eventually(lambda: whereabouts_of("daemon").shared_at == [later])


async def test_an_idle_connection_is_closed_but_not_a_quiet_websocket(monkeypatch):
    async def echo(request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_str(await socket.receive_str())
        return socket

    monkeypatch.setattr(site, "IDLE_S", 0.2)
    (app := web.Application()).router.add_get("/ws", echo)
    async with site.listening(app, site.Site("127.0.0.1", 0), lambda *_: None):
        url = whereabouts_of("daemon").address
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}/ws") as socket:
            reader, writer = await asyncio.open_connection("127.0.0.1", url.rpartition(":")[2])
            writer.write(b"GET /access HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert b"control" in await asyncio.wait_for(reader.read(), PATIENCE_S)
            writer.close()
            await socket.send_str("still here")
            assert await socket.receive_str() == "still here"


async def test_every_address_with_tls(start_daemon, tmp_path):
    ca, _ = certify(tmp_path, "ca")
    certificate, key = certify(tmp_path, "server", "DNS:localhost")
    daemon = start_daemon("--host", "0.0.0.0", "--tls-cert", certificate, "--tls-key", key)
    assert daemon.url == f"https://127.0.0.1:{daemon.port}"
    address, control = f"https://localhost:{daemon.port}", tokens()[1]
    async with connect(address, token=control, ca=ca) as client:
        await client.command("pause")
    for options, error in [
        ({"ca": ca}, PermissionError),
        ({"token": control}, aiohttp.ClientConnectorCertificateError),
    ]:
        with pytest.raises(error):
            async with connect(address, **options):
                pass
    assert inkd("writers", "switch", "Ada").returncode == 0
    assert json.loads(inkd("status", "--json").stdout)["settings"]["writer"] == "Ada"

    daemon.stop()
    mismatch = inkd("run", "--port", 0, "--tls-cert", ca, "--tls-key", key)
    assert (mismatch.returncode, "its own key" in mismatch.stderr) == (1, True)
