"""Device recordings in the text of hid-recorder and evemu. No I/O: bytes in, lines out."""

from inkd_drivers.tablets.recordings.decoding import decode_pens
from inkd_drivers.tablets.recordings.evemu import evemu_heading, evemu_line
from inkd_drivers.tablets.recordings.hid_recorder import hid_heading, hid_line

__all__ = [
    "decode_pens",
    "evemu_heading",
    "evemu_line",
    "hid_heading",
    "hid_line",
]
