"""Finds a serial tablet's baud rate and model, starts it, and reads it."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from inkd_drivers.serial_port import Port
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.quirks import quirk_for
from inkd_drivers.tablets.serial import isdv4, wacom4
from inkd_drivers.tablets.serial.stream import SerialDecoder
from inkd_drivers.tablets.tablet import Tablet, TabletEvent

_ISDV4_BAUDS = (38400, 19200)
_WACOM4_BAUDS = (9600, 19200, 38400)
# How long a tablet takes to obey.
_LONG_S, _SHORT_S = 0.25, 0.075


class SerialTablet:
    def __init__(self, port: Port, decoder: SerialDecoder, start: bytes) -> None:
        size_mm = quirk_for(0, 0, decoder.info.name).size_mm or decoder.info.size_mm
        self.info = replace(decoder.info, size_mm=size_mm)
        self._port, self._decoder, self._start = port, decoder, start

    async def read(self, on_event: Callable[[TabletEvent], None]) -> None:
        while True:
            data, t_s = await self._port.receive()
            for frame in self._decoder.feed(t_s, data):
                on_event(frame)
            if not data:
                # A tablet that lost power or slept is silent too, and the port cannot tell.
                await self._port.send(self._start)

    def grab(self, is_grabbed: bool) -> None:
        """The desktop never hears a port that inkd has open."""

    def close(self) -> None:
        self._port.close()


async def open_isdv4(port: str) -> Tablet:
    return await _open(Port(port, TabletError), _greet_isdv4)


async def open_wacom4(port: str) -> Tablet:
    return await _open(Port(port, TabletError), _greet_wacom4)


async def _open(
    port: Port, greet: Callable[[Port], Awaitable[tuple[SerialDecoder, bytes]]]
) -> Tablet:
    try:
        await port.open()
        decoder, start = await greet(port)
        await port.send(start)
    except BaseException:
        port.close()
        raise
    return SerialTablet(port, decoder, start)


async def _greet_isdv4(port: Port) -> tuple[SerialDecoder, bytes]:
    async def ask_limits() -> isdv4.Limits | None:
        return isdv4.limits_in(await port.ask(isdv4.QUERY, isdv4.REPLY))

    for baud in _ISDV4_BAUDS:
        await port.set_baud(baud)
        await port.send(isdv4.STOP, _LONG_S)
        # At the wrong rate, noise can look like a reply, but not like the same one twice.
        if (limits := await ask_limits()) and limits == await ask_limits():
            return SerialDecoder(isdv4.Isdv4Codec(limits), baud), isdv4.START
    raise _no_answer(port, "ISDV4", _ISDV4_BAUDS, f"for a desk tablet, try wacom4:{port.path}")


async def _greet_wacom4(port: Port) -> tuple[SerialDecoder, bytes]:
    # Another program may have left it at any rate.
    for baud in reversed(_WACOM4_BAUDS):
        await port.set_baud(baud)
        await port.send(wacom4.RESET_BAUD, _LONG_S)
        await port.send(wacom4.RESET_PROTOCOL, _SHORT_S)
    for baud in _WACOM4_BAUDS:
        await port.set_baud(baud)
        await port.send(wacom4.STOP, _SHORT_S)
        if identity := wacom4.identity_in(await port.ask(wacom4.ASK_MODEL, wacom4.WHOLE_REPLY)):
            model, answers = wacom4.model_of(port.path, identity), b""
            if model.tells_resolution:
                answers += await port.ask(wacom4.ASK_SETTINGS, wacom4.WHOLE_REPLY) + b"\r"
            if model.tells_size:
                answers += await port.ask(wacom4.ASK_SIZE, wacom4.WHOLE_REPLY)
            return SerialDecoder(wacom4.codec_for(port.path, identity, answers), baud), model.start
    raise _no_answer(port, "Wacom IV", _WACOM4_BAUDS, f"for a tablet PC, try isdv4:{port.path}")


def _no_answer(port: Port, protocol: str, bauds: tuple[int, ...], otherwise: str) -> TabletError:
    return TabletError(
        f"{port.path}: no {protocol} pen answers at {' or '.join(map(str, bauds))} baud; "
        f"check the port, the cable and the power; {otherwise}"
    )
