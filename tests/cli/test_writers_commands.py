import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import inkd
from inkd.cli.main import inkd as command
from inkd.pipeline.synthetic import write_text
from inkd.store.state import state_folder
from tests.ink_makers import circle, joined, shape_error_mm, stroke_of, transformed, unsteady_copies

WORD = write_text("then", sloppiness=0)
COPIES = unsteady_copies(WORD, 13)


@pytest.fixture(autouse=True)
def in_a_folder_of_notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inkd.write(joined(COPIES[:10]), "old.csv")
    inkd.write(joined(COPIES[10:]), "new.csv")


def run(line):
    return CliRunner().invoke(command, shlex.split(line))


def printed(line):
    return [json.loads(row) for row in run(line).stdout.splitlines()]


def error_mm(ink, scale=1.0):
    starts = range(0, len(ink), len(WORD))
    ideal = transformed(WORD, scale)
    return sum(shape_error_mm(ink[first : first + len(WORD)], ideal) for first in starts)


def test_learning_a_file_again_adds_nothing_and_a_bad_file_stops_no_other():
    inkd.write([stroke_of(circle(50j, 40)), stroke_of(200, start_s=5)], "doodle.csv")
    first, missing, doodle, again = printed(
        "writers learn Ada old.csv missing.csv doodle.csv old.csv --json"
    )
    assert first["new"] == first["words"] == again["words"] >= 10
    assert again["new"] == 0
    assert "missing.csv" in missing["error"]
    assert "no handwriting" in doodle["error"]
    assert printed("writers list --json") == [{"name": "Ada", "words": first["words"]}]


def test_a_stored_hand_makes_the_first_words_neater_and_beautify_stores_nothing():
    run("writers learn Ada old.csv")
    before = (state_folder() / "writers.sqlite3").read_bytes()
    run("beautify new.csv -o alone.csv --level 0")
    run("beautify new.csv -o helped.csv --level 0 --writer ADA")
    helped = error_mm(inkd.read("helped.csv"))
    assert helped < 0.85 * error_mm(inkd.read("alone.csv"))
    by_api = inkd.neaten(inkd.read("new.csv"), writer="ada", level=0)
    assert error_mm(by_api) == pytest.approx(helped, rel=1e-3)
    assert (state_folder() / "writers.sqlite3").read_bytes() == before


def test_each_of_many_files_starts_from_the_stored_hand_alone():
    run("writers learn Ada old.csv")
    Path("twin.csv").write_bytes(Path("new.csv").read_bytes())
    run("beautify new.csv twin.csv -o neat/ --writer Ada --polish")
    inkd.write(inkd.neaten(inkd.read("new.csv"), writer="Ada", polish=True), "expected.csv")
    for name in ("new", "twin"):
        assert Path(f"neat/{name}.csv").read_bytes() == Path("expected.csv").read_bytes()


def test_a_stored_hand_helps_writing_of_another_size():
    run("writers learn Ada old.csv")
    larger = transformed(inkd.read("new.csv"), 1.5)
    alone, helped = (inkd.neaten(larger, writer=name, level=0) for name in (None, "Ada"))
    assert error_mm(helped, 1.5) < 0.9 * error_mm(alone, 1.5)


def test_notes_that_were_learned_are_not_held_still_by_their_own_copy():
    run("writers learn Ada old.csv")
    old = inkd.read("old.csv")
    assert error_mm(inkd.neaten(old, writer="Ada", level=0)) == error_mm(inkd.neaten(old, level=0))


def test_polish_improves_the_first_word():
    run("beautify old.csv -o live.csv --level 0")
    run("beautify old.csv -o polished.csv --level 0 --polish")
    live, polished = (inkd.read(name)[: len(WORD)] for name in ("live.csv", "polished.csv"))
    assert error_mm(polished) < 0.85 * error_mm(live)


@pytest.mark.parametrize(
    "line",
    [
        "beautify new.csv -o x.csv --writer adda",
        "writers forget adda",
        "writers show adda -o x.svg",
    ],
)
def test_an_unknown_writer_is_answered_with_the_nearest(line):
    assert "unknown writer 'adda'" in run(line).stderr
    run("writers learn Ada old.csv")
    assert "did you mean 'Ada'?" in run(line).stderr
    assert not list(Path().glob("x.*"))


def test_show_counts_the_commonest_words_and_keeps_the_name_as_text():
    inkd.write(write_text(" ".join(["the"] * 6 + ["only"] * 4 + ["was"]), sloppiness=0.3), "a.csv")
    name = "</text><script>&"
    run(f"writers learn '{name}' a.csv")
    assert run(f"writers show '{name}' -o pictures/hand.svg").exit_code == 0
    title, *counts = (t.text for t in ElementTree.parse("pictures/hand.svg").findall("{*}text"))
    assert title.startswith(name)
    assert counts[:2] == ["× 6", "× 4"]


def test_forget_removes_the_writer():
    run("writers learn Ada old.csv")
    assert run("writers forget ada").exit_code == 0
    assert printed("writers list --json") == []


def test_python_learns_and_forgets_as_the_commands_do():
    new = inkd.learn("Ada", "old.csv", inkd.read("new.csv"))

    assert printed("writers list --json") == [{"name": "Ada", "words": new}]
    assert [each["new"] for each in printed("writers learn Ada old.csv new.csv --json")] == [0, 0]
    inkd.forget_writer("ada")
    assert printed("writers list --json") == []
