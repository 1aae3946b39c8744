import pytest

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.hid.descriptor import parse_descriptor
from tests.drivers.hid.made_up import keyboard, pen


def inputs(items):
    return parse_descriptor(bytes.fromhex(f"05 0d 09 02 a1 01 {items} c0")).inputs


def test_pop_restores_the_page_and_units():
    fields = {field.usage: field for field in parse_descriptor(bytes.fromhex(pen())).inputs}

    x, pressure, tilt = fields[0x1_0030], fields[0xD_0030], fields[0xD_003D]
    assert (x.shift, x.bits, x.maximum, x.unit, x.exponent) == (16, 16, 20000, 0x11, -3)
    assert (pressure.shift, pressure.unit) == (48, 0)
    assert (tilt.minimum, tilt.maximum, tilt.collections) == (-60, 60, (0xD_0002, 0xD_0020))


def test_the_last_usage_repeats_and_padding_takes_room():
    fields = inputs("75 03 95 01 81 03 09 42 09 44 75 01 95 03 81 02")

    assert [(f.usage & 0xFF, f.shift) for f in fields] == [(0x42, 3), (0x44, 4), (0x44, 5)]


def test_a_page_that_follows_its_usages_applies_to_them():
    fields = inputs("09 42 05 01 09 30 05 0d 0b 01 00 09 00 75 08 95 03 81 02 09 04 05 07 81 02")

    assert [field.usage for field in fields[:4]] == [0xD_0042, 0xD_0030, 0x9_0001, 0x7_0004]


def test_each_report_counts_its_own_bits():
    fields = inputs(
        "75 08 95 01 85 01 09 30 81 02 85 02 09 31 81 02 "
        "85 01 09 32 b1 02 09 33 91 02 09 34 81 02"  # a feature and an output come between
    )

    assert [(field.report_id, field.shift) for field in fields] == [(1, 8), (2, 8), (1, 16)]


@pytest.mark.parametrize(
    ("limits", "expected"),
    [("15 00 25 ff", (0, 255)), ("25 ff 15 80", (-128, -1)), ("14 26 00 80", (0, 32768))],
)
def test_a_maximum_is_signed_only_with_a_negative_minimum(limits, expected):
    [field] = inputs(f"{limits} 75 10 95 01 09 30 81 02")

    assert (field.minimum, field.maximum) == expected


def test_long_items_are_skipped_and_an_exponent_may_be_a_byte():
    [field] = inputs("fe 02 00 81 02 55 fd 75 08 95 01 09 30 81 02")

    assert field.exponent == -3


def test_report_lengths_include_the_id():
    assert parse_descriptor(bytes.fromhex(pen() + keyboard(3))).input_bytes == {2: 10, 3: 10}


@pytest.mark.parametrize(
    ("items", "reason"),
    [
        ("26 ff", "middle of an item"),
        ("85 00", "report ID outside"),
        ("86 00 01", "report ID outside"),
        ("b4", "Pop without a Push"),
        ("77 ff ff ff ff 97 ff ff ff ff 81 02", "more than 16384 bytes"),
        ("a0" * 100, "nest more than"),
        ("00" * 5000, "longer than 4096"),
    ],
    ids=lambda text: text[:20],
)
def test_a_broken_descriptor_is_refused_with_the_reason(items, reason):
    with pytest.raises(TabletError, match=reason):
        parse_descriptor(bytes.fromhex(items))
