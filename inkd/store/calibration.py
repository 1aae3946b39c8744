"""What `inkd robot calibrate` measured, and where a plot was broken off, for each kind of robot."""

from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from inkd.store.state import damaged, open_database, state_folder, stored_rows
from inkd_protocols.errors import InkError

FORMAT = 1
_TABLES = [
    f"CREATE TABLE {name} (robot TEXT PRIMARY KEY, fields TEXT NOT NULL)"
    for name in ("calibrations", "bookmarks")
]

Kept = TypeVar("Kept")


class Calibration(NamedTuple):
    settings: dict[str, Any]  # keys of the `[robot]` table
    is_from_home: bool  # if not, its places are measured from the touched origin


class Bookmark(NamedTuple):
    job: str  # a digest of its moves, so that no other job is resumed from here
    sheet: int
    done_s: float  # as the controller confirmed it
    position: tuple[float, float, float] | None = None


def calibration_path() -> Path:
    return state_folder() / "robots.sqlite3"


def calibration_of(kind: str) -> Calibration | None:
    return _read("calibrations", kind, Calibration)


def keep_calibration(kind: str, calibration: Calibration | None) -> None:
    _write("calibrations", kind, calibration)


def check_may_home(kind: str) -> None:
    if (calibration := calibration_of(kind)) and not calibration.is_from_home:
        raise InkError(
            "it was calibrated without homing, so homing would not find the paper: "
            "touch the origin, or calibrate again"
        )


def bookmark_of(kind: str) -> Bookmark | None:
    return _read("bookmarks", kind, Bookmark)


def keep_bookmark(kind: str, bookmark: Bookmark | None) -> None:
    _write("bookmarks", kind, bookmark)


def _read(table: str, kind: str, shape: type[Kept]) -> Kept | None:
    query = f"SELECT fields FROM {table} WHERE robot = ?"
    rows = stored_rows(calibration_path(), FORMAT, _TABLES, query, (kind,))
    try:
        return msgspec.json.decode(rows[0][0], type=shape) if rows else None
    except msgspec.DecodeError:
        raise damaged(calibration_path()) from None


def _write(table: str, kind: str, kept: object) -> None:
    with open_database(calibration_path(), FORMAT, _TABLES) as database:
        if kept is None:
            database.execute(f"DELETE FROM {table} WHERE robot = ?", (kind,))
        else:
            fields = msgspec.json.encode(kept).decode()
            database.execute(f"REPLACE INTO {table} VALUES (?, ?)", (kind, fields))
