"""A file's strokes as a plain list, which still knows the document that they came from."""

import operator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from inkd.formats.document import Document, Frame, Sheet
from inkd.formats.registry import read_document
from inkd.formats.stacking import moved, page_offsets_mm, stacked
from inkd.formats.units import parse_unit_mm
from inkd_protocols.ink import Ink, Stroke


class PagedInk(list[Stroke]):
    """The strokes of every page, stacked."""

    def __init__(self, document: Document) -> None:
        super().__init__(stacked(document).ink)
        self.remarks = document.remarks
        self._document = document
        self._offsets_mm = page_offsets_mm(document.sheets)
        self._as_read = tuple(self)


def document_of(ink: Ink) -> Document:
    """Once strokes are added, removed or reordered, the ink is one plain page."""
    if not (
        isinstance(ink, PagedInk)
        and len(ink) == len(ink._as_read)
        and all(map(operator.is_, ink, ink._as_read))
    ):
        return Document([Sheet(ink)])
    # From the list and not the document, as samples may have been edited in place.
    strokes = iter(ink)
    sheets = [
        sheet.with_ink(moved(list(islice(strokes, len(sheet.ink))), -offset_mm))
        for sheet, offset_mm in zip(ink._document.sheets, ink._offsets_mm, strict=True)
    ]
    return replace(ink._document, sheets=sheets)


def read(path: str | Path, *, unit: str | float | None = None, flip_y: bool = False) -> PagedInk:
    """The strokes of a file, in writing order. Raises InkError with the file and the cause."""
    return PagedInk(
        read_document(path, Frame(None if unit is None else parse_unit_mm(unit), flip_y))
    )
