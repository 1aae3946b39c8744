"""Search by skeletons, with nothing trained: Chen and Zhu's hierarchical matching (2009).

Moment invariants choose a shortlist, and a comparison in 48 polar regions ranks it. The paper
leaves the scales open. Here skeletons are centred on their centroid and given the same spread.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from inkd.glyphs import fuzzy_svm
from inkd.glyphs.form import Glyph
from inkd.glyphs.skeleton import skeleton
from inkd.kernel import Floats, Integers, kernel
from inkd.search.ranking import best

VERSION = "1"  # of `describe`: stored descriptions of another version are made again
SHORTLIST = 1000
NAMING_MATCHES = 30

_NAMING_CHARACTERS = 8
_NAMING_EXAMPLES = 40
_SECTORS = 12
_REGIONS = 4 * _SECTORS
_SPREAD = 32  # a skeleton's root-mean-square radius, in the units of its points
_RING_EDGES = _SPREAD * np.array([0.6, 0.9, 1.2])  # each ring holds about a quarter of the points
_RING_MIDDLES = _SPREAD * np.array([0.4, 0.75, 1.05, 1.4])
_MOMENT_BYTES = 7 * 4
_MOST_POINTS = 1500  # writing has far fewer, and comparing is quadratic
_TANGENT_PX = 3
_DOUBLED = np.exp(1j * math.tau * np.arange(128) / 128)

# Rows of x, y, region and the stroke's direction in 128ths of a half turn, sorted by region.
Points = NDArray[np.int8]


def describe(glyph: Glyph) -> bytes:
    """Its skeleton's seven moment invariants, and then its points."""
    y, x = np.nonzero(skeleton(glyph, "template"))
    pixels = (x + 1j * y)[:: len(x) // _MOST_POINTS + 1] if len(x) else np.zeros(1, complex)
    pixels -= pixels.mean()
    places = pixels * _SPREAD / max(pixels.std(), 1)
    sectors = np.floor(np.angle(places) / math.tau * _SECTORS) % _SECTORS
    regions = np.searchsorted(_RING_EDGES, abs(places)) * _SECTORS + sectors
    points = np.c_[places.real, places.imag, regions, _directions(pixels)]
    packed = np.rint(points).clip(-127, 127).astype(np.int8)[np.argsort(regions, kind="stable")]
    return moment_invariants(pixels).tobytes() + bytes(packed)


def moment_invariants(centred: NDArray[np.complex128]) -> Floats:
    """Hu's seven, from complex moments. A curve's mass grows with its length, not its square."""
    z = centred / len(centred)
    c11, c20, c30, c21 = (np.mean(power) for power in (z * z.conj(), z**2, z**3, z**2 * z.conj()))
    fifth, sixth = c30 * c21.conjugate() ** 3, c20 * c21.conjugate() ** 2
    hu = np.array(
        [c11, abs(c20) ** 2, abs(c30) ** 2, abs(c21) ** 2, fifth, sixth, -1j * fifth]
    ).real
    # Each becomes a length, or a few outliers would hold all of its variance.
    return np.asarray(np.sign(hu) * abs(hu) ** (1 / np.array([2, 4, 6, 6, 12, 8, 12])), np.float32)


def scores(query: bytes, library: Sequence[bytes]) -> Floats:
    """From 0 to 1 for the shortlist. The others are below 0, in the first round's order."""
    moments = np.frombuffer(
        b"".join(each[:_MOMENT_BYTES] for each in (query, *library)), np.float32
    )
    moments = moments.reshape(-1, 7)
    normal = ((moments - moments.mean(axis=0)) / (3 * moments.std(axis=0) + 1e-12)).clip(-1, 1)
    found: Floats = -np.linalg.norm(normal[1:] - normal[0], axis=1)
    rows = best(found, SHORTLIST)
    others = [_points(library[row]) for row in rows]
    ends = np.cumsum([len(points) for points in others])
    own = _points(query).copy()  # a read-only array would have every kernel compiled twice
    found[rows] = 1 / (1 + _polar_distances(own, np.concatenate(others), ends))
    return found


def named(
    query: bytes, nearest: Sequence[str], examples_of: Callable[[str, int], Sequence[bytes]]
) -> str | None:
    """Which of the best matches' characters it is, by a fuzzy SVM fitted to examples of them.

    Pairwise machines for all of a library's characters would number millions.
    """
    characters = list(dict.fromkeys(nearest))[:_NAMING_CHARACTERS]
    examples = {character: examples_of(character, _NAMING_EXAMPLES) for character in characters}
    labels = [character for character, some in examples.items() for _ in some]
    if len(set(labels)) < 2:
        return labels[0] if labels else None
    features = [_features(example) for some in examples.values() for example in some]
    return str(fuzzy_svm.fit(features, labels).predict([_features(query)])[0])


def _points(description: bytes) -> Points:
    return np.frombuffer(description, np.int8, offset=_MOMENT_BYTES).reshape(-1, 4)


def _directions(pixels: NDArray[np.complex128]) -> NDArray[np.float64]:
    from scipy.spatial import KDTree

    first, second = (
        KDTree(np.c_[pixels.real, pixels.imag]).query_pairs(_TANGENT_PX, output_type="ndarray").T
    )
    doubled = np.zeros_like(pixels)  # a squared step is the same in both of its directions
    for end in (first, second):
        np.add.at(doubled, end, (pixels[first] - pixels[second]) ** 2)
    directions: NDArray[np.float64] = np.angle(doubled) / math.tau % 1 * 128
    return directions


def _features(description: bytes) -> NDArray[np.float64]:
    """How much of the skeleton runs in each of four directions, about each region's middle."""
    x, y, _, direction = _points(description).T.astype(float)
    turns = np.exp(1j * math.tau * (np.arange(_SECTORS) + 0.5) / _SECTORS)
    middles = np.outer(_RING_MIDDLES, turns).reshape(-1, 1)
    nearness = np.exp(-((abs(x + 1j * y - middles) / (0.4 * _SPREAD)) ** 2))
    alignment = np.cos(math.tau * (direction[:, None] / 128 - np.arange(4) / 4)).clip(0) ** 2
    amounts = (nearness @ alignment).ravel()
    features: NDArray[np.float64] = np.sqrt(amounts / amounts.sum())
    return features


@kernel
def _polar_distances(query: Points, others: Points, ends: Integers) -> Floats:
    """The regions' distances, weighted by their points and by their nearness to the centre."""
    distances = np.zeros(len(ends), np.float32)
    a_starts = _region_starts(query)
    for index in range(len(ends)):
        other = others[ends[index - 1] if index else 0 : ends[index]]
        b_starts = _region_starts(other)
        a_gaps, b_gaps = _gaps(query, other), _gaps(other, query)
        total = weights = 0.0
        for region in range(_REGIONS):
            a = slice(a_starts[region], a_starts[region + 1])
            b = slice(b_starts[region], b_starts[region + 1])
            weight = (len(query[a]) + len(other[b])) / _RING_MIDDLES[region // _SECTORS]
            if weight > 0:
                total += weight * _region_distance(query[a], other[b], a_gaps[a], b_gaps[b])
                weights += weight
        distances[index] = total / weights
    return distances


@kernel
def _region_starts(points: Points) -> Integers:
    starts = np.zeros(_REGIONS + 1, np.int64)
    for i in range(len(points)):
        starts[points[i, 2] + 1] += 1
    return np.cumsum(starts)


@kernel
def _gaps(a: Points, b: Points) -> Floats:
    """From each point of a to the nearest of b, in spreads."""
    ax, ay = a[:, 0].astype(np.int32), a[:, 1].astype(np.int32)
    squares = np.full(len(ax), 1 << 30, np.int32)
    for j in range(len(b)):
        x, y = np.int32(b[j, 0]), np.int32(b[j, 1])
        for i in range(len(ax)):
            dx, dy = np.int32(ax[i] - x), np.int32(ay[i] - y)
            squares[i] = min(squares[i], np.int32(dx * dx + dy * dy))
    return (np.sqrt(squares) / _SPREAD).astype(np.float32)


@kernel
def _region_distance(a: Points, b: Points, a_gaps: Floats, b_gaps: Floats) -> float:
    """The paper's six measures, each scaled to be about 1 between unrelated characters."""
    count = len(a) + len(b)
    gap = (a_gaps.sum() + b_gaps.sum()) / count
    gap_variance = ((a_gaps**2).sum() + (b_gaps**2).sum()) / count - gap**2
    nearness = 8 * (gap + math.sqrt(max(gap_variance, 0.0)))
    if not (len(a) and len(b)):
        return float(nearness + 4) / 6
    (a_centre, a_direction), (b_centre, b_direction) = _means(a), _means(b)
    shift = 4 * abs(a_centre - b_centre) / max(abs(a_centre), abs(b_centre), 1.0)
    # Less what each has with itself, so that a skeleton is at no distance from its copy.
    across, within = _pair_distances(a, b), (_pair_distances(a, a) + _pair_distances(b, b)) / 2
    overlap = 8 * (abs(across.real - within.real) + abs(across.imag - within.imag)) / _SPREAD
    return float(nearness + shift + overlap + abs(a_direction - b_direction)) / 6


@kernel
def _means(points: Points) -> tuple[complex, complex]:
    """The barycentre, and the mean of the doubled directions."""
    centre = direction = 0j
    for i in range(len(points)):
        centre += complex(points[i, 0], points[i, 1])
        direction += _DOUBLED[points[i, 3]]
    return centre / len(points), direction / len(points)


@kernel
def _pair_distances(a: Points, b: Points) -> complex:
    """Their mean and their deviation, as the two parts of one number."""
    total = squares = 0.0
    for i in range(len(a)):
        for j in range(len(b)):
            square = np.float32((a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2)
            total += np.sqrt(square)
            squares += float(square)
    mean = total / (len(a) * len(b))
    return complex(mean, math.sqrt(max(squares / (len(a) * len(b)) - mean**2, 0.0)))
