"""The commands that look at devices. Each is a fork: starting Python here takes many seconds."""

import asyncio
import importlib
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

from inkd.cli.main import main
from tests.kernel.scenes.devices import KEYBOARD, NOBODY, OpenWatch, Uhid, until, until_idle

# What the commands import late. Here it is done once, and by a user who may read Python's folder.
LATE = ["inkd.daemon.daemon", "inkd.cli.tablets.doctor", "inkd.cli.tablets.record"]
for name in [*LATE, "numba", "hidraw", "encodings.idna"]:
    importlib.import_module(name)


class Inkd:
    def __init__(self, *arguments, user=0):
        self._folder = Path(tempfile.mkdtemp())
        os.chown(self._folder, user, user)
        self._log = self._folder / "log"
        self._log.touch()
        fork = multiprocessing.get_context("fork")
        self.process = fork.Process(target=self._run, args=(arguments, user), daemon=True)
        self.process.start()

    @property
    def output(self):
        return self._log.read_text()

    async def until_it_says(self, text):
        await until(lambda: text in self.output or not self.process.is_alive())

    async def result(self):
        await until(lambda: not self.process.is_alive())
        return {"status": self.process.exitcode, "output": self.output}

    def _run(self, arguments, user):
        with self._log.open("w") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        os.setgid(user)
        os.setuid(user)
        os.environ["HOME"] = str(self._folder)
        sys.argv = ["inkd", *map(str, arguments)]
        main()


async def looking():
    async with Uhid("Test Tablet") as pen, Uhid("Test Keyboard", KEYBOARD) as keyboard:
        watch = OpenWatch(keyboard.event, keyboard.hidraw)
        seen = {"event": pen.event, "hidraw": pen.hidraw, "keyboard": keyboard.event}
        seen["devices"] = await Inkd("devices", "--json").result()
        seen["doctor denied"] = await Inkd("doctor", user=NOBODY).result()
        os.chown(pen.event, NOBODY, NOBODY)
        seen["doctor cured"] = await Inkd("doctor", user=NOBODY).result()
        run = Inkd("run", "--port", 0, "--source", f"evdev:{keyboard.event}")
        seen["run on keyboard"] = await run.result()
        return seen | {"keyboard was opened": watch.finish()}


async def recording():
    folder = Path(tempfile.mkdtemp())
    files = [folder / "kernel.evemu.gz", folder / "raw.hid"]
    async with Uhid("Test Tablet") as pen:
        recorders = [Inkd("record", "-o", file) for file in files]
        for recorder in recorders:
            await recorder.until_it_says("Recording")
        for y_mm in (50, 60):
            pen.draw_line(y_mm)
            await asyncio.gather(*(until_idle(each.process.pid) for each in recorders))
        for recorder in recorders:
            recorder.process.terminate()
        results = [await recorder.result() for recorder in recorders]
    results.append(await Inkd("convert", *files, "-o", f"{folder}/ink/", "--to", "csv").result())
    ink = {file.name.split(".")[0]: file.read_text() for file in folder.glob("ink/*.csv")}
    return {"results": results, "ink": ink}


SCENES = [looking, recording]
