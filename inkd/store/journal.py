"""The journal: every page's raw and neat ink, in one SQLite database in WAL mode.

The daemon adds to it, and any process may read it or delete pages meanwhile.
"""

import contextlib
import itertools
import json
import sqlite3
import time
import zlib
from collections.abc import Collection, Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any

from inkd.store.kept import Batch, Desk, KeptStroke, ListedPage
from inkd.store.state import BUSY_S, StoreError, open_database, state_folder, transaction

FORMAT_VERSION = 1
# A crash may lose revisions that clients have seen, so each start skips this many.
REVISION_LEAP = 1000
_CHECKPOINT_TRIES = 5

_HEADING = """id TEXT NOT NULL, page TEXT NOT NULL REFERENCES pages ON DELETE CASCADE,
    pen TEXT NOT NULL, started REAL NOT NULL, brush TEXT NOT NULL, color TEXT NOT NULL,
    turn INTEGER NOT NULL"""
_TABLES = (
    """CREATE TABLE desk (
        starts INTEGER NOT NULL, page TEXT, writer INTEGER, turn INTEGER NOT NULL)""",
    "INSERT INTO desk VALUES (0, NULL, NULL, 0)",
    """CREATE TABLE pages (
        id TEXT PRIMARY KEY, number INTEGER NOT NULL, width REAL NOT NULL, height REAL NOT NULL)""",
    # Raw ink, written once. SQLite does not notice damage within a value, hence the CRCs.
    f"""CREATE TABLE strokes ({_HEADING},
        place INTEGER NOT NULL, crc INTEGER NOT NULL, samples BLOB NOT NULL, PRIMARY KEY (id))""",
    "CREATE INDEX strokes_of_page ON strokes (page, place, started)",
    """CREATE TABLE shapes (
        id TEXT PRIMARY KEY REFERENCES strokes ON DELETE CASCADE, start INTEGER NOT NULL,
        revision INTEGER NOT NULL, final INTEGER NOT NULL, erased INTEGER NOT NULL,
        crc INTEGER NOT NULL, points BLOB NOT NULL)""",
    # Of strokes whose pen is still down.
    f"CREATE TABLE pieces ({_HEADING}, samples BLOB NOT NULL, points BLOB NOT NULL)",
    """CREATE TABLE steps (
        page TEXT NOT NULL REFERENCES pages ON DELETE CASCADE, kind TEXT NOT NULL,
        strokes TEXT NOT NULL)""",
    "CREATE INDEX steps_of_page ON steps (page)",
)
# A page that was left without ever being written on is no page.
_IS_USED = """(pages.id IS (SELECT page FROM desk)
    OR EXISTS (SELECT 1 FROM strokes WHERE page = pages.id)
    OR EXISTS (SELECT 1 FROM pieces WHERE page = pages.id))"""
_LISTING = f"""
    SELECT pages.id, width, height, count(ink.id), min(started), max(started) FROM pages
    LEFT JOIN (
        SELECT id, page, started FROM strokes JOIN shapes USING (id) WHERE NOT erased
        UNION ALL SELECT DISTINCT id, page, started FROM pieces) AS ink ON ink.page = pages.id
    WHERE {_IS_USED} GROUP BY pages.id ORDER BY number, pages.rowid"""
_STROKES = f"""
    SELECT id, page, pen, started, brush, color, turn, place, samples, points,
        revision + {REVISION_LEAP} * max(? - start, 0), final, erased, strokes.crc, shapes.crc
    FROM strokes JOIN shapes USING (id) WHERE page = ? ORDER BY place"""


def midnight() -> float:
    return datetime.combine(date.today(), datetime.min.time()).timestamp()


def journal_path() -> Path:
    return state_folder() / "journal.sqlite3"


def damaged_copies() -> list[Path]:
    return sorted(state_folder().glob("journal.damaged-*.sqlite3"))


@contextlib.contextmanager
def open_journal(busy_s: float = BUSY_S) -> Iterator["Journal"]:
    with open_database(journal_path(), FORMAT_VERSION, _TABLES, busy_s) as database:
        yield Journal(database)


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.unsound = 0  # strokes that were left out in reading
        self._run = database.execute
        self._database = database

    def desk(self) -> Desk:
        if (row := self._run("SELECT * FROM desk").fetchone()) is None:
            raise sqlite3.DatabaseError("its desk is missing")
        return Desk(*row)

    def numbers(self) -> dict[str, int]:
        return dict(
            self._run(f"SELECT id, number FROM pages WHERE {_IS_USED} ORDER BY number, rowid")
        )

    def pages(self) -> list[ListedPage]:
        return [ListedPage(*row) for row in self._run(_LISTING)]

    def strokes(self, page: str, start: int = 0) -> Iterator[KeptStroke]:
        """In writing order, erased ones too, and last those whose pen was down.

        Their revisions are above any that was published before the daemon's `start`.
        """
        # First, or a stroke that ends meanwhile would be in neither table.
        pieces = self._run("SELECT * FROM pieces WHERE page = ? ORDER BY id, rowid", (page,))
        unended = {key: list(rows) for key, rows in itertools.groupby(pieces, lambda row: row[0])}
        for row in self._run(_STROKES, (start, page)):
            stroke = KeptStroke(*row[:-2])
            unended.pop(stroke.id, None)
            if (_crc(stroke.samples), _crc(stroke.points)) == row[-2:]:
                yield stroke
            else:
                self.unsound += 1
        for rows in unended.values():
            samples, points = (b"".join(row[column] for row in rows) for column in (-2, -1))
            fields: Any = (*rows[0][:-2], None, samples, points, REVISION_LEAP * start)
            yield KeptStroke(*fields)

    def steps(self, page: str) -> Iterator[tuple[str, list[str]]]:
        query = "SELECT kind, strokes FROM steps WHERE page = ? ORDER BY rowid"
        for kind, strokes in self._run(query, (page,)):
            yield kind, strokes.split()

    def use_wal(self) -> None:
        self._run("PRAGMA journal_mode = WAL")
        self._run(f"PRAGMA journal_size_limit = {8 << 20}")

    def check(self) -> None:
        if self._run("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it fails SQLite's check")

    def save(self, batch: Batch, known: Collection[str]) -> set[str]:
        """Returns the `known` pages that have been deleted. Nothing of those is saved."""
        with transaction(self._database):
            missing = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM pages)"
            gone = {page for (page,) in self._run(missing, (json.dumps(list(known)),))}
            written, revised, pieces = (
                [stroke for stroke in strokes if stroke.page not in gone]
                for strokes in (batch.written, batch.revised, batch.pieces)
            )
            self._each(
                """INSERT INTO pages VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
                SET width = max(width, excluded.width), height = max(height, excluded.height)""",
                [page for page in batch.pages if page[0] not in gone],
            )
            self._each(
                "INSERT OR IGNORE INTO strokes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(*stroke[:8], _crc(stroke.samples), stroke.samples) for stroke in written],
            )
            self._each(
                "REPLACE INTO shapes VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    (s.id, batch.desk.start, *s[-3:], _crc(s.points), s.points)
                    for s in written + revised
                ],
            )
            self._each(
                "INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(*piece[:7], piece.samples, piece.points) for piece in pieces],
            )
            self._run(
                "DELETE FROM pieces WHERE EXISTS (SELECT 1 FROM strokes WHERE id = pieces.id)"
            )
            self._each("DELETE FROM pieces WHERE id = ?", [(key,) for key in batch.withdrawn])
            self._each(
                "INSERT INTO steps VALUES (?, ?, ?)",
                [
                    (page, kind, " ".join(stroke.heading["stroke"] for stroke in strokes))
                    for page, kind, strokes in batch.steps
                    if page not in gone
                ],
            )
            if batch.desk.page not in gone and batch.desk != self.desk():
                self._run("UPDATE desk SET starts = ?, page = ?, writer = ?, turn = ?", batch.desk)
        return gone

    def stroke_ids(self, page: str) -> list[str]:
        return [key for (key,) in self._run("SELECT id FROM strokes WHERE page = ?", (page,))]

    def delete(self, pages: Collection[str]) -> None:
        """Follow it with `scrub`."""
        with transaction(self._database):
            self._each("DELETE FROM pages WHERE id = ?", [(page,) for page in pages])
            self._run("UPDATE desk SET page = NULL WHERE page NOT IN (SELECT id FROM pages)")

    def scrub(self) -> None:
        """Leaves no stale copy of what was deleted, in the database or its WAL."""
        # The copy that VACUUM makes may be too large for memory, and is to stay in our folder.
        folder = str(state_folder()).replace("'", "''")
        self._run("PRAGMA temp_store = FILE")
        self._run(f"PRAGMA temp_store_directory = '{folder}'")
        try:
            self._run("VACUUM")
        except sqlite3.OperationalError as error:
            raise StoreError(f"{journal_path()} could not be rewritten: {error}") from error
        finally:
            # A checkpoint does not wait for another that is under way, as the daemon's may be.
            is_emptied = any(map(self._empties_wal, range(_CHECKPOINT_TRIES)))
        if not is_emptied:
            raise StoreError("another program is reading the journal")

    def _empties_wal(self, tries: int) -> bool:
        time.sleep(0.2 * tries)
        return not self._run("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def salvage(self, damaged: Path) -> None:
        """Copies what can still be read, so that one bad sector costs few pages."""
        with contextlib.suppress(sqlite3.DatabaseError):
            self._run("ATTACH ? AS old", (str(damaged),))
            try:
                self._run("INSERT INTO pages SELECT * FROM old.pages")
                pages = self._run("SELECT id FROM pages").fetchall()
                for (page,), copy in itertools.product(pages, _COPIES):
                    with contextlib.suppress(sqlite3.DatabaseError):
                        self._run(copy, (page,))
                self._run("UPDATE desk SET starts = (SELECT ifnull(max(start), 0) + 1 FROM shapes)")
                self._run(
                    """UPDATE desk SET (starts, page, writer, turn) = (SELECT * FROM old.desk)"""
                )
            finally:
                self._run("DETACH old")

    def _each(self, statement: str, rows: list[Any]) -> None:
        if rows:
            self._database.executemany(statement, rows)


_COPIES = (
    "INSERT INTO strokes SELECT * FROM old.strokes WHERE page = ?",
    """INSERT INTO shapes SELECT * FROM old.shapes
    WHERE id IN (SELECT id FROM main.strokes WHERE page = ?)""",
    "INSERT INTO pieces SELECT * FROM old.pieces WHERE page = ? ORDER BY rowid",
    "INSERT INTO steps SELECT * FROM old.steps WHERE page = ? ORDER BY rowid",
)


def _crc(value: object) -> int | None:
    return zlib.crc32(value) if isinstance(value, bytes) else None
