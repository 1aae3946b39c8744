"""Which files a composition's sheets go to."""

import io
import os
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from inkd.formats.document import Document, Sheet
from inkd.formats.registry import ENCODERS, encode_document, write_output
from inkd.known import check_known
from inkd.pipeline.composing import Composition
from inkd.pipeline.generated import generated_png, write_generated_ink
from inkd_protocols.errors import InkError

_BOOKS = (".pdf", ".xopp", ".xoj")  # hold all the sheets
_LONGEST_TITLE = 40  # characters, which is within a file name's 255 bytes


def paths_for(work: Composition, out: str | Path, to: str | None = None) -> list[Path]:
    """One for each sheet, or one for all. `to` is the format for a folder."""
    path, numbers = Path(out), range(1, len(work.pages) + 1)
    if str(out).endswith(("/", os.sep)) or os.path.isdir(out):  # noqa: PTH112  (it never raises)
        extension = "." + (to or "csv").lower().removeprefix(".")
        titles = ("-".join(re.findall(r"\w+", page.title))[:_LONGEST_TITLE] for page in work.pages)
        paths = [
            path / f"{number:0{max(len(str(len(numbers))), 3)}}-{title or 'sheet'}{extension}"
            for number, title in zip(numbers, titles, strict=True)
        ]
    elif path.suffix.lower() in _BOOKS:
        paths = [path]
    else:
        paths = [path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in numbers]
    check_known(paths[0].suffix.lower(), ENCODERS, "format")
    for each in filter(os.path.exists, paths):
        if any(os.path.exists(given) and each.samefile(given) for given in work.inputs):  # noqa: PTH110
            raise InkError(f"{each} would replace an input; choose another name")
    return paths


def write_sheets(sheets: Iterable[Sheet], paths: list[Path]) -> None:
    try:
        paths[0].parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InkError(f"cannot make the folder {paths[0].parent}: {error.strerror}") from None
    books = [list(sheets)] if len(paths) == 1 else ([sheet] for sheet in sheets)
    for book, path in zip(books, paths, strict=True):
        (_write_png if path.suffix.lower() == ".png" else write_generated_ink)(Document(book), path)


def _write_png(document: Document, path: Path) -> None:
    """Marked as generated, and still with its true size."""
    try:
        plain = Image.open(io.BytesIO(encode_document(document, ".png")))
    except InkError as error:
        raise InkError(f"{path}: {error}") from None
    write_output(generated_png(~np.array(plain), "composed from text", plain.info["dpi"][0]), path)
