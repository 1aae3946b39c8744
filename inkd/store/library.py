"""The library of characters, in one database that several processes share.

It keeps each character's glyph, so it needs none of the files that it was made from. What the
search methods derive from a glyph is kept beside it, under the name of what made it.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import orjson

from inkd.glyphs.form import SIZE_PX, Glyph
from inkd.store.state import (
    damaged,
    open_database,
    state_folder,
    stored_rows,
    transaction,
)
from inkd_protocols.errors import InkError

FORMAT_VERSION = 1

Method = Literal["embedding", "skeleton"]  # each has a table of its name
Box = tuple[float, float, float, float]

_TABLES = (
    # A path is bytes, because a file's name need not be text.
    """CREATE TABLE sources (
        id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, digest BLOB NOT NULL UNIQUE,
        is_page INTEGER NOT NULL)""",
    # With AUTOINCREMENT an id is never used again, and what is new has the highest.
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE, place INTEGER NOT NULL,
        box TEXT NOT NULL, character TEXT, calligrapher TEXT, script TEXT, work TEXT,
        UNIQUE (source, place))""",
    "CREATE INDEX entries_of_character ON entries (character)",
    """CREATE TABLE glyphs (
        entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE, pixels BLOB NOT NULL)""",
    *(
        f"""CREATE TABLE {method} (
            entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
            maker TEXT NOT NULL, data BLOB NOT NULL)"""
        for method in ("embedding", "skeleton")
    ),
    # While the era lasts, entries have only been added. Another library has another era.
    "CREATE TABLE era AS SELECT random() AS era",
    "CREATE TRIGGER new_era AFTER DELETE ON sources BEGIN UPDATE era SET era = random(); END",
)
_AMONG = "IN (SELECT value FROM json_each(?))"


class Labels(NamedTuple):
    character: str | None = None
    calligrapher: str | None = None
    script: str | None = None
    work: str | None = None

    def over(self, others: "Labels") -> "Labels":
        """These, with `others` where these say nothing."""
        return Labels(*(own or other for own, other in zip(self, others, strict=True)))


class Source(NamedTuple):
    path: Path
    digest: bytes
    is_page: bool


class NewEntry(NamedTuple):
    place: int  # in a page's reading order, or a font's code point
    glyph: Glyph
    labels: Labels = Labels()
    box: Box | None = None


class Entry(NamedTuple):
    id: int
    path: Path
    box: Box | None
    labels: Labels


class Library:
    """Each call opens the database anew, and only adding makes it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or state_folder()) / "library.sqlite3"

    def revision(self) -> tuple[int, int]:
        """The era, and the newest entry's id: 0 if there is none."""
        rows = self._rows("SELECT era, (SELECT coalesce(max(id), 0) FROM entries) FROM era")
        return rows[0] if rows else (0, 0)

    def files(self) -> list[tuple[Path, int]]:
        """Each with its number of characters."""
        query = """SELECT path, (SELECT count(*) FROM entries WHERE source = sources.id)
            FROM sources ORDER BY path"""
        return [(_path(path), count) for path, count in self._rows(query)]

    def source(self, digest: bytes) -> Source | None:
        rows = self._rows("SELECT path, is_page FROM sources WHERE digest = ?", digest)
        return Source(_path(rows[0][0]), digest, bool(rows[0][1])) if rows else None

    def labels_in(self, source: Source) -> dict[int, Labels]:
        """By place."""
        query = """SELECT place, character, calligrapher, script, work FROM entries
            WHERE source = (SELECT id FROM sources WHERE digest = ?) ORDER BY place"""
        return {place: Labels(*labels) for place, *labels in self._rows(query, source.digest)}

    def add(self, source: Source, entries: Sequence[NewEntry] = ()) -> int:
        return self.add_all([(source, entries)])

    def add_all(self, files: Iterable[tuple[Source, Sequence[NewEntry]]]) -> int:
        """Returns how many were new. What a path held before, or another cut of it, goes."""
        with self._open() as database, transaction(database):
            return sum(_enter(database, source, entries) for source, entries in files)

    def relabel(self, source: Source, labels: dict[int, Labels]) -> None:
        with self._open() as database, transaction(database):
            database.executemany(
                """UPDATE entries SET character = ?, calligrapher = ?, script = ?, work = ?
                WHERE place = ? AND source = (SELECT id FROM sources WHERE digest = ?)""",
                ((*new, place, source.digest) for place, new in labels.items()),
            )

    def remove(self, paths: Sequence[Path]) -> None:
        with self._open() as database, transaction(database):
            rows = ((os.fsencode(path),) for path in paths)
            database.executemany("DELETE FROM sources WHERE path = ?", rows)

    def entries(self, ids: Sequence[int]) -> dict[int, Entry]:
        """Those that are still there."""
        query = f"""SELECT entries.id, path, box, character, calligrapher, script, work
            FROM entries JOIN sources ON source = sources.id WHERE entries.id {_AMONG}"""
        return {
            id_: Entry(id_, _path(path), _box(box), Labels(*labels))
            for id_, path, box, *labels in self._rows(query, _json(ids))
        }

    def examples_of(self, character: str, most: int) -> list[int]:
        query = "SELECT id FROM entries WHERE character = ? ORDER BY id LIMIT ?"
        return [id_ for (id_,) in self._rows(query, character, most)]

    def glyphs(self, ids: Sequence[int]) -> dict[int, Glyph]:
        """Those that are still there."""
        rows = self._rows(f"SELECT entry, pixels FROM glyphs WHERE entry {_AMONG}", _json(ids))
        try:
            return {
                id_: np.frombuffer(zlib.decompress(pixels), np.uint8).reshape(SIZE_PX, -1).copy()
                for id_, pixels in rows
            }
        except zlib.error:
            raise damaged(self.path) from None

    def descriptions(self, method: Method, maker: str, after: int) -> dict[int, bytes | None]:
        """Of the entries newer than `after`, in order. None where `maker` has yet to make it."""
        query = f"""SELECT id, data FROM entries LEFT JOIN {method} ON entry = id AND maker = ?
            WHERE id > ? ORDER BY id"""
        return dict(self._rows(query, maker, after))

    def describe(self, method: Method, maker: str, descriptions: dict[int, bytes]) -> None:
        with self._open() as database, transaction(database):
            database.executemany(
                f"REPLACE INTO {method} SELECT id, ?, ? FROM entries WHERE id = ?",
                ((maker, data, id_) for id_, data in descriptions.items()),
            )

    def empty_error(self) -> InkError:
        return InkError(
            f"the library in {self.path.parent} is empty: fill it with `inkd library add`, "
            "from a folder of character images or from a Chinese font file"
        )

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return open_database(self.path, FORMAT_VERSION, _TABLES)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return stored_rows(self.path, FORMAT_VERSION, _TABLES, query, values)


def _enter(database: sqlite3.Connection, source: Source, entries: Sequence[NewEntry]) -> int:
    path = os.fsencode(source.path)
    database.execute(
        "DELETE FROM sources WHERE path = ? AND digest != ? OR digest = ? AND is_page != ?",
        (path, source.digest, source.digest, source.is_page),
    )
    database.execute(
        """INSERT INTO sources (path, digest, is_page) VALUES (?, ?, ?)
        ON CONFLICT (digest) DO UPDATE SET path = excluded.path""",
        (path, source.digest, source.is_page),
    )
    new = 0
    for entry in entries:
        row = database.execute(
            """INSERT OR IGNORE INTO entries
            SELECT NULL, id, ?, ?, ?, ?, ?, ? FROM sources WHERE digest = ?""",
            (entry.place, _json(entry.box), *entry.labels, source.digest),
        )
        if row.rowcount:
            pixels = zlib.compress(entry.glyph.tobytes(), 3)
            database.execute("INSERT INTO glyphs VALUES (?, ?)", (row.lastrowid, pixels))
            new += 1
    return new


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def _json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _box(stored: str) -> Box | None:
    box = orjson.loads(stored)
    return None if box is None else tuple(box)
