import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inkd
from inkd.pipeline.library.searching import Searcher
from inkd.search.embedding import fingerprint
from inkd.store.library import Library
from inkd.store.state import TooNew, state_folder
from tests.cli.calling import facts, run
from tests.search.characters import glyph_of, save_column, save_font, save_image, save_ink

VERSION_1 = Path(__file__).parents[1] / "store" / "version1" / "library.sqlite3"


def labels():
    library = Library()
    entries = library.entries(list(range(library.revision()[1] + 1)))
    return [tuple(entry.labels) for entry in entries.values()]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def masters(tmp_path):
    for hand, name in enumerate(["Ada", "Bo", "Cy"]):
        for character in "十口三人山":
            save_image(tmp_path / "masters" / name / "楷书" / character / "1.png", character, hand)
    run("library", "add", "masters")
    return tmp_path / "masters"


@pytest.mark.parametrize("method", ["embedding", "skeleton"])
@pytest.mark.parametrize(("save", "name"), [(save_image, "query.png"), (save_ink, "query.csv")])
def test_a_character_finds_itself_in_other_hands(masters, method, save, name):
    [found] = facts("search", save(Path(name), "山", 7), "--top", 4, "--method", method)

    matches = found["matches"]
    assert {match["file"] for match in matches[:3]} == set(map(str, masters.glob("*/*/山/1.png")))
    assert {match["calligrapher"] for match in matches[:3]} == {"Ada", "Bo", "Cy"}
    assert (matches[0]["character"], matches[0]["script"]) == ("山", "regular")
    assert 1 >= matches[0]["score"] >= matches[2]["score"] > matches[3]["score"]
    expected = (True, None) if method == "embedding" else (None, "山")
    assert (found["held"], found["character"]) == expected


@pytest.mark.parametrize("method", ["embedding", "skeleton"])
def test_a_file_of_the_library_is_its_own_best_match(masters, method):
    query = masters / "Bo/楷书/口/1.png"

    [found] = inkd.find(query, top=99, method=method)

    assert (found.matches[0].file, len(found.matches)) == (str(query), 15)
    assert found.matches[0].score == pytest.approx(1, abs=1e-3)


def test_it_says_when_the_library_lacks_the_character(masters):
    query = save_image(Path("query.png"), "人", 7)
    assert "seems to lack" not in run("search", query).stdout

    run("library", "remove", *masters.glob("*/*/人"))

    assert "seems to lack" in run("search", query).stdout


def test_adding_again_or_adding_a_copy_adds_nothing(masters):
    shutil.copytree(masters, "copy")

    added = facts("library", "add", masters, "copy")

    assert [each["new"] for each in added] == [0] * 30
    assert "is a copy of" in added[-1]["remarks"][0]
    listed = facts("library", "list")
    assert [each["file"] for each in listed] == sorted(map(str, masters.rglob("*.png")))


def test_moved_files_still_show_and_are_followed_when_added_again(masters):
    query = save_image(Path("query.png"), "人", 7)
    masters.rename("moved")

    run("search", query, "--top", 3, "-o", "sheet.png")
    run("library", "add", "moved")

    dark = np.asarray(Image.open("sheet.png").convert("L")) < 40
    assert dark.sum() == pytest.approx(
        sum(glyph_of("人", n).sum() / 255 for n in range(3)), rel=0.3
    )
    [found] = inkd.find(query, top=3, picture="again.png")
    assert (found.size, "/moved/" in found.matches[0].file) == (15, True)
    assert Image.open("again.png").size == Image.open("sheet.png").size
    with pytest.raises(inkd.InkError, match="would replace an input"):
        inkd.find(query, picture=query.absolute())


def test_a_copy_within_one_folder_is_added_once():
    shutil.copyfile(save_image(Path("set/a.png"), "十"), "set/b.png")

    assert [each["new"] for each in facts("library", "add", "set")] == [1, 0]
    assert [Path(each["file"]).name for each in facts("library", "list")] == ["a.png"]


def test_a_changed_file_replaces_what_it_was():
    for character in "十口":
        inkd.add_to_library(save_image(Path("a.png"), character))

    [found] = inkd.find("a.png")

    assert (found.size, found.matches[0].score) == (1, pytest.approx(1, abs=1e-3))


def test_a_table_labels_files_and_a_corrected_one_relabels_them():
    save_image(Path("set/scans/a.png"), "十")
    save_image(Path("set/scans/b.png"), "口")
    table = Path("set/labels.csv")
    table.write_text("file,character\na.png,永\n", "gbk")
    assert "labels.csv: is not UTF-8" in run("library", "add", "set", status=1).stderr
    assert labels() == [(None,) * 4] * 2

    table.write_text("file,character,script,work\na.png,十,草书,\x1bPoems\n", "utf-8")
    added = run("library", "add", "set")

    assert labels() == [("十", None, "cursive", "Poems"), (None,) * 4]
    assert "b.png: labels.csv has no row" in added.stderr


def test_bad_files_are_named_and_the_others_are_indexed():
    save_ink(save_image(Path("set/a.png"), "十").with_name(os.fsdecode(b"\xff.csv")), "口")
    Path("set/broken.jpg").write_bytes(b"not a picture")
    Path("set/broken.ttf").write_bytes(b"not a font")
    Path("set/README.txt").write_text("Notes")
    Image.new("L", (99, 99), 255).save("set/blank.png")
    os.mkfifo("set/pipe.png")
    Path("empty").mkdir()

    errors = run("library", "add", "set", "empty", "absent.png", status=1).stderr

    for name in ("broken.jpg", "broken.ttf", "blank.png", "pipe.png", "empty", "absent.png"):
        assert name in errors
    assert "README" not in errors
    assert [Path(m.file).name for m in inkd.find("set/a.png")[0].matches] == ["a.png", "\\xff.csv"]


def test_a_page_is_cut_labelled_and_searched_in_reading_order():
    page = save_column(Path("page.png"), "山口木")
    Path("labels.csv").write_text("file,text\npage.png,山、口木。\n", "utf-8")
    run("library", "add", "--page", page)
    run("library", "add", page)

    [found] = facts("search", "--page", page)

    best = [character["matches"][0] for character in found["characters"]]
    assert [match["character"] for match in best] == list("山口木")
    assert [match["box"] for match in best] == [each["box"] for each in found["characters"]]


def test_a_font_gives_its_common_characters_and_then_the_rest():
    font = save_font(Path("sticks.ttf"), {"山": "山", "口": "口", "朩": "木"})

    [common], [rest] = facts("library", "add", font), facts("library", "add", "--all", font)

    assert [(each["characters"], each["new"]) for each in (common, rest)] == [(2, 2), (3, 1)]
    best = inkd.find(inkd.read(save_ink(Path("query.csv"), "山", 3)))[0].matches[0]
    assert (best.character, best.work) == ("山", "sticks")


def test_an_empty_library_says_how_to_fill_it_and_is_not_made():
    query = save_image(Path("query.png"), "十")

    result = run("search", query, status=1)

    assert "is empty: fill it with `inkd library add`" in result.stderr
    assert "is empty" in run("library", "list").stderr
    assert not state_folder().exists()


def test_a_searcher_follows_what_others_add_and_remove():
    searcher = Searcher()

    def held():
        return {Path(match.file).stem for match in searcher.search(glyph_of("十"), 9).matches}

    assert held() == set()
    inkd.add_to_library(save_image(Path("a.png"), "十"))
    assert held() == {"a"}
    inkd.add_to_library(save_image(Path("b.png"), "口"), save_image(Path("c.png"), "山"))
    assert held() == {"a", "b", "c"}
    assert inkd.remove_from_library("b.png") == 1
    assert (held(), searcher.refresh()) == ({"a", "c"}, 2)
    Library().path.unlink()
    inkd.add_to_library("b.png", "c.png", save_image(Path("d.png"), "人"))
    assert held() == {"b", "c", "d"}
    assert "not in the library" in run("library", "remove", "a.png", status=1).stderr
    assert "a path is empty" in run("library", "remove", "", status=1).stderr


@pytest.fixture
def version_1():
    state_folder().mkdir()
    return shutil.copyfile(VERSION_1, Library().path)


def test_a_library_of_format_1_opens_and_its_old_vectors_are_made_again(version_1):
    searcher = Searcher()

    hill, mouth = (searcher.search(glyph_of(each, 5), 1).matches[0] for each in "山口")

    assert (hill.file, hill.character, hill.calligrapher) == ("/gone/hill.png", "山", "Ada")
    assert (mouth.file, mouth.box) == ("/gone/page.jpg", (0, 100, 90, 190))
    assert np.abs(searcher.glyph(hill.id) / 255 - glyph_of("山") / 255).mean() < 0.01
    assert all(Library().descriptions("embedding", fingerprint(), 0).values())


def test_a_newer_library_is_refused_untouched(version_1):
    with closing(sqlite3.connect(version_1)) as database:
        database.execute("PRAGMA user_version = 2")
    before = version_1.read_bytes()

    with pytest.raises(TooNew):
        inkd.add_to_library(save_image(Path("a.png"), "十"))

    assert version_1.read_bytes() == before
