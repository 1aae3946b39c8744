"""How `inkd run` is set up, and how it refuses to start."""

import asyncio
import socket
import subprocess

import pytest

from inkd.cli.serve import run as daemon_command
from inkd.daemon.sources import open_sources
from inkd_protocols.client import connect
from inkd_protocols.errors import InkError
from tests.cli.calling import facts, run
from tests.listening import final_page
from tests.programs import INKD, PATIENCE_S


def wrong_call(*arguments):
    """Were it accepted, the unknown source would still keep a daemon out of this process."""
    return run("run", "--source", "quill", *arguments, status=2).stderr


def refusal(*arguments):
    """The exit status and the message of a daemon that must not start."""
    command = [INKD, "run", "--port", "0", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert result.stdout == ""
    assert "Traceback" not in result.stderr
    return result.returncode, result.stderr


async def test_flags_win_over_variables_and_those_over_the_file(
    start_daemon, tmp_path, monkeypatch
):
    """Its recording has spaces in its path and a clock that jumps about, and is played twice."""
    (tmp_path / "my auto notes.csv").write_text(
        "stroke,x,y,t\n0,1,1,9\n0,2,1,9\n0,3,1,2\n1,5,5,1e9\n2,7,7,0\n"
    )
    (tmp_path / "config/inkd").mkdir(parents=True)
    (tmp_path / "config/inkd/config.toml").write_text(
        'station = "file"\nneatness = 0.1\nsmoothing = 0.2\npage = "100x80"\nspeed = 50\n'
        'source = "quill"\nmqtt_commands = false\n'
    )
    spec = f"replay:{tmp_path}/my auto notes.csv"
    variables = {"INKD_STATION": "variable", "INKD_NEATNESS": "0.3"}
    daemon = start_daemon(
        "--station", "flag", env=variables | {"INKD_SOURCE": f"{spec} none {spec}"}
    )
    async with connect(daemon.url) as client:
        hello = await client.receive()
        await final_page(client, 6)
    assert daemon.health()["sources"] == [{"name": "replay", "state": "ended"}] * 2
    assert hello["station"] == "flag"
    assert hello["settings"] == {
        "neatness": 0.3,
        "level": 1,
        "smoothing": 0.2,
        "writer": None,
        "color": "#1c2333ff",
        "brush": "pen",
        "theme": "paper",
        "guide": "none",
        "particles": False,
    }
    assert (hello["page"]["width"], hello["page"]["height"]) == (100, 80)

    own = await asyncio.to_thread(facts, "status", "--host", "localhost", status=None)
    assert own[0]["address"] == daemon.url
    with socket.socket() as silent:
        silent.bind(("127.0.0.2", daemon.port))
        monkeypatch.setenv("INKD_PORT", str(daemon.port))
        await asyncio.to_thread(run, "status", "--host", "127.0.0.2", status=3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("neatnes = 0.5", "did you mean neatness?"),
        ("neatness = 5", "from 0 to 1"),
        ("neatness = ", "settings.toml"),
        ('pad_keys = ["undo", "fly"]', "one of erase"),
        ("[tablets.Intuos]\nrotatoin = 90", "did you mean rotation?"),
        ('mqtt_commands = "perhaps"', "mqtt-commands"),
    ],
)
def test_a_bad_settings_file_is_a_wrong_call(tmp_path, text, cause):
    (tmp_path / "settings.toml").write_text(text)
    assert cause in wrong_call("--config", tmp_path / "settings.toml")


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [
        ("--host", "", "0.0.0.0 for all"),
        ("--public-url", "https://ink.example/inkd", "no path"),
        ("--station", "a/#", "1 to 64 of"),
        ("--speed", "nan", "unpaced"),
        ("--page", "A4", "297x210"),
        ("--tablet-area", "0,0,nan,5", "left, top, width and height"),
        ("--color", "red", "#rrggbb"),
        ("--mqtt", "http://ada:s3cret@127.0.0.1", "mqtt://"),
        ("--mqtt", "mqtt://ada:s3cret/x@127.0.0.1", "%2F"),
        ("--mqtt", "mqtt://ada:s3cret@a..b", "mqtt://"),
    ],
)
def test_a_bad_flag_is_a_wrong_call(flag, value, cause):
    message = wrong_call(flag, value)
    assert cause in message
    assert "s3cret" not in message


@pytest.mark.parametrize("text", [None, "", "stroke,x,y\n0,nan,1\n", "stroke,x,y\n0,1e30,1\n"])
async def test_a_missing_empty_or_bad_recording_is_named(tmp_path, text):
    if text is not None:
        (tmp_path / "notes.csv").write_text(text)
    with pytest.raises(InkError, match=r"notes\.csv"):
        await open_sources([f"replay:{tmp_path}/notes.csv"], 1.0, None, False)


def test_an_unknown_source_is_a_wrong_call():
    status, message = refusal("--source", "quill")
    assert (status, "unknown source" in message) == (2, True)


def test_a_tablet_that_is_not_there_stops_the_daemon_before_its_address(tmp_path):
    status, message = refusal("--source", f"evdev:{tmp_path}/event9")
    assert status == 1
    assert "event9" in message


def test_a_port_in_use_is_named_with_the_cure():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, message = refusal("--port", port)
    assert status == 1
    assert f"port {port}" in message
    assert "--port" in message


def test_the_files_source_is_one_spec_or_a_list(tmp_path):
    for text, specs in (('"replay:a b"', ("replay:a b",)), ('["auto", "none"]', ("auto", "none"))):
        (path := tmp_path / "settings.toml").write_text(f"source = {text}")
        assert daemon_command.make_context("run", ["--config", str(path)]).params["source"] == specs
