import pytest

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.hid.codec import mode_to_switch_on, why_not_a_hid_pen
from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON, Frame, PadKeys
from tests.drivers.hid.made_up import (
    BARREL,
    DIGITIZER,
    ERASER,
    FLAGS,
    INVERT,
    NEAR,
    POSITION,
    PRESSURE,
    SECOND_BARREL,
    TIP,
    WACOM,
    decoder,
    keyboard,
    mouse,
    opaque,
    pad,
    pen,
    report,
)

HUION, XP_PEN, VEIKK = 0x256C, 0x28BD, 0x2FEB
# 100000 by 50000 counts, and 40000 by 20000; pressure to 1000; 200 counts a millimetre.
STRING_200 = bytes.fromhex("12 03 a08601 50c300 e803 d813 000000000000")
STRING_100 = bytes.fromhex("0c 03 409c 204e 0000 e803 d813")


def test_a_pen_gives_shares_degrees_and_its_size():
    tablet = decoder(pen())

    frame = tablet.feed(1.5, report(NEAR | TIP | BARREL | SECOND_BARREL, 5000, 7500, 250, (-30, 9)))

    buttons = LOWER_BUTTON | UPPER_BUTTON
    assert frame == pytest.approx(Frame(0.25, 0.75, 1.5, 0.25, -30, 9, True, True, "pen", buttons))
    assert tablet.info.size_mm == (200, 100)


def test_reports_need_not_be_numbered():
    assert decoder(pen(report_id=0)).feed(0, report(NEAR, x=10000)[1:]).x == 0.5


def test_wacoms_page_reads_as_the_standard_one():
    position = POSITION.replace("05 01", WACOM).replace("09 30", "0a 30 01")
    fields = FLAGS + position.replace("09 31", "0a 31 01") + "09 30 26 e8 03 75 10 95 01 81 02 "

    frame = decoder(pen(fields=fields).replace(DIGITIZER, WACOM)).feed(
        0, report(NEAR, pressure=500)
    )

    assert (frame.x, frame.y, frame.pressure) == (0.25, 0.5, 0.5)


def test_an_absolute_mouse_with_pressure_is_a_pen():
    frame = decoder(mouse()).feed(0, report(0b101, pressure=500))

    assert (frame.near, frame.tip, frame.pressure, frame.buttons) == (True, True, 0.5, UPPER_BUTTON)


def test_a_pen_without_a_pressure_sensor_presses_by_its_tip():
    tablet = decoder(pen(fields=FLAGS + POSITION))

    assert [tablet.feed(0, report(NEAR | tip)).pressure for tip in (0, TIP)] == [0, 0.5]


@pytest.mark.parametrize(
    "descriptor",
    [
        pen(application="04", tool="22"),
        pen(application="01", tool="22"),
        pen(application="01", tool="21"),
        mouse(fields=POSITION),
        mouse(fields=POSITION.replace("81 02", "81 06") + PRESSURE),
        keyboard(1),
        opaque(8, 12),
    ],
    ids=["touch screen", "finger", "puck", "absolute mouse", "mouse", "keyboard", "unknown maker"],
)
def test_what_is_no_pen_is_refused(descriptor):
    assert "declares no pen" in why_not_a_hid_pen(bytes.fromhex(descriptor), 0x1234, 1)
    with pytest.raises(TabletError, match="declares no pen"):
        decoder(descriptor)


def test_a_keyboard_beside_the_pen_is_neither_decoded_nor_kept():
    tablet = decoder(pen() + keyboard(3) + pad(4))
    tablet.feed(0, report(NEAR))
    before = repr(vars(tablet))

    assert all(tablet.feed(1, bytes([3] + [key] * 9)) is None for key in range(256))
    assert repr(vars(tablet)) == before


@pytest.mark.parametrize("report_id", [0, 2])
def test_a_pen_that_shares_a_report_with_keys_is_refused(report_id):
    with pytest.raises(TabletError, match="shares a report with a keyboard"):
        decoder(pen(report_id) + keyboard(report_id))


def test_pad_keys_that_share_a_report_with_typing_are_not_read():
    assert decoder(pen() + pad(3) + keyboard(3)).feed(0, bytes([3] + [1] * 10)) is None


def test_pad_keys_are_numbered_across_reports_and_given_once():
    tablet = decoder(pen() + pad(4) + pad(5))

    events = [tablet.feed(0, bytes(keys)) for keys in ([4, 2], [4, 2], [5, 1], [4, 0])]

    assert events == [PadKeys(2), None, PadKeys(258), PadKeys(256)]


def test_a_pen_leaves_once_and_from_where_it_was():
    tablet = decoder(pen())
    tablet.feed(0, report(NEAR | TIP, pressure=500))

    left = tablet.feed(1, report(TIP, 0, 0, 500))

    assert (left.x, left.y, left.t_s, left.near, left.tip) == (0.25, 0.5, 1, False, False)
    assert tablet.feed(2, report(0)) is None


@pytest.mark.parametrize(
    ("before", "flags", "pressure", "expected"),
    [
        (INVERT, INVERT | ERASER, 500, ("eraser", True, 0)),
        (INVERT, ERASER, 500, ("eraser", True, 0)),
        (0, ERASER, 500, ("eraser", True, 0)),
        (0, ERASER, 0, ("pen", False, UPPER_BUTTON)),
        (0, ERASER | TIP, 500, ("pen", True, UPPER_BUTTON)),
    ],
)
def test_an_eraser_is_told_from_a_button_of_that_name(before, flags, pressure, expected):
    tablet = decoder(pen())
    tablet.feed(0, report(NEAR | before))

    frame = tablet.feed(1, report(NEAR | flags, pressure=pressure))

    assert (frame.tool, frame.tip, frame.buttons) == expected


def test_a_pen_with_a_real_eraser_and_one_button_has_no_upper_button():
    one_button = pen().replace("09 5a", "09 00")

    assert not decoder(one_button).info.has_upper_button
    assert decoder(one_button, HUION).info.has_upper_button
    assert decoder(pen()).info.has_upper_button


def test_overshoot_is_held_at_the_edge_and_garbage_dropped():
    tablet = decoder(pen())

    frame = tablet.feed(0, report(NEAR | TIP, x=20100, pressure=2000))

    assert (frame.x, frame.pressure) == (1, 1)
    assert tablet.feed(0, report(NEAR | TIP, x=60000)) is None
    assert tablet.feed(0, report(NEAR | TIP)[:-1]) is None


def test_a_report_may_leave_out_the_end_that_holds_nothing_of_the_pens():
    serial_number = "09 5b 75 20 95 01 81 02 "
    tablet = decoder(pen(fields=FLAGS + POSITION + PRESSURE + serial_number))

    assert tablet.feed(0, report(NEAR | TIP, pressure=500)[:8]).pressure == 0.5


def test_a_size_or_shape_that_no_tablet_has_is_not_believed():
    one_count_wide = bytes.fromhex("0c 03 0100 204e 0000 e803 ffff")

    info = decoder(opaque(2, 12), XP_PEN, usb_strings={100: one_count_wide}).info

    assert (info.size_mm, info.aspect) == (None, None)


def test_a_placeholder_size_gives_way_to_the_usb_string():
    square = pen().replace("46 10 27", "46 20 4e")

    assert (decoder(square).info.size_mm, decoder(square).info.aspect) == (None, 2)
    assert decoder(square, usb_strings={200: STRING_200}).info.size_mm == (500, 250)
    text = b"\x0e\x03" + "Tablet".encode("utf-16-le")
    assert decoder(square, usb_strings={100: text}).info.size_mm is None


@pytest.mark.parametrize(("near", "gone"), [(0xC0, 0x80), (0x80, 0xC0)])
def test_uclogic_v1_is_read_whichever_way_its_range_bit_points(near, gone):
    tablet = decoder(pen(7, fields=FLAGS + POSITION + PRESSURE), HUION)
    flags = near, near, gone, gone, near

    frames = [tablet.feed(0, report(flag, report_id=7)[:8]) for flag in flags]

    assert [frame and frame.near for frame in frames] == [True, True, False, None, True]
    assert tablet.feed(0, bytes.fromhex("07 e0 01 01 04 00 00 00")) == PadKeys(4)


@pytest.mark.parametrize(
    ("vendor", "strings", "writing", "leaving", "x_mm", "tilt"),
    [
        (HUION, {100: STRING_100}, "07 83 204e 1027 ff01", "07 c0", 100, (0, 0)),
        (HUION, {200: STRING_200}, "08 83 7011 1027 ff01 01 00 0a 14", "08 00", 350, (10, -20)),
        (HUION, {}, "08 83 7011 1027 ff01 01 00 0a 14", "08 00", 350, (10, -20)),
        (XP_PEN, {100: STRING_100}, "02 a3 204e 1027 ff01 0a 14 00 00", "02 c0", 100, (10, 20)),
        (XP_PEN, {100: STRING_100}, "02 a3 204e 1027 ff01", "02 c0", 100, (0, 0)),
        (VEIKK, {}, "09 41 a3 701101 102700 ff01", "09 41 c0", 350, (0, 0)),
    ],
)
def test_vendor_modes(vendor, strings, writing, leaving, x_mm, tilt):
    writing = bytes.fromhex(writing)
    descriptor = opaque(writing[0], len(writing))
    tablet = decoder(descriptor, vendor, usb_strings=strings)
    width_mm, height_mm = tablet.info.size_mm

    frame = tablet.feed(0, writing)

    assert (frame.x * width_mm, frame.y * height_mm) == pytest.approx((x_mm, 50))
    assert frame.pressure == pytest.approx(511 / (1000 if strings else 8191))
    assert (frame.tip, frame.buttons, (frame.tilt_x, frame.tilt_y)) == (True, LOWER_BUTTON, tilt)
    assert not tablet.feed(1, bytes.fromhex(leaving).ljust(len(writing), b"\0")).near
    assert mode_to_switch_on(bytes.fromhex(descriptor), vendor, 1)


def test_an_interface_that_declares_a_pen_is_never_switched():
    assert mode_to_switch_on(bytes.fromhex(pen() + opaque(8, 12)), HUION, 1) is None


def test_a_vendor_mode_of_unknown_scale_asks_for_it():
    with pytest.raises(TabletError, match="set max_position"):
        decoder(opaque(2, 12), XP_PEN)
