"""The one list of formats, and all file I/O. A format itself only turns bytes to ink and back."""

import gzip
import os
import secrets
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from inkd.formats import ink_csv, recording, svg
from inkd.formats.ranges import check_ink
from inkd_protocols.ink import Ink, InkError

MAX_FILE_BYTES = 256_000_000
GZIP_MAGIC = b"\x1f\x8b"

Decoder = Callable[[bytes], Ink]
# The flag asks for everything that the format can hold.
Encoder = Callable[[Ink, bool], bytes]
Codec = TypeVar("Codec")

DECODERS: dict[str, Decoder] = {
    ".csv": ink_csv.decode,
    ".tsv": ink_csv.decode,
    ".hid": recording.decode,
    ".evemu": recording.decode,
}
ENCODERS: dict[str, Encoder] = {
    ".csv": ink_csv.encode,
    ".tsv": ink_csv.encode_with_tabs,
    ".svg": svg.encode,
}


def read(path: str | Path) -> Ink:
    """The strokes of a file, in writing order. Raises InkError with the file and the cause."""
    path = Path(path)
    try:
        plain = Path(path.stem) if path.suffix.lower() == ".gz" else path
        return _codec(DECODERS, plain, "read")(read_bounded(path))
    except InkError as error:
        raise InkError(f"{path}: {error}") from None


def write(ink: Ink, path: str | Path, *, full: bool = False) -> None:
    """Writes the whole file or nothing. `full` keeps tilt, tool and eraser strokes in a CSV."""
    path = Path(path)
    try:
        encode = _codec(ENCODERS, path, "write")
        check_ink(ink)
        write_whole(encode(ink, full), path)
    except OSError as error:
        raise InkError(f"{path}: cannot be written: {error.strerror}") from error
    except InkError as error:
        raise InkError(f"{path}: {error}") from None


def _codec(codecs: Mapping[str, Codec], path: Path, verb: str) -> Codec:
    if (codec := codecs.get(path.suffix.lower())) is None:
        kind = f"{path.suffix} files" if path.suffix else "a file with no extension"
        raise InkError(f"cannot {verb} {kind}; inkd can {verb} {', '.join(codecs)}")
    return codec


def read_bounded(path: Path) -> bytes:
    """A file's content, unpacked if it is gzipped. The InkError leaves naming it to the caller."""
    try:
        with path.open("rb") as file:
            # A pipe has no size, and a packed file may hold far more, so the read is bounded too.
            if os.fstat(file.fileno()).st_size <= MAX_FILE_BYTES:
                # Not by the name: a browser may unpack a download and still call it .gz.
                stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(GZIP_MAGIC) else file
                data = stream.read(MAX_FILE_BYTES + 1)
                if len(data) <= MAX_FILE_BYTES:
                    return data
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InkError("is a damaged or unfinished gzip file; zcat may recover its start") from None
    except OSError as error:
        raise InkError(f"cannot be read: {error.strerror}") from error
    raise InkError(f"is over the limit of {MAX_FILE_BYTES // 10**6} MB; split it into pages")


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
