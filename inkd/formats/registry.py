"""The one list of formats, and all file I/O. A format only turns bytes to a document and back."""

import os
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from inkd.formats.document import Document, Frame, Sheet, WriteOptions
from inkd.formats.mislabelled import looks_like
from inkd.formats.ranges import check_document
from inkd.formats.stacking import stacked
from inkd.formats.unpack import check_size, gunzip, read_within_limit
from inkd_protocols.ink import TILT_Y, InkError, Stroke, Y

# Functions of inkd.formats, by name, so that only the format in use is imported.
# Each is decode(data: bytes, frame: Frame) -> Document, and is given the data gunzipped.
DECODERS = {
    ".csv": "ink_csv:decode",
    ".tsv": "ink_csv:decode",
    ".inkml": "inkml.read:decode",
    ".xml": "inkml.read:decode",  # as within an Office file
    ".xopp": "xournal.read:decode",
    ".xoj": "xournal.read:decode",
    ".svg": "svg_reader.tree:decode",
    ".unp": "unipen:decode",
    ".unipen": "unipen:decode",
    ".dat": "unipen:decode",
    ".svc": "svc:decode",
    ".txt": "svc:decode",
    ".rnote": "rnote:decode",
    ".rm": "remarkable:decode",
    ".hid": "recording:decode",
    ".evemu": "recording:decode",
}
# Each is encode(document: Document, options: WriteOptions) -> bytes.
ENCODERS = {
    ".csv": "ink_csv:encode",
    ".tsv": "ink_csv:encode_with_tabs",
    ".inkml": "inkml.write:encode",
    ".xopp": "xournal.write:encode",
    ".xoj": "xournal.write:encode",
    ".svg": "svg:encode",
    ".png": "png:encode",
    ".pdf": "pdf:encode",
}
# What `photograph` is given. HEIC is here to be refused with the list of those that it reads.
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".gif", ".heic")
# The other encoders are given one sheet, with the pages stacked on it.
_HOLD_PAGES = (".xopp", ".xoj", ".pdf")
_XOURNAL = (".xopp", ".xoj")


def read_document(path: str | Path, frame: Frame = Frame()) -> Document:  # noqa: B008
    """Raises InkError with the file and the cause."""
    path = Path(path)
    try:
        extension = (Path(path.stem) if path.suffix.lower() == ".gz" else path).suffix.lower()
        document = decoder_of(extension)(read_bounded(path), frame)
    except InkError as error:
        raise InkError(f"{path}: {error}") from None
    if frame.flip_y:
        document.sheets = list(map(_flipped, document.sheets))
        document.remarks.append("turned the ink over, as asked")
    document.path = path.absolute()
    return document


def write_document(
    document: Document,
    path: str | Path,
    options: WriteOptions = WriteOptions(),  # noqa: B008
) -> list[str]:
    """Writes the whole file or nothing, and returns remarks on what the format could not hold."""
    path = Path(path)
    extension = path.suffix.lower()
    remarks = []
    if document.left_out and extension not in _XOURNAL:
        remarks.append(f"{path.name} has only the strokes, without {document.left_out}")
    erasers = sum(stroke.tool != "pen" for sheet in document.sheets for stroke in sheet.ink)
    if erasers and not (options.full and extension in (".csv", ".tsv")):
        remarks.append(
            f"{path.name} has no eraser strokes ({erasers:,}), and still shows what they rubbed out"
        )
    try:
        data = encode_document(document, extension, options._replace(path=path.absolute()))
        if extension in _XOURNAL:
            _copy_attachments(document, path)
    except InkError as error:
        raise InkError(f"{path}: {error}") from None
    write_output(data, path)
    return remarks


def encode_document(
    document: Document,
    extension: str,
    options: WriteOptions = WriteOptions(),  # noqa: B008
) -> bytes:
    encode = resolve_name(_codec(ENCODERS, extension, "write"))
    check_document(document)
    if extension not in _HOLD_PAGES:
        document = Document([stacked(document)])
    data: bytes = encode(document, options)
    return data


def decoder_of(extension: str) -> Callable[[bytes, Frame], Document]:
    """What it returns has been checked, so any format can write it."""
    if extension in PICTURE_SUFFIXES:
        raise InkError(
            "is an image, not pen strokes; `inkd trace IMAGE -o ink.csv` makes strokes of it"
        )
    decode = resolve_name(_codec(DECODERS, extension, "read"))

    def checked(data: bytes, frame: Frame) -> Document:
        try:
            # A value that overflows is refused by its range, afterwards.
            with np.errstate(all="ignore"):
                document: Document = decode(data, frame)
        except InkError:
            if guess := looks_like(data, extension):
                raise InkError(f"is not what {extension} says: {guess}") from None
            raise
        check_document(document)
        return document

    return checked


def _codec(codecs: Mapping[str, str], extension: str, verb: str) -> str:
    if extension not in codecs:
        kind = f"{extension} files" if extension else "a file with no extension"
        raise InkError(f"cannot {verb} {kind}; inkd can {verb} {', '.join(codecs)}")
    return f"inkd.formats.{codecs[extension]}"


def _flipped(sheet: Sheet) -> Sheet:
    """Mirrored on its paper or, without one, in its own place."""
    if not sheet.ink:
        return sheet
    rows = np.concatenate([stroke.samples for stroke in sheet.ink])
    mirror_mm = sheet.size_mm[1] if sheet.size_mm else rows[:, Y].min() + rows[:, Y].max()
    rows[:, Y] = mirror_mm - rows[:, Y]
    rows[:, TILT_Y] = 0.0 - rows[:, TILT_Y]
    parts = np.split(rows, np.cumsum([len(stroke.samples) for stroke in sheet.ink[:-1]], dtype=int))
    return sheet.with_ink(
        [Stroke(*new) for new in zip(parts, (s.tool for s in sheet.ink), strict=True)]
    )


def _copy_attachments(document: Document, path: Path) -> None:
    for name in document.attachments:
        source = Path(f"{document.path}.{name}")
        if os.path.isfile(source):  # noqa: PTH113  (Path.is_file raises on a name too long)
            try:
                write_whole(source.read_bytes(), Path(f"{path}.{name}"))
            except OSError as error:
                raise InkError(f"cannot be given a copy of {source}: {error.strerror}") from error


def read_bounded(path: Path) -> bytes:
    """A file's content, unpacked if it is gzipped. The InkError leaves naming it to the caller."""
    try:
        with path.open("rb") as file:
            check_size(os.fstat(file.fileno()).st_size)
            # A pipe has no size, so the read is bounded too.
            data = read_within_limit(file)
    except OSError as error:
        raise InkError(f"cannot be read: {error.strerror}") from error
    # Not by the name: a browser may unpack a download and still call it .gz.
    return gunzip(data)


def write_output(data: bytes, path: Path) -> None:
    """Whole or not at all. Raises InkError with the file and the cause."""
    try:
        write_whole(data, path)
    except OSError as error:
        raise InkError(f"{path}: cannot be written: {error.strerror}") from error


def write_whole(data: bytes, path: Path) -> None:
    # Not tempfile, whose files ignore the umask and would stay private.
    draft = path.with_name(f".inkd-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
