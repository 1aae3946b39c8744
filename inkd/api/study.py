"""The script, the library and the hand of calligraphy."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.pipeline.authorship import Identity, Listed
    from inkd.pipeline.authorship_hand import Verdict
    from inkd.pipeline.library.filling import Added
    from inkd.pipeline.library.searching import Found
    from inkd.pipeline.styling import WorkStyle
    from inkd.store.library import Method
    from inkd_protocols.ink import Ink


def style_of(*sources: str | Path | Ink, page: bool = False) -> WorkStyle:
    """As `inkd style --together`: the `script`, `probabilities` and `features` of one work."""
    from inkd.pipeline import styling

    return styling.style_in(sources, page=page)


def find(
    source: str | Path | Ink,
    *,
    top: int = 10,
    method: Method = "embedding",
    page: bool = False,
    picture: str | Path | None = None,
) -> list[Found]:
    """As `inkd search`: a result for the character, or for each on the `page`."""
    from inkd.pipeline.library.searching import found_in

    results = found_in(source, top, method, page)
    if picture is not None:
        from inkd.pipeline.library.sheet import write_sheet
        from inkd.pipeline.writing import characters_of, read_characters
        from inkd.store.library import Library

        _spare([source], Path(picture))
        if isinstance(source, str | Path):
            queries = read_characters(source, page=page)
        else:
            queries = characters_of(source, page=page)
        glyphs = (query.glyph for query in queries)
        write_sheet(list(zip(glyphs, results, strict=True)), Library(), Path(picture))
    return results


def add_to_library(
    *paths: str | Path, page: bool = False, rare: bool = False
) -> dict[str, Added | InkError]:
    """As `inkd library add`, where `rare` is --all. Gives what came of each file, or its error."""
    from inkd.pipeline.library.filling import Addition

    addition = Addition(paths, page=page, rare=rare)
    results: dict[str, Added | InkError] = {}
    for file in addition.files:
        try:
            results[file] = addition.add(file)
        except InkError as error:
            results[file] = error
    addition.index()
    return results


def remove_from_library(path: str | Path) -> int:
    """Takes out a file, or all under a folder. Returns the number of characters."""
    from inkd.pipeline.library.filling import remove

    return remove(path)


def enroll(name: str, *sources: str | Path | Ink, page: bool = False) -> int:
    """As `inkd enroll`, but adds nothing if a source fails.

    Returns how many samples were new.
    """
    from inkd.pipeline.authorship import Hands
    from inkd.pipeline.authorship_samples import samples_in

    known = Hands()
    new = known.add(name, [each for source in sources for each in samples_in(source, page=page)[0]])
    known.prepare()
    return new


def identify(*sources: str | Path | Ink, page: bool = False) -> Identity:
    """As `inkd identify --together`: the `name`, or None, and the `scores` of one work."""
    from inkd.pipeline.authorship import Hands

    known = Hands()
    return known.identify(known.work_in(sources, page=page))


def verify(
    name: str, *sources: str | Path | Ink, page: bool = False, picture: str | Path | None = None
) -> Verdict:
    """As `inkd verify --together`: whether one work is `genuine`, its `score` and `reasons`."""
    from inkd.pipeline.authorship import Hands
    from inkd.pipeline.authorship_sheet import write_sheet

    known = Hands()
    verdict = known.verify(name, work := known.work_in(sources, page=page))
    if picture is not None:
        _spare(sources, Path(picture))
        write_sheet(known, name, work, verdict, Path(picture))
    return verdict


def hands() -> list[Listed]:
    """As `inkd hands list`."""
    from inkd.pipeline.authorship import Hands

    return Hands().listed()


def forget_hand(name: str) -> None:
    """As `inkd hands forget`."""
    from inkd.pipeline.authorship import Hands

    Hands().forget(name)


def _spare(sources: Iterable[str | Path | Ink], picture: Path) -> None:
    files = (source for source in sources if isinstance(source, str | Path))
    if picture.exists() and any(map(picture.samefile, files)):
        raise InkError(f"{picture} would replace an input; choose another name")
