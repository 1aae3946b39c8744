"""What the readers of ink, labels and mail merges share: a CSV's header, rows and refusals."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = ",;\t| "
_HEADER_WITHIN_LINES = 100
_MAX_HEADER_CHARACTERS = 10_000


def _lines(data: bytes) -> Iterator[str]:
    # Numbers are ASCII, so a title or a note in another encoding does no harm.
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace")


def possible_headers(data: bytes) -> Iterator[tuple[int, str, list[str]]]:
    """Each of the first lines, split in each way: its number, the delimiter and the cells."""
    for number, line in enumerate(islice(_lines(data), _HEADER_WITHIN_LINES), start=1):
        text = line[:_MAX_HEADER_CHARACTERS]
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            yield number, delimiter, cells


def rows_below(data: bytes, line: int, delimiter: str) -> "Reader":
    body = islice(_lines(data), line, None)
    # Strict, or a quote that is never closed would swallow the rows after it.
    return csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)


def plain_name(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.lower()))


def check_line_count(data: bytes, most: int) -> None:
    if max(data.count(b"\n"), data.count(b"\r")) > most:
        raise InkError(f"is over the limit of {most:,} lines; split it")


def check_utf8(data: bytes) -> None:
    """For a table whose words matter. UTF-16 without its mark decodes, but is full of zeros."""
    try:
        if "\0" in data.decode():
            raise UnicodeError
    except UnicodeError:
        raise InkError('is not UTF-8 text; save it as "CSV UTF-8"') from None


def bad_cell(line: int, error: csv.Error) -> InkError:
    return InkError(f"line {line}: a stray quote or an overlong cell ({error})")
