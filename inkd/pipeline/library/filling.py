"""Filling the library from images, ink files and fonts, and taking files out of it."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inkd.formats.labels_csv import Row
from inkd.formats.registry import DECODERS
from inkd.formats.unpack import check_size
from inkd.glyphs.font import FONT_SUFFIXES, Font
from inkd.pipeline.library.index import BATCH, Progress, described, in_batches, silently
from inkd.pipeline.library.labels import TABLE_NAME, Labeller, characters_in, labels_of, shown
from inkd.pipeline.writing import PICTURE_SUFFIXES, read_characters
from inkd.store.library import Labels, Library, NewEntry, Source
from inkd_protocols.errors import InkError

# In a folder, a .txt, .xml or .dat file is seldom ink. It is read if it is named.
_SUFFIXES = {*PICTURE_SUFFIXES, *FONT_SUFFIXES, *DECODERS} - {".txt", ".xml", ".dat"}
# The first levels of the national character sets, as ranges of their codes.
_COMMON = {
    "gb2312": (b"\xb0\xa1", b"\xd7\xf9"),
    "big5": (b"\xa4\x40", b"\xc6\x7e"),
    "euc_jp": (b"\xb0\xa1", b"\xcf\xd3"),
}


class Added(NamedTuple):
    characters: int  # that the library has from the file
    new: int
    remarks: list[str]


class Addition:
    """One run of adding: `add` each of `files`, and then `index`."""

    def __init__(
        self,
        paths: Iterable[str | Path],
        *,
        page: bool = False,
        rare: bool = False,
        progress: Progress = silently,
    ) -> None:
        self.library = Library()
        self.library.revision()  # a store that cannot be used fails once, before any work
        self._page, self._rare, self._progress = page, rare, progress
        self._labeller = Labeller()
        self._failures: dict[Path, str] = {}
        self._roots: dict[Path, Path] = {}
        self._unsaved: dict[bytes, tuple[Source, list[NewEntry]]] = {}
        self._rows: dict[Path, Row | None] = {}
        for path in map(_given, paths):
            is_folder = os.path.isdir(path)  # noqa: PTH112  (Path.is_dir raises if it may not look)
            root = _absolute(path if is_folder else path.parent)
            for file in self._walk(path) if is_folder else [path]:
                if file.name.lower() != TABLE_NAME or not os.path.isfile(file):  # noqa: PTH113
                    self._roots.setdefault(file, root)
                    self._rows[file] = self._labeller.row_of(_absolute(file), self._roots[file])
        self._failures |= self._labeller.failures
        self.files = list(map(str, self._failures | self._roots))

    def add(self, name: str) -> Added:
        """Raises InkError with the file and the cause."""
        file = Path(name)
        if file in self._failures:
            raise InkError(self._failures[file])
        path, row = _absolute(file), self._rows[file]
        labels = labels_of(row or {}, path, self._roots[file])
        kind = (row or {}).get("kind", "").lower()
        is_page = kind == "page" or (self._page and kind != "character")
        is_font = path.suffix.lower() in FONT_SUFFIXES
        source = Source(path, _digest(file), is_page and not is_font)
        remarks = [f"{TABLE_NAME} has no row for it, or two that differ"] if row is None else []

        unsaved = sum(len(entries) for _, entries in self._unsaved.values())
        if source.digest in self._unsaved or unsaved >= BATCH:
            self.save()
        known = self.library.source(source.digest)
        is_copy = known is not None and known.path != path and _still_holds(known)
        if known:
            # Forgetting --page must not turn a page's characters into one.
            source = source._replace(is_page=source.is_page or known.is_page)
            if is_copy:
                remarks.append(f"is a copy of {known.path}, which the library has")
                self.library.remove([path])
                source = source._replace(path=known.path)
            elif known.path != path:
                self.library.add(known._replace(path=path))
        if is_font:
            return self._add_font(file, source, labels)
        if known is None or source.is_page != known.is_page:
            characters = read_characters(file, page=source.is_page)
            entries = [
                NewEntry(place, character.glyph, each, character.box if source.is_page else None)
                for place, (character, each) in enumerate(
                    zip(characters, _each(labels, source, len(characters)), strict=True)
                )
            ]
            remarks += dict.fromkeys(said for each in characters for said in each.remarks)
            self._unsaved[source.digest] = source, entries
            return Added(len(entries), len(entries), remarks)

        old = self.library.labels_in(source)
        merged = {
            place: old[place].over(new) if is_copy else new.over(old[place])
            for place, new in zip(old, _each(labels, source, len(old)), strict=True)
        }
        if merged != old:
            self.library.relabel(source, merged)
        return Added(len(old), 0, remarks)

    def save(self) -> None:
        """Files are stored in batches, as a commit waits for the disk longer than a file takes."""
        if self._unsaved:
            self.library.add_all(self._unsaved.values())
            self._unsaved.clear()

    def index(self) -> int:
        """Makes the vectors that a search would otherwise wait for. Returns the library's size."""
        self.save()
        return len(described(self.library, "embedding", progress=self._progress))

    def _add_font(self, file: Path, source: Source, labels: Labels) -> Added:
        font, had = Font(file), self.library.labels_in(source)
        if not font.characters:
            raise InkError(f"{file}: this font has no Chinese characters")
        common = list(filter(is_common, font.characters))
        wanted = font.characters if self._rare or not common else common
        codes = [code for code in map(ord, wanted) if code not in had]
        labels, new = labels.over(Labels(work=shown(file.stem))), 0
        for batch in self._progress(in_batches(codes), f"Drawing {len(codes):,} characters"):
            entries = []
            for code in batch:
                with suppress(InkError):  # counted below
                    glyph = font.glyph(chr(code))
                    entries.append(NewEntry(code, glyph, labels._replace(character=chr(code))))
            new += self.library.add(source, entries)
        remarks = [f"{len(codes) - new} characters cannot be drawn"] if new < len(codes) else []
        if rest := len(font.characters) - len(had) - len(codes):
            remarks.append(f"--all would add {rest:,} rarer characters")
        return Added(len(had) + new, new, remarks)

    def _walk(self, folder: Path) -> Iterator[Path]:
        def note(error: OSError) -> None:
            self._failures[Path(error.filename)] = f"{error.filename}: {error.strerror}"

        is_empty = True
        for inside, folders, names in os.walk(folder, onerror=note):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(names):
                suffix = Path(name.lower().removesuffix(".gz")).suffix
                if suffix in _SUFFIXES and not name.startswith(".") and name.lower() != TABLE_NAME:
                    is_empty = False
                    yield Path(inside, name)
        if is_empty:
            self._failures.setdefault(
                folder, f"{folder}: there is no image, ink file or font in it"
            )


def remove(path: str | Path) -> int:
    """Takes out a file, or all under a folder, even if it is gone. Returns how many characters."""
    library, target = Library(), _absolute(_given(path))
    files = {file: count for file, count in library.files() if file.is_relative_to(target)}
    if not files:
        raise InkError(f"{path}: is not in the library; see `inkd library list`")
    library.remove(list(files))
    return sum(files.values())


def _each(labels: Labels, source: Source, count: int) -> list[Labels]:
    """A page's text labels its characters only if it has just as many."""
    if not source.is_page:
        return [labels] * count
    text = characters_in(labels.character)
    return [
        labels._replace(character=text[at] if len(text) == count else None) for at in range(count)
    ]


def _given(path: str | Path) -> Path:
    if path == "":  # as from an unset variable. It would mean all of the current folder
        raise InkError("a path is empty; the current folder is .")
    return Path(path)


def _absolute(path: Path) -> Path:
    """A link keeps the name that the user knows it by."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _digest(file: Path) -> bytes:
    try:
        check_size(file.stat().st_size)
        if not file.is_file():
            raise InkError("is not a plain file")
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").digest()
    except OSError as error:
        raise InkError(f"{file}: cannot be read: {error.strerror}") from None
    except InkError as error:
        raise InkError(f"{file}: {error}") from None


def _still_holds(source: Source) -> bool:
    try:
        return _digest(source.path) == source.digest
    except InkError:
        return False


def is_common(character: str) -> bool:
    return any(
        low <= character.encode(name, "ignore") <= high for name, (low, high) in _COMMON.items()
    )
