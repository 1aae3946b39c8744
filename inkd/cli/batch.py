"""What every command that takes many files shares: outputs, failures, progress and --json."""

import os
import stat
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inkd.cli.printing import Facts, print_json, progress, say
from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.formats.document import Document

# For what inkd only reads. A notebook keeps its pages and colours; the rest get the first format.
_NEAREST_WRITABLE = {".xml": ".inkml", ".rnote": ".xopp", ".rm": ".xopp"}


def for_each(
    inputs: Sequence[str],
    work: Callable[[str], Facts],
    *,
    as_json: bool,
    are_files: bool = True,
) -> None:
    """Does every input, naming those that fail on stderr, and then exits with 1 if any did."""
    has_failed = False
    for name in progress(inputs, len(inputs), "", show_pos=True, item_show_func=_short_name):
        try:
            if are_files:
                _check_is_file(name)
            facts = dict(work(name))
            facts.setdefault("remarks", [])
        except InkError as error:
            facts = {"error": _naming(name, str(error))}
        except MemoryError:
            facts = {"error": _naming(name, "there is not enough memory for it")}
        for remark in facts.get("remarks", ()):
            say(_naming(name, remark))
        if "error" in facts:
            has_failed = True
            say(facts["error"])
        if as_json:
            print_json({"file": name, **facts})
    if has_failed:
        sys.exit(1)


def sizes_of(document: "Document") -> Facts:
    ink = [stroke for sheet in document.sheets for stroke in sheet.ink]
    samples = sum(len(stroke.samples) for stroke in ink)
    return {"pages": len(document.sheets), "strokes": len(ink), "samples": samples}


def _short_name(name: str | None) -> str | None:
    return name and click.format_filename(name, shorten=True)


def _check_is_file(name: str) -> None:
    """Before its extension is judged, which a mistyped folder does not have."""
    try:
        is_folder = stat.S_ISDIR(os.stat(name).st_mode)  # noqa: PTH116  (Path takes "" for ".")
    except OSError as error:
        raise InkError(f"cannot be read: {error.strerror}") from None
    if is_folder:
        raise InkError("is a folder with no file that this command can read")


def _naming(name: str, message: str) -> str:
    """It begins with the input's name, once, and as it was typed."""
    cause = message.removeprefix(f"{name}: ").removeprefix(f"{Path(name)}: ")
    return f"{name.removesuffix(':')}: {cause}"


class Outputs:
    """Where each input's result goes: never over an input, nor over another result."""

    def __init__(
        self,
        inputs: Sequence[str],
        out: str,
        to: str | None,
        extensions: Collection[str],
        *,
        as_one: bool = False,  # all the inputs give one result
        usual: str | None = None,  # the format in a folder, in place of each input's own
    ) -> None:
        """`out` and `to` are -o and --to as typed. Raises UsageError if they cannot work."""
        self._out = Path(out)
        self.is_folder = out.endswith(("/", os.sep)) or _is_folder(self._out)
        if to is None and self.is_folder:
            to = usual
        self._extension = None if to is None else "." + to.lower().removeprefix(".")
        self._extensions = list(extensions)
        self._taken = {key: f"the input {name}" for name in inputs if (key := _identity(name))}

        if not self.is_folder:
            if len(inputs) > 1 and not as_one:
                raise click.UsageError("several inputs need a folder, such as -o out/")
            if self._extension not in (None, self._out.suffix.lower()):
                raise click.UsageError(f"--to {to} contradicts -o {out}; a folder ends with /")
            self._extension = self._out.suffix.lower()
        if self._extension is not None and self._extension not in extensions:
            raise click.UsageError(
                f"cannot write {self._extension or out}: "
                f"the formats are {', '.join(extensions)}, and a folder ends with /"
            )

    def prepare(self, source: str, tag: str = "") -> Path:
        """The path for this input's result, with its folder made. `tag` follows the stem."""
        path = self._out
        if self.is_folder:
            name = Path(source)
            if name.suffix.lower() == ".gz":
                name = Path(name.stem)
            own = name.suffix
            if own.lower() not in self._extensions:
                own = _NEAREST_WRITABLE.get(own.lower(), self._extensions[0])
            path /= name.stem + tag + (self._extension or own)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            why = "a file has its name" if isinstance(error, FileExistsError) else error.strerror
            raise InkError(
                f"cannot make the folder {path.parent}: {why}; choose another -o"
            ) from error
        if (key := _identity(path)) in self._taken:
            raise InkError(f"writing {path} would replace {self._taken[key]}; choose another -o")
        return path

    def keep(self, path: Path, source: str) -> None:
        """Guards a result that has been written."""
        if key := _identity(path):
            self._taken[key] = f"the result of {source}"


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # such as no permission, which writing will report
        return False


def _identity(path: str | Path) -> tuple[int, int] | None:
    """The same for every name of a file: links, and other letter case where that is ignored."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
