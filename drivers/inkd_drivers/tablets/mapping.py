"""From a place on the tablet to a place on the page, by one scale, so that circles stay round."""

from inkd_drivers.tablets.pen_settings import PenSettings
from inkd_drivers.tablets.tablet import Frame, TabletInfo
from inkd_protocols.ink import Sample

# For a tablet that does not say: ten inches by six and a quarter is the commonest.
USUAL_WIDTH_MM, USUAL_ASPECT = 254.0, 1.6
# With y down, multiplying by i turns clockwise.
_TURNS = {0: 1 + 0j, 90: 1j, 180: -1 + 0j, 270: -1j}


def size_of(info: TabletInfo, settings: PenSettings) -> tuple[float, float]:
    guess_mm = USUAL_WIDTH_MM, USUAL_WIDTH_MM / (info.aspect or USUAL_ASPECT)
    return settings.tablet_size or info.size_mm or guess_mm


class PageMapping:
    """The area is fitted to the page and centred. With no page, the tablet's millimetres stay."""

    def __init__(
        self, info: TabletInfo, settings: PenSettings, page_mm: tuple[float, float] | None
    ) -> None:
        self.size_mm = size_of(info, settings)
        left, top, width, height = settings.tablet_area or (0, 0, *self.size_mm)
        self._edges_mm = left, top, left + width, top + height
        self._turn = _TURNS[settings.rotation]
        across, down = (height, width) if self._turn.imag else (width, height)
        page_width, page_height = page_mm or (across, down)
        self._gain = self._turn * min(page_width / across, page_height / down)
        middle = complex(left + width / 2, top + height / 2)
        self._origin = complex(page_width, page_height) / 2 - middle * self._gain

    def sample(self, frame: Frame, pressure: float) -> Sample:
        """A pen outside the area stays at its edge."""
        left, top, right, bottom = self._edges_mm
        x_mm, y_mm = frame.x * self.size_mm[0], frame.y * self.size_mm[1]
        x_mm = left if x_mm < left else right if x_mm > right else x_mm
        y_mm = top if y_mm < top else bottom if y_mm > bottom else y_mm
        at = self._origin + complex(x_mm, y_mm) * self._gain
        tilt = complex(frame.tilt_x, frame.tilt_y) * self._turn
        return at.real, at.imag, frame.t_s, pressure, tilt.real, tilt.imag
