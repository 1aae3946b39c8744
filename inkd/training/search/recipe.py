"""inkd train search."""

import torch
from torch import nn

from inkd.training.augment import varied
from inkd.training.export import SOME_GLYPHS, export
from inkd.training.job import Job
from inkd.training.loop import DEVICE, descend, half_precision, optimisers_for, steps
from inkd.training.search.material import Material, gathered
from inkd.training.search.network import Embedder, MarginLoss, Shipped

STEPS = 5_000
BATCH = 192


def train(job: Job) -> None:
    export(Shipped(fit(gathered(job), job)), SOME_GLYPHS, job.out)


def fit(material: Material, job: Job) -> Embedder:
    torch.manual_seed(job.seed)
    pictures, classes, chances = (torch.from_numpy(each).to(DEVICE) for each in material)
    embedder, loss = Embedder(), MarginLoss(int(classes.max()) + 1)
    nets = nn.ModuleDict({"embedder": embedder, "loss": loss}).to(DEVICE)
    matrices = [each for each in embedder.parameters() if each.ndim == 2]
    optimisers = optimisers_for(nets, matrices, (2.5e-3, 5e-3), (0.1, 0.02))
    for _ in steps(job.steps or STEPS, job.out, nets, optimisers):
        chosen = torch.multinomial(chances, BATCH, replacement=True)
        views = varied(pictures[chosen, None] / 255)
        with half_precision():
            vectors = embedder(views)
        descend(loss(vectors, classes[chosen]), optimisers)
    return embedder
