import numpy as np

from inkd.beautify import cells


def filled(descriptors):
    index = cells.new_cells(descriptors.shape[1])
    cells.insert(index, descriptors.astype(np.float32), 100 * np.arange(len(descriptors)))
    return index


def test_the_cells_find_nearly_all_that_a_scan_finds():
    rng = np.random.default_rng(0)
    shapes = rng.normal(size=(500, 8))
    stored = shapes[rng.integers(500, size=20_000)] + rng.normal(0, 0.2, (20_000, 8))
    queries = shapes[:100].astype(np.float32)
    index = filled(stored)

    found = cells.nearest(index, queries, 8, 0) // 100

    scanned = np.argsort(((queries[:, None] - stored) ** 2).sum(axis=2), axis=1)[:, :8]
    assert index.sizes.sum() == len(stored)
    assert np.mean([np.isin(a, b).mean() for a, b in zip(scanned, found, strict=True)]) > 0.93


def test_full_cells_keep_the_newest_tokens():
    stored = np.random.default_rng(0).normal(size=(250_000, 4))
    index = filled(stored)

    found = cells.nearest(index, stored[-50:].astype(np.float32), 1, 0)

    assert index.sizes.sum() <= cells.MAX_CELLS * cells.CELL_TOKENS < len(stored)
    assert np.array_equal(found.ravel(), 100 * np.arange(len(stored))[-50:])


def test_identical_tokens_still_split():
    index = filled(np.ones((1000, 4)))

    assert index.sizes.sum() == 1000
    assert index.sizes.max() < cells.CELL_TOKENS


def test_tokens_older_than_the_oldest_are_not_offered():
    index = filled(np.eye(4))

    assert sorted(cells.nearest(index, np.eye(4, dtype=np.float32)[:1], 3, 200)[0]) == [
        -1,
        200,
        300,
    ]
