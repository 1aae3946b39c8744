"""Takes an installed inkd through each model, format and child process, from nothing."""

import asyncio
import importlib.util
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import aiohttp
import numpy as np

import inkd

# 木, as the corners of each stroke in mm.
TREE = [
    [(12, 24), (48, 22)],
    [(30, 8), (30, 54)],
    [(29, 24), (22, 37), (10, 47)],
    [(31, 24), (39, 37), (52, 46)],
]
COMMANDS = [
    "compose 'from one page to the other page' -o words.csv",
    *(f"convert words.csv -o words.{kind}" for kind in ("inkml", "xopp", "svg", "pdf")),
    "beautify words.inkml words.xopp --polish -o neat/",
    "writers learn ann words.csv",
    "render tree.csv -o tree.png --brush wet",
    "render tree.csv -o tree.mp4 --brush wet --particles",
    "trace tree.png -o strokes.csv --size 60",
    "style tree.png",
    "vary tree.png -o trees/ --count 12",
    "library add trees/",
    "search tree.png -o sheet.png",
    "search tree.csv --method skeleton",
    "enroll ann trees/",
    "identify tree.png",
    "verify ann tree.png",
    "restyle tree.png --style caoquan -o clerical.png",
    "plot tree.png --height 50 -o tree.gcode -o preview.png",
    "devices",
    "service install --dry-run",
]


def write_tree():
    rows = ["stroke,x,y"]
    for index, corners in enumerate(TREE):
        along = np.linspace(0, len(corners) - 1, 50)
        xs, ys = (np.interp(along, range(len(corners)), axis) for axis in np.transpose(corners))
        rows += [f"{index},{x},{y}" for x, y in zip(xs, ys, strict=True)]
    Path("tree.csv").write_text("\n".join(rows))


def run(command):
    started = time.monotonic()
    subprocess.run(["inkd", *shlex.split(command)], check=True, stdout=subprocess.DEVNULL)
    print(f"{time.monotonic() - started:5.1f} s  inkd {command}", flush=True)


async def write_live(url):
    async with aiohttp.ClientSession(url, raise_for_status=True) as session, asyncio.timeout(600):
        for page in ("/stage", "/viewer/main.js"):
            await session.get(page)
        while (await (await session.get("/health")).json())["neatener"] != "ready":
            await asyncio.sleep(0.2)
        socket = await session.ws_connect("/ws?format=json")
        for stroke in inkd.read("tree.csv"):
            await socket.send_json({"type": "pen", "points": stroke.samples.tolist(), "up": True})
        awaited = {"ink", "final", "style", "matches"}
        while awaited:
            message = await socket.receive_json()
            awaited.discard("final" if message.get("final") else message["type"])


assert os.geteuid() != 0
assert not os.access(Path(inkd.__file__).parent, os.W_OK)
assert importlib.util.find_spec("torch") is None
write_tree()
for command in COMMANDS:
    run(command)
daemon_command = ["inkd", "run", "--port", "0", "--writer", "ann", "--robot", "sim"]
with subprocess.Popen(daemon_command, stdout=subprocess.PIPE, text=True) as daemon:
    try:
        asyncio.run(write_live(daemon.stdout.readline().strip()))
        run("pages export -o lesson.pdf")
    finally:
        daemon.terminate()
assert daemon.returncode == 0
print(f"inkd works on Python {sys.version.split()[0]}")
