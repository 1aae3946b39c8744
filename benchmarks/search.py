"""How well and how fast `inkd search` finds a character in other hands. See docs/performance.md.

python -m benchmarks.search [--split tuning] [--only PART]... | --refit
$INKD_FONTS and $INKD_STROKE_DATA are as for `inkd train search`.
"""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image
from skimage.feature import hog

from benchmarks.character_pages import read_glyphs
from benchmarks.search_protocol import Collection, font_library, held_rates, precisions, ranked
from inkd.glyphs.form import drawn
from inkd.pipeline.library.searching import Searcher
from inkd.search import ranking
from inkd.search.embedding import WIDTH, fingerprint
from inkd.store.library import Labels, Library, NewEntry, Source
from inkd.training import masters
from inkd.training.masters import Sample
from inkd.training.search.material import folded
from inkd.training.search.split import held_out

PARTS = ("quality", "cascade", "tegaki", "held", "speed")


def measure(shared: Path, quick: bool, split: str = "test", parts=PARTS) -> dict:
    samples = masters.load(shared / "data/calligraphy")
    characters = held_out(samples)
    library = Collection([each for each in samples if each.character in getattr(characters, split)])
    if split == "tuning":
        samples = [each for each in samples if each.character not in characters.test]
    jobs = {
        "quality": lambda: quality(library),
        "cascade": lambda: cascade(library, 8 if quick else 1),
        "tegaki": lambda: tegaki(shared, library, samples),
        "held": lambda: held(library),
        "speed": lambda: {size: speed(library, size) for size in (2_100, 100_000)},
    }
    return {
        "split": split,
        "images": len(library.samples),
        "tuned_for_this_model": ranking.shipped_tuning().model == fingerprint(),
        **{part: jobs[part]() for part in parts},
    }


def quality(library: Collection) -> dict:
    small = (np.asarray(Image.fromarray(each.glyph).reduce(2)) for each in library.samples)
    hogs = np.array([hog(each, 9, (8, 8), (2, 2)) for each in small], np.float32)
    hogs /= np.linalg.norm(hogs, axis=1, keepdims=True)
    scores = {
        "default": ranked(library, library, ranking.shipped_tuning()),
        "embedding_alone": library.vectors @ library.vectors.T,
        "hog": hogs @ hogs.T,
    }
    return {name: precisions(library, library, each) for name, each in scores.items()}


def cascade(library: Collection, every: int) -> dict:
    """The character is named with the query's own hand out of the examples, as out of the hits."""
    from inkd.search import cascade

    described = [cascade.describe(each.glyph) for each in library.samples]
    queries, started = Collection(library.samples[::every]), time.process_time()
    scores = np.array([cascade.scores(query, described) for query in described[::every]])
    query_ms = (time.process_time() - started) / len(scores) * 1000
    named = []
    for query, sample, row in zip(described[::every], queries.samples, scores, strict=True):
        others = np.flatnonzero(library.hands != sample.hand)

        def examples_of(character, most, others=others):
            return [described[at] for at in others[library.characters[others] == character][:most]]

        best = library.characters[others[ranking.best(row[others], cascade.NAMING_MATCHES)]]
        named.append(cascade.named(query, best.tolist(), examples_of) == sample.character)
    figures = {"named": round(np.mean(named), 3), "query_ms": round(query_ms, 1)}
    return precisions(queries, library, scores) | figures


def tegaki(shared: Path, library: Collection, samples: list[Sample]) -> dict:
    """Few of its kanji are in the split, so the masters' images of the others are added."""
    written = [
        Sample(
            drawn([np.c_[z.real, z.imag] for z in curves]), folded(label), writer, writer, "", ""
        )
        for writer in ("native", "learner")
        for label, curves in read_glyphs(shared / f"data/ink/tegaki/japanese-{writer}1.jsonl.gz")
    ]
    unseen = set(library.characters)
    wanted = unseen | {each.character for each in written}
    wider = Collection([each for each in samples if each.character in wanted])
    tuning, queries = ranking.shipped_tuning(), Collection(written)

    def against(collection: Collection, characters) -> dict:
        some = queries.where(np.isin(queries.characters, list(characters)))
        return precisions(some, collection, ranked(some, collection, tuning))

    font = font_library()
    return {
        "masters": against(wider, set(wider.characters)),
        "masters_of_unseen_characters": against(wider, unseen),
        "masters_held": held_rates(queries, wider, tuning),
        "font": against(font, set(font.characters)),
        "font_held": held_rates(queries, font, tuning),
    }


def held(library: Collection) -> dict:
    tuning = ranking.shipped_tuning()
    return {
        "masters": held_rates(library, library, tuning),
        "font": held_rates(library, font_library(), tuning),
    }


def speed(real: Collection, size: int) -> dict:
    """Through the store, on one thread. The vectors are the split's own, with noise added."""
    rng, glyph = np.random.default_rng(0), real.samples[0].glyph
    vectors = real.vectors[np.arange(size) % len(real.vectors)] + rng.normal(0, 0.03, (size, WIDTH))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    with TemporaryDirectory() as folder:
        library = Library(Path(folder))
        library.add(Source(Path("/made/up.png"), b"", True), [NewEntry(0, glyph, Labels("永"))])
        with closing(sqlite3.connect(library.path)) as database, database:
            copy = "INSERT INTO entries (source, place, box, character) VALUES (1, ?, 'null', '永')"
            database.executemany(copy, ((id_,) for id_ in range(2, size + 1)))
        library.describe("embedding", fingerprint(), dict(enumerate(map(bytes, vectors), 1)))
        searcher, times = Searcher(library=library), []
        for sample in real.samples[:201]:
            started = time.process_time()
            searcher.search(sample.glyph, 10)
            times.append(1000 * (time.process_time() - started))
        Image.fromarray(255 - glyph).save(query := Path(folder, "query.png"))
        command = [Path(sys.executable).with_name("inkd"), "search", query, "--json"]
        before = sum(getrusage(RUSAGE_CHILDREN)[:2])
        subprocess.run(
            command, env=os.environ | {"INKD_STATE_DIR": folder}, check=True, capture_output=True
        )
        command_s = sum(getrusage(RUSAGE_CHILDREN)[:2]) - before
    p50, p95 = np.percentile(times[1:], [50, 95]).round(1)
    return {
        "p50_ms": p50,
        "p95_ms": p95,
        "open_ms": round(times[0]),
        "command_s": round(command_s, 2),
    }


@click.command(help=__doc__)
@click.option("--split", type=click.Choice(["tuning", "test"]), default="test")
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--quick", is_flag=True, help="The cascade takes an eighth of the queries.")
@click.option("--refit", is_flag=True, help="Fit inkd/search/tuning.json to the shipped model.")
def main(split: str, parts: tuple[str, ...], quick: bool, refit: bool) -> None:
    from benchmarks.search_refit import refitted

    shared = Path(__file__).parents[2] / "shared"
    if refit:
        figures = refitted(shared)._asdict()
        ranking.TUNING_FILE.write_text(json.dumps(figures, indent=1) + "\n")
    else:
        figures = measure(shared, quick, split, parts)
    click.echo(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
