"""inkd train skeleton: a supervised start, then training against two critics."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits, mse_loss

from inkd.glyphs.form import SIZE_PX
from inkd.glyphs.skeleton.maps import DIRECTION, INK, RIDGE, TIPS
from inkd.glyphs.stroke_data import StrokeData
from inkd.training.critics import slopes
from inkd.training.export import export
from inkd.training.job import Job
from inkd.training.loop import DEVICE, descend, half_precision, steps
from inkd.training.skeleton.examples import Examples
from inkd.training.skeleton.nets import Critics, Generator

STEPS = 6000
BATCH = 8
SUPERVISED_SHARE = 0.9
ADVERSARIAL_WEIGHT = 0.01
PENALTY_WEIGHT = 10.0
_JUDGED = np.s_[:, :1, 24:72, 24:72]  # the critics judge patches, so a part of the ridge will do


def train(job: Job) -> None:
    torch.manual_seed(job.seed)
    examples, total = Examples(StrokeData(job.data)), job.steps or STEPS
    generator, critics = Generator(), Critics()
    nets = nn.ModuleList([generator, critics])
    nets.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    # Muon gets further than Adam in a short run, but takes only matrices: it gets views.
    filters = [each for each in generator.parameters() if each.shape[2:] == (3, 3)]
    matrices = [nn.Parameter(_matrix(each.data)) for each in filters]
    others = [each for each in generator.parameters() if each.shape[2:] != (3, 3)]
    optimisers = [
        torch.optim.Muon(matrices, 4e-3, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, 6e-3, weight_decay=0.0, fused=True),
    ]
    critic_optimiser = torch.optim.Adam(critics.parameters(), 1e-3, (0.5, 0.9), fused=True)
    for step in steps(total, job.out, nets, optimisers):
        rng = np.random.default_rng([job.seed, step])
        pictures, truth, directed = (
            torch.from_numpy(np.array(part)).to(DEVICE)
            for part in zip(*(examples.draw(rng) for _ in range(BATCH)), strict=True)
        )
        with half_precision():
            maps = generator(pictures).float()
        loss = supervised_loss(maps, truth, directed)
        if step >= int(SUPERVISED_SHARE * total):
            made, real, seen = maps[_JUDGED].sigmoid(), truth[_JUDGED], pictures[_JUDGED]
            descend(critic_loss(critics, made.detach(), real, seen), [critic_optimiser])
            loss = loss + generator_loss(critics, made, real, seen)
        generator.zero_grad()
        torch.autograd.backward(loss, inputs=list(generator.parameters()))
        for matrix, each in zip(matrices, filters, strict=True):
            assert each.grad is not None
            matrix.grad = _matrix(each.grad)
        for optimiser in optimisers:
            optimiser.step()
    generator.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    export(generator, {"pictures": torch.zeros(2, 1, SIZE_PX, SIZE_PX)}, job.out)


def _matrix(filters: Tensor) -> Tensor:
    return filters.permute(0, 2, 3, 1).view(len(filters), -1)


def supervised_loss(maps: Tensor, truth: Tensor, directed: Tensor) -> Tensor:
    surprise, known = binary_cross_entropy_with_logits, directed[:, None, None, None]
    astray = (maps[:, DIRECTION] - truth[:, DIRECTION]).square() * truth[:, RIDGE, None]
    tips = surprise(maps[:, TIPS], truth[:, TIPS], reduction="none")
    return (
        4 * surprise(maps[:, RIDGE], truth[:, RIDGE])
        + 0.5 * surprise(maps[:, INK], truth[:, INK])
        + ((1.5 * astray + 5 * tips) * known).mean()
    )


def critic_loss(critics: Critics, made: Tensor, real: Tensor, pictures: Tensor) -> Tensor:
    """Wasserstein's, with each critic's slope held near 1 between the made and the real."""
    gaps = torch.stack(critics(made, pictures)) - torch.stack(critics(real, pictures))
    steepness = slopes(lambda between: critics(between, pictures), real, made)
    return (gaps + PENALTY_WEIGHT * (steepness - 1).square()).mean(dim=1).sum()


def generator_loss(critics: Critics, made: Tensor, real: Tensor, pictures: Tensor) -> Tensor:
    """The paper's, but SSIM is subtracted: adding it would reward unlikeness."""
    approval = torch.stack(critics(made, pictures)).sum(dim=0).mean()
    return mse_loss(made, real) - 0.1 * _ssim(made, real) - ADVERSARIAL_WEIGHT * approval


def _ssim(one: Tensor, other: Tensor) -> Tensor:
    moments = torch.cat([one, other, one * other, one**2 + other**2], dim=1)
    a, b, product, squares = avg_pool2d(moments, 8, 4).unbind(1)
    tone = (2 * a * b + 0.01**2) / (a**2 + b**2 + 0.01**2)
    return (tone * (2 * (product - a * b) + 0.03**2) / (squares - a**2 - b**2 + 0.03**2)).mean()
