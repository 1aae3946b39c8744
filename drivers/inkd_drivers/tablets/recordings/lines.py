"""What hid-recorder and evemu text share: lines of `TAG: fields`, among comments."""

import io
from collections.abc import Callable, Iterator

from inkd_drivers.tablets.errors import TabletError
from inkd_protocols.ink import MAX_TIME_S

MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 65_536
MAX_DEVICES = 64
COMMENT = "#"


def tagged_lines(data: bytes) -> Iterator[tuple[str, str]]:
    """Each line's tag and the rest of it. The tag is empty where there is none."""
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise TabletError(f"is over the limit of {MAX_LINES:,} lines; record a shorter piece")
    for line in io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace"):
        line = line.strip()
        if line.startswith(COMMENT):
            yield COMMENT, line[1:]
        elif line[1:2] == ":":
            yield line[0], line[2:]
        else:
            yield "", line


def read_lines(data: bytes, take: Callable[[str, str], None]) -> None:
    """Gives `take` each tag and its text. It raises ValueError for a line that it cannot use."""
    has_events = False
    lines = tagged_lines(data)
    for number, (tag, text) in enumerate(lines, 1):
        try:
            if len(text) > MAX_LINE_LENGTH:
                raise ValueError
            if tag:
                take(tag, text)
            # Above the events, a recorder's prompts and a reporter's words do no harm.
            elif text and has_events:
                raise ValueError
        except TabletError:
            raise
        except ValueError:
            if not data.endswith((b"\n", b"\r")) and next(lines, None) is None:
                return  # the recorder was stopped in mid-line
            line = f"{tag}:{text}" if tag else text
            raise TabletError(f"line {number} is damaged or out of place: {line[:60]!r}") from None
        has_events = has_events or tag == "E"


def check_device_count(count: int) -> None:
    if count > MAX_DEVICES:
        raise TabletError(f"holds more than {MAX_DEVICES} devices; record only the tablet")


def uncommented(text: str) -> str:
    return text.partition(COMMENT)[0]


def seconds(text: str) -> float:
    if not abs(t_s := float(text)) < MAX_TIME_S:
        raise ValueError
    return t_s
