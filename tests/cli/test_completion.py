import os
import shutil
import subprocess
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from inkd.cli.main import inkd as command
from inkd.store.state import state_folder
from inkd.store.writers import Writers
from tests.cli.calling import facts, run
from tests.machine import PEN, Machine
from tests.programs import INKD, PATIENCE_S, require_program

VERSION_1 = Path(__file__).parents[1] / "store" / "version1"
ODD_NAME = "Ada \"$(id)' L"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old").mkdir()
    Path("old/my notes.csv").touch()


def offered(line):
    *before, typed = line.split(" ")
    items = ShellComplete(command, {}, "inkd", "").get_completions(before, typed)
    return [item.value if item.type == "plain" else f"<{item.type}>" for item in items]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("robot cal", ["calibrate"]),
        ("run --theme c", ["chalkboard"]),
        ("run --upper-button re", ["redo"]),
        ("run --source re", ["replay:"]),
        ("run --source replay:o", ["replay:old/"]),
        ("plot a.csv --robot g", ["grbl:"]),
        ("plot a.csv --robot ebb:old/", ["ebb:old/my notes.csv"]),
        ("plot a.csv --paper a5", ["a5", "a5-portrait"]),
        ("plot ", ["<file>"]),
        ("convert a.csv -o ", ["<file>"]),
        ("convert a.csv --to p", ["png", "pdf"]),
        ("render a.csv --to m", ["mp4"]),
        ("render a.csv --brush ch", ["chisel"]),
        ("trace a.png --method s", ["segments"]),
        ("restyle --style sus", ["sushi"]),
        ("verify Mi", ["Mi Fu"]),
        ("hands forget ", []),
        ("writers forget ", []),
        ("pages export ", []),
    ],
)
def test_it_offers_what_can_come_next_and_stores_nothing(line, expected):
    assert offered(line) == expected
    assert not state_folder().exists()


def test_it_offers_what_is_stored_or_plugged_in():
    shutil.copytree(VERSION_1, state_folder())
    _, pen = Machine().plug("Tablet", PEN)
    pages = [page["id"] for page in facts("pages", "list")]
    writers = [writer["name"] for writer in facts("writers", "list")]
    hands = [hand["name"] for hand in facts("hands", "list") if not hand["master"]]

    assert pages and writers and hands
    assert offered("pages delete ") == pages
    assert offered("plot page:") == [f"page:{page}" for page in pages]
    assert offered("run --writer ") == writers
    assert offered("hands forget ") == hands
    assert offered("events evdev:") == [f"evdev:{pen}"]
    assert facts("pages", "export", *pages, "-o", "all.pdf")[0]["output"] == "all.pdf"


def test_a_damaged_store_offers_nothing():
    state_folder().mkdir()
    (state_folder() / "writers.sqlite3").write_text("not a database")

    assert offered("run --writer ") == []


def test_tab_in_a_real_bash_gives_the_words_whole():
    Writers().add(ODD_NAME, [])
    Path("script").write_text(run("completion", "bash").stdout)
    typed = {
        "inkd conv\told/m\t--output=o\t": ["convert", "old/my notes.csv", "--output=old/"],
        "inkd run --theme=c\t--source re\to\tm\t": [
            *("run", "--theme=chalkboard", "--source", "replay:old/my notes.csv")
        ],
        "inkd run --writer A\t--writer 'A\t--writer \"A\t": ["run", *["--writer", ODD_NAME] * 3],
    }
    # Ctrl-A goes to the start of the line, so that its words are printed and not run.
    keys = "".join(f"{line}\x01printf '%s\\n' >> words \n" for line in typed)
    keyboard, terminal = os.openpty()
    environment = {**os.environ, "PATH": f"{Path(INKD).parent}:{os.environ['PATH']}"}
    environment |= {"HISTFILE": "history", "INPUTRC": os.devnull, "TERM": "dumb"}

    with os.fdopen(keyboard, "wb", buffering=0) as keyboard, os.fdopen(terminal) as terminal:
        keyboard.write(f"{keys}exit\n".encode())
        subprocess.run(
            [require_program("bash"), "--rcfile", "script", "-i"],
            **dict.fromkeys(("stdin", "stdout", "stderr"), terminal),
            env=environment,
            start_new_session=True,
            timeout=PATIENCE_S,
        )

    expected = [word for words in typed.values() for word in ("inkd", *words)]
    assert Path("words").read_text().splitlines() == expected
