from xml.etree import ElementTree

import numpy as np
import pytest

from inkd.brush.width import width_mm
from inkd.formats import svg
from inkd_protocols.ink import Stroke


def stroke(*positions_mm, pressure=0.5, tool="pen"):
    return Stroke(np.array([[x, y, 0, pressure, 0, 0] for x, y in positions_mm], float), tool)


def picture(*ink):
    return ElementTree.fromstring(svg.encode(list(ink), full=True))


def corners_mm(path):
    return np.array(path.get("d").strip("MZ").split(","), float).reshape(-1, 2)


def test_a_user_unit_is_a_millimetre_and_the_frame_holds_the_ink():
    root = picture(stroke((-20, 400), (80, 450)))

    left, top, width, height = root.get("viewBox").split()
    assert (root.get("width"), root.get("height")) == (f"{width}mm", f"{height}mm")
    edge_mm = svg.MARGIN_MM + width_mm(0.5) / 2
    expected = [-20 - edge_mm, 400 - edge_mm, 100 + 2 * edge_mm, 50 + 2 * edge_mm]
    assert [*map(float, (left, top, width, height))] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("pressure", [0.0, 1.0])
def test_one_point_is_a_dot_as_wide_as_its_pressure_says(pressure):
    [dot] = picture(stroke((3, 4), pressure=pressure))

    np.testing.assert_allclose(np.ptp(corners_mm(dot), axis=0), width_mm(pressure), atol=0.002)
    assert np.hypot(*(corners_mm(dot) - (3, 4)).T) == pytest.approx(width_mm(pressure) / 2, 0.01)


def test_each_pen_stroke_is_one_path_in_order_and_erasers_are_not_drawn():
    root = picture(stroke((9, 0)), stroke((5, 0), tool="eraser"), stroke((1, 0)))

    assert [round(corners_mm(path)[:, 0].mean()) for path in root] == [9, 1]


def test_no_ink_is_an_empty_page():
    root = picture()

    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert (len(root), root.get("width"), root.get("height")) == (0, "297.000mm", "210.000mm")
