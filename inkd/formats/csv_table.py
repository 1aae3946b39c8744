"""Finds the table of samples in a CSV as spreadsheets and scripts save it."""

import csv
import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Literal

import numpy as np

from inkd.formats.csv_text import (
    bad_cell,
    check_line_count,
    plain_name,
    possible_headers,
    rows_below,
)
from inkd.formats.ranges import COLUMN_NAMES
from inkd_protocols.ink import InkError, Rows

MAX_LINES = 5_000_000

# Whose names the columns have, which says how sure the unit is.
Origin = Literal["inkd", "wacom", "unknown"]

_REQUIRED = ("stroke", "x", "y")
_NUMERIC = ("stroke", *COLUMN_NAMES)
_ALIASES = {
    **dict.fromkeys(["stroke_id", "stroke_nr"], "stroke"),
    **dict.fromkeys(["t_s", "time", "time_s", "timestamp"], "t"),
    **dict.fromkeys(["tiltx", "tilt_x_deg"], "tilt_x"),
    **dict.fromkeys(["tilty", "tilt_y_deg"], "tilt_y"),
    "x_mm": "x",
    "y_mm": "y",
}
# As the export of Wacom's ink library names them.
_WACOM_NAMES = {
    "idx": "stroke",
    "spline_x": "x",
    "spline_y": "y",
    "sensor_timestamp": "t",
    "sensor_pressure": "pressure",
}
_MAY_BE_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*")


@dataclass(frozen=True, slots=True)
class Table:
    """The columns that the file has, and for each row its line in the file."""

    numbers: dict[str, Rows]
    tools: list[str]
    lines: Sequence[int]
    origin: Origin


@dataclass(frozen=True, slots=True)
class _Header:
    line: int
    delimiter: str
    names: list[str]
    origin: Origin


class _DecimalCommaError(Exception):
    """The rows have to be read again, with commas as decimal marks."""


def read_table(data: bytes) -> Table:
    check_line_count(data, MAX_LINES)
    header = _find_header(data)
    try:
        return _read_rows(data, header, decimal_comma=False)
    except _DecimalCommaError:
        return _read_rows(data, header, decimal_comma=True)


def _find_header(data: bytes) -> _Header:
    is_blank = True
    for number, delimiter, cells in possible_headers(data):
        is_blank = is_blank and not "".join(cells).strip()
        names = [_ALIASES.get(name, name) for name in map(plain_name, cells)]
        origin: Origin = "inkd" if _is_own_header(cells) else "unknown"
        if "spline_x" in names:
            names, origin = [_WACOM_NAMES.get(name, name) for name in names], "wacom"
        # Words with spaces between them are a title, unless all of them name columns.
        is_prose = delimiter == " " and not set(names) <= {*_NUMERIC, "tool", ""}
        if set(_REQUIRED) <= set(names) and not is_prose:
            _check_names(names, number)
            return _Header(number, delimiter, names, origin)
    cause = "is empty" if is_blank else "has no header row with the columns stroke, x and y"
    raise InkError(f"{cause}; Ink CSV is UTF-8 text that starts with stroke,x,y,t,pressure")


def _is_own_header(cells: list[str]) -> bool:
    return {cell.strip().lower() for cell in cells} >= set(_REQUIRED)


def _check_names(names: list[str], line: int) -> None:
    for column in (*_NUMERIC, "tool"):
        if names.count(column) > 1:
            raise InkError(f"line {line}: two columns are {column}; remove or rename one")
    # Ignoring `t_ms` would put the default in the place of real data.
    for name in names:
        word = name.partition("_")[0]
        column = _ALIASES.get(word, word)
        if column in ("t", "pressure") and column not in names:
            raise InkError(
                f"line {line}: the unit of {name[:40]} is unknown; give t in seconds and "
                f"pressure from 0 to 1, and name this column {column}"
            )


def _read_rows(data: bytes, header: _Header, *, decimal_comma: bool) -> Table:
    names, width = header.names, len(header.names)
    numeric = [name for name in _NUMERIC if name in names]
    pick = itemgetter(*map(names.index, numeric))
    tool_at = names.index("tool") if "tool" in names else None
    values, lines, tools = array("d"), array("q"), []
    # Semicolons separate columns where the comma is the decimal mark.
    comma_in_doubt = decimal_comma and header.delimiter != ";"

    reader = rows_below(data, header.line, header.delimiter)
    line = header.line
    try:
        for row in reader:
            line = header.line + reader.line_num
            if len(row) != width:
                if _is_filler(row):
                    continue
                row = _fit(row, names, line)
            cells = pick(row)
            try:
                values.fromlist([*map(float, _with_points(cells) if decimal_comma else cells)])
            except ValueError:
                if _is_filler(row):
                    continue
                raise _bad_number(numeric, cells, line, decimal_comma) from None
            lines.append(line)
            if tool_at is not None:
                tools.append(row[tool_at])
            if comma_in_doubt:
                comma_in_doubt = all(_MAY_BE_THOUSANDS.fullmatch(c) for c in cells if "," in c)
    except csv.Error as error:
        raise bad_cell(line + 1, error) from None
    if comma_in_doubt:
        raise InkError(
            "its commas, as in 1,234, may mark decimals or thousands; "
            "save it with decimal points and no thousands separators"
        )
    columns = np.frombuffer(values).reshape(-1, len(numeric)).T
    return Table(dict(zip(numeric, columns, strict=True)), tools, lines, header.origin)


def _is_filler(row: list[str]) -> bool:
    """An empty row or a comment. A row of numbers after a spreadsheet's #REF! is neither."""
    text = "".join(row).strip()
    return not text or (text.startswith("#") and not any(map(_is_number, row[1:3])))


def _fit(row: list[str], names: list[str], line: int) -> list[str]:
    """Empty cells at the end of a row come and go as the file passes between programs."""
    if "".join(row[len(names) :]).strip():
        raise InkError(f"line {line}: {len(row)} values, but the header has {len(names)} columns")
    return (row + [""] * len(names))[: len(names)]


def _with_points(cells: Sequence[str]) -> list[str]:
    # A point beside decimal commas may be a thousands separator: it is made to fail.
    return [cell.replace(".", "?").replace(",", ".") for cell in cells]


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _bad_number(
    names: list[str], cells: Sequence[str], line: int, decimal_comma: bool
) -> Exception:
    attempts = _with_points(cells) if decimal_comma else cells
    index = [*map(_is_number, attempts)].index(False)
    name, cell = names[index], cells[index].strip()
    if not cell:
        return InkError(f"line {line}: {name} has no value")
    if not decimal_comma and _is_number(cell.replace(",", ".")):
        return _DecimalCommaError()
    cause = "which is not a number"
    if _is_number(cell.replace(",", "").replace(".", "")):
        cause = "but the file must have one kind of decimal mark and no thousands separators"
    return InkError(f"line {line}: {name} is {cell[:40]!r}, {cause}")
