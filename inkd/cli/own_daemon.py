"""Reaching the running daemon from a command, wherever it listens and whatever its tokens."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import aiohttp
import click
from yarl import URL

from inkd.cli.command import is_typed
from inkd.daemon.site import local_host
from inkd.store.access import kept_tokens, whereabouts_of
from inkd_protocols.client import Client
from inkd_protocols.errors import InkError

ANSWER_S = 10.0

Answer = TypeVar("Answer")


class NoDaemon(InkError):
    pass


class NoToken(InkError):
    def __init__(self, address: str) -> None:
        super().__init__(
            f"the inkd at {address} is shared, and its tokens are not in this state folder: "
            "run this as its user, with its INKD_STATE_DIR"
        )


@dataclass(frozen=True, slots=True)
class DaemonLink:
    address: str
    token: str | None = field(default=None, repr=False)
    fingerprint: str | None = None
    shared_at: tuple[str, ...] = ()

    def status(self) -> dict[str, Any]:
        async def ask(session: aiohttp.ClientSession) -> dict[str, Any]:
            async with session.get("/health", allow_redirects=False) as response:
                status = await response.json()
            if status == {"online": True}:
                raise NoToken(self.address)
            if not (isinstance(status, dict) and "neatener" in status):
                raise ValueError("another program")
            return status

        return self._talk(ask)

    def command(self, kind: str, *, within_s: float = ANSWER_S, **fields: Any) -> None:
        """Raises CommandError if the daemon refuses."""

        async def tell(session: aiohttp.ClientSession) -> None:
            async with session.ws_connect("/ws?topics=status") as socket:
                await Client(socket).command(kind, **fields)

        self._talk(tell, within_s)

    def session(self) -> aiohttp.ClientSession:
        # Pinned, because a certificate seldom names the loopback address.
        pin = aiohttp.Fingerprint(bytes.fromhex(self.fingerprint)) if self.fingerprint else True
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        connector = aiohttp.TCPConnector(ssl=pin)
        return aiohttp.ClientSession(self.address, connector=connector, headers=headers)

    def _talk(
        self, talk: Callable[[aiohttp.ClientSession], Awaitable[Answer]], within_s: float = ANSWER_S
    ) -> Answer:
        async def main() -> Answer:
            async with self.session() as http, asyncio.timeout(within_s):
                return await talk(http)

        try:
            return asyncio.run(main())
        except InkError:
            raise
        except (aiohttp.ClientError, OSError, ValueError) as error:
            if isinstance(error, aiohttp.ClientResponseError) and error.status == 401:
                raise NoToken(self.address) from None
            raise NoDaemon(
                f"no inkd answers at {self.address}: start `inkd run`, or give its --port"
            ) from None


def own_daemon() -> DaemonLink | None:
    """The one that uses this state folder, if it runs."""
    if (found := whereabouts_of("daemon")) is None:
        return None
    token = kept_tokens("daemon").control if found.shared_at else None
    return DaemonLink(found.address, token, found.fingerprint, tuple(found.shared_at))


def chosen_daemon(host: str, port: int) -> DaemonLink:
    """For a command with `address_options`: our own, unless --host or --port names another."""
    if own := own_daemon():
        hosts = {"localhost", *(URL(each).host for each in (own.address, *own.shared_at))}
        is_elsewhere = is_typed("host") and local_host(host) not in hosts
        is_beside = is_typed("port") and port not in (0, URL(own.address).port)
        if not (is_elsewhere or is_beside):
            return own
    try:
        return DaemonLink(str(URL.build(scheme="http", host=local_host(host), port=port)))
    except ValueError:
        raise click.BadParameter("give a name or an address", param_hint=["--host"]) from None
