import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import inkd as api
from inkd.cli.main import inkd
from inkd.pipeline.neaten_ink import neaten_ink
from inkd.pipeline.settings import Settings
from inkd_protocols.ink import Stroke
from tests.programs import INKD

NOTES = "stroke,x,y,t,pressure\n0,1.5,2.0,1713172205.6692107,0.5\n1,3.0,4.0,1713172206.0,0.25\n"
OTHER = "stroke,x,y,t,pressure\n0,9.0,9.0,0.0,1.0\n"


@pytest.fixture(autouse=True)
def in_a_folder_of_notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old").mkdir()
    for name, text in {"a.csv": NOTES, "b.csv": OTHER, "old/a.csv": OTHER}.items():
        Path(name).write_text(text)


def run(command):
    return CliRunner().invoke(inkd, command, catch_exceptions=False)


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_convert_changes_no_value_and_says_nothing():
    result = run("convert a.csv -o copy.csv")

    assert (result.exit_code, result.output) == (0, "")
    assert Path("copy.csv").read_text() == NOTES


def test_full_adds_tilt_and_tool():
    run("convert a.csv -o copy.csv --full")

    assert Path("copy.csv").read_text().startswith("stroke,x,y,t,pressure,tilt_x,tilt_y,tool\n")


@pytest.mark.parametrize(
    ("to", "names"),
    [("", ["a.csv", "b.csv"]), ("--to svg", ["a.svg", "b.svg"]), ("--to .SVG", ["a.svg", "b.svg"])],
)
def test_a_folder_is_made_and_gets_each_stem(to, names):
    assert run(f"convert a.csv b.csv -o new/deep/ {to}").exit_code == 0
    assert names_in("new/deep") == names


def test_an_existing_folder_needs_no_slash_and_old_results_are_replaced():
    assert run("convert a.csv -o old").exit_code == 0
    assert Path("old/a.csv").read_text() == NOTES


def test_failed_inputs_are_named_and_the_others_are_done():
    Path("bad.csv").write_text("stroke,x,y\n0,nan,0\n")

    result = run("convert bad.csv missing.csv a.csv -o out/ --json")

    assert result.exit_code == 1
    assert names_in("out") == ["a.csv"]
    first, second = result.stderr.splitlines()
    assert first.startswith("inkd: bad.csv: line 2: x is nan")
    assert second.startswith("inkd: missing.csv: ")
    bad, missing, good = map(json.loads, result.stdout.splitlines())
    assert bad == {"file": "bad.csv", "error": first.removeprefix("inkd: ")}
    assert missing["file"] == "missing.csv"
    assert good == {
        "file": "a.csv",
        "output": "out/a.csv",
        "pages": 1,
        "strokes": 2,
        "samples": 2,
        "remarks": [],
    }


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("convert a.csv", "--output"),
        ("convert -o out/", "FILE"),
        ("convert a.csv b.csv -o one.csv", "need a folder"),
        ("convert a.csv -o a.docx", "the formats are .csv"),
        ("convert a.csv -o out", "a folder ends with /"),
        ("convert a.csv -o out/ --to docx", "cannot write .docx"),
        ("convert a.csv -o c.csv --to svg", "contradicts"),
        ("beautify a.csv -o c.csv --neatness 7", "neatness"),
    ],
)
def test_a_wrong_call_is_status_2_and_makes_nothing(command, cause):
    before = names_in(".")

    result = run(command)

    assert result.exit_code == 2
    assert cause in result.stderr
    assert names_in(".") == before


@pytest.mark.parametrize(
    "arguments",
    [
        "a.csv -o a.csv",
        "a.csv -o ./",
        "a.csv -o new/../a.csv",
        "a.csv -o here/a.csv",
        "a.csv -o soft.csv",
        "a.csv -o hard.csv",
        "soft.csv -o a.csv",
        "old/a.csv a.csv -o ./",
    ],
)
def test_no_input_is_ever_replaced(arguments):
    Path("here").symlink_to(".")
    Path("soft.csv").symlink_to("a.csv")
    Path("hard.csv").hardlink_to("a.csv")

    result = run(f"convert {arguments} --full")

    assert result.exit_code == 1
    assert "would replace the input" in result.stderr
    assert {Path(name).read_text() for name in ("a.csv", "soft.csv", "hard.csv")} == {NOTES}


def test_of_two_inputs_with_one_stem_the_second_is_refused():
    result = run("convert a.csv old/a.csv b.csv -o out/")

    assert result.exit_code == 1
    assert "old/a.csv: writing out/a.csv would replace the result of a.csv" in result.stderr
    assert Path("out/a.csv").read_text() == NOTES
    assert names_in("out") == ["a.csv", "b.csv"]


def test_a_folder_stands_for_its_ink_files_in_name_order():
    for name in ("0.csv", ".hidden.csv", "labels.csv", "README.txt", "scan.png"):
        Path("old", name).write_text(NOTES)

    result = run("convert old/ b.csv -o out/ --json")

    files = [json.loads(line)["file"] for line in result.stdout.splitlines()]
    assert (result.exit_code, files) == (0, ["old/0.csv", "old/a.csv", "b.csv"])
    assert "would replace the input old/a.csv" in run("convert old -o old").stderr


def test_python_writes_what_the_commands_write():
    run("convert a.csv -o converted.png --dpi 50")
    run("render a.csv -o rendered.png --brush wet")

    api.write(api.read("a.csv"), "written.png", dpi=50)
    api.render("a.csv", "drawn.png", brush="wet")

    assert Path("written.png").read_bytes() == Path("converted.png").read_bytes()
    assert Path("drawn.png").read_bytes() == Path("rendered.png").read_bytes()
    with pytest.raises(api.InkError, match="did you mean brush"):
        api.render("a.csv", "drawn.png", brsuh="wet")


def test_a_file_in_the_way_of_the_folder_is_a_clear_error():
    result = run("convert a.csv -o b.csv/")

    assert result.exit_code == 1
    assert "cannot make the folder b.csv" in result.stderr


def loops(count):
    """One letter, written again and again by an unsteady hand."""
    random, turn = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 60)
    for number in range(count):
        samples = np.zeros((len(turn), 6))
        width_mm, height_mm = random.normal((1.5, 3), 0.15)
        samples[:, 0] = 7 * number + 0.6 * turn + width_mm * np.sin(turn)
        samples[:, 1] = height_mm * np.cos(turn)
        samples[:, 2] = 0.7 * number + 0.008 * np.arange(len(turn))
        samples[:, 3] = 0.5
        yield Stroke(samples)


@pytest.mark.parametrize("neatness", [0.0, 0.9])
def test_beautify_starts_each_file_afresh_with_the_given_settings(neatness):
    ink = list(loops(20))
    api.write(ink, "a.csv")
    api.write(ink, "b.csv")

    assert run(f"beautify a.csv b.csv -o out/ --neatness {neatness} --level 0").exit_code == 0

    expected = [stroke.samples.tolist() for stroke in neaten_ink(ink, Settings(neatness=neatness))]
    for name in ("out/a.csv", "out/b.csv"):
        assert [stroke.samples.tolist() for stroke in api.read(name)] == expected


def test_progress_is_shown_on_a_terminal_and_results_get_lines_of_their_own():
    command = [INKD, "convert", "a.csv", "b.csv", "-o", "out/", "--json"]
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb") as both:
        subprocess.run(command, stdout=both, stderr=both, check=True)
        text = shown.read(4096)

    assert b"1/2" in text
    assert text.count(b'\r\x1b[K{"file"') == 2
