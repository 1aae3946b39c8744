import pytest

from inkd_drivers.tablets import evdev_codec as codes
from inkd_drivers.tablets.evdev_codec import Axis, EvdevDecoder, PadDecoder, why_not_a_pen
from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON, PadKeys

KEYS = {codes.BTN_TOOL_PEN, codes.BTN_TOUCH}
AXES = {
    codes.ABS_X: Axis(0, 15000, 100),
    codes.ABS_Y: Axis(0, 10000, 100),
    codes.ABS_PRESSURE: Axis(0, 1000),
}
DOWN = {"BTN_TOOL_PEN": 1, "BTN_TOUCH": 1, "ABS_X": 1000, "ABS_Y": 2000, "ABS_PRESSURE": 250}


def decoder_with(keys=KEYS, vendor=0, **axes):
    axes = AXES | {getattr(codes, name): axis for name, axis in axes.items()}
    return EvdevDecoder("Test Pen", vendor, 0, keys, axes)


def frame(decoder, t_s=0.0, **values):
    for name, value in values.items():
        kind = codes.EV_ABS if name.startswith("ABS") else codes.EV_KEY
        assert decoder.feed(t_s, kind, getattr(codes, name), value) is None
    return decoder.feed(t_s, codes.EV_SYN, codes.SYN_REPORT, 0)


def test_a_frame_holds_only_changes():
    decoder = decoder_with()
    frame(decoder, **DOWN)

    report = frame(decoder, t_s=7.5, ABS_X=1100)

    assert report[:6] == pytest.approx((1100 / 15000, 0.2, 7.5, 0.25, 0, 0))
    assert (report.tip, report.near, report.tool) == (True, True, "pen")


@pytest.mark.parametrize(
    ("x", "y", "size_mm", "aspect"),
    [
        pytest.param(Axis(0, 900, 3), Axis(0, 900, 9), (300, 100), None, id="oblong units"),
        pytest.param(Axis(400, 700, 1), Axis(400, 500, 1), (300, 100), None, id="offset"),
        pytest.param(Axis(0, 10000, 1000), Axis(0, 5000, 1000), (254, 127), None, id="per inch"),
        pytest.param(Axis(0, 9000), Axis(0, 3000), None, 3, id="no resolution"),
        pytest.param(Axis(0, 32767), Axis(0, 32767), None, None, id="no shape"),
    ],
)
def test_size_comes_from_the_resolution(x, y, size_mm, aspect):
    decoder = decoder_with(ABS_X=x, ABS_Y=y)

    first = frame(decoder, BTN_TOOL_PEN=1, ABS_X=x.minimum, ABS_Y=y.minimum)
    last = frame(decoder, ABS_X=x.maximum, ABS_Y=y.maximum)

    assert first[:2] + last[:2] == pytest.approx((0, 0, 1, 1))
    assert (decoder.info.size_mm, decoder.info.aspect) == (size_mm, aspect)


def test_values_beyond_an_axis_stay_at_its_end():
    report = frame(decoder_with(), **DOWN | {"ABS_X": -5, "ABS_Y": 10**9, "ABS_PRESSURE": 2047})

    assert report[:6] == pytest.approx((0, 1, 0, 1, 0, 0))


@pytest.mark.parametrize(
    ("axis", "raw", "degrees"),
    [(Axis(-64, 63, 57), 30, 30), (Axis(-9000, 9000, 5730), -4500, -45), (Axis(0, 127), 44, -20)],
)
def test_tilt_is_in_degrees(axis, raw, degrees):
    report = frame(decoder_with(ABS_TILT_X=axis), **DOWN, ABS_TILT_X=raw)

    assert report.tilt_x == pytest.approx(degrees, abs=0.2)


def test_the_leaving_frame_is_not_a_point():
    decoder = decoder_with()
    last = frame(decoder, **DOWN)

    leaving = frame(decoder, BTN_TOOL_PEN=0, ABS_X=0, ABS_Y=0)

    assert leaving == last._replace(pressure=0, tip=False, near=False)
    assert frame(decoder, ABS_X=5) is None


def test_hover_is_near_with_the_tip_up():
    report = frame(decoder_with(), **DOWN | {"BTN_TOUCH": 0})

    assert (report.near, report.tip) == (True, False)


def test_the_eraser_wins_when_both_tools_are_set():
    assert frame(decoder_with(), **DOWN, BTN_TOOL_RUBBER=1).tool == "eraser"


@pytest.mark.parametrize("puck", ["BTN_TOOL_MOUSE", "BTN_TOOL_LENS"])
@pytest.mark.parametrize("pen_is_set_too", [0, 1])
def test_a_puck_is_never_reported(puck, pen_is_set_too):
    assert frame(decoder_with(), **DOWN | {"BTN_TOOL_PEN": pen_is_set_too, puck: 1}) is None


def test_lost_events_lift_the_pen_until_the_state_is_known_again():
    decoder = decoder_with()
    frame(decoder, **DOWN)

    assert not decoder.feed(0.0, codes.EV_SYN, codes.SYN_DROPPED, 0).near
    assert decoder.needs_state
    assert frame(decoder, ABS_X=9000) is None

    decoder.set_state(KEYS, {codes.ABS_X: 9000, codes.ABS_Y: 8000, codes.ABS_PRESSURE: 500})
    assert frame(decoder, ABS_X=9100)[:6] == pytest.approx((9100 / 15000, 0.8, 0, 0.5, 0, 0))


def test_either_contact_or_pressure_is_enough_to_ink():
    no_sensor = decoder_with(ABS_PRESSURE=Axis(0, 0))
    no_switch = decoder_with({codes.BTN_TOOL_PEN})

    assert frame(no_sensor, **DOWN).pressure == 0.5
    assert frame(no_switch, BTN_TOOL_PEN=1, ABS_PRESSURE=300).tip


def test_in_mouse_mode_pressure_alone_decides():
    keys = {codes.BTN_LEFT, codes.BTN_RIGHT, codes.BTN_MIDDLE, codes.BTN_TOUCH}
    assert why_not_a_pen(keys, AXES) is None

    report = frame(decoder_with(keys), ABS_PRESSURE=250, BTN_RIGHT=1)

    assert (report.near, report.tip, report.buttons) == (True, True, LOWER_BUTTON)


def test_an_eraser_that_touches_with_no_pressure_is_a_huions_upper_button():
    press = DOWN | {"BTN_TOOL_RUBBER": 1, "ABS_PRESSURE": 0}

    huion, other = (frame(decoder_with(vendor=vendor), **press) for vendor in (0x256C, 0x045E))

    assert (huion.tool, huion.buttons, huion.tip) == ("pen", UPPER_BUTTON, False)
    assert (other.tool, other.buttons) == ("eraser", 0)


def test_pad_keys_are_numbered_in_the_kernels_order_on_either_node():
    keys = {codes.BTN_0, codes.BTN_BASE, codes.BTN_A}
    for decoder in (PadDecoder(keys), decoder_with(KEYS | keys)):
        assert frame(decoder, BTN_A=1) == PadKeys(0b010)
        assert frame(decoder, BTN_A=0, BTN_BASE=1) == PadKeys(0b100)


@pytest.mark.parametrize(
    ("keys", "axes", "reason"),
    [
        (set(range(1, 89)), {}, "keyboard"),
        (KEYS | set(range(1, 89)), AXES, "keyboard"),
        (KEYS, AXES | {codes.ABS_MT_POSITION_X: Axis(0, 100)}, "touch"),
        ({codes.BTN_TOUCH}, AXES, "no pen tool"),
        ({codes.BTN_LEFT, codes.BTN_TOOL_FINGER}, AXES, "touch"),
        ({codes.BTN_LEFT}, AXES | {codes.ABS_PRESSURE: Axis(0, 0)}, "no pen tool"),
        (KEYS, AXES | {codes.ABS_Y: Axis(0, 0)}, "no position"),
        ({codes.BTN_TOOL_PEN}, AXES | {codes.ABS_PRESSURE: Axis(0, 0)}, "neither"),
    ],
)
def test_what_is_not_a_pen_is_told_why(keys, axes, reason):
    assert reason in why_not_a_pen(keys, axes)


def test_a_shape_that_no_tablet_has_is_not_believed():
    info = decoder_with(ABS_X=Axis(0, 2**31 - 1), ABS_Y=Axis(0, 1)).info

    assert (info.size_mm, info.aspect) == (None, None)
