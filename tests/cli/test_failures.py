"""Every command fails in the same way."""

import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import inkd
from inkd.glyphs.form import drawn
from inkd_protocols.ink import Stroke
from tests.characters import strokes_of
from tests.cli.calling import run
from tests.programs import INKD, PATIENCE_S

# Each with the ending of what it writes.
OF_INK = {"convert": "csv", "beautify": "csv", "render": "png", "writers learn Ada": None}
OF_IMAGES_TOO = {
    "trace": "csv",
    "restyle --style sushi": "png",
    "vary": "csv",
    "plot": "csv",
    "search": "png",
    "verify 米芾": "png",
    "style": None,
    "enroll Ada": None,
    "identify": None,
}
COMMANDS = OF_INK | OF_IMAGES_TOO


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inkd.write([Stroke(rows) for rows in strokes_of("三")], "three.csv")
    Image.fromarray(255 - drawn(strokes_of("三"), 9)).save("three.png")


def failure(command, source, output):
    result = run(*command.split(), source, *["-o", output] * bool(output), "--json", status=1)
    assert result.stderr.startswith(f"inkd: {source}: ")
    assert json.loads(result.stdout) == {"file": source, "error": result.stderr[6:-1]}
    return result.stderr


@pytest.mark.parametrize(("command", "ending"), COMMANDS.items())
def test_a_bad_input_or_output_is_named_with_its_cause(command, ending):
    if command == "search":
        inkd.add_to_library("three.png")
    Path("bare").mkdir()
    Path("empty.csv").touch()
    causes = {"./gone/": "No such file", "bare": "is a folder", "./empty.csv": "is empty"}
    if command in OF_INK:
        causes["three.png"] = "`inkd trace"

    for source, cause in causes.items():
        assert cause in failure(command, source, ending and f"out.{ending}")

    assert not list(Path().glob("out.*"))
    if ending:
        assert "choose another -o" in failure(command, "three.csv", f"empty.csv/out.{ending}")
        Path(f"link.{ending}").symlink_to("three.csv")
        assert "would replace the input" in failure(command, "three.csv", f"link.{ending}")
        wrong = run(*command.split(), "three.csv", "-o", "out.docx", status=2)
        assert wrong.stderr.startswith("inkd: cannot write .docx: the formats are")


@pytest.mark.parametrize(
    ("line", "status"), [("status", 3), ("robot stop", 1), ("writers switch Ada", 1)]
)
def test_with_no_daemon_it_says_how_to_start_one(line, status):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        result = run(*line.split(), "--port", silent.getsockname()[1], status=status)

    assert result.stdout == ""
    assert result.stderr.startswith("inkd: no inkd answers") and "`inkd run`" in result.stderr


def test_a_closed_stdout_ends_it_quietly_and_a_full_one_with_the_cause(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed, Path("/dev/full").open("wb") as full:
        results = [
            subprocess.run([INKD, "completion", "fish"], stdout=each, stderr=subprocess.PIPE)
            for each in (closed, full)
        ]

    assert [(each.returncode, each.stderr) for each in results] == [
        (1, b""),
        (1, b"inkd: No space left on device\n"),
    ]


def test_ctrl_c_leaves_what_was_finished_and_nothing_else():
    os.mkfifo("slow.csv")
    command = [INKD, "convert", "three.csv", "slow.csv", "-o", "out/"]
    # A shell starts its background jobs deaf to Ctrl-C.
    hear = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731

    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=hear) as process:
        with Path("slow.csv").open("w"):
            process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 130
        assert process.stderr.read().strip() == b"inkd: interrupted"

    assert [path.name for path in Path("out").iterdir()] == ["three.csv"]
