"""A labels.csv: which character each file shows, by whom, in what script and from what work."""

import csv
import unicodedata
from collections import defaultdict
from pathlib import PurePath, PurePosixPath

from inkd.formats.csv_text import (
    bad_cell,
    check_line_count,
    check_utf8,
    plain_name,
    possible_headers,
    rows_below,
)
from inkd_protocols.errors import InkError

Row = dict[str, str]  # the cells that are filled in, by the first name of their column

MAX_LINES = 1_000_000
MAX_LABEL_LENGTH = 2000  # a page's whole text may be its label
_DEEPEST = 8  # the parts of a path that are compared

# Where a table has two names of one column, the earlier is taken.
_FILE_COLUMNS = {
    "file": "file filename file_name path file_path filepath image image_path 文件 文件名 图片",
    "source_path": "source_path",
    "index": "index",
}
_LABEL_COLUMNS = {
    "character": "character char hanzi character_key label text 字 汉字 漢字",
    "calligrapher": "calligrapher author writer artist 书法家 書法家 书家 書家 作者",
    "script": "script style 书体 書體 字体 字體",
    "work": "work title 作品 碑帖",
    "kind": "kind",
}


class LabelTable:
    """The InkError of a table that cannot be read leaves naming it to the caller."""

    def __init__(self, data: bytes) -> None:
        self._by_name: dict[tuple[str, str], list[Row]] = defaultdict(list)
        self._by_ending: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in _read_rows(data):
            labels = {name: row[name] for name in _LABEL_COLUMNS if name in row}
            for column in _FILE_COLUMNS.keys() & row.keys():
                for depth, ending in enumerate(_endings(row[column])):
                    (self._by_ending if depth else self._by_name)[column, ending].append(labels)

    def row_of(self, relative: PurePath) -> Row | None:
        """The table may give more or less of the path, or no extension. Rows in doubt give None."""
        own = _endings(relative.as_posix())
        bare = _endings(relative.with_suffix("").as_posix())
        for column in _FILE_COLUMNS:
            named = [self._by_name.get((column, key)) for key in (*own, *bare)]
            for rows in (named[0], self._by_ending.get((column, own[0])), *named[1:]):
                if rows:
                    return rows[0] if all(row == rows[0] for row in rows) else None
        return None


def _endings(name: str) -> list[str]:
    """Longest first."""
    path = PurePosixPath(unicodedata.normalize("NFC", name).lower().replace("\\", "/"))
    # A spreadsheet drops a number's leading zeros.
    parts = [part.lstrip("0") if part.isdigit() else part for part in path.parts[-_DEEPEST:]]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _read_rows(data: bytes) -> list[Row]:
    check_line_count(data, MAX_LINES)
    check_utf8(data)
    line, delimiter, columns = _find_header(data)
    reader, rows = rows_below(data, line, delimiter), []
    try:
        for cells in reader:
            row = {name: cells[at].strip() for name, at in columns.items() if at < len(cells)}
            if any(len(cell) > MAX_LABEL_LENGTH for cell in row.values()):
                raise csv.Error(f"over {MAX_LABEL_LENGTH} characters")
            rows.append({name: cell for name, cell in row.items() if cell})
    except csv.Error as error:
        raise bad_cell(line + len(rows) + 1, error) from None
    return rows


def _find_header(data: bytes) -> tuple[int, str, dict[str, int]]:
    for line, delimiter, cells in possible_headers(data):
        names = list(map(plain_name, cells))
        columns = {
            column: found[0]
            for column, aliases in (_FILE_COLUMNS | _LABEL_COLUMNS).items()
            if (found := [names.index(alias) for alias in aliases.split() if alias in names])
        }
        is_prose = delimiter == " " and len(columns) < len(names)
        if columns.keys() & _FILE_COLUMNS and columns.keys() & _LABEL_COLUMNS and not is_prose:
            return line, delimiter, columns
    raise InkError("has no header row such as file,character,calligrapher,script,work")
