import asyncio
import json
import os
import subprocess
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.mosquitto import Mosquitto
from tests.programs import INKD, PATIENCE_S


@dataclass
class RunningDaemon:
    process: subprocess.Popen
    url: str
    log_path: Path

    @property
    def port(self):
        return int(self.url.rsplit(":", 1)[1])

    @property
    def log(self):
        return self.log_path.read_text()

    def health(self):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.url}/health", timeout=PATIENCE_S) as response:
            return json.load(response)

    async def until(self, condition):
        """Waits until `condition` holds of the daemon's status, and returns that."""
        async with asyncio.timeout(PATIENCE_S):
            while not condition(status := self.health()):
                await asyncio.sleep(0.02)
        return status

    async def until_neatening(self):
        await self.until(lambda status: status["neatener"] == "ready")

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_S)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a browser, a booted kernel or torch go to the same process."""
    for item in items:
        folder = item.path.parent.name
        group = folder if folder in ("kernel", "training") else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    """The developer's own settings stay out of the tests."""
    for name in [name for name in os.environ if name.startswith("INKD_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "xdg-state"))
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    monkeypatch.setenv("INKD_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("INKD_DEVICE_ROOT", str(tmp_path / "machine"))  # and their own tablet


@pytest.fixture
def start_daemon(tmp_path):
    """Starts the real `inkd run` (or `command="demo"`) on a free port, unless `--port` is given.

    One that starts while the first still runs gets a state folder of its own.
    """
    daemons, sharing_state = [], []

    def start(*arguments, command="run", env=None):
        env = dict(env or {})
        if command == "run" and any(process.poll() is None for process in sharing_state):
            env.setdefault("INKD_STATE_DIR", str(tmp_path / f"state{len(daemons)}"))
        log_path = tmp_path / f"daemon{len(daemons)}.log"
        with log_path.open("w") as log:
            process = subprocess.Popen(
                [INKD, *command.split(), "--port", "0", *map(str, arguments)],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env={**os.environ, **env},
            )
        if command == "run" and "INKD_STATE_DIR" not in env:
            sharing_state.append(process)
        with process.stdout:
            daemons.append(RunningDaemon(process, process.stdout.readline().strip(), log_path))
        assert daemons[-1].url.startswith("http"), daemons[-1].log
        return daemons[-1]

    yield start
    for daemon in daemons:
        daemon.stop()
    for daemon in daemons:
        assert "Traceback" not in daemon.log, daemon.log


@pytest.fixture
async def broker(tmp_path):
    mosquitto = Mosquitto(tmp_path)
    await mosquitto.start()
    yield mosquitto
    await mosquitto.kill()
