"""A user at a terminal, who types what a guide says and nothing else."""

import asyncio
import contextlib
import os
import re
import shlex
import socket
import subprocess
from pathlib import Path

import pytest

from tests.daemon.viewer_tab import chromium, new_tab
from tests.programs import INKD, PATIENCE_S

GUIDES = Path(__file__).parents[2] / "docs/guides"


class Day:
    def __init__(self, browser):
        self.browser = browser
        self.tabs, self.running = [], []
        self.substitutes = {}

    def follow(self, guide):
        self.text = (GUIDES / f"{guide}.md").read_text(encoding="utf-8")
        self.untyped = "".join(re.findall(r"```sh\n(.*?)```", self.text, re.S)).splitlines()
        self.port = self.free_port("8765")

    def free_port(self, instead_of=None):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = str(spare.getsockname()[1])
        if instead_of:
            self.substitutes[instead_of] = port
        return port

    def adapted(self, text):
        places = "|".join(map(re.escape, self.substitutes))
        return re.sub(places, lambda found: self.substitutes[found[0]], text)

    def link(self, part):
        (link,) = [link for link in re.findall(r"<(http.+?)>", self.text) if part in link]
        return self.adapted(link)

    def program(self, number):
        return self.adapted(re.findall(r"```python\n(.*?)```", self.text, re.S)[number])

    def next_command(self, beginning):
        command = self.untyped.pop(0)
        assert command.startswith(beginning)
        return shlex.split(self.adapted(command))

    async def spawn(self, command, **settings):
        """`settings` are for `INKD_*`: they stand in for the tablet, or for another machine."""
        settings = {"port": self.port, **settings}
        env = os.environ | {f"INKD_{key.upper()}": str(value) for key, value in settings.items()}
        log = Path(f"{len(self.running)}.log").absolute()
        with log.open("w") as file:
            process = await asyncio.create_subprocess_exec(
                *command, stdout=subprocess.PIPE, stderr=file, env=env, limit=1 << 24
            )
        self.running.append((process, log))
        return process

    async def start(self, beginning, **settings):
        return await self.spawn(self.next_command(beginning), **settings)

    async def serve(self, beginning, **settings):
        """Gives a daemon, with the `url` that it printed."""
        daemon = await self.start(beginning, **settings)
        daemon.url = await self.line_from(daemon)
        assert daemon.url.startswith("http"), self.log_of(daemon)
        return daemon

    async def output(self, process):
        printed, _ = await asyncio.wait_for(process.communicate(), PATIENCE_S)
        assert process.returncode == 0, self.log_of(process)
        return printed.decode()

    async def run(self, beginning, **settings):
        return await self.output(await self.start(beginning, **settings))

    async def line_from(self, process):
        return (await asyncio.wait_for(process.stdout.readline(), PATIENCE_S)).decode().strip()

    async def stop(self, daemon):
        daemon.terminate()
        await self.output(daemon)

    def log_of(self, process):
        return dict(self.running)[process].read_text()

    async def open(self, url=None, size=(900, 720), **options):
        self.tabs.append(tab := await new_tab(self.browser, size, **options))
        if url:
            await tab.open(url)
        return tab


@pytest.fixture
async def day(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(INKD).parent), prepend=os.pathsep)
    async with chromium() as browser:
        yield (day := Day(browser))
    for process, _ in day.running:
        with contextlib.suppress(ProcessLookupError):
            process.terminate()
    for process, log in day.running:
        await process.communicate()
        assert "Traceback" not in log.read_text()
    assert [error for tab in day.tabs for error in tab.faults] == []
    assert day.untyped == [], "the guide has commands that its test does not run"
