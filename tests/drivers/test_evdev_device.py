"""What needs no input device. The rest is in tests/kernel."""

import sys

import pytest

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_device import open_evdev

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="evdev is Linux only")


async def refusal(path):
    with pytest.raises(TabletError) as error:
        await open_evdev(str(path))
    assert str(error.value).startswith(f"{path}: ")
    return str(error.value)


@needs_linux
async def test_a_missing_node_says_where_to_look(tmp_path):
    message = await refusal(tmp_path / "event9")

    assert "no such node" in message
    assert "inkd devices" in message


@needs_linux
async def test_files_and_folders_are_not_nodes(tmp_path):
    (tmp_path / "notes").write_text("ink")

    assert "not an input event node" in await refusal(tmp_path / "notes")
    assert "not an input event node" in await refusal(tmp_path)


async def test_without_evdev_the_pad_is_offered(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "evdev", None)

    assert "need Linux" in await refusal(tmp_path / "event9")
