"""The folder in which inkd keeps things between runs, and the databases in it."""

import errno
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from inkd_protocols.errors import InkError

BUSY_S = 5.0
LOCK_S = 0.5  # for a daemon that has just been killed
SERVICE_FOLDER = Path("/var/lib/inkd")  # the system unit's StateDirectory


class StoreError(InkError):
    """The stored state cannot be read or changed."""


class Damaged(StoreError):
    pass


class TooNew(StoreError):
    pass


class DiskFull(StoreError):
    pass


def state_folder() -> Path:
    """It may not exist yet."""
    if given := _given_folder():
        return Path(given).expanduser().absolute()
    return SERVICE_FOLDER if _owns_service_folder() else platformdirs.user_state_path("inkd")


def misses_service_state() -> bool:
    """Whether a system service keeps state that this user's commands do not reach unasked."""
    return SERVICE_FOLDER.is_dir() and not _given_folder() and not _owns_service_folder()


def _given_folder() -> str:
    # systemd joins several folders with colons.
    return os.environ.get("INKD_STATE_DIR") or os.environ.get("STATE_DIRECTORY", "").split(":")[0]


def _owns_service_folder() -> bool:
    return SERVICE_FOLDER.is_dir() and SERVICE_FOLDER.stat().st_uid == os.geteuid()


@contextmanager
def open_database(
    path: Path, version: int, tables: Sequence[str], busy_s: float = BUSY_S
) -> Iterator[sqlite3.Connection]:
    """A connection that commits each statement. A missing database is made, with `tables`.

    Any failure, within the block too, becomes a StoreError.
    """
    with store_errors(path):
        _make_privately(path)
        with closing(sqlite3.connect(path, timeout=busy_s, isolation_level=None)) as database:
            check_format(path, found := _version(database), version)
            # With FULL, a power cut can bring a rollback journal back, and undo the last change.
            for pragma in ("secure_delete = ON", "foreign_keys = ON", "synchronous = EXTRA"):
                database.execute(f"PRAGMA {pragma}")
            # Or VACUUM would copy the data to the system's temporary folder.
            database.execute("PRAGMA temp_store = MEMORY")
            if not found:
                _create(database, version, tables)
            yield database


def is_stored(path: Path) -> bool:
    with store_errors(path):
        return path.exists()


def stored_rows(
    path: Path,
    version: int,
    tables: Sequence[str],
    query: str,
    values: Sequence[object],
    busy_s: float = BUSY_S,
) -> list[Any]:
    """A missing database has none, and is not made."""
    if not is_stored(path):
        return []
    with open_database(path, version, tables, busy_s) as database:
        return database.execute(query, values).fetchall()


def check_format(path: Path, found: int, known: int) -> None:
    if found > known:
        raise TooNew(f"{path} has format {found}, and this inkd knows {known}: upgrade inkd")


def damaged(path: Path, cause: object = "unreadable contents") -> Damaged:
    return Damaged(f"{path} is damaged ({cause}); move it away to start afresh")


@contextmanager
def store_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = DiskFull if error.errno == errno.ENOSPC else StoreError
        raise kind(f"{path}: {error.strerror}") from error
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
        if code == sqlite3.SQLITE_FULL:
            raise DiskFull(f"{path}: {error}") from error
        # Our statements are fixed, so a plain error means that tables or text are garbled.
        if isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
            raise StoreError(f"{path}: {error}") from error
        raise (damaged(path) if code == sqlite3.SQLITE_ERROR else damaged(path, error)) from error


@contextmanager
def sole_daemon() -> Iterator[None]:
    """Keeps other daemons out of the state folder, until this one ends in whatever way."""
    from filelock import FileLock, Timeout

    folder = state_folder()
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / "daemon.lock", mode=0o600).acquire(LOCK_S))
        except Timeout:
            raise StoreError(
                f"another inkd is already running on the state in {folder}: stop it, "
                "or give this one its own folder with INKD_STATE_DIR"
            ) from None
        except OSError:
            pass  # nor can the journal be written there, and its status will say so
        yield


def _make_privately(path: Path) -> None:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)  # SQLite gives its journals the same mode


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    """All or nothing. It takes the lock first, so that it waits for another process's turn."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        yield


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _create(database: sqlite3.Connection, version: int, tables: Sequence[str]) -> None:
    with transaction(database):
        if not _version(database):  # another process may have been first
            for statement in (*tables, f"PRAGMA user_version = {version}"):
                database.execute(statement)
