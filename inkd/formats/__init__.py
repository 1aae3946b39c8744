"""Ink files, in and out. The extension chooses the format."""

from inkd.formats.registry import read, write

__all__ = ["read", "write"]
