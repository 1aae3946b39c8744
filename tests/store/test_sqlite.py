"""What the stores assume of SQLite."""

import os
import sqlite3
from contextlib import closing

import pytest

from inkd.store.journal import journal_path, open_journal
from inkd.store.kept import Batch, Desk, KeptStroke
from inkd.store.state import Damaged, StoreError, state_folder, store_errors


def batch(number, size=100):
    heading = (f"r-{number}", "p", "pen", 1.0, "pen", "#000000ff", 0, number)
    stroke = KeptStroke(*heading, bytes(48 * size), bytes(28 * size))
    return Batch(Desk(1, "p", None, 0), [("p", 1, 297.0, 210.0)], [stroke])


@pytest.fixture
def journal():
    before = os.umask(0)
    with open_journal(busy_s=0.01) as journal:
        journal.use_wal()
        journal.save(batch(0), [])
        yield journal
    os.umask(before)


def test_the_wal_and_its_index_are_as_private_as_the_journal(journal):
    modes = {path.suffix: path.stat().st_mode & 0o777 for path in state_folder().iterdir()}
    assert modes == dict.fromkeys([".sqlite3", ".sqlite3-wal", ".sqlite3-shm"], 0o600)


def test_a_long_reader_holds_no_save_up_and_the_wal_shrinks_after_it(journal):
    wal = journal_path().with_suffix(".sqlite3-wal")
    journal.save(batch(1), [])
    with open_journal() as other:
        next(reading := other.strokes("p"))
        for number in range(2, 8):
            journal.save(batch(number, 25_000), [])
        assert wal.stat().st_size > 10 << 20
        assert len(list(reading)) == 1
    for number in (8, 9):
        journal.save(batch(number), [])
    assert wal.stat().st_size <= 8 << 20


def test_a_busy_journal_is_not_taken_for_damaged_and_the_batch_can_be_tried_again(journal):
    with closing(sqlite3.connect(journal_path())) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="locked") as refusal, store_errors(journal_path()):
            journal.save(batch(1), [])
    assert not isinstance(refusal.value, Damaged)
    journal.save(batch(1), [])
    assert len(journal.stroke_ids("p")) == 2


def test_a_list_of_pages_does_not_count_against_the_limit_on_variables(journal):
    assert len(journal.save(batch(1), ["p", *map(str, range(40_000))])) == 40_000
