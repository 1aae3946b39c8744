"""From a port's bytes to frames. There is no checksum, so damage is known by what it implies."""

import math
from collections.abc import Iterator
from typing import Protocol

from inkd_drivers.tablets.tablet import Frame, TabletInfo

LEAD_BIT = 0x80  # set in a packet's first byte, and in no other
_BITS_PER_BYTE = 10  # 8N1

# A longer step between packets is believed only once the next packet bears it out.
TRUSTED_STEP_MM = 4.0
# Some 2 m/s. No hand makes a longer step: packets were lost, and the stroke is cut.
LONGEST_STEP_MM = 20.0
# Room for a finger's packets between two of the pen's. After more, the second bears out nothing.
_MOST_BYTES_BETWEEN = 32
# Damage that lasts this long may hide a lift.
_LIFT_S = 0.1
# Pens are sensed a little beyond the stated area.
_MARGIN = 0.05


class Codec(Protocol):
    info: TabletInfo
    size_mm: tuple[float, float]
    lengths: tuple[int, ...]  # that a pen packet may have, shortest first

    def decode(self, t_s: float, packet: bytes) -> Frame | None: ...


class SerialDecoder:
    def __init__(self, codec: Codec, baud: int) -> None:
        self.info = codec.info
        self._codec = codec
        self._byte_s = _BITS_PER_BYTE / baud
        self._read_at_s = -math.inf
        self._length = codec.lengths[0]
        self._run = bytearray()  # since the last lead byte
        self._last_run_length = 0
        self._bytes_since_frame = 0
        self._last: Frame | None = None
        self._doubted: Frame | None = None

    def feed(self, t_s: float, data: bytes) -> list[Frame]:
        """`t_s` is when the last byte came. Earlier ones are dated back by the baud rate."""
        if not data:
            return []
        byte_s = min(self._byte_s, (t_s - self._read_at_s) / len(data))
        self._read_at_s = t_s
        frames: list[Frame] = []
        for bytes_to_come, packet in self._packets(data):
            frame = self._codec.decode(t_s - bytes_to_come * byte_s, packet)
            if frame is None:
                continue
            if not frame.near:
                frames += self._leave(frame.t_s)
            elif max(frame.x, frame.y) <= 1 + _MARGIN:
                frame = frame._replace(x=min(frame.x, 1.0), y=min(frame.y, 1.0))
                frames += self._believed(frame, self._bytes_since_frame - len(packet))
                self._bytes_since_frame = 0
        return frames

    def _leave(self, t_s: float) -> list[Frame]:
        """Takes the pen out of range where it last was, if it was in range."""
        last, doubted = self._last, self._doubted
        self._last = self._doubted = None
        if last is None:
            return []
        # Nothing can bear it out now, but hover does no harm.
        frames = [last := doubted] if doubted and not doubted.tip else []
        return [*frames, last._replace(t_s=t_s, pressure=0.0, tip=False, near=False, buttons=0)]

    def _packets(self, data: bytes) -> Iterator[tuple[int, bytes]]:
        run, lengths = self._run, self._codec.lengths
        for count, byte in enumerate(data, 1):
            self._bytes_since_frame += 1
            if byte & LEAD_BIT:
                # Only the stream shows whether a tablet obeyed the request for tilt bytes.
                if len(run) == self._last_run_length and len(run) in lengths:
                    self._length = len(run)
                self._last_run_length = len(run)
                run.clear()
            elif not 0 < len(run) <= lengths[-1]:
                continue
            run.append(byte)
            if len(run) == self._length:
                yield len(data) - count, bytes(run)

    def _believed(self, frame: Frame, bytes_skipped: int) -> list[Frame]:
        frames = []
        if self._last and bytes_skipped and frame.t_s - self._last.t_s > _LIFT_S:
            frames += self._leave(frame.t_s)
        doubted, self._doubted = self._doubted, None
        if doubted and bytes_skipped <= _MOST_BYTES_BETWEEN:
            # After a damaged packet the pen is back where it was. After a fast one it has gone on.
            onward_mm = self._step_mm(doubted, frame)
            if onward_mm < min(LONGEST_STEP_MM, self._step_mm(self._last, frame)):
                if self._step_mm(self._last, doubted) > LONGEST_STEP_MM:
                    frames += self._leave(doubted.t_s)
                frames.append(doubted)
                self._last = doubted
        if self._step_mm(self._last, frame) <= TRUSTED_STEP_MM:
            frames.append(frame)
            self._last = frame
        else:
            self._doubted = frame
        return frames

    def _step_mm(self, start: Frame | None, end: Frame) -> float:
        if start is None or start.tool != end.tool:
            return math.inf
        width_mm, height_mm = self._codec.size_mm
        return math.hypot((end.x - start.x) * width_mm, (end.y - start.y) * height_mm)
