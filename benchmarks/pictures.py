"""Time and size of a dense page and of a long lesson, in each picture format."""

import itertools
import tempfile
import time
from pathlib import Path

import inkd
from inkd.formats.document import Document, Sheet, WriteOptions
from inkd.formats.registry import write_document
from inkd_protocols.ink import Stroke, Y
from tests.shared_data import imadoc_page

PAGE_MM = (297.0, 210.0)
PICTURES = {
    "pdf": ("picture.pdf", WriteOptions()),
    "png": ("picture.png", WriteOptions()),
    "svg": ("picture.svg", WriteOptions()),
    "svg centre lines": ("picture.svg", WriteOptions(centre_lines=True)),
}


def measure(shared: Path, quick: bool) -> dict:
    """The best round. The ink is neatened first, as a lesson's is."""
    files = sorted((shared / "data/ink/imadoc").glob("*.jsonl.gz"))[:4]
    ink = [s for file in files for s in inkd.neaten(imadoc_page(file.name.split(".")[0]))]
    strokes = itertools.cycle(map(_folded_onto_the_page, ink))

    def page(count: int) -> Sheet:
        return Sheet(list(itertools.islice(strokes, count)), size_mm=PAGE_MM)

    documents = {
        "one page of 5,000 strokes": Document([page(5000)]),
        "100 pages of 300 strokes": Document([page(300) for _ in range(100)]),
    }
    return {
        title: {name: _write(document, *how, 2 if quick else 4) for name, how in PICTURES.items()}
        for title, document in documents.items()
    }


def _folded_onto_the_page(stroke: Stroke) -> Stroke:
    samples = stroke.samples.copy()
    samples[:, Y] += 20 + samples[0, Y] % (PAGE_MM[1] - 40) - samples[0, Y]
    return Stroke(samples)


def _write(document: Document, name: str, options: WriteOptions, rounds: int) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        path, seconds = Path(folder, name), []
        for _ in range(rounds):
            start = time.perf_counter()
            write_document(document, path, options)
            seconds.append(time.perf_counter() - start)
        return {"seconds": round(min(seconds), 2), "MB": round(path.stat().st_size / 1e6, 2)}
