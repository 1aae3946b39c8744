import numpy as np
import pytest

from inkd.search import cascade, ranking
from inkd.search.embedding import fingerprint
from tests.search.characters import glyph_of

TUNING = ranking.Tuning("", neighbours=4, sharpness=10, pull=0.5, holding=[])


def on_a_sphere(longitudes, latitudes):
    ring = np.exp(1j * longitudes) * np.cos(latitudes)
    return np.c_[ring.real, ring.imag, np.sin(latitudes) + 0 * longitudes].astype(np.float32)


def test_the_tuning_was_fitted_to_the_shipped_model():
    assert ranking.shipped_tuning().model == fingerprint(), "python -m benchmarks.search --refit"


def test_a_chain_of_like_forms_outranks_a_nearer_stranger():
    steps = np.linspace(0.05, 0.8, 12)
    vectors = np.vstack([on_a_sphere(steps, 0), on_a_sphere(steps - 0.4, 0.5)])
    cosines = vectors[:, 0]

    scores = ranking.diffused(cosines, vectors, TUNING)

    assert set(ranking.best(cosines, 12)) != set(range(12))
    assert set(ranking.best(scores, 12)) == set(range(12))


@pytest.mark.parametrize("size", [1, 2, 25])
@pytest.mark.parametrize("longitude", [0.0, 2.0])
def test_a_library_of_one_image_many_times_over_gives_sound_scores(size, longitude, monkeypatch):
    monkeypatch.setattr(ranking, "SHORTLIST", 20)
    vectors = on_a_sphere(np.full(size, longitude), 0)

    scores = ranking.diffused(vectors[:, 0], vectors, TUNING)

    assert ((scores > 0) & (scores <= 1)).all()
    assert (scores.min() == 1) == (longitude == 0)


def test_the_moments_are_hu_s_and_ignore_turning():
    x, y = np.random.default_rng(0).gamma(2, size=(2, 200))
    x, y = (x - x.mean()) / 200, (y - y.mean()) / 200
    m20, m02, m11 = np.mean([x * x, y * y, x * y], axis=1)
    points = 200 * (x + 1j * y)

    moments = cascade.moment_invariants(points)

    assert moments[:2] ** [2, 4] == pytest.approx([m20 + m02, (m20 - m02) ** 2 + 4 * m11**2], 1e-4)
    assert cascade.moment_invariants(points * np.exp(0.7j)) == pytest.approx(moments, 1e-4)
    assert cascade.moment_invariants(points.conj())[6] == pytest.approx(-moments[6], 1e-4)


def test_the_first_round_keeps_the_character_for_the_second(monkeypatch):
    monkeypatch.setattr(cascade, "SHORTLIST", 6)
    library = [cascade.describe(glyph_of(each, hand)) for each in "人口山木三" for hand in range(3)]

    scores = cascade.scores(cascade.describe(glyph_of("人", 7)), library)

    assert (scores > 0).sum() == 6
    assert set(ranking.best(scores, 3)) == {0, 1, 2}


@pytest.mark.parametrize(
    ("size", "nearest", "is_held"), [(20, 0.4, False), (20, 0.55, True), (50_000, 0.55, False)]
)
def test_a_faint_likeness_is_no_match_nor_a_fair_one_among_very_many(size, nearest, is_held):
    assert ranking.seems_held(np.linspace(0, nearest, size), ranking.shipped_tuning()) == is_held
