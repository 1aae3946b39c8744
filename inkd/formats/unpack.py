"""Decompression that stops at a limit, whatever the archive claims to hold."""

import gzip
import io
import zipfile
import zlib
from typing import IO

from inkd_protocols.errors import InkError

MAX_FILE_BYTES = 256_000_000
MAX_ZIP_MEMBERS = 10_000
GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"

_CHUNK_BYTES = 1 << 20


def read_within_limit(stream: IO[bytes] | gzip.GzipFile, spent_bytes: int = 0) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        check_size(spent_bytes + content.tell() + len(chunk))
        content.write(chunk)
    return content.getvalue()


def check_size(size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise InkError(f"is over the limit of {MAX_FILE_BYTES // 10**6} MB; split it into pages")


def gunzip(data: bytes) -> bytes:
    """Data that is not gzipped is returned as it is."""
    if not data.startswith(GZIP_MAGIC):
        return data
    try:
        return read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InkError("is a damaged or unfinished gzip file; zcat may recover its start") from None


def unzip(data: bytes) -> dict[str, bytes]:
    """Each member by its name. The limit is on all of them together."""
    if data.count(b"PK\x01\x02") > MAX_ZIP_MEMBERS:
        raise InkError(f"is over the limit of {MAX_ZIP_MEMBERS:,} files in a zip archive")
    members, spent_bytes = {}, 0
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                # zipfile bounds the output of no other method.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InkError("is a zip archive packed with a method other than deflate")
                with archive.open(member) as stream:
                    members[member.filename] = read_within_limit(stream, spent_bytes)
                spent_bytes += len(members[member.filename])
    except InkError:
        raise
    except (zipfile.BadZipFile, EOFError, zlib.error, RuntimeError, ValueError):
        raise InkError("is a damaged, unfinished or encrypted zip archive") from None
    return members
