"""What a request's query asks for. A value that is not known gets HTTP 400, and the right ones."""

from collections.abc import Collection

from aiohttp import web

from inkd.known import check_known
from inkd_protocols.errors import InkError

_FLAGS = {"0": False, "false": False, "1": True, "true": True}


def known(value: str, choices: Collection[str], what: str) -> str:
    try:
        check_known(value, choices, what)
    except InkError as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    return value


def flag(request: web.Request, name: str) -> bool:
    return _FLAGS[known(request.query.get(name, "0"), _FLAGS, f"value of {name}")]
