import numpy as np
import pytest

from inkd.store.eraser import REACH_MM, touched_strokes
from inkd.store.notebook import CACHE_BYTES, MAX_PAGES, Notebook
from inkd.store.page import Page, PageStroke
from inkd_protocols.encoding import pack_rows


def write(page, name, path=((0, 0),)):
    points = pack_rows(np.pad(np.array(path, float), ((0, 0), (0, 5))))
    page.add(PageStroke({"stroke": name}, len(page.strokes), points, points))


def shown(page):
    return "".join(stroke.heading["stroke"] for stroke in page.snapshot())


def page_of(names):
    page = Page("p")
    for name in names:
        write(page, name)
    return page


def test_undo_and_redo_walk_through_every_state():
    page = page_of("abc")
    page.erase(["a", "c", "a"])
    for expected in ("abc", "ab", "a", "", ""):
        page.undo()
        assert shown(page) == expected
    for expected in ("a", "ab", "abc", "b", "b"):
        page.redo()
        assert shown(page) == expected


def test_writing_ends_redo_but_erasing_nothing_does_not():
    page = page_of("ab")
    page.undo()
    assert page.erase(["b"]) is None
    assert page.redo()
    page.undo()
    write(page, "c")
    assert page.redo() is None
    assert shown(page) == "ac"


def test_every_change_raises_the_revision():
    page = page_of("a")
    stroke = page.strokes["a"]
    for change in (lambda: page.erase("a"), page.undo, lambda: page.revise(stroke, b"", True)):
        before = stroke.revision
        change()
        assert stroke.revision > before


@pytest.mark.parametrize(
    ("path", "touched"),
    [
        pytest.param([(50, -30), (50, 5)], "a", id="a crossing between far-apart samples"),
        pytest.param([(50, REACH_MM - 0.1)], "a", id="a tap within reach"),
        pytest.param([(50, REACH_MM + 0.1)], "", id="a tap out of reach"),
        pytest.param([(50, 10)], "", id="the pen's way from one stroke to the next"),
        pytest.param([(0, 19), (0, 21)], "b", id="a dot"),
        pytest.param([(0, -5), (0, 50)], "ab", id="several"),
    ],
)
def test_an_eraser_takes_what_it_touches(path, touched):
    page = Page("p")
    write(page, "a", [(0, 0), (100, 0)])
    write(page, "b", [(0, 20)])
    assert "".join(touched_strokes(page, np.array(path, float))) == touched


def test_an_eraser_on_a_blank_page_touches_nothing():
    assert touched_strokes(Page("p"), np.zeros((1, 2))) == []


def test_turning_many_blank_pages_costs_no_ink():
    notebook = Notebook("run")
    written = notebook.current
    write(written, "a")
    for _ in range(MAX_PAGES + 10):
        notebook.new_page()
    assert len(notebook.pages) <= MAX_PAGES
    assert written.id in notebook.pages


def test_the_oldest_pages_give_way_and_the_log_says_so(caplog):
    notebook = Notebook("run", page_bytes=5000, notebook_bytes=15_000)
    first = notebook.current.id
    for _ in range(20):
        write(notebook.current, "a")
        notebook.new_page()
    assert sum(page.size_bytes for page in notebook.pages.values()) <= 15_000
    assert first not in notebook.pages
    assert f"Page {first} no longer fits" in caplog.text


def test_pages_that_the_journal_has_leave_memory_and_keep_their_places():
    notebook = Notebook("run")
    notebook.is_kept = lambda page: page.number != 2
    for _ in range(10):
        write(notebook.current, "a")
        notebook.current.size_bytes = CACHE_BYTES
        notebook.new_page()
    assert [page.number for page in notebook.pages.values()] == [2, 10, 11]
    assert notebook.number == len(notebook.numbers) == 11
