"""The enrolled hands, in one database that several processes share.

It keeps each sample's glyph or ink. What a model derives from them is kept beside them, under the
name of its maker, and is made again when the model changes.
"""

import hashlib
import sqlite3
import zlib
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
import numpy as np
from numpy.typing import NDArray

from inkd.glyphs.form import SIZE_PX, Glyph
from inkd.store.names import name_key, tidy_name
from inkd.store.state import (
    StoreError,
    damaged,
    open_database,
    state_folder,
    stored_rows,
    transaction,
)
from inkd_protocols.ink import SAMPLE_COLUMNS, Ink, Stroke

FORMAT_VERSION = 1
MAX_HANDS = 100
MAX_SAMPLES = 2000  # of each hand

Sample = Glyph | Ink
Arrays = Mapping[str, NDArray[Any]]

_TABLES = (
    "CREATE TABLE hands (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL)",
    # With AUTOINCREMENT an id is never used again, so a late description cannot go astray.
    """CREATE TABLE samples (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        hand INTEGER NOT NULL REFERENCES hands ON DELETE CASCADE, digest BLOB NOT NULL,
        is_ink INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (hand, digest))""",
    """CREATE TABLE descriptions (
        sample INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE,
        maker TEXT NOT NULL, data BLOB NOT NULL)""",
    "CREATE TABLE fits (name TEXT PRIMARY KEY, maker TEXT NOT NULL, data BLOB NOT NULL)",
    # Another database has another era.
    "CREATE TABLE era AS SELECT random() AS era",
    *(
        f"""CREATE TRIGGER after_{change} AFTER {change} ON samples
            BEGIN UPDATE era SET era = random(); DELETE FROM fits; END"""
        for change in ("insert", "delete")
    ),
)
_OF_HAND = "hand = (SELECT id FROM hands WHERE key = ?)"


class Enrolment(NamedTuple):
    name: str
    images: int
    inks: int


class Enrolments:
    """Each call opens the database anew, and only `add` makes it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or state_folder()) / "enrolments.sqlite3"

    def era(self) -> int:
        """It changes whenever samples come or go."""
        return int(rows[0][0]) if (rows := self._rows("SELECT era FROM era")) else 0

    def all(self) -> list[Enrolment]:
        query = """SELECT name, sum(NOT is_ink), sum(is_ink)
            FROM hands JOIN samples ON hand = hands.id GROUP BY key ORDER BY key"""
        return [Enrolment(*row) for row in self._rows(query)]

    def add(self, name: str, samples: Sequence[Sample]) -> int:
        """Returns how many were new. If they do not all fit, none is added."""
        key = name_key(name)
        if not samples:
            return 0
        with self._open() as database, transaction(database):
            database.execute(
                "INSERT OR IGNORE INTO hands VALUES (NULL, ?, ?)", (key, tidy_name(name))
            )
            new = database.executemany(
                "INSERT OR IGNORE INTO samples SELECT NULL, id, ?, ?, ? FROM hands WHERE key = ?",
                ((*_stored(sample), key) for sample in samples),
            ).rowcount
            if database.execute("SELECT count(*) FROM hands").fetchone()[0] > MAX_HANDS:
                raise StoreError(f"{MAX_HANDS} hands are enrolled already: forget one first")
            held = database.execute(f"SELECT count(*) FROM samples WHERE {_OF_HAND}", (key,))
            if held.fetchone()[0] > MAX_SAMPLES:
                raise StoreError(f"a hand holds at most {MAX_SAMPLES:,} samples")
            return new

    def forget(self, name: str) -> None:
        with self._open() as database:
            database.execute("DELETE FROM hands WHERE key = ?", (name_key(name),))
            database.execute("VACUUM")

    def samples(self, ids: Sequence[int]) -> dict[int, Sample]:
        """Those that are still there."""
        query = "SELECT id, is_ink, data FROM samples WHERE id IN (SELECT value FROM json_each(?))"
        rows = self._rows(query, str(list(ids)))
        return {id_: _sample(is_ink, self._unpacked(data)) for id_, is_ink, data in rows}

    def descriptions(self, name: str, maker: str) -> dict[int, Arrays | None]:
        """By sample, oldest first. None where `maker` has yet to make it."""
        query = f"""SELECT id, descriptions.data FROM samples
            LEFT JOIN descriptions ON sample = id AND maker = ? WHERE {_OF_HAND} ORDER BY id"""
        rows = self._rows(query, maker, name_key(name))
        return {id_: data and self._unpacked(data) for id_, data in rows}

    def describe(self, maker: str, descriptions: Mapping[int, Arrays]) -> None:
        with self._open() as database, transaction(database):
            database.executemany(
                "REPLACE INTO descriptions SELECT id, ?, ? FROM samples WHERE id = ?",
                ((maker, _packed(arrays), id_) for id_, arrays in descriptions.items()),
            )

    def fit(self, name: str, maker: str) -> Arrays | None:
        """What was fitted to all the samples, if none has come or gone since."""
        rows = self._rows("SELECT data FROM fits WHERE name = ? AND maker = ?", name, maker)
        return self._unpacked(rows[0][0]) if rows else None

    def keep_fit(self, name: str, maker: str, arrays: Arrays, era: int) -> None:
        with self._open() as database:
            query = "REPLACE INTO fits SELECT ?, ?, ? FROM era WHERE era = ?"
            database.execute(query, (name, maker, _packed(arrays), era))

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return open_database(self.path, FORMAT_VERSION, _TABLES)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return stored_rows(self.path, FORMAT_VERSION, _TABLES, query, values)

    def _unpacked(self, data: bytes) -> Arrays:
        try:
            return {
                name: np.frombuffer(values, kind).reshape(shape)
                for name, (kind, shape, values) in msgpack.unpackb(zlib.decompress(data)).items()
            }
        except zlib.error:
            raise damaged(self.path) from None


def _packed(arrays: Arrays) -> bytes:
    plain = {name: (each.dtype.str, each.shape, each.tobytes()) for name, each in arrays.items()}
    return zlib.compress(msgpack.packb(plain), 1)


def _stored(sample: Sample) -> tuple[bytes, bool, bytes]:
    arrays = (
        {str(number): stroke.samples[:, :SAMPLE_COLUMNS] for number, stroke in enumerate(sample)}
        if isinstance(sample, list)
        else {"glyph": sample}
    )
    digest = hashlib.sha256(b"".join(each.tobytes() for each in arrays.values())).digest()
    return digest, isinstance(sample, list), _packed(arrays)


def _sample(is_ink: bool, arrays: Arrays) -> Sample:
    if is_ink:
        return [Stroke(rows.copy()) for rows in arrays.values()]
    return arrays["glyph"].reshape(SIZE_PX, SIZE_PX).copy()
