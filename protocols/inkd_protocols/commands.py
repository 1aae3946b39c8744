"""Commands from clients: reading them, and checking each field before anything is changed."""

import math
import reprlib
import struct
from typing import Any, NamedTuple, TypeVar

from inkd_protocols.encoding import load_map
from inkd_protocols.ink import MAX_COORDINATE_MM, SAMPLE_COLUMNS, InkError, Sample, Tool, is_usable
from inkd_protocols.messages import Message

MAX_COMMAND_BYTES = 1 << 20
MAX_NAME_LENGTH = 64

Command = dict[str, Any]
Value = TypeVar("Value")

_SAMPLE = struct.Struct(f"<{SAMPLE_COLUMNS}f")
_KINDS = {str: "a string", bool: "true or false", list: "a list", dict: "a map", int: "an integer"}
_SAMPLE_SHAPE = "points are rows of six numbers: x, y, t, pressure, tilt_x, tilt_y"


class CommandError(InkError):
    """Becomes an `error` message."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class PenCommand(NamedTuple):
    pen: str
    tool: Tool
    up: bool
    cancel: bool
    pointer: bool


def read_command(payload: bytes | str) -> Command:
    if len(payload.encode() if isinstance(payload, str) else payload) > MAX_COMMAND_BYTES:
        raise CommandError("too_large", f"a command is {MAX_COMMAND_BYTES} bytes at most")
    try:
        command = load_map(payload)
    except ValueError as error:
        raise CommandError("malformed", f"not a map in JSON or msgpack: {error}") from None
    reply_to: Any = command.get("id")
    is_number = type(reply_to) in (int, float) and math.isfinite(reply_to)
    is_name = isinstance(reply_to, str) and len(reply_to) <= MAX_NAME_LENGTH
    if not (reply_to is None or is_number or is_name):
        raise CommandError("invalid", "id must be a number or a short string")
    return command


def answer(reply_to: object, error: InkError | None = None) -> Message:
    """To the command with this id."""
    if error is None:
        return {"type": "ok", "id": reply_to}
    code = error.code if isinstance(error, CommandError) else "invalid"
    return {"type": "error", "id": reply_to, "code": code, "message": str(error)}


def field(command: Command, name: str, kind: type[Value], default: Value | None = None) -> Value:
    value = command.get(name, default)
    if not isinstance(value, kind):
        raise CommandError("invalid", f"{name} must be {_KINDS[kind]}, not {reprlib.repr(value)}")
    return value


def pen_fields(command: Command) -> PenCommand:
    pen, tool = field(command, "pen", str, "pen"), command.get("tool", "pen")
    if len(pen) > MAX_NAME_LENGTH:
        raise CommandError("invalid", f"pen is {MAX_NAME_LENGTH} characters at most")
    if tool not in ("pen", "eraser"):
        raise CommandError("invalid", f"tool must be pen or eraser, not {reprlib.repr(tool)}")
    up, cancel = field(command, "up", bool, False), field(command, "cancel", bool, False)
    return PenCommand(pen, tool, up, cancel, field(command, "pointer", bool, False))


def pen_samples(command: Command) -> list[Sample]:
    points = command.get("points", [])
    try:
        if isinstance(points, bytes):
            samples: list[Sample] = list(_SAMPLE.iter_unpack(points))
        else:
            # Adding, unlike float(), refuses a string.
            samples = [
                (x + 0.0, y + 0.0, t + 0.0, pressure + 0.0, tilt_x + 0.0, tilt_y + 0.0)
                for x, y, t, pressure, tilt_x, tilt_y in points
            ]
    except (TypeError, ValueError, struct.error):
        raise CommandError("invalid", _SAMPLE_SHAPE) from None
    for x_mm, y_mm, t_s, _, _, _ in samples:
        if not is_usable(x_mm, y_mm, t_s):
            raise CommandError(
                "invalid",
                f"x={x_mm:g}, y={y_mm:g}, t={t_s:g}: a point must be finite, "
                f"within {MAX_COORDINATE_MM:g} mm of the page, and timed in seconds",
            )
    return samples
