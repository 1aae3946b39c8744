"""The stored hands: each writer's latest words, in one database that several processes share.

It has a rollback journal and no WAL, so reading writes nothing and works on a full disk, and what
is deleted is left in no other file.
"""

import difflib
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from inkd.store.names import name_key, tidy_name
from inkd.store.state import (
    BUSY_S,
    StoreError,
    is_stored,
    open_database,
    state_folder,
    stored_rows,
    transaction,
)
from inkd.store.stored_word import StoredWord
from inkd_protocols.errors import InkError

FORMAT_VERSION = 1
# For each writer. The oldest words give way.
MAX_WORDS = 3000
MAX_BYTES = 32 << 20
MAX_WRITERS = 1000

_TABLES = (
    # With AUTOINCREMENT, a writer who is forgotten and then learned again gets another id.
    """CREATE TABLE writers (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
        revision INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE words (
        id INTEGER PRIMARY KEY, writer INTEGER NOT NULL REFERENCES writers ON DELETE CASCADE,
        digest BLOB NOT NULL, unit_mm REAL NOT NULL, shape BLOB NOT NULL,
        UNIQUE (writer, digest))""",
    """CREATE TABLE strokes (
        id TEXT PRIMARY KEY, word INTEGER NOT NULL REFERENCES words ON DELETE CASCADE
        ) WITHOUT ROWID""",
    "CREATE INDEX strokes_of_word ON strokes (word)",
)
_WRITERS = (
    "SELECT id, name, revision, (SELECT count(*) FROM words WHERE writer = writers.id) FROM writers"
)
_DROP_OLDEST = """
    DELETE FROM words WHERE id IN (
        SELECT id FROM (
            SELECT id, count(*) OVER newer AS words, sum(length(shape)) OVER newer AS bytes
            FROM words WHERE writer = ? WINDOW newer AS (ORDER BY id DESC))
        WHERE words > ? OR bytes > ?)"""


class Writer(NamedTuple):
    id: int
    name: str
    revision: int  # rises by one whenever words are added
    words: int


class Writers:
    """Each call opens the database anew, and only `add` makes it."""

    def __init__(self, busy_s: float = BUSY_S) -> None:
        self._busy_s = busy_s
        self.path = state_folder() / "writers.sqlite3"

    def all(self) -> list[Writer]:
        return [Writer(*row) for row in self._rows(f"{_WRITERS} ORDER BY key")]

    def find(self, name: str) -> Writer | None:
        rows = self._rows(f"{_WRITERS} WHERE key = ?", name_key(name))
        return Writer(*rows[0]) if rows else None

    def require(self, name: str) -> Writer:
        if (writer := self.find(name)) is not None:
            return writer
        names = {name_key(other.name): other.name for other in self.all()}
        if close := difflib.get_close_matches(name_key(name), names, n=1, cutoff=0.5):
            raise InkError(f"unknown writer {name!r}: did you mean {names[close[0]]!r}?")
        raise InkError(
            f"unknown writer {name!r} in {self.path.parent}: see `inkd writers list` and "
            "`inkd writers learn`, or set INKD_STATE_DIR to another folder"
        )

    def words(self, writer: Writer) -> list[StoredWord]:
        """Oldest first. A damaged word is left out."""
        query = "SELECT digest, unit_mm, shape FROM words WHERE writer = ? ORDER BY id"
        found = ((digest, StoredWord(*row)) for digest, *row in self._rows(query, writer.id))
        return [word for digest, word in found if word.is_sound(digest)]

    def hand(self, name: str | None) -> list[StoredWord]:
        """Nobody's hand is empty, and an unknown writer's is an InkError."""
        return [] if name is None else self.words(self.require(name))

    def add(self, name: str, words: Sequence[StoredWord], to: Writer | None = None) -> int:
        """Returns how many words were new. One that was there already becomes the newest.

        With `to`, nothing is added if that writer has been forgotten since.
        """
        with self._open() as database, transaction(database):
            writer = to.id if to else _enter(database, name)
            bump = "UPDATE writers SET revision = revision + 1 WHERE id = ? AND key = ?"
            if not database.execute(bump, (writer, name_key(name))).rowcount:
                return 0
            before = _digests(database, writer)
            for word in words[-MAX_WORDS:]:
                row = database.execute(
                    "REPLACE INTO words (writer, digest, unit_mm, shape) VALUES (?, ?, ?, ?)",
                    (writer, word.digest, word.unit_mm, word.shape),
                ).lastrowid
                links = ((stroke_id, row) for stroke_id in word.stroke_ids)
                database.executemany("REPLACE INTO strokes VALUES (?, ?)", links)
            database.execute(_DROP_OLDEST, (writer, MAX_WORDS, MAX_BYTES))
            return len(_digests(database, writer) - before)

    def erase(self, stroke_ids: Collection[str], scrub: bool = False) -> None:
        """Removes the words that these strokes belong to, whoever wrote them."""
        if stroke_ids and is_stored(self.path):
            with self._open() as database:
                with transaction(database):
                    database.executemany(
                        "DELETE FROM words WHERE id = (SELECT word FROM strokes WHERE id = ?)",
                        ((stroke_id,) for stroke_id in stroke_ids),
                    )
                if scrub:
                    database.execute("VACUUM")

    def forget(self, writer: Writer) -> None:
        with self._open() as database:
            database.execute("DELETE FROM writers WHERE id = ?", (writer.id,))
            # Gives the room back, and drops any stale copy in a page that was once rearranged.
            database.execute("VACUUM")

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return open_database(self.path, FORMAT_VERSION, _TABLES, self._busy_s)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return stored_rows(self.path, FORMAT_VERSION, _TABLES, query, values, self._busy_s)


def _enter(database: sqlite3.Connection, name: str) -> int:
    key = name_key(name)
    if row := database.execute("SELECT id FROM writers WHERE key = ?", (key,)).fetchone():
        return int(row[0])
    if database.execute("SELECT count(*) FROM writers").fetchone()[0] >= MAX_WRITERS:
        raise StoreError(f"there are {MAX_WRITERS} writers already: forget one first")
    database.execute("INSERT INTO writers (key, name) VALUES (?, ?)", (key, tidy_name(name)))
    return _enter(database, name)


def _digests(database: sqlite3.Connection, writer: int) -> set[bytes]:
    rows = database.execute("SELECT digest FROM words WHERE writer = ?", (writer,))
    return {digest for (digest,) in rows}
