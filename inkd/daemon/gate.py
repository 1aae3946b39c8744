"""Who may ask for what. A route that is not named here needs the control token."""

import ipaddress
import re

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from inkd.store.access import Role, Tokens

ROLE = web.RequestKey[Role | None]("role")
# One document, which dresses itself by its path.
PAGES = ("/", "/overlay", "/stage")

# The viewer's code is the same everywhere, and /health says little without a token.
_PUBLIC_ROUTES = frozenset({"/viewer", "/health", "/robot/stop"})
_WATCH_ROUTES = frozenset({*PAGES, "/ws", "/access", "/metrics"})
_PROXY_HEADERS = (hdrs.FORWARDED, hdrs.X_FORWARDED_FOR, hdrs.X_FORWARDED_HOST, "X-Real-IP")
_CHALLENGE = {hdrs.WWW_AUTHENTICATE: 'Bearer realm="inkd"'}
_NO_TOKEN = "This page is private. Open the whole link that you were given."
_WRONG_TOKEN = "This link is wrong, or has been replaced. Ask for a new one."


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def is_from_this_machine(request: web.Request) -> bool:
    """Not through a proxy, whose visitors come from loopback too."""
    host = request.headers.get(hdrs.HOST, "").lower()
    origin = request.headers.get(hdrs.ORIGIN, host).rpartition("/")[2]
    names = (request.remote or "", _name_in(host), _name_in(origin))
    return all(map(is_loopback, names)) and not _is_proxied(request)


class Gate:
    """With tokens, loopback needs them too: a reverse proxy's visitors all come from there."""

    def __init__(
        self, tokens: Tokens | None, public_url: str | None, allow_origin: str | None
    ) -> None:
        self.tokens = tokens
        self._public_url = public_url
        self._allowed_origins = [allow_origin] if allow_origin else []
        self._admitted: dict[int, web.Request] = {}

    def replace_tokens(self, tokens: Tokens) -> None:
        """Also cuts off whoever came in with a token that no longer holds."""
        self.tokens = tokens
        for request in self._admitted.values():
            if self._role(request) != request[ROLE] and request.transport:
                request.transport.abort()

    @web.middleware
    async def admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._check_site(request)
        role = request[ROLE] = self._role(request)
        resource = request.match_info.route.resource
        route = resource.canonical if resource else None
        if role is None and route in PAGES:
            # The empty viewer explains the refusal, or has the token from before a reload.
            page = await handler(request)
            page.set_status(web.HTTPUnauthorized.status_code)
            page.headers.update(_CHALLENGE)
            return page
        if role is None and (_token(request) or route not in _PUBLIC_ROUTES):
            reason = _WRONG_TOKEN if _token(request) else _NO_TOKEN
            raise web.HTTPUnauthorized(text=reason, headers=_CHALLENGE)
        if role == "watch" and route not in _PUBLIC_ROUTES | _WATCH_ROUTES:
            raise web.HTTPForbidden(text="This link is only for watching.")
        self._admitted[id(request)] = request
        try:
            return await handler(request)
        finally:
            del self._admitted[id(request)]

    def _role(self, request: web.Request) -> Role | None:
        return self.tokens.role_of(_token(request)) if self.tokens else "control"

    def _check_site(self, request: web.Request) -> None:
        """Any web page may open a websocket to loopback, or rebind its own name to it.

        With tokens any name will do: they are never cookies, so a rebound page has none.
        """
        host = request.headers.get(hdrs.HOST, "").lower()
        origins = [f"{request.scheme}://{host}", *self._allowed_origins]
        if self.tokens:
            origins += [f"https://{host}", self._public_url or origins[0]]
        elif not is_loopback(_name_in(host)) or _is_proxied(request):
            raise web.HTTPForbidden(
                text="inkd answers only to localhost and loopback addresses. "
                "To share it, give --host, or --public-url behind a proxy"
            )
        if request.headers.get(hdrs.ORIGIN, origins[0]).lower() not in origins:
            raise web.HTTPForbidden(
                text="inkd answers only to pages that it serves itself, or of --allow-origin"
            )


def _is_proxied(request: web.Request) -> bool:
    return any(header in request.headers for header in _PROXY_HEADERS)


def _token(request: web.Request) -> str:
    scheme, _, token = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else request.query.get("token", "")


def _name_in(host: str) -> str:
    """Empty unless it is a name or an address, and perhaps a port."""
    parts = re.fullmatch(r"(?:\[([0-9a-f]*:[0-9a-f:.]*)\]|([a-z0-9.-]+))(?::[0-9]*)?", host)
    return parts[1] or parts[2] if parts else ""
