"""Learns the pressure that a worn nib shows in the air."""

from inkd_drivers.tablets.tablet import Frame

_MOST_WORN = 0.3
# A nib that meets the tablet does not hold its pressure this steady for this long.
_STEADY_BAND, _STEADY_S = 0.01, 0.06
_MOST_FRAMES = 256


class WornNib:
    """A pen that comes into range already pressed is worn, or has landed fast: it waits to show."""

    def __init__(self, threshold: float) -> None:
        self.resting = 0.0
        self._threshold = threshold
        self._is_arriving = True
        self._waiting: list[Frame] = []

    def forget(self) -> None:
        """The pen has gone. Its resting pressure is kept until a lower one is seen."""
        self._is_arriving = True
        self._waiting = []

    def feed(self, frame: Frame) -> list[Frame]:
        if not frame.near:
            self.forget()
            return [frame]
        if self._is_arriving:
            return self._arrive(frame)
        if frame.pressure < self.resting:
            self.resting = frame.pressure
        return [frame]

    def _arrive(self, frame: Frame) -> list[Frame]:
        frames = self._waiting
        frames.append(frame)
        pressures = [waiting.pressure for waiting in frames]
        is_doubtful = frame.tip and self.resting + self._threshold < pressures[0] <= _MOST_WORN
        if is_doubtful and max(pressures) - min(pressures) <= _STEADY_BAND:
            if frame.t_s - frames[0].t_s < _STEADY_S and len(frames) < _MOST_FRAMES:
                return []
            self.resting = max(pressures)
        self._is_arriving, self._waiting = False, []
        return frames
