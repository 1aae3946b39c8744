"""A tablet's recording as ink, in the tablet's millimetres."""

from inkd_drivers.tablets.contact import strokes_of
from inkd_drivers.tablets.recordings import decode_pens
from inkd_protocols.ink import Ink, T


def decode(data: bytes) -> Ink:
    inks = [strokes_of(info, events) for info, events in decode_pens(data)]
    if len(written := [ink for ink in inks if ink]) == 1:
        return written[0]  # in the order recorded, even if its clock was set back
    strokes = [stroke for ink in written for stroke in ink]
    return sorted(strokes, key=lambda stroke: float(stroke.samples[0, T]))
