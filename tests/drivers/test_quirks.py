import os
import subprocess
import sys
from pathlib import Path

import pytest

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.quirks import Quirk, quirk_for, use_quirks_file
from inkd_drivers.tablets.recordings.hid_recorder import hid_heading, hid_line
from tests.drivers.hid.made_up import NEAR, TIP, decoder, opaque, pen, report


@pytest.fixture
def use(tmp_path):
    def write_and_use(text):
        (tmp_path / "quirks.toml").write_text(text)
        use_quirks_file(tmp_path / "quirks.toml")

    yield write_and_use
    use_quirks_file(None)


def test_entries_add_up_and_the_users_come_last(use):
    use(
        '[[tablet]]\nusb_id = "28BD:0075"\nmax_pressure = 4095\n'
        '[[tablet]]\nusb_id = "28bd:*"\nname = "*g430*"\nsize_mm = [101.6, 76.2]'
    )

    assert quirk_for(0x28BD, 0x75, "XP-Pen G430") == Quirk((101.6, 76.2), None, 4095, "xp-pen")
    assert quirk_for(0x28BD, 0x76, "Another") == Quirk(vendor_mode="xp-pen")
    assert quirk_for(1, 0x75, "XP-Pen G430") == Quirk()


def test_a_quirk_overrides_the_descriptor(use):
    use(
        '[[tablet]]\nname="made up"\nsize_mm=[80, 60]\nmax_position=[10000, 5000]\nmax_pressure=200'
    )
    tablet = decoder(pen())

    frame = tablet.feed(0, report(NEAR, 5000, 5000, 100))

    assert (tablet.info.size_mm, frame.x, frame.y, frame.pressure) == ((80, 60), 0.5, 1, 0.5)


def test_a_quirk_gives_another_maker_a_vendor_mode(use):
    use('[[tablet]]\nusb_id = "1234:*"\nvendor_mode = "uclogic"\nmax_position = [40000, 20000]')

    assert decoder(opaque(8, 12)).info.size_mm == (200, 100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[[tablet]]\nname = "a"\nsize = [1, 2]',
            "tablet 1: unknown key 'size'; did you mean 'size_mm'",
        ),
        ('[[tablet]]\nname = "a"\nzzz = 1', "the keys are usb_id, name"),
        ('[[tablet]]\nname = "a"\nsize_mm = [nan, 2]', "size_mm must be a width and a height"),
        ('[[tablet]]\nname = "a"\nmax_pressure = true', "max_pressure must be"),
        ('[[tablet]]\nusb_id = "256c"', "usb_id must be like"),
        ('[[tablet]]\nusb_id = "256c:*"\nvendor_mode = "huion"', "one of uclogic"),
        ('[[tablet]]\nname = "a"\nvendor_mode = "veikk"', "by usb_id alone"),
        ("[[tablet]]\nmax_pressure = 1", "say which tablet"),
        ("[[tablets]]", r"\[\[tablet\]\]"),
        ("[tablet]", r"\[\[tablet\]\]"),
        ("size_mm =", "is not TOML"),
    ],
)
def test_a_mistake_is_named(use, text, message):
    with pytest.raises(TabletError, match=f"quirks.toml: .*{message}"):
        use(text)


def test_the_commands_read_the_users_file(tmp_path):
    (tmp_path / "inkd").mkdir()
    (tmp_path / "inkd/quirks.toml").write_text('[[tablet]]\nname = "Mine"\nsize_mm = [400, 300]')
    lines = [hid_line(n / 100, report(NEAR | TIP, pressure=500)) for n in range(3)]
    heading = hid_heading(bytes.fromhex(pen()), "Mine", 3, 1, 1)
    (tmp_path / "pen.hid").write_text(heading + "".join(lines))
    command = [Path(sys.executable).with_name("inkd"), "convert", "pen.hid", "-o", "pen.csv"]
    env = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}

    subprocess.run(command, cwd=tmp_path, env=env, check=True)

    first = (tmp_path / "pen.csv").read_text().splitlines()[1].split(",")
    assert (float(first[1]), float(first[2])) == (100, 150)
