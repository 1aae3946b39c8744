"""Station and writer names stay text. The viewer's part is in viewer/test_connection.py."""

from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import inkd as api
from inkd.cli.serve import run
from inkd.pipeline.synthetic import write_text
from inkd_protocols.client import connect
from tests.listening import line, read_until
from tests.sharing import inkd

NAME = "../../x/#/+</text><script>&\"'$(id)"


@pytest.mark.parametrize("station", ["a/b", "+", "#", "..", "$SYS", "a\n", "<b>", "", "a" * 65])
def test_a_station_name_that_could_break_out_is_refused(station):
    result = CliRunner().invoke(run, ["--source", "quill", "--station", station])
    assert (result.exit_code, "1 to 64 of" in result.stderr) == (2, True)


async def test_a_writers_name_reaches_no_topic_path_or_markup(start_daemon, broker, tmp_path):
    subscriber = await broker.subscribe()
    daemon = start_daemon("--mqtt", broker.url, "--station", "desk", "--writer", NAME)
    messages = await read_until(subscriber, "synced")
    async with connect(daemon.url) as client:
        await client.write(line(), pen=NAME)
    messages += await read_until(subscriber, "stroke", final=True)
    assert messages[0]["settings"]["writer"] == NAME
    assert all(m["mqtt_delivery"]["topic"] == f"inkd/desk/{m['type']}" for m in messages)
    daemon.stop()

    api.write(write_text("the the the the the the"), tmp_path / "notes.csv")
    assert inkd("writers", "learn", NAME, tmp_path / "notes.csv").returncode == 0
    assert inkd("writers", "show", NAME, "-o", tmp_path / "hand.svg").returncode == 0
    picture = ElementTree.parse(tmp_path / "hand.svg").getroot()
    assert NAME in "".join(picture.itertext())
    assert picture.find(".//{*}script") is None
    assert not [path for path in (tmp_path / "state").rglob("*") if "script" in str(path)]
    assert not (tmp_path.parent / "x").exists()
