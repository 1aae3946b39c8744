"""Ink files, in and out. The extension chooses the format."""

from inkd.formats.paged_ink import read
from inkd.formats.registry import read_document, write_document

__all__ = ["read", "read_document", "write_document"]
