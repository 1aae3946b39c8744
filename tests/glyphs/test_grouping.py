import itertools

import numpy as np
import pytest

from benchmarks.grouping import as_written, records, running, words
from inkd.glyphs.grouping import STROKES_KEPT, Grouping, Written, grouped
from inkd.glyphs.plainness import is_plainly_characters, may_be_character
from inkd.pipeline.synthetic import write_text
from tests.characters import strokes_of
from tests.shared_data import SHARED, needs_shared


def laid_out(text, size_mm=20, step=(1.35, 0)):
    places = size_mm * np.outer(range(len(text)), step)
    written = [strokes_of(c, *at, size_mm) for c, at in zip(text, places, strict=True)]
    numbers = itertools.count()
    return list(itertools.chain(*written)), [[next(numbers) for _ in c] for c in written]


def ids(grouping, pen):
    return [[stroke.id for stroke in group.strokes] for group in grouping.groups(pen)]


@pytest.mark.parametrize(("size_mm", "step"), [(2, (1.35, 0)), (20, (0, 1.35)), (900, (1.35, 0))])
def test_rows_and_columns_of_any_size(size_mm, step):
    paths, truth = laid_out("永林川田三永", size_mm, step)
    assert grouped(paths) == truth


@pytest.mark.parametrize("step", [(3, 0), (0, 3), (2.5, 2.5)])
def test_sparse_characters_far_apart_are_not_one_large_one(step):
    paths, truth = laid_out("三三川", 40, step)
    assert grouped(paths) == truth


@pytest.mark.parametrize("character", "永林川田三")
def test_a_character_alone_is_whole(character):
    paths, truth = laid_out(character)
    assert grouped(paths) == truth


def test_a_stroke_added_later_joins_its_character():
    paths, _ = laid_out("田永林")
    paths.append(paths.pop(2))
    assert grouped(paths)[0] == [0, 1, 2, 3, len(paths) - 1]


@pytest.mark.parametrize("paths", [[], [np.zeros((1, 2))] * 50, [np.eye(2) * 1e5, np.eye(2)]])
def test_every_stroke_is_in_one_group_however_odd(paths):
    assert sorted(itertools.chain(*grouped(paths))) == list(range(len(paths)))


def test_pens_that_take_turns_and_an_erase_that_is_undone():
    grouping = Grouping()
    for n, (left, right) in enumerate(zip(strokes_of("永"), strokes_of("田", 95), strict=True)):
        grouping.add("a", Written(f"a{n}", 2 * n, left))
        grouping.add("b", Written(f"b{n}", 2 * n + 1, right))
    whole = ids(grouping, "a")
    assert (whole, len(ids(grouping, "b"))) == ([["a0", "a1", "a2", "a3", "a4"]], 1)
    grouping.remove(["a2"])
    assert ids(grouping, "a") == [["a0", "a1", "a3", "a4"]]
    grouping.add("a", Written("a2", 4, strokes_of("永")[2]))
    assert ids(grouping, "a") == whole


def test_a_live_pen_keeps_only_its_newest_strokes():
    paths, truth = laid_out("永林田" * 14)
    groups = list(as_written(paths))[-1]
    assert sum(len(group.strokes) for group in groups) < 2 * STROKES_KEPT < len(paths)
    assert [stroke.order for stroke in groups[-1].strokes] == truth[-1]


def test_latin_is_words_and_never_plainly_characters():
    readings = list(as_written([s.samples for s in write_text("the mill stands near water")]))
    assert all(group.is_word for group in readings[-1])
    assert 4 <= len(readings[-1]) <= 6
    assert not any(map(is_plainly_characters, readings))
    assert not may_be_character(readings[-1])
    assert is_plainly_characters(list(as_written(strokes_of("永")))[-1])


@needs_shared
def test_recorded_characters_and_words():
    tight = running(records(next(SHARED.glob("data/ink/chinese-running/*.gz")))[::4])
    assert tight["right"] > 0.6 * tight["phrases"]
    latin = words(records(SHARED / "data/ink/imadoc/imadoc02.jsonl.gz")[:1])
    assert latin["words_right"] > 0.75
    assert latin["times_taken_for_characters"] == 0
