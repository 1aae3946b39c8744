"""What the pen's buttons and the tablet's keys do."""

from collections.abc import Callable

from inkd_drivers.tablets.pen_settings import PenSettings
from inkd_drivers.tablets.tablet import LOWER_BUTTON, THIRD_BUTTON, UPPER_BUTTON, Frame, TabletInfo

# While the pen is the desktop's, a click is the desktop's too: a longer press is meant for inkd.
LONG_PRESS_S = 0.5
_WAYS_BACK = ("mode", "pause")


class Bindings:
    """`erase` lasts while it is held. Every other action is passed to `act`."""

    def __init__(self, info: TabletInfo, settings: PenSettings, act: Callable[[str], None]) -> None:
        lower = settings.lower_button or ("erase" if info.has_upper_button else "mode")
        self.buttons = {LOWER_BUTTON: lower, THIRD_BUTTON: settings.third_button}
        if info.has_upper_button:
            self.buttons[UPPER_BUTTON] = settings.upper_button
        self._keys = {1 << number: action for number, action in enumerate(settings.pad_keys)}
        self._act = act
        self.held_buttons = self.held_keys = 0
        self._pressed_s: dict[int, float] = {}

    @property
    def is_erasing(self) -> bool:
        return any(
            held & bit and action == "erase"
            for held, actions in ((self.held_buttons, self.buttons), (self.held_keys, self._keys))
            for bit, action in actions.items()
        )

    def note_pen(self, frame: Frame, is_touching: bool, is_writing: bool) -> None:
        """A button acts as it is released in the air. One squeezed while writing does nothing."""
        before, self.held_buttons = self.held_buttons, frame.buttons if frame.near else 0
        if is_touching or not frame.near:
            self._pressed_s.clear()
            return
        for bit, action in self.buttons.items():
            if self.held_buttons & ~before & bit:
                self._pressed_s[bit] = frame.t_s
            elif not self.held_buttons & bit and bit in self._pressed_s:
                held_s = frame.t_s - self._pressed_s.pop(bit)
                if is_writing or (action in _WAYS_BACK and held_s >= LONG_PRESS_S):
                    self._do(action)

    def note_keys(self, held: int, is_writing: bool) -> None:
        pressed, self.held_keys = held & ~self.held_keys, held
        for bit, action in self._keys.items():
            if pressed & bit and (is_writing or action in _WAYS_BACK):
                self._do(action)

    def _do(self, action: str) -> None:
        if action not in ("erase", "none"):
            self._act(action)
