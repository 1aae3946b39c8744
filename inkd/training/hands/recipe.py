"""It is all linear algebra and one SVM, on the shipped style model, and takes no steps."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray

from inkd.formats.registry import write_whole
from inkd.glyphs.form import Glyph
from inkd.style import features, network
from inkd.style.hands import panel
from inkd.style.hands.differences import Usual, habits_of
from inkd.style.hands.judges import GlyphJudge
from inkd.style.hands.space import Arrays, Space, measures_of, standardised
from inkd.training.hands.material import gathered, photographed
from inkd.training.job import Job
from inkd_protocols.ink import Rows

PINYIN = {
    "赵孟頫": "Zhao Mengfu",
    "米芾": "Mi Fu",
    "王铎": "Wang Duo",
    "王羲之": "Wang Xizhi",
    "苏轼": "Su Shi",
    "文徵明": "Wen Zhengming",
    "颜真卿": "Yan Zhenqing",
}
_AXES, _PANEL_AXES = 600, 160
_EMBEDDING_WEIGHT, _FEATURES_WEIGHT = 0.3, 0.3  # beside the texture's 1
_SHRINKAGE, _CAMERA_WEIGHT, _WITHIN_WEIGHT = 0.5, 1.0, 0.2
_ONE_PHOTOGRAPH_IN = 25
_FULL_SAY = 100  # glyphs; a hand with more counts no more
_FEWEST_TUNING = 10
_HALVED_FROM = 5000  # numbers


class Measured(NamedTuple):
    glyphs: Sequence[Glyph]
    embeddings: list[NDArray[np.float32]]
    features: list[features.Features]

    @classmethod
    def of(cls, glyphs: Sequence[Glyph]) -> "Measured":
        embeddings = [each.embedding for each in network.read(glyphs)]
        return cls(glyphs, embeddings, [features.of_image(each) for each in glyphs])

    def rows(self, names: Sequence[str]) -> Rows:
        values = (np.array([each.get(name, np.nan) for name in names]) for each in self.features)
        return np.array(list(map(measures_of, self.glyphs, self.embeddings, values)), np.float32)


class Scale(NamedTuple):
    """It gives the texture, the embedding and the readable features each their say."""

    middles: Rows
    spreads: Rows
    weights: Rows

    @classmethod
    def of(cls, measures: Rows, embedding_size: int, feature_count: int) -> "Scale":
        middles, spreads = np.nanmean(measures, axis=0), np.nanstd(measures, axis=0) + 1e-6
        spreads[:-feature_count] = 1  # histograms and the embedding are in one unit, and never wild
        variances = standardised(measures, middles, spreads).var(axis=0)
        blocks = np.split(variances, [-embedding_size - feature_count, -feature_count])
        weights = np.array([1, _EMBEDDING_WEIGHT, _FEATURES_WEIGHT]) / np.sqrt(
            [b.sum() for b in blocks]
        )
        return cls(middles, spreads, np.repeat(weights, list(map(len, blocks))).astype(np.float32))

    def __call__(self, measures: Rows) -> Rows:
        return standardised(measures, self.middles, self.spreads) * self.weights


def train(job: Job) -> None:
    glyphs, tuning = gathered(job)
    cohort = {hand: Measured.of(own) for hand, own in glyphs.items()}
    names = sorted({name for hand in cohort.values() for each in hand.features for name in each})
    measures = {hand: own.rows(names) for hand, own in cohort.items()}
    rng, every = np.random.default_rng(job.seed), np.vstack(list(measures.values()))
    originals = [each for own in glyphs.values() for each in own][::_ONE_PHOTOGRAPH_IN]
    copies = Measured.of([photographed(each, rng) for each in originals])
    scale = Scale.of(every, len(copies.embeddings[0]), len(names))
    changes = scale(copies.rows(names)) - scale(every[::_ONE_PHOTOGRAPH_IN])
    hands = list(measures.values())
    axes = scale.weights[:, None] * discriminants([scale(rows) for rows in hands], changes)
    space = with_cohort({"middles": scale.middles, "spreads": scale.spreads}, axes, hands, names)
    points = {hand: space.points(rows) for hand, rows in measures.items()}
    unseen = {m: space.points(Measured.of(own).rows(names)) for m, own in tuning.items() if own}
    arrays = {**space.arrays, **_within("panel", masters_panel([points[m] for m in tuning]))}
    for master, judge in _judges(space, points, list(tuning), unseen).items():
        habits = habits_of(cohort[master].features)
        # A feature that the hand never showed cannot stand out.
        table = np.array([habits.get(name, Usual(0, np.inf)) for name in names])
        arrays |= _within(master, judge._asdict() | {"habits": table})
    facts = {"features": names, "masters": {name: PINYIN.get(name, "") for name in tuning}}
    _write(arrays, facts | {"style": network.fingerprint()}, job.out)


def discriminants(hands: Sequence[Rows], changes: Rows) -> Rows:
    """Whitens what varies within a hand or by the camera, and keeps the axes with most left."""
    says = _says(hands)
    within = np.vstack(
        [
            (rows - rows.mean(axis=0)) * (say / len(rows)) ** 0.5
            for rows, say in zip(hands, says, strict=True)
        ]
    )
    scatter = within.T @ within
    variances, axes = np.linalg.eigh(scatter + _CAMERA_WEIGHT * changes.T @ changes / len(changes))
    whitening = axes / np.sqrt(variances + _SHRINKAGE * np.trace(scatter) / len(scatter))
    centres = np.array([rows.mean(axis=0) for rows in hands])
    # The cohort's hands span few axes. The others are kept for hands that are yet to be enrolled.
    wanted = (centres.T * says) @ centres + _WITHIN_WEIGHT * scatter
    kept: Rows = whitening @ np.linalg.eigh(whitening.T @ wanted @ whitening)[1][:, -_AXES:]
    return kept


def with_cohort(arrays: Arrays, axes: Rows, hands: Sequence[Rows], names: Sequence[str]) -> Space:
    """Turned so that the cohort varies along each axis independently, and needs no covariance."""
    points = [Space({**arrays, "axes": axes}, names).points(rows) for rows in hands]
    sizes = [len(rows) for rows in hands]
    shares = np.repeat(_says(hands) / sizes, sizes)
    variances, turn = np.linalg.eigh(np.cov(np.vstack(points).T, aweights=shares))
    cohort = {
        "centre": shares @ np.vstack(points) @ turn,
        "spreads": np.sqrt(variances + _SHRINKAGE * variances.mean()),
        "hands": np.array([rows.mean(axis=0) for rows in points]) @ turn,
    }
    turned = (axes @ turn).astype(np.float32)
    return Space({**arrays, "axes": turned, **_within("cohort", cohort)}, names)


def _says(hands: Sequence[Rows]) -> NDArray[np.float32]:
    sizes = np.minimum([len(rows) for rows in hands], _FULL_SAY)
    says: NDArray[np.float32] = (sizes / sizes.sum()).astype(np.float32)
    return says


def masters_panel(hands: Sequence[Rows]) -> Arrays:
    """On fewer axes, since its support vectors ship."""
    centre = np.vstack(hands).mean(axis=0)
    axes = panel.widest_axes(np.vstack(hands), _PANEL_AXES)
    fit = panel.fitted([(rows - centre) @ axes for rows in hands])
    return {**fit, "centre": centre, "axes": axes}


def _judges(
    space: Space, points: Mapping[str, Rows], masters: Sequence[str], unseen: Mapping[str, Rows]
) -> dict[str, GlyphJudge]:
    """The space flatters the glyphs that it was made from, so unseen ones set what is typical."""
    cohort, judges = space.part("cohort"), {}
    for name in masters:
        others = cohort["hands"][[hand != name for hand in points]]
        judges[name] = GlyphJudge.of(points[name], {**cohort, "hands": others})
    likeness = [value for name in unseen for value in judges[name].likeness(unseen[name])]
    if len(likeness) < _FEWEST_TUNING:
        return judges
    drop = 1 - float(np.mean(likeness))
    return {name: judge._replace(offset=judge.offset - drop) for name, judge in judges.items()}


def _within(part: str, arrays: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    return {f"{part}.{name}": np.asarray(values) for name, values in arrays.items()}


def _write(arrays: Arrays, facts: Mapping[str, object], out: Path) -> None:
    """A graph with no inputs, whose outputs are its weights."""
    tensors = [
        onnx.numpy_helper.from_array(
            each.astype(np.float16) if each.size >= _HALVED_FROM else each, name
        )
        for name, each in arrays.items()
    ]
    outputs = [onnx.helper.make_tensor_value_info(t.name, t.data_type, t.dims) for t in tensors]
    graph = onnx.helper.make_graph([], "hands", [], outputs, tensors)
    opsets = [onnx.helper.make_opsetid("", 18)]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=9)
    onnx.helper.set_model_props(model, {"hands": json.dumps({**facts, "arrays": list(arrays)})})
    write_whole(model.SerializeToString(), out)
