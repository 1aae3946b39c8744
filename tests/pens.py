"""A made-up hand on a tablet that is just the page's size, and the ink that a station shows."""

import numpy as np

from inkd_drivers.tablets.contact import Contact
from inkd_drivers.tablets.pen_settings import PenSettings
from inkd_drivers.tablets.tablet import Frame, TabletInfo
from inkd_protocols.encoding import unpack_rows

SIZE_MM = (297.0, 210.0)
INFO = TabletInfo("Test Pen", "evdev", size_mm=SIZE_MM)


class Hand:
    def __init__(self, feed, t_s=0.0, step_s=0.005):
        self.feed, self.t_s, self.step_s = feed, t_s, step_s

    def at(self, x_mm, y_mm, pressure=0.0, *, tip=True, near=True, tool="pen", buttons=0):
        self.t_s += self.step_s
        x, y = x_mm / SIZE_MM[0], y_mm / SIZE_MM[1]
        self.feed(Frame(x, y, self.t_s, pressure, 0.0, 0.0, tip, near, tool, buttons))

    def move(self, left_mm, right_mm, y_mm, pressure=0.0, **state):
        for x_mm in range(left_mm, right_mm + 1):
            self.at(x_mm, y_mm, pressure, **state)

    def line(self, y_mm, pressure=0.5, **state):
        """From x = 10 to 30, arriving and leaving through the air."""
        self.at(10, y_mm, **state)
        self.move(10, 30, y_mm, pressure, **state)
        self.at(30, y_mm, **state)
        self.leave()

    def click(self, button, held_s=0.1):
        self.at(30, 30)
        self.at(30, 30, buttons=button)
        self.t_s += held_s
        self.at(30, 30)

    def leave(self):
        self.at(0, 0, near=False)


def hand_at(station, info=INFO, step_s=0.005, **settings):
    pen = station.add_pen(f"tablet{len(station.pens)}")
    contact = Contact(info, PenSettings().changed(settings), station.page_mm, pen, [].append)
    return Hand(contact.feed, step_s=step_s)


def shown(station, rows="raw"):
    return [unpack_rows(getattr(stroke, rows)) for stroke in station.notebook.current.snapshot()]


def ends(station):
    """The first and last x, and the last y, of each stroke on the page."""
    return [tuple(np.round([s[0, 0], s[-1, 0], s[-1, 1]]).tolist()) for s in shown(station)]
