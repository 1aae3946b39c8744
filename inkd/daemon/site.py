"""Listening on a host and port, with tokens and TLS. The daemon and the wall both do."""

import asyncio
import errno
import ipaddress
import logging
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import ifaddr
from aiohttp import web
from yarl import URL

from inkd.daemon.gate import ROLE, Gate, is_loopback
from inkd.daemon.tls import fingerprint, load_identity
from inkd.store.access import Tokens, Whereabouts, kept_tokens, known_at
from inkd_protocols.errors import InkError

RENEWAL_S = 1.0
SHUTDOWN_S = 0.5

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
# One address, or port 0 would pick a different port for each of localhost's.
_BOUND = {"localhost": "127.0.0.1"}
_LOCAL = {"0.0.0.0": "127.0.0.1", "::": "::1"}

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Site:
    host: str
    port: int
    tls_cert: Path | None = None
    tls_key: Path | None = None
    public_url: str | None = None
    allow_origin: str | None = None
    # Whose tokens and address these are in the state folder. With None, nothing is kept.
    server: str | None = "daemon"

    @property
    def is_shared(self) -> bool:
        return bool(self.public_url) or not is_loopback(self.host)


Announce = Callable[[Site, Whereabouts, Tokens | None], None]


def local_host(host: str) -> str:
    """How this machine reaches a server that listens on `host`."""
    return (_BOUND | _LOCAL).get(host, host)


@asynccontextmanager
async def listening(app: web.Application, site: Site, announce: Announce) -> AsyncIterator[None]:
    """Serves `app` behind a `Gate`, which gives each request its `ROLE`."""
    tokens = None
    if site.is_shared:
        tokens = kept_tokens(site.server) if site.server else Tokens()
    gate = Gate(tokens, site.public_url, site.allow_origin)
    app.middlewares.insert(0, gate.admit)
    app.on_response_prepare.append(_add_headers)
    app.router.add_get("/access", _access)
    # No access log: addresses hold tokens.
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=SHUTDOWN_S)
    await runner.setup()
    async with AsyncExitStack() as stack:
        stack.push_async_callback(runner.cleanup)
        whereabouts = await _listen(runner, site)
        if site.server:
            stack.enter_context(known_at(site.server, whereabouts))
        if site.server and tokens:
            stack.callback(asyncio.create_task(_follow_renewals(gate, site.server)).cancel)
        announce(site, whereabouts, tokens)
        yield


async def _listen(runner: web.AppRunner, site: Site) -> Whereabouts:
    context = None
    if site.tls_cert:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        load_identity(context, site.tls_cert, site.tls_key)
    host = _BOUND.get(site.host, site.host)
    try:
        await web.TCPSite(runner, host, site.port, ssl_context=context).start()
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno in (errno.EADDRINUSE, errno.EACCES):
            raise InkError(
                f"cannot listen on port {site.port}: {error.strerror}. "
                "Choose another with --port (0 picks a free one)"
            ) from None
        raise InkError(
            f"cannot listen on {host!r}: {error}. "
            "--host is one of this machine's addresses, or 0.0.0.0 for all"
        ) from None

    def address(name: str) -> str:
        scheme = "https" if context else "http"
        return str(URL.build(scheme=scheme, host=name, port=runner.addresses[0][1]))

    shared_at = [site.public_url] if site.public_url else []
    if site.is_shared and not shared_at:
        shared_at = [address(name) for name in _outward_hosts(host)]
    pin = fingerprint(site.tls_cert) if site.tls_cert else None
    return Whereabouts(address(local_host(host)), shared_at, pin)


def _outward_hosts(host: str) -> list[str]:
    if host not in _LOCAL:
        return [host]
    found = [
        ipaddress.ip_address(entry.ip if isinstance(entry.ip, str) else entry.ip[0])
        for adapter in ifaddr.get_adapters()
        for entry in adapter.ips
        if entry.is_IPv6 == (host == "::")
    ]
    return [str(ip) for ip in found if not (ip.is_loopback or ip.is_link_local)] or [_LOCAL[host]]


async def _follow_renewals(gate: Gate, server: str) -> None:
    told = None
    while True:
        await asyncio.sleep(RENEWAL_S)
        try:
            tokens = await asyncio.to_thread(kept_tokens, server)
        except InkError as error:
            if told != (told := str(error)):
                log.error("The present links stay in force: %s", error)
            continue
        if tokens != gate.tokens:
            gate.replace_tokens(tokens)
            log.info("The links were renewed")


async def _access(request: web.Request) -> web.Response:
    """A browser is not told why a websocket was refused, so the viewer asks here."""
    return web.json_response({"role": request[ROLE]})


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
