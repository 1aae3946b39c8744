"""Listening on a host and port, with tokens and TLS. The daemon and the wall both do."""

import asyncio
import errno
import ipaddress
import logging
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import ifaddr
from aiohttp import web
from yarl import URL

from inkd.daemon.gate import ROLE, Gate, is_loopback
from inkd.daemon.tls import fingerprint, load_identity
from inkd.store.access import Tokens, Whereabouts, kept_tokens, known_at, tell_whereabouts
from inkd_protocols.errors import InkError

RENEWAL_S = 1.0
SHUTDOWN_S = 0.5
# A browser opens six connections for the viewer's files, and aiohttp would keep each for an hour.
IDLE_S = 5.0
NETWORKS_S = 5.0
VIEWER = Path(__file__).parent / "viewer"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'self'",
    # Or any web page could show /export.png, since an image is asked for with no Origin.
    "Cross-Origin-Resource-Policy": "same-origin",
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
    """Serves `app` and the viewer's files behind a `Gate`, which gives each request its `ROLE`."""
    tokens = None
    if site.is_shared:
        tokens = kept_tokens(site.server) if site.server else Tokens()
    gate = Gate(tokens, site.public_url, site.allow_origin)
    app.middlewares.insert(0, gate.admit)
    app.on_response_prepare.append(_add_headers)
    app.router.add_get("/access", _access)
    app.router.add_static("/viewer/", VIEWER)
    # No access log: addresses hold tokens.
    runner = web.AppRunner(
        app, access_log=None, keepalive_timeout=IDLE_S, shutdown_timeout=SHUTDOWN_S
    )
    await runner.setup()
    async with AsyncExitStack() as stack:
        stack.push_async_callback(runner.cleanup)
        whereabouts = await _listen(runner, site)
        if site.server:
            stack.enter_context(known_at(site.server, whereabouts))
        if site.server and tokens:
            stack.callback(asyncio.create_task(_follow_renewals(gate, site.server)).cancel)
        if site.server and site.host in _LOCAL and not site.public_url:
            stack.callback(asyncio.create_task(_follow_networks(site, whereabouts)).cancel)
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

    scheme, port = "https" if context else "http", runner.addresses[0][1]
    address = URL.build(scheme=scheme, host=local_host(host), port=port)
    pin = fingerprint(site.tls_cert) if site.tls_cert else None
    return Whereabouts(str(address), _shared_at(site, address), pin)


def _shared_at(site: Site, address: URL) -> list[str]:
    if site.public_url:
        return [site.public_url]
    hosts = _outward_hosts(site.host) if site.is_shared else []
    return [str(address.with_host(host)) for host in hosts]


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


async def _follow_networks(site: Site, told: Whereabouts) -> None:
    """For `inkd links`. At boot there may be no network yet, and a laptop moves between them."""
    assert site.server is not None
    while True:
        await asyncio.sleep(NETWORKS_S)
        present = replace(told, shared_at=_shared_at(site, URL(told.address)))
        if present != told:
            with suppress(InkError):
                await asyncio.to_thread(tell_whereabouts, site.server, present)
                told = present
                log.info("Now shared at %s", told.shared_at[0])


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
