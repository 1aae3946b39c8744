"""Wacom protocol IV: the models, their replies and their packets."""

import re
from dataclasses import dataclass, replace

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON, Frame, TabletInfo, credible_size
from inkd_protocols.ink import Tool

RESET_BAUD, RESET_PROTOCOL, STOP = b"\r$", b"\r#", b"SP\r"
ASK_MODEL, ASK_SETTINGS, ASK_SIZE = b"~#", b"~R\r", b"~C\r"
WHOLE_REPLY = re.compile(rb"~[#RC][ -~]+\r")

_NEAR, _IS_STYLUS = 0x40, 0x20  # in byte 0
_TIP, _LOWER, _UPPER = 0x08, 0x10, 0x20  # in byte 3
_PLAIN_LENGTH, _TILT_LENGTH = 7, 9
_MM_PER_INCH = 25.4

Pair = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Model:
    family: str
    # Pen and puck, origin top left, menu strip, top rate, every sample, stream, pressure filter.
    setup: bytes = b"MU1\rOC1\r~M0\r~M1\rIT0\rIN0\rSR\rZF1\r"
    pressure_bits: int = 8
    eraser_bit: int = 0x20
    has_tilt: bool = False
    # These two stand where the tablet does not answer.
    lines_per_inch: Pair = (1270, 1270)
    size: Pair | None = None
    tells_resolution: bool = False
    tells_size: bool = True

    @property
    def start(self) -> bytes:
        return self.setup + (b"FM1\r" if self.has_tilt else b"") + b"ST\r"


_SCREEN = Model("Cintiq", setup=b"OC1\rIT0\rSR\r", lines_per_inch=(508, 508))
# By how the model's code begins; the first that fits.
_MODELS = {
    "UD": Model("Digitizer II", tells_resolution=True),
    "KT": Model("ArtPad", tells_resolution=True),
    "CT": Model("PenPartner", setup=b"PH1\r", lines_per_inch=(1000, 1000), size=(5040, 3780)),
    "ET": Model(
        "Graphire",
        pressure_bits=9,
        eraser_bit=0x40,
        lines_per_inch=(1016, 1016),
        size=(5103, 3711),
        tells_size=False,
    ),
    "PL-55": replace(_SCREEN, pressure_bits=9),
    "PL-80": replace(_SCREEN, pressure_bits=9),
    "PL-71": replace(_SCREEN, pressure_bits=9, lines_per_inch=(2540, 2540)),
    "PL": _SCREEN,
    "DT": Model("Cintiq II", lines_per_inch=(508, 508)),
}
_PROTOCOL_V = {"GD": "Intuos", "XD": "Intuos2"}


def identity_in(answer: bytes) -> str | None:
    """Such as `UD-1212-R00 V1.4-4`. A PenPartner ends it with a comma, not a CR."""
    found = re.search(rb"~#([A-Z]{2}[ -~]{1,40})", answer)
    return found[1].decode().rstrip(", ") if found else None


def model_of(port: str, identity: str) -> Model:
    if family := _PROTOCOL_V.get(identity[:2]):
        raise TabletError(
            f"{port}: {identity!r} is a serial {family}, which speaks Wacom protocol V; "
            "inkd reads only protocol IV, so use another tablet"
        )
    model = next((_MODELS[code] for code in _MODELS if identity.startswith(code)), None)
    if model is None:
        raise TabletError(
            f"{port}: {identity!r} is not a Wacom IV model that inkd knows; "
            "report it with this message"
        )
    if identity.startswith("UD") and (rom := re.search(r"V(\d+)\.(\d+)", identity)):
        version = (int(rom[1]), int(rom[2]))
        pressure_bits = 7 if version <= (1, 2) else 8
        return replace(model, pressure_bits=pressure_bits, has_tilt=version >= (1, 4))
    return model


def codec_for(port: str, identity: str, answers: bytes) -> "Wacom4Codec":
    """`answers` are those to ASK_SETTINGS and ASK_SIZE, where the model was asked."""
    model = model_of(port, identity)
    size = _pair(rb"~C(\d{1,6}),(\d{1,6})\b", answers) or model.size
    resolution = _pair(rb"~R[ -~]*,(\d{1,5}),(\d{1,5})\b", answers) or model.lines_per_inch
    codec = size and Wacom4Codec(identity, model, size, resolution)
    if not (codec and credible_size(*codec.size_mm)):
        raise TabletError(
            f"{port}: {identity!r} does not tell its size; switch it off and on again"
        )
    return codec


def _pair(pattern: bytes, answer: bytes) -> Pair | None:
    found = re.search(pattern, answer)
    pair = (int(found[1]), int(found[2])) if found else (0, 0)
    return pair if all(pair) else None


class Wacom4Codec:
    lengths: tuple[int, ...]

    def __init__(self, identity: str, model: Model, size: Pair, lines_per_inch: Pair) -> None:
        width_mm, height_mm = (_MM_PER_INCH * size[i] / lines_per_inch[i] for i in (0, 1))
        self.size_mm = (width_mm, height_mm)
        self.info = TabletInfo(
            f"Wacom {model.family} {identity}",
            "wacom4",
            size_mm=self.size_mm,
            has_upper_button=model.eraser_bit != _UPPER,
        )
        self.lengths = (_PLAIN_LENGTH, _TILT_LENGTH) if model.has_tilt else (_PLAIN_LENGTH,)
        self._model, self._size = model, size

    def decode(self, t_s: float, packet: bytes) -> Frame:
        flags, x_middle, x_low, keys, y_middle, y_low, pressure_high, *tilts = packet
        model = self._model
        x = (flags & 3) * 16384 + x_middle * 128 + x_low
        y = (keys & 3) * 16384 + y_middle * 128 + y_low
        # Pressure is signed, lowest with no load. Coarser models leave out the last bits.
        nine_bits = (pressure_high ^ 0x40) * 4 + (keys >> 2 & 1) * 2 + (flags >> 2 & 1)
        pressure = (nine_bits >> (9 - model.pressure_bits)) / (2**model.pressure_bits - 1)
        tilt_x, tilt_y = ((tilt ^ 0x40) - 0x40 for tilt in tilts or (0, 0))
        near = bool(flags & _NEAR and flags & _IS_STYLUS)
        tool: Tool = "eraser" if keys & model.eraser_bit else "pen"
        buttons = LOWER_BUTTON if keys & _LOWER else 0
        if keys & _UPPER & ~model.eraser_bit:
            buttons |= UPPER_BUTTON
        shares = (x / self._size[0], y / self._size[1], t_s, pressure)
        return Frame(*shares, tilt_x, tilt_y, bool(keys & _TIP), near, tool, buttons)
