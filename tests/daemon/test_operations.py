"""`inkd status`, `/metrics` and the log."""

import json
import os
import re
import socket
import subprocess
import sys

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from inkd_protocols.client import connect
from tests.listening import bare_client, final_page, line, next_of
from tests.programs import PATIENCE_S
from tests.sharing import SHARED, inkd, tokens


async def test_status_finds_the_daemon_and_its_exit_status_is_the_verdict(
    start_daemon, broker, monkeypatch
):
    daemon = start_daemon("--mqtt", broker.url, "--source", "none")
    monkeypatch.setenv("INKD_PORT", "0")
    await daemon.until(lambda status: status["mqtt"] == "connected")
    well = inkd("status")
    assert (well.returncode, well.stdout.splitlines()[0]) == (0, f"inkd at {daemon.url} is well")

    await broker.kill()
    await daemon.until(lambda status: status["mqtt"] == "connecting")
    unwell = inkd("status", "--json")
    assert unwell.returncode == 1
    assert "MQTT" in json.loads(unwell.stdout)["problems"][0]

    daemon.process.kill()
    daemon.process.wait()
    with socket.create_server(("127.0.0.1", daemon.port)) as successor:
        assert inkd("status").returncode == 3
        successor.setblocking(False)
        with pytest.raises(BlockingIOError):
            successor.accept()


def test_status_shows_the_journals_warning(start_daemon, tmp_path):
    (tmp_path / "state").mkdir(0o700)
    (tmp_path / "state/journal.sqlite3").write_bytes(b"not a database" * 1000)
    start_daemon("--source", "none")
    result = inkd("status")
    assert result.returncode == 1
    assert "problem  The journal was damaged" in result.stdout


async def test_metrics_count_ink_and_neither_they_nor_the_log_hold_any(start_daemon):
    daemon = start_daemon(*SHARED, "--station", "secret-station", "--writer", "Ada Secret")
    watch, control = tokens()
    samples = line(123.25)
    async with (
        connect(daemon.url, token=control) as client,
        bare_client(daemon, f"token={control}") as clumsy,
        connect(daemon.url, token=watch),
        aiohttp.ClientSession(headers={"Authorization": f"Bearer {watch}"}) as session,
    ):
        await next_of(client, "status", neatener="ready")
        await client.write(samples)
        await final_page(client, 1)
        await clumsy.send(json.dumps({"type": "pen", "points": [[123.25, 1e30, 0, 0, 0, 0]]}))
        await next_of(clumsy, "error")
        with socket.create_connection(("127.0.0.1", daemon.port)) as raw:
            raw.sendall(f"GET /?token={control} 123.25 HTTP/9\r\n\r\n".encode())
            assert b"400" in raw.recv(100)
        async with session.get(f"{daemon.url}/metrics") as response:
            text = await response.text()
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["inkd_pen_to_client_seconds_count", "watch"] == 1
    assert 0 < values["inkd_pen_to_client_seconds_sum", "watch"] < PATIENCE_S
    assert values["inkd_pen_up_to_revision_seconds_count",] == 1
    assert (values["inkd_clients", "control"], values["inkd_clients", "watch"]) == (2, 1)
    assert values["inkd_dropped_ink_total",] == values["inkd_queue_length", "neatener"] == 0
    assert "secret" not in text.lower()
    assert daemon.stop() == 0
    assert not re.search(f"123.25|{watch}|{control}", daemon.log)


LOGGER = """
import asyncio, logging
from inkd.daemon.logs import log_to_stderr
log_to_stderr()
ink = [123.25, 45.5]
def fail(points): raise ValueError(f"bad points {points}")
async def main():
    asyncio.get_running_loop().call_soon(fail, ink)
    await asyncio.sleep(0)
logging.info("Tablet %s", "A\\n<0>forged\\x1b[2J")
logging.warning("at mqtt://ada:s3cret@host:1883 and /ws?token=s3cret&raw=1")
asyncio.run(main())
for _ in range(10_000): logging.warning("again")
fail(ink)
"""


def test_journald_gets_one_line_each_with_a_priority_and_no_flood_ink_or_secret():
    journald, stream = socket.socketpair()
    with journald:
        with stream:
            about = os.fstat(stream.fileno())
            variables = os.environ | {"JOURNAL_STREAM": f"{about.st_dev}:{about.st_ino}"}
            command = [sys.executable, "-c", LOGGER]
            subprocess.run(command, stderr=stream, env=variables, timeout=PATIENCE_S)
        text = journald.makefile().read()
    name, secrets, callback, *flood, crash = text.splitlines()
    assert name == "<6>Tablet A <0>forged?[2J"
    assert secrets == "<4>at mqtt://ada:…@host:1883 and /ws?token=…&raw=1"
    assert callback.startswith("<3>Exception in callback fail: ValueError. Traceback: <string>:6")
    assert (len(flood), "left out" in flood[-1]) == (20, True)
    assert crash.startswith("<2>Stopped by a fault: ValueError")
    assert "123.25" not in text

    inherited = subprocess.run(command, capture_output=True, text=True, env=variables)
    assert re.match(r"\d{4}-\S+ inkd: Tablet", inherited.stderr)


def test_a_log_that_nobody_reads_holds_nothing_up():
    record = "logging.LogRecord(None, 30, __name__, n, 900 * chr(120), (), None)"
    flood = f"for n in range(2000): logging.root.handle({record})"
    script = LOGGER[: LOGGER.index("ink = ")] + flood
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as process:
        assert process.wait(PATIENCE_S) == 0
