"""What a search method derives from each glyph of the library, kept up to date."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from inkd.glyphs.form import Glyph
from inkd.store.library import Library, Method

# Passes a long job's steps through, and may show how far it is. It is told what the job is.
Progress = Callable[[Sequence[Any], str], Iterable[Any]]

BATCH = 128  # glyphs between commits, which is the most that an interruption loses


def silently(steps: Sequence[Any], _: str) -> Iterable[Any]:
    return steps


def in_batches(items: Sequence[int]) -> list[Sequence[int]]:
    return [items[start : start + BATCH] for start in range(0, len(items), BATCH)]


def described(
    library: Library, method: Method, after: int = 0, progress: Progress = silently
) -> dict[int, bytes]:
    """Of each entry newer than `after`. What is missing, or from another model, is made now."""
    maker, describe = _describer(method)
    found = library.descriptions(method, maker, after)
    missing = [id_ for id_, data in found.items() if data is None]
    for ids in progress(in_batches(missing), f"Indexing {len(missing):,} characters"):
        if glyphs := library.glyphs(ids):
            made = dict(zip(glyphs, describe(list(glyphs.values())), strict=True))
            library.describe(method, maker, made)
            found.update(made)
    return {id_: data for id_, data in found.items() if data is not None}


def _describer(method: Method) -> tuple[str, Callable[[list[Glyph]], list[bytes]]]:
    if method == "skeleton":
        from inkd.search import cascade

        return cascade.VERSION, lambda glyphs: list(map(cascade.describe, glyphs))
    from inkd.search.embedding import embed, fingerprint

    return fingerprint(), lambda glyphs: [vector.tobytes() for vector in embed(glyphs)]
