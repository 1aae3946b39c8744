"""What is known of a file that is added to the library: from a labels.csv, or from names."""

import re
import unicodedata
from pathlib import Path

from inkd.formats.labels_csv import LabelTable, Row
from inkd.formats.registry import read_bounded
from inkd.store.library import Labels
from inkd_protocols.errors import InkError

TABLE_NAME = "labels.csv"

_SCRIPTS = {
    name: names.split()[0]
    for names in (
        "seal 篆书 篆書 小篆 zhuanshu xiaozhuan",
        "clerical 隶书 隸書 隷書 lishu",
        "cursive 草书 草書 caoshu",
        "running 行书 行書 xingshu",
        "regular 楷书 楷書 kaishu",
    )
    for name in names.split()
}
_SAYS_NOTHING = re.compile(
    r"[\d\W_]+|(image|img|picture|photo|scan|page|char|test)s?|train|val|data"
)


class Labeller:
    """Reads each table once. One that cannot be read is in `failures`, and labels nothing."""

    def __init__(self) -> None:
        self.failures: dict[Path, str] = {}
        self._tables: dict[Path, LabelTable | None] = {}

    def row_of(self, file: Path, root: Path) -> Row | None:
        """From the nearest table up to `root` that lists it. Empty if there is no table."""
        folders = file.parents[: len(file.relative_to(root).parts)]
        tables = {folder: table for folder in folders if (table := self._table_in(folder))}
        rows = (table.row_of(file.relative_to(folder)) for folder, table in tables.items())
        return next((row for row in rows if row is not None), None if tables else {})

    def _table_in(self, folder: Path) -> LabelTable | None:
        if folder not in self._tables:
            self._tables[folder] = None
            for path in folder.glob("*.[cC][sS][vV]"):
                if path.name.lower() == TABLE_NAME and path.is_file():
                    try:
                        self._tables[folder] = LabelTable(read_bounded(path))
                    except InkError as error:
                        self.failures[path] = f"{path}: {error}; then add the files again"
        return self._tables[folder]


def labels_of(row: Row, file: Path, root: Path) -> Labels:
    """The row's, and where it says nothing those of the names from `root` down."""
    listed = Labels(*(shown(row.get(name, "")) for name in Labels._fields))
    script = _SCRIPTS.get((listed.script or "").lower(), listed.script)
    folders = [shown(name) or "" for name in file.relative_to(root).parts[:-1]]
    # The folder that was added may be called anything, so it never names a calligrapher.
    names = [root.name, *folders]
    prefix = re.split(r"[\W\d_]", file.stem)[0]
    characters = [name for name in (*names, prefix) if _is_character(name)]
    scripts = [_SCRIPTS[name.lower()] for name in names if name.lower() in _SCRIPTS]
    others = [
        name
        for name in folders
        if name and not row and name not in characters
        if name.lower() not in _SCRIPTS and not _SAYS_NOTHING.fullmatch(name.lower())
    ]
    calligrapher, work = [*others, None, None][:2]
    named = Labels([None, *characters][-1], calligrapher, [None, *scripts][-1], work)
    return listed._replace(script=script).over(named)


def characters_in(text: str | None) -> list[str]:
    """Without punctuation, which calligraphy does not write."""
    return [each for each in text or "" if each.isalpha()]


def _is_character(name: str) -> bool:
    return len(name) == 1 and unicodedata.name(name, "").startswith("CJK")


def shown(text: str) -> str | None:
    """On one line, and with nothing that a terminal would obey."""
    kept = (each if unicodedata.category(each) not in ("Cc", "Cs") else " " for each in text)
    return " ".join("".join(kept).split()) or None
