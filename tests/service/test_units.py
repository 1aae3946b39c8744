"""The units under systemd's own checks, and the real daemon under what the units ask of it."""

import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import inkd
from inkd.cli.service_files import system_service, user_service
from inkd.daemon.notify import notify
from inkd.pipeline.synthetic import write_text
from inkd.store.writers import Writers
from inkd_protocols.client import connect
from tests.conftest import RunningDaemon
from tests.listening import line, next_of
from tests.programs import INKD, PATIENCE_S, require_program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd is for Linux")

MANUAL = (Path(__file__).parents[2] / "docs/service.md").read_text()
[SERIAL_DROP_IN] = re.findall("```ini\n(.*?)```", MANUAL, re.DOTALL)


def unit_text(service, program=INKD):
    [text] = [text for path, text in service(Path(program)).files.items() if "service" in path.name]
    return text


def analyze(*arguments, env=None):
    return subprocess.run(
        [require_program("systemd-analyze"), *arguments],
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
    )


def values_of(key, text):
    return re.findall(f"^{key}=(.*)$", text, re.MULTILINE)


def calls_in(group):
    names = re.findall(r"^ +([@\w-]+)$", analyze("syscall-filter", group).stdout, re.MULTILINE)
    return {call for name in names for call in (calls_in(name) if name[0] == "@" else [name])}


@pytest.mark.parametrize(
    ("service", "scope", "addition"),
    [(system_service, "--system", SERIAL_DROP_IN), (user_service, "--user", "")],
    ids=["system", "user"],
)
def test_systemd_accepts_the_unit_and_finds_its_program(tmp_path, service, scope, addition):
    program, unit = tmp_path / "my 100%h $HOME ${x} café;" / "inkd", tmp_path / "inkd.service"
    unit.write_text(unit_text(service, program) + addition)

    def verify():
        return analyze("verify", scope, unit, env={"XDG_RUNTIME_DIR": str(tmp_path)})

    assert f"{program} is not executable" in verify().stderr
    program.parent.mkdir()
    program.symlink_to(INKD)
    result = verify()

    assert result.returncode == 0, result.stderr
    assert "inkd.service" not in result.stderr  # an unknown key is only a warning


def test_the_system_unit_is_rated_two_and_a_half_or_better(tmp_path):
    (unit := tmp_path / "inkd.service").write_text(unit_text(system_service))

    report = analyze("security", "--offline=true", unit).stdout

    assert float(re.search(r"Overall exposure level for inkd.service: ([\d.]+)", report)[1]) <= 2.5


def test_an_abstract_socket_is_notified_too(monkeypatch):
    monkeypatch.setenv("NOTIFY_SOCKET", name := f"@inkd-test-{os.getpid()}")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("\0" + name[1:])
        notify("READY=1")
        assert manager.recv(99, socket.MSG_DONTWAIT) == b"READY=1"


def test_the_units_command_says_ready_feeds_the_watchdog_and_stops(start_daemon, tmp_path):
    _, command, *options = values_of("ExecStart", unit_text(user_service, "/inkd"))[0].split()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(name := str(tmp_path / "notify"))
        manager.settimeout(PATIENCE_S)
        env = {"NOTIFY_SOCKET": name, "WATCHDOG_USEC": "300000"}
        daemon = start_daemon(*options, command=command, env=env)

        assert manager.recv(99) == b"READY=1"
        assert daemon.health()["online"]
        assert [manager.recv(99) for _ in range(3)] == [b"WATCHDOG=1"] * 3
        daemon.process.terminate()
        while (said := manager.recv(99)) == b"WATCHDOG=1":
            pass

        assert said == b"STOPPING=1"
        assert daemon.process.wait(PATIENCE_S) == 0


@pytest.mark.parametrize("service", [system_service, user_service])
def test_a_fault_spares_the_other_processes_and_a_power_cut_the_cache(service, tmp_path):
    unit = unit_text(service)
    (cache := tmp_path / "inkd/kernels").mkdir(parents=True)
    (cache / "empty.nbi").touch()
    (cache / "whole.nbi").write_text("index")
    [tidying] = values_of("ExecStartPre", unit)
    subprocess.run(shlex.split(tidying[1:].replace("%C", str(tmp_path))), check=True)
    assert [path.name for path in cache.iterdir()] == ["whole.nbi"]
    assert values_of("WatchdogSignal", unit) == ["SIGTERM"]
    assert values_of("OOMPolicy", unit) == ["continue"]


async def test_sigterm_to_every_process_ends_the_stroke_and_saves_within_the_filter(
    tmp_path, broker
):
    unit, user_unit = map(unit_text, (system_service, user_service))
    for key in ("SystemCallFilter", "RestrictAddressFamilies"):
        assert values_of(key, unit) == values_of(key, user_unit)
    allowed, denied = values_of("SystemCallFilter", unit)
    # Stopping only at the other calls is many times cheaper.
    watched = {"setpriority", "socket", "socketpair"}
    unwatched = calls_in(allowed) - calls_in(denied.removeprefix("~")) - watched
    inkd.write(write_text("then then then", seed=2), tmp_path / "words.csv")
    trace, log_path = tmp_path / "trace", tmp_path / "log"
    tracer = [require_program("strace"), "--follow-forks", "-qq", "--output", trace]
    tracer += ["--seccomp-bpf", "--trace=!" + ",".join(f"?{call}" for call in unwatched)]
    options = ["--port=0", "--writer=Ada", "--speed=0", f"--source=replay:{tmp_path}/words.csv"]
    with (
        log_path.open("w") as log,
        subprocess.Popen(
            [*tracer, INKD, "run", "--source=auto", f"--mqtt={broker.url}", *options],
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            start_new_session=True,
        ) as process,
    ):
        try:
            daemon = RunningDaemon(process, process.stdout.readline().strip(), log_path)
            assert daemon.url, daemon.log
            await daemon.until_neatening()
            async with connect(daemon.url) as client:
                await client.command("pen", points=line(150).tolist(), up=False)
                open_stroke = (await next_of(client, "ink"))["stroke"]
                os.killpg(process.pid, signal.SIGTERM)  # strace itself lets it pass
                while (await next_of(client, "stroke"))["stroke"] != open_stroke:
                    pass
            assert process.wait(PATIENCE_S) == 0
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)

    assert Writers().require("Ada").words >= 3
    text = trace.read_text(errors="replace")
    made = set(re.findall(r"^\d+ +(\w+)\(", text, re.MULTILINE))
    families = set(re.findall(r" socket(?:pair)?\((AF_\w+)", text))
    assert "setpriority" in made  # the child was followed
    if os.geteuid() == 0:
        made.discard("fchown")  # SQLite hands a journal to its database's owner, but only as root
    assert made <= watched
    assert {"AF_INET"} <= families <= set(values_of("RestrictAddressFamilies", unit)[0].split())
