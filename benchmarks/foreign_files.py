"""Time to read a large file of each of the other programs' formats, beside the same ink as CSV."""

import gzip
import io
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import rmscene

from inkd.formats.document import WriteOptions
from inkd.formats.registry import read_document, write_document


def measure(shared: Path, quick: bool) -> dict:
    """The best round. Each file is a real one, repeated to about a million points."""
    real = shared / "data/ink/formats"
    scale = 1 if quick else 5
    figures = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = (real / "svc/U6S1.TXT").read_bytes().splitlines()[1:] * 1000 * scale
        (folder / "a.svc").write_bytes(b"\n".join([b"%d" % len(rows), *rows]))
        (folder / "a.unp").write_bytes((real / "unipen/nici1.unp").read_bytes() * 4 * scale)
        (folder / "a.rnote").write_bytes(_rnote(real / "rnote/lecture_note_2.rnote", 3 * scale))
        (folder / "a.rm").write_bytes(_remarkable(real / "remarkable/Lines_v2.rm", 400 * scale))
        words = read_document(folder / "a.unp")
        for sheet in words.sheets:
            sheet.size_mm = None
        write_document(words, folder / "a.svg", WriteOptions(centre_lines=True))
        write_document(words, folder / "a.csv")
        for path in sorted(folder.iterdir()):
            rounds_s = []
            for _ in range(2):
                start_s = time.process_time()
                document = read_document(path)
                rounds_s.append(time.process_time() - start_s)
            points = sum(len(stroke.samples) for sheet in document.sheets for stroke in sheet.ink)
            figures[path.suffix] = {
                "points": points,
                "cpu_us_per_point": round(min(rounds_s) / points * 1e6, 2),
            }
    return figures


def _rnote(path: Path, copies: int) -> bytes:
    file = json.loads(gzip.decompress(path.read_bytes()))
    for slots in ("stroke_components", "chrono_components"):
        file["data"]["engine_snapshot"][slots] *= copies
    return gzip.compress(json.dumps(file, separators=(",", ":")).encode(), 1)


def _remarkable(path: Path, copies: int) -> bytes:
    blocks = list(rmscene.read_blocks(io.BytesIO(path.read_bytes())))
    lines = [block for block in blocks if isinstance(block, rmscene.SceneLineItemBlock)]
    for number, block in enumerate(lines * copies):
        blocks.append(replace(block, item=replace(block.item, item_id=rmscene.CrdtId(9, number))))
    file = io.BytesIO()
    rmscene.write_blocks(file, blocks)
    return file.getvalue()
