"""Messages as msgpack or JSON, and rows as little-endian float32."""

import base64
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import starmap
from typing import Any, Literal

import msgpack
import numpy as np
import orjson
from numpy.typing import ArrayLike, NDArray

from inkd_protocols.ink import POINT_COLUMNS, InkError
from inkd_protocols.messages import Message

Encoding = Literal["msgpack", "json"]

ROW_FIELDS = ("points", "tail", "raw")
_POINT = struct.Struct(f"<{POINT_COLUMNS}f")
POINT_BYTES = _POINT.size


def pack_rows(rows: ArrayLike) -> bytes:
    return np.asarray(rows, dtype="<f4").tobytes()


def pack_points(points: Iterable[Sequence[float]]) -> bytes:
    """For the few points of a wet-ink message, where making an array would be the main cost."""
    return b"".join(starmap(_POINT.pack, points))


def unpack_rows(packed: bytes, columns: int = POINT_COLUMNS) -> NDArray[np.float32]:
    return np.frombuffer(packed, dtype="<f4").reshape(-1, columns)


def encode(message: Message, encoding: Encoding = "msgpack") -> bytes:
    if encoding == "msgpack":
        packed: bytes = msgpack.packb(message)
        return packed
    rows = {name: unpack_rows(message[name]) for name in ROW_FIELDS if name in message}
    return orjson.dumps({**message, **rows}, _as_base64, orjson.OPT_SERIALIZE_NUMPY)


def load_map(payload: bytes | str) -> dict[str, Any]:
    """Either encoding: no msgpack map begins with a byte that JSON text can begin with."""
    is_msgpack = isinstance(payload, bytes) and payload[:1] >= b"\x80"
    fields = msgpack.unpackb(payload) if is_msgpack else orjson.loads(payload)
    if not isinstance(fields, dict):
        raise ValueError("a message is a map of fields")
    return fields


def decode(payload: bytes | str) -> dict[str, Any]:
    """A message from the daemon, the same whichever encoding it came in. Raises InkError."""
    with readable():
        message = load_map(payload)
        for name in ROW_FIELDS:
            if name in message:
                message[name] = unpack_rows(packed_rows(message[name]))
        if isinstance(message.get("data"), str):
            message["data"] = base64.b64decode(message["data"])
        pictured = {"matches": "matches", "restyle": "styles"}.get(str(message.get("type")))
        for each in message[pictured] if pictured else ():
            if isinstance(each["image"], str):
                each["image"] = base64.b64decode(each["image"])
    return message


def packed_rows(rows: Any) -> bytes:
    """A field of rows from either encoding. Call it within `readable`."""
    if isinstance(rows, bytes):
        return rows
    with np.errstate(over="ignore"):
        array = np.asarray(rows, dtype="<f4")
    if array.size and array.shape[1:] != (POINT_COLUMNS,):
        raise ValueError(f"rows have {POINT_COLUMNS} columns")
    return array.tobytes()


@contextmanager
def readable() -> Iterator[None]:
    """For reading fields that anyone on a broker may have written."""
    try:
        yield
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise InkError(f"not one of inkd's messages: {error!r:.200}") from None


def _as_base64(packed: bytes) -> str:
    return base64.b64encode(packed).decode()
