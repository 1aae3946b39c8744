"""A tablet's recording as ink, in the tablet's millimetres."""

from inkd.formats.document import Document, Frame, Sheet
from inkd_drivers.tablets.contact import strokes_of
from inkd_drivers.tablets.recordings import decode_pens
from inkd_protocols.ink import Ink, T


def decode(data: bytes, frame: Frame) -> Document:
    remarks = ["a recording is in its tablet's millimetres; --unit is ignored"]
    return Document([Sheet(_strokes(data))], remarks if frame.unit_mm else [])


def _strokes(data: bytes) -> Ink:
    inks = [strokes_of(info, events) for info, events in decode_pens(data)]
    if len(written := [ink for ink in inks if ink]) == 1:
        return written[0]  # in the order recorded, even if its clock was set back
    strokes = [stroke for ink in written for stroke in ink]
    return sorted(strokes, key=lambda stroke: float(stroke.samples[0, T]))
