"""A document from Xournal goes back into its own XML. Any other gets plain white pages."""

import gzip
import io
import zipfile
from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from inkd.brush.presets import PEN
from inkd.formats.document import GENERATED, Document, Look, Sheet, WriteOptions
from inkd.formats.number_text import spell_numbers
from inkd.formats.safe_xml import parse_xml
from inkd.formats.stacking import extent_mm
from inkd.formats.xournal.read import CONTENT, MM_PER_PT, TRUE_WIDTHS, Original, strokes_on
from inkd_protocols.ink import MAX_COORDINATE_MM, PRESSURE, InkError, Rows, Stroke

A4_MM = (210.0, 297.0)
MARGIN_MM = 10.0

_DECIMALS = 4
_THINNEST_PT = 0.01  # Xournal++ drops a segment of no width
_UNMOVED_MM = 1e-6
# Higher levels take several times as long, and save little on digits.
_GZIP_LEVEL = 2
_IN_ARCHIVE = ("attachment", "background[@domain='attach']")


def encode(document: Document, options: WriteOptions) -> bytes:
    if not isinstance(original := document.original, Original):
        root = Element("xournal", creator="inkd", fileversion="4")
        if options.is_generated:
            SubElement(root, "title").text = GENERATED
        root.extend([_new_page(sheet) for sheet in document.sheets or [Sheet([])]])
        indent(root, "")
        return gzip.compress(_xml(root), _GZIP_LEVEL, mtime=0)

    root = parse_xml(original.xml, "xournal")
    elements = (element for page in root.iterfind("page") for element in strokes_on(page))
    strokes = (pair for s in document.sheets for pair in zip(s.ink, s.looks, strict=True))
    for element, was, (stroke, look) in zip(elements, original.paths, strokes, strict=True):
        path_mm, was_mm = stroke.samples[:, :2], was[:, :2]
        if path_mm.shape != was_mm.shape or abs(path_mm - was_mm).max() > _UNMOVED_MM:
            _set_path(element, path_mm)
        if len(path_mm) != len(was_mm):
            pen_width, *segments = f"{element.get('width')} {element.get('pressures', '')}".split()
            if segments:
                element.attrib.pop("pressures", None)
                element.set("width", f"{pen_width} {_segment_widths(stroke, look)}")
    if document.path and options.path:
        _relink(root, document.path.parent, options.path.parent)

    is_old_format = options.path is not None and options.path.suffix.lower() == ".xoj"
    if original.members and not is_old_format:
        return _zipped({**original.members, CONTENT: _xml(root)})
    if original.members and any(root.find(f".//{tag}") is not None for tag in _IN_ARCHIVE):
        raise InkError("a .xoj cannot hold this document's attachments; write a .xopp")
    return gzip.compress(_xml(root), _GZIP_LEVEL, mtime=0)


def _new_page(sheet: Sheet) -> Element:
    """Xournal shows nothing beyond the paper, so it grows where the ink would leave it."""
    paper_mm = np.array(sheet.size_mm or A4_MM)
    low, high = extent_mm(sheet)
    low = np.where(low < 0, low - MARGIN_MM, 0.0)
    high = np.where(high > paper_mm, high + MARGIN_MM, paper_mm)
    if (high - low).max() > MAX_COORDINATE_MM - MARGIN_MM:
        raise InkError(f"the ink lies too far apart for a page of {MAX_COORDINATE_MM:,.0f} mm")
    width, height = _points(high - low).split()
    page = Element("page", width=width, height=height)
    SubElement(page, "background", type="solid", color="#ffffffff", style="plain")
    layer, looks = SubElement(page, "layer"), sheet.each_look()
    if looks and all(look.has_true_widths for look in looks):
        layer.set("name", TRUE_WIDTHS)
    for stroke, look in zip(sheet.ink, looks, strict=True):
        if stroke.tool == "pen":
            tool = "highlighter" if look.is_highlighter else "pen"
            element = SubElement(layer, "stroke", tool=tool, color=look.color)
            element.set("width", _new_width(stroke, look))
            _set_path(element, stroke.samples[:, :2] - low)
    return page


def _new_width(stroke: Stroke, look: Look) -> str:
    pen_mm = PEN.widest_mm if look.widths_mm is None else look.widths_mm.max()
    pen_width = _points(np.array([pen_mm]))
    if look.widths_mm is not None and not look.is_writing:
        return pen_width
    return f"{pen_width} {_segment_widths(stroke, look)}"


def _segment_widths(stroke: Stroke, look: Look) -> str:
    widths_mm = look.widths_mm
    if widths_mm is None:
        # By pressure alone: this format has no other place for it, and it is read back from here.
        widths_mm = np.interp(stroke.samples[:, PRESSURE], (0, 1), (PEN.thinnest_mm, PEN.widest_mm))
    return _points(np.maximum(widths_mm[: max(len(widths_mm) - 1, 1)], _THINNEST_PT * MM_PER_PT))


def _set_path(element: Element, path_mm: Rows) -> None:
    # Xournal++ refuses a whole file for one stroke of a single point.
    element.text = _points((path_mm if len(path_mm) > 1 else path_mm[[0, 0]]).ravel())


def _points(lengths_mm: Rows) -> str:
    return spell_numbers((lengths_mm / MM_PER_PT).round(_DECIMALS))


def _relink(root: Element, old_folder: Path, new_folder: Path) -> None:
    """Despite its name, this domain also has paths that start from the document's folder."""
    if (old_folder := old_folder.resolve()) == new_folder.resolve():
        return
    for background in root.iterfind("page/background[@domain='absolute']"):
        name = background.get("filename", "")
        # Not relative to the new folder: Xournal++ 1.1 looks for a picture where it was started.
        if name and not PureWindowsPath(name).root:
            background.set("filename", (old_folder / name).as_posix())


def _xml(root: Element) -> bytes:
    return f'<?xml version="1.0" standalone="no"?>\n{tostring(root, "unicode")}\n'.encode()


def _zipped(members: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            method = zipfile.ZIP_DEFLATED if name == CONTENT else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), content, method, _GZIP_LEVEL)
    return data.getvalue()
