"""The tokens of a server ("daemon" or "wall"), and where it listens while it runs."""

import json
import logging
import os
import re
import secrets
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from inkd.store.state import StoreError, state_folder

FORMAT = 1
TOKEN_BYTES = 16
# Long enough for a command that only looks whether the lock is held.
LOCK_S = 0.5

Role = Literal["watch", "control"]
ROLES: tuple[Role, ...] = ("watch", "control")

log = logging.getLogger(__name__)


class DamagedFile(StoreError):
    pass


def _new_token() -> str:
    return secrets.token_hex(TOKEN_BYTES)


@dataclass(frozen=True, slots=True)
class Tokens:
    watch: str = field(default_factory=_new_token, repr=False)
    control: str = field(default_factory=_new_token, repr=False)

    def role_of(self, token: str) -> Role | None:
        given = token.encode(errors="replace")
        matches = [r for r in ROLES if secrets.compare_digest(given, getattr(self, r).encode())]
        return matches[0] if matches else None


@dataclass(frozen=True, slots=True)
class Whereabouts:
    address: str  # for this machine
    shared_at: list[str]  # for others, the likeliest first; empty if no token is needed
    fingerprint: str | None  # the certificate's SHA-256


def kept_tokens(server: str) -> Tokens:
    """They are made if there are none."""
    path = state_folder() / f"{server}-tokens.json"
    if (stored := _read(path)) is None:
        _write(path, asdict(tokens := Tokens()))
        return tokens
    values = [str(stored.get(role)) for role in ROLES]
    if len(set(values)) < len(ROLES) or not all(re.fullmatch("[0-9a-f]{32,}", v) for v in values):
        raise _damage(path)
    return Tokens(*values)


def renew_tokens(server: str, roles: Collection[Role]) -> Tokens:
    try:
        tokens = replace(kept_tokens(server), **{role: _new_token() for role in roles})
    except DamagedFile:
        tokens = Tokens()
    _write(state_folder() / f"{server}-tokens.json", asdict(tokens))
    return tokens


@contextmanager
def known_at(server: str, whereabouts: Whereabouts) -> Iterator[None]:
    """Lets commands find this process. It serves even if they cannot, as on a full disk."""
    path = state_folder() / f"{server}-address.json"
    with ExitStack() as stack:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(_lock(path).acquire(LOCK_S))
            path.unlink(missing_ok=True)
            _write(path, asdict(whereabouts))
            stack.callback(_remove, path)
        except (OSError, StoreError) as error:
            log.warning("Commands will need --port to find this %s: %s", server, error)
        yield


def whereabouts_of(server: str) -> Whereabouts | None:
    """None unless it runs: after a crash the port may be another program's, and gets no token."""
    path = state_folder() / f"{server}-address.json"
    if (stored := _read(path)) is None:
        return None
    try:
        with _lock(path).acquire(0):
            return None
    except Timeout:
        return Whereabouts(stored["address"], stored["shared_at"], stored["fingerprint"])
    except OSError as error:
        raise StoreError(f"{error.filename}: {error.strerror}") from error


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"), mode=0o600)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _damage(path: Path) -> DamagedFile:
    return DamagedFile(f"{path} is damaged; remove it, and a new one is made")


def _read(path: Path) -> dict[str, Any] | None:
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = stored["format"] > FORMAT
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError):
        raise _damage(path) from None
    if is_newer:
        raise StoreError(
            f"{path} has format {stored['format']}, and this inkd knows {FORMAT}: upgrade inkd"
        )
    return stored


def _write(path: Path, values: dict[str, Any]) -> None:
    """Whole or not at all, and private from its first byte."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".part")
        try:
            with os.fdopen(descriptor, "w") as file:
                json.dump({"format": FORMAT, **values}, file)
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(path)
        finally:
            _remove(Path(draft))
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}") from error
