"""Stroke outlines beside npm's perfect-freehand, on the same real strokes. Needs node and npm."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

from inkd.brush.outline import outlines
from inkd.brush.presets import PEN
from inkd.brush.trail import trails
from inkd_protocols.ink import PRESSURE, X, Y
from tests.shared_data import imadoc_page

ROUNDS = 12
STROKES_PER_PAGE = 300  # inkd outlines a page at a time, as an export does
PEER = "perfect-freehand@1"
# The peer's thresholds are in pixels, so it is given the page as a screen would show it.
PIXELS_PER_MM = 96 / 25.4
_PEER_ROUNDS = """
const { getStroke } = require("perfect-freehand");
const { strokes, size, rounds } = JSON.parse(require("fs").readFileSync(0));
const options = { size, simulatePressure: false, last: true };
let seconds = Infinity, corners;
for (let round = 0; round < rounds; round++) {
  const start = performance.now();
  corners = 0;
  for (const stroke of strokes) corners += getStroke(stroke, options).length;
  seconds = Math.min(seconds, (performance.now() - start) / 1000);
}
const { version } = require("./node_modules/perfect-freehand/package.json");
console.log(JSON.stringify({ seconds, corners, version }));
"""


def measure(shared: Path, quick: bool) -> dict:
    """Each side's best round, from samples in memory to polygons in memory."""
    files = sorted((shared / "data/ink/imadoc").glob("*.jsonl.gz"))[:4]
    strokes = [s.samples for file in files for s in imadoc_page(file.name.split(".")[0])]
    with tempfile.TemporaryDirectory() as folder:
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, PEER]
        subprocess.run(install, check=True)
        ours, theirs = [], []
        for _ in range(2 if quick else 5):  # by turns, so that a busy spell falls on both
            ours += [_our_round(strokes) for _ in range(ROUNDS)]
            theirs.append(_peer(strokes, folder))
    (seconds, corners), peer = min(ours), min(theirs, key=lambda result: result["seconds"])
    return {
        "strokes": len(strokes),
        "samples": sum(map(len, strokes)),
        "inkd": {"seconds": seconds, "corners": corners},
        "perfect-freehand": peer,
        "times_as_fast": round(peer["seconds"] / seconds, 2),
    }


def _our_round(strokes: list) -> tuple[float, int]:
    start = time.perf_counter()
    corners = 0
    for first in range(0, len(strokes), STROKES_PER_PAGE):
        page = strokes[first : first + STROKES_PER_PAGE]
        corners += len(outlines(trails(page, [None] * len(page), [True] * len(page))).corners)
    return time.perf_counter() - start, corners


def _peer(strokes: list, folder: str) -> dict:
    scale = [PIXELS_PER_MM, PIXELS_PER_MM, 1]
    job = {
        "strokes": [(samples[:, [X, Y, PRESSURE]] * scale).tolist() for samples in strokes],
        "size": (PEN.thinnest_mm + PEN.widest_mm) / 2 * PIXELS_PER_MM,
        "rounds": ROUNDS,
    }
    command = ["node", "-e", _PEER_ROUNDS]
    return json.loads(subprocess.check_output(command, cwd=folder, input=json.dumps(job).encode()))
