"""inkd train strokes: --data is Make Me a Hanzi, of which only the training split is read."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from inkd.glyphs.stroke_data import StrokeData
from inkd.training import loop
from inkd.training.export import export
from inkd.training.job import Job
from inkd.training.splits import split_of
from inkd.training.strokes.material import Example, example
from inkd.training.strokes.network import Scorer
from inkd_protocols.errors import InkError

STEPS = 1200
_BATCH = 24
_SHOWINGS = 5  # of each example; making one costs more than learning from it
_WORTHS = torch.tensor([[1.0, 1.0], [3.0, 2.0]])  # own and forward; same and before


def train(job: Job) -> None:
    data, steps = StrokeData(job.data), job.steps or STEPS
    characters = [c for c in data.characters if split_of(c) == "train"]
    if not characters:
        raise InkError(f"{job.data} has no character of the training split")
    rng = np.random.default_rng(job.seed)
    chosen = np.resize(rng.permutation(characters), max(steps // _SHOWINGS, 1) * _BATCH)
    examples = [example(data, str(character), rng) for character in chosen]
    net = fit(examples, steps, job)
    each, pairs, *_ = _batch([max(examples, key=lambda example: len(example.each))])
    export(net, {"each": each, "pairs": pairs}, job.out, free_axes=[[1], [1, 2]])


def fit(examples: list[Example], steps: int, job: Job) -> Scorer:
    torch.manual_seed(job.seed)
    rng = np.random.default_rng(job.seed)
    net = Scorer(examples[0].each.shape[-1], examples[0].pairs.shape[-1]).to(loop.DEVICE)
    inner = [p for p in net.parameters() if p.ndim == 2 and len(p) >= 16]
    optimisers = loop.optimisers_for(net, inner, (4e-3, 6e-3), (0.1, 0), ns_steps=4)
    sizes = np.array([len(example.each) for example in examples])
    batches: list[list[int]] = []
    for _ in loop.steps(steps, job.out, net, optimisers):
        if not batches:  # each of like sizes, so that little of it is padding
            by_size = np.argsort(sizes + rng.uniform(0, 3, len(sizes)))
            batches = rng.permutation(by_size.reshape(-1, _BATCH)).tolist()
        each, pairs, *wanted = _batch([examples[number] for number in batches.pop()])
        with loop.half_precision():
            answers = net(each, pairs)
        losses = torch.stack([_losses(*both) for both in zip(answers, wanted, strict=True)])
        loop.descend((losses * _WORTHS.to(loop.DEVICE)).sum(), optimisers)
    return net


def _losses(answers: Tensor, wanted: Tensor) -> Tensor:
    truths, weights = wanted.flatten(0, -2).chunk(2, -1)
    losses = binary_cross_entropy_with_logits(
        answers.float().flatten(0, -2), truths, weights, reduction="none"
    )
    return losses.sum(0) / (weights.sum(0) + 1)


def _batch(examples: list[Example]) -> list[Tensor]:
    tables = []
    for parts in zip(*examples, strict=True):
        padded = np.zeros((len(parts), *max(part.shape for part in parts)), np.float16)
        for row, part in zip(padded, parts, strict=True):
            row[tuple(map(slice, part.shape))] = part
        tables.append(torch.from_numpy(padded).to(loop.DEVICE, torch.float32))
    return tables
