"""A template filled in from each row of a CSV, such as a list of addresses."""

import csv
import re
import reprlib
import unicodedata
from typing import NamedTuple

from inkd.formats.csv_text import bad_cell, check_utf8, plain_name, possible_headers, rows_below
from inkd_protocols.errors import InkError

MAX_ROWS = 1000
MAX_BYTES = 5_000_000

# Not str.format, for which a name such as {a.b} is code.
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_KEPT_AS_TEXT = re.compile(r'^="([^"]*)"$')  # how leading zeros are kept from a spreadsheet


class Filled(NamedTuple):
    line: int  # in the file
    title: str  # the first of the template's cells that is not empty
    text: str


def columns_named(template: str) -> list[str]:
    names = [match[1] for match in _FIELD.finditer(template) if match[1] is not None]
    if not names or not all(map(_key, names)):
        raise InkError("with a CSV, the text names its columns in braces, as in 'Dear {name}'")
    return list(dict.fromkeys(map(_key, names)))


def merged(template: str, data: bytes, most_characters: int) -> list[Filled]:
    """The InkError leaves naming the file to the caller."""
    names = columns_named(template)
    if len(data) > MAX_BYTES:
        raise InkError(f"is over the limit of {MAX_BYTES // 10**6} MB")
    check_utf8(data)
    top, delimiter, header = _find_header(data, names)
    reader, found, line = rows_below(data, top, delimiter), list[Filled](), top + 1
    try:
        for cells in reader:
            if "".join(cells[len(header) :]).strip():
                raise InkError(
                    f"line {line}: {len(cells)} values, but the header has {len(header)} columns; "
                    f"a value with {delimiter!r} in it needs quotes"
                )
            row = dict(zip(header, cells, strict=False))
            values = {n: _KEPT_AS_TEXT.sub(r"\1", row.get(n, "").strip()) for n in names}
            if any(values.values()) and any(_key(values[name]) != name for name in names):
                if len(found) == MAX_ROWS:
                    raise InkError(f"is over the limit of {MAX_ROWS:,} rows; split it")
                if max(map(len, values.values())) > most_characters:
                    raise csv.Error(f"over {most_characters:,} characters")
                title = next(filter(None, values.values()))
                found.append(Filled(line, title, _filled(template, values)))
                if len(found[-1].text) > most_characters:
                    raise InkError(
                        f"line {line}: is over the limit of {most_characters:,} characters"
                    )
            line = top + reader.line_num + 1
    except csv.Error as error:
        raise bad_cell(line, error) from None
    if not found:
        raise InkError("has no rows below its header")
    return found


def _key(name: str) -> str:
    return plain_name(unicodedata.normalize("NFC", name))


def _find_header(data: bytes, names: list[str]) -> tuple[int, str, list[str]]:
    likeliest: list[str] = []
    for line, delimiter, cells in possible_headers(data):
        if delimiter == " ":  # names and addresses have spaces in them
            continue
        header = list(map(_key, cells))
        while header and not cells[len(header) - 1].strip():
            header.pop()
        if set(names) <= set(header):
            if twice := [name for name in names if header.count(name) > 1]:
                raise InkError(f"line {line}: two columns are {twice[0]:.40}; rename one")
            return line, delimiter, header
        likeliest = max(likeliest, header, key=lambda h: (len(set(names) & set(h)), len(h)))
    if not likeliest:
        raise InkError("is empty")
    lacking = ", ".join(name for name in names if name not in likeliest)
    raise InkError(
        f"has no column {lacking:.200}; its header seems to be {reprlib.repr(likeliest)}"
    )


def _filled(template: str, values: dict[str, str]) -> str:
    """An empty cell leaves no empty line, and no double space."""
    lines = []
    for line in template.splitlines():
        text = _FIELD.sub(lambda m: m[0][0] if m[1] is None else values.get(_key(m[1]), m[0]), line)
        if any(name and values.get(_key(name)) == "" for name in _FIELD.findall(line)):
            indent = line[: len(line) - len(line.lstrip())]
            text = indent + re.sub(" +", " ", text.strip(" ,"))
            if not text.strip():
                continue
        lines.append(text)
    return "\n".join(lines)
