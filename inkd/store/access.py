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

from inkd.store.state import (
    Damaged,
    StoreError,
    check_format,
    damaged,
    is_stored,
    state_folder,
    store_errors,
)

FORMAT = 1
TOKEN_BYTES = 16
# Long enough for a command that only looks whether the lock is held.
LOCK_S = 0.5

Role = Literal["watch", "control"]
ROLES: tuple[Role, ...] = ("watch", "control")

log = logging.getLogger(__name__)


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
        raise damaged(path)
    return Tokens(*values)


def renew_tokens(server: str, roles: Collection[Role]) -> Tokens:
    try:
        tokens = replace(kept_tokens(server), **{role: _new_token() for role in roles})
    except Damaged:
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
            tell_whereabouts(server, whereabouts)
            stack.callback(_remove, path)
        except (OSError, StoreError) as error:
            log.warning("Commands will need --port to find this %s: %s", server, error)
        yield


def tell_whereabouts(server: str, whereabouts: Whereabouts) -> None:
    """From within `known_at`."""
    _write(state_folder() / f"{server}-address.json", asdict(whereabouts))


def whereabouts_of(server: str) -> Whereabouts | None:
    """None unless it runs: after a crash the port may be another program's, and gets no token."""
    path = state_folder() / f"{server}-address.json"
    if not is_stored(path):
        return None
    with store_errors(path), suppress(Timeout), _lock(path).acquire(0):
        return None
    if (stored := _read(path)) is None:
        return None
    return Whereabouts(stored["address"], stored["shared_at"], stored["fingerprint"])


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"), mode=0o600)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _read(path: Path) -> dict[str, Any] | None:
    if not is_stored(path):
        return None
    with store_errors(path):
        text = path.read_bytes()
    try:
        stored: dict[str, Any] = json.loads(text)
        found = int(stored["format"])
    except (ValueError, TypeError, KeyError):
        raise damaged(path) from None
    check_format(path, found, FORMAT)
    return stored


def _write(path: Path, values: dict[str, Any]) -> None:
    """Whole or not at all, and private from its first byte."""
    with store_errors(path):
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
    # Or a power cut could bring back a token that was replaced. Windows cannot open a folder.
    with suppress(OSError), ExitStack() as stack:
        stack.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
        os.fsync(folder)
