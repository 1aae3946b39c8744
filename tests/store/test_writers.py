import sqlite3
from contextlib import closing

import numpy as np
import pytest

from inkd.store import writers
from inkd.store.state import StoreError, state_folder
from inkd.store.stored_word import StoredWord, pack_shape
from inkd.store.writers import Writers
from inkd_protocols.errors import InkError


def word(seed, *stroke_ids, samples=40):
    strokes = np.random.default_rng(seed).uniform(0, 50, (2, samples, 6))
    return StoredWord(3.0, pack_shape(list(strokes)), stroke_ids)


def shapes(words):
    return [each.shape for each in words]


def all_bytes():
    return b"".join(path.read_bytes() for path in state_folder().iterdir())


def run_sql(store, statement):
    with closing(sqlite3.connect(store.path, isolation_level=None)) as database:
        database.execute(statement)


@pytest.fixture
def store():
    return Writers()


def test_the_folder_is_inkds_own_then_systemds_then_the_users(monkeypatch, tmp_path):
    monkeypatch.setenv("STATE_DIRECTORY", f"{tmp_path}/first:{tmp_path}/second")
    assert state_folder() == tmp_path / "state"
    monkeypatch.delenv("INKD_STATE_DIR")
    assert state_folder() == tmp_path / "first"
    monkeypatch.delenv("STATE_DIRECTORY")
    assert state_folder() == tmp_path / "xdg-state/inkd"


def test_only_adding_makes_the_store_and_it_is_private(store):
    store.erase(["a"])
    assert store.all() == []
    assert not state_folder().exists()
    store.add("Ada", [word(1)])
    assert state_folder().stat().st_mode & 0o777 == 0o700
    assert store.path.stat().st_mode & 0o777 == 0o600


def test_a_word_keeps_its_shape_and_nothing_else():
    strokes = [np.random.default_rng(0).uniform(0, 50, (count, 6)).round(3) for count in (5, 1, 9)]
    paths = StoredWord(3.0, pack_shape(strokes)).paths_um
    for path, samples in zip(paths, strokes, strict=True):
        assert np.allclose(path / 1000, samples[:, :2] - strokes[0][0, :2])
    assert pack_shape([samples + 7 for samples in strokes]) == pack_shape(strokes)


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("Zoë", " ZOE\u0308"),
        ("Strauß", "STRAUSS"),
        ("../a'; --", "../A';  --"),
        ("王羲之", "王羲之"),
    ],
)
def test_a_name_is_text_in_any_case(store, name, same):
    store.add(name, [word(1)])
    store.add(same, [word(2)])
    assert [(writer.name, writer.words) for writer in store.all()] == [(name, 2)]
    assert list(state_folder().iterdir()) == [store.path]


@pytest.mark.parametrize("name", ["", " ", "a" * 65, "a\0", "\x1b[2J", "\udc80", "\u202ea", 7])
def test_a_name_that_cannot_be_shown_is_refused(store, name):
    with pytest.raises(InkError, match="printable"):
        store.add(name, [])


def test_the_oldest_words_give_way_by_count_and_by_size(store, monkeypatch):
    monkeypatch.setattr(writers, "MAX_WORDS", 3)
    store.add("Bo", [word(0)])
    assert store.add("Ada", [word(n) for n in range(3)]) == 3
    assert store.add("Ada", [word(0), word(3)]) == 1
    assert shapes(store.hand("Ada")) == shapes([word(2), word(0), word(3)])
    monkeypatch.setattr(writers, "MAX_BYTES", 2 * len(word(0).shape))
    store.add("Ada", [])
    assert shapes(store.hand("Ada")) == shapes([word(0), word(3)])
    assert len(store.hand("Bo")) == 1


def test_what_is_erased_or_forgotten_is_in_no_file(store):
    mine = [word(n, f"a{n}", f"b{n}", samples=10 + 9 * n) for n in range(100)]
    for number, each in enumerate(mine):
        store.add("Secret Name", [each])
        store.add("Bo", [word(1000 + number)])
    assert all(each.shape[20:44] in all_bytes() for each in mine[:10])

    store.erase(["b3"])
    assert mine[3].shape[20:44] not in all_bytes()
    assert len(store.hand("secret name")) == 99

    writer = store.require("secret name")
    store.forget(writer)
    assert store.add("Secret Name", [word(1)], to=writer) == 0
    left = all_bytes()
    assert b"secret name" not in left.lower()
    assert not any(each.shape[20:44] in left or each.shape[-24:] in left for each in mine)
    assert len(store.hand("Bo")) == 100


def test_a_save_that_fails_halfway_changes_nothing(store):
    store.add("Ada", [word(1)])
    with pytest.raises(StoreError):
        store.add("Ada", [word(2), word(3)._replace(unit_mm=None)])
    assert shapes(store.hand("Ada")) == shapes([word(1)])


def test_a_newer_format_is_refused_untouched(store):
    store.add("Ada", [word(1)])
    run_sql(store, "PRAGMA user_version = 99")
    before = all_bytes()
    for use in (store.all, lambda: store.add("Ada", [word(2)]), lambda: store.erase(["a"])):
        with pytest.raises(StoreError, match="format 99"):
            use()
    assert all_bytes() == before


def test_a_damaged_word_is_left_out(store):
    store.add("Ada", [word(1), word(2)])
    run_sql(store, "UPDATE words SET shape = substr(shape, 9) WHERE id = 1")
    assert shapes(store.hand("Ada")) == shapes([word(2)])
