"""inkd train style."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer

from inkd.style.network import PROJECTION, SCRIPTS
from inkd.training import masters
from inkd.training.export import SOME_GLYPHS, export
from inkd.training.job import Job
from inkd.training.loop import DEVICE, descend, half_precision, optimisers_for, steps
from inkd.training.style.batches import Batch, Batches
from inkd.training.style.brushwork import Brushwork
from inkd.training.style.finishing import finished
from inkd.training.style.material import CLASSES, COLLECTIONS, Material, gathered
from inkd.training.style.network import Parts, Twin
from inkd.training.style.split import is_for_tuning

STEPS, BRUSHWORK_STEPS = 5_000, 10_000
_TEMPERATURE = 0.1
_HAND_SHARPNESS, _HAND_WEIGHT, _TWIN_WEIGHT = 16.0, 0.8, 0.4


def train(job: Job) -> None:
    make(gathered(job), job, Parts())


def make(material: Material, job: Job, parts: Parts) -> None:
    samples = masters.load(job.data, COLLECTIONS)
    tuning = list(filter(is_for_tuning, samples))
    twin = fit(material, job, parts)
    brushwork = fit_brushwork(material, job) if parts.brushwork else None
    export(finished(twin, brushwork, material, tuning), SOME_GLYPHS, job.out)


def fit(material: Material, job: Job, parts: Parts) -> Twin:
    torch.manual_seed(job.seed)
    twin, batches = Twin(parts), Batches(material)
    hands = nn.Linear(PROJECTION, int(material.hands.max()) + 1, bias=False)
    nets = nn.ModuleDict({"twin": twin, "hands": hands}).to(DEVICE)
    optimisers = _optimisers(nets, [*twin.stages.parameters(), twin.top.weight])
    priors = _priors(material)
    for _ in steps(job.steps or STEPS, job.out, nets, optimisers):
        batch = Batch(*(each.to(DEVICE) for each in batches()))
        with half_precision():
            scores, vectors, _ = twin(batch.views)
        loss = _cross_entropy(scores + priors * batch.is_master[:, None], batch.classes, batch)
        is_chinese = batch.classes < len(SCRIPTS)
        whose = _HAND_SHARPNESS * vectors @ functional.normalize(hands.weight).T
        loss += _HAND_WEIGHT * _cross_entropy(whose, batch.hands, batch)
        if parts.twin_loss:
            loss += _TWIN_WEIGHT * (is_chinese * _contrastive(vectors, batch)).mean()
        descend(loss, optimisers)
    return twin.cpu().eval()


def fit_brushwork(material: Material, job: Job) -> Brushwork:
    torch.manual_seed(job.seed)
    net, batches = Brushwork().to(DEVICE), Batches(material)
    optimisers = _optimisers(net, list(net.layers.parameters()))
    priors = _priors(material)[: len(SCRIPTS)]
    name = job.out.with_name(f"{job.out.name}.brushwork")  # for a checkpoint of its own
    for _ in steps(job.steps or BRUSHWORK_STEPS, name, net, optimisers):
        scraps, scripts, by_masters = (each.to(DEVICE) for each in batches.scraps())
        with half_precision():
            scores = net(scraps) + priors * by_masters
        descend(functional.cross_entropy(scores, scripts, label_smoothing=0.05), optimisers)
    return net.cpu().eval()


def _optimisers(nets: nn.Module, inner: Sequence[Tensor]) -> list[Optimizer]:
    matrices = [each for each in inner if each.ndim == 2 and len(each) >= 32]
    return optimisers_for(nets, matrices, (2.5e-3, 3e-3), (0.25, 0.05))


def _priors(material: Material) -> Tensor:
    """Scores are learnt as if every script were as common as the others among the masters."""
    shares = np.bincount(material.classes, material.chances * material.is_master, len(CLASSES))
    return torch.tensor(shares).float().clamp(min=0.05).log().to(DEVICE)


def _cross_entropy(scores: Tensor, labels: Tensor, batch: Batch) -> Tensor:
    own = functional.one_hot(labels, scores.shape[1]).float()
    mixed = own.lerp(own[batch.donors], batch.given[:, None])
    return functional.cross_entropy(scores, mixed, label_smoothing=0.02)


def _contrastive(vectors: Tensor, batch: Batch) -> Tensor:
    """Each vector is drawn to its twins, of the same hand and manner, and away from the rest."""
    is_itself = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    makers = torch.stack([batch.hands, batch.hands[batch.donors], batch.manners], 1)
    are_twins = (makers == makers[:, None]).all(2) & ~is_itself
    likeness = (vectors @ vectors.T / _TEMPERATURE).masked_fill(is_itself, -1e4).log_softmax(1)
    return -(likeness * are_twins).sum(1) / are_twins.sum(1)
