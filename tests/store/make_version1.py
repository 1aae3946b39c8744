"""The recipe of `version1/`, which was run once, on the release that had format 1.

Later releases must open those files as they are, so do not make them again. For a new format,
copy the state that this leaves to a new folder: python -m tests.store.make_version1 FOLDER
"""

import asyncio
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from inkd.pipeline.synthetic import write_text
from inkd_protocols.client import connect
from tests.listening import final_page, line
from tests.programs import INKD


async def write(address):
    """Two pages by Ada. The second has a red stroke, an erased one, and one that never ends."""
    async with connect(address) as client:
        word = write_text("mill")
        for stroke in word:
            await client.write(stroke.samples)
        await final_page(client, len(word))
        await client.command("new_page")
        await client.command("set", settings={"color": "#c62828"})
        await client.write(line(20, t_s=100))
        await client.write(line(40, t_s=101))
        strokes = await final_page(client, 2)
        await client.command("erase", strokes=[strokes[1]["stroke"]])
        await client.write(line(60, t_s=102), up=False)
        await asyncio.sleep(3)
        yield


async def main(folder):
    with TemporaryDirectory() as state:
        command = [INKD, "run", "--source", "none", "--port", "0", "--writer", "Ada"]
        env = os.environ | {"INKD_STATE_DIR": state}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as daemon:
            async for _ in write(daemon.stdout.readline().strip()):
                daemon.kill()
        for name in ("journal.sqlite3", "writers.sqlite3"):
            with closing(sqlite3.connect(Path(state, name))) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            shutil.copyfile(Path(state, name), Path(folder, name))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
