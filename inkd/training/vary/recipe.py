"""inkd train vary: each level in turn against its own critic, from coarse to fine."""

import numpy as np
import torch
from torch import Tensor, nn

from inkd.glyphs.form import SIZE_PX
from inkd.training import masters
from inkd.training.critics import slopes
from inkd.training.export import export
from inkd.training.job import Job
from inkd.training.loop import DEVICE, descend, steps
from inkd.training.splits import split_of
from inkd.training.vary.nets import SPREADS_PX, Critic, Generator, enlarged, seen_at
from inkd.training.vary.repetitions import KNOTS, repetitions
from inkd_protocols.errors import InkError

STEPS = 2500
SHARES = (0.6, 0.3, 0.1)  # of the steps, for each level
BATCHES = (64, 32, 16)
CRITIC_TURNS = 2
PENALTY_WEIGHT = 10.0
LIKENESS_WEIGHT = 0.1  # the paper's alpha


def train(job: Job) -> None:
    samples = masters.load(job.data, masters.TRAINABLE)
    found = repetitions([s for s in samples if s.character and split_of(s.character) == "train"])
    if not found:
        raise InkError(f"in {job.data}, no hand repeats a character of the training split")
    torch.manual_seed(job.seed)
    generator = Generator().to(DEVICE)
    lines = torch.from_numpy(np.array([each.lines for each in found]))[:, None]
    fields = None
    for number, spread in enumerate(SPREADS_PX):
        finer = torch.from_numpy(np.array([each.fields[number] for each in found], np.float32))
        coarser = torch.zeros_like(finer) if fields is None else enlarged(fields)
        material = seen_at(number, lines), coarser, (finer - coarser) / spread
        _train_level(generator.levels[number], number, material, job)
        fields = finer

    noises = zip(("coarse", "middle", "fine"), KNOTS, strict=True)
    example = {"lines": torch.zeros(2, 1, SIZE_PX, SIZE_PX)}
    example |= {name: torch.zeros(2, 2, knots, knots) for name, knots in noises}
    export(generator, example, job.out, free_axes=[[0, 2, 3]] * len(example))


def _train_level(level: nn.Module, number: int, material: tuple[Tensor, ...], job: Job) -> None:
    critic = Critic().to(DEVICE)
    making = torch.optim.Adam(level.parameters(), 1e-3, (0.0, 0.9), fused=True)
    judging = torch.optim.Adam(critic.parameters(), 2e-3, (0.0, 0.9), fused=True)
    total = max(round(SHARES[number] * (job.steps or STEPS)), 1)
    out = job.out.with_name(f"{job.out.name}.level{number + 1}")
    for step in steps(total, out, nn.ModuleList([level, critic]), [making, judging]):
        rng = np.random.default_rng([job.seed, number, step])
        for _ in range(CRITIC_TURNS):
            chosen = torch.from_numpy(rng.integers(len(material[0]), size=BATCHES[number]))
            seen, coarser, real = (part[chosen].to(DEVICE) for part in material)
            made = level(seen, coarser, torch.randn_like(real))
            descend(_critic_loss(critic, seen, coarser, made.detach(), real), [judging])
        loss = LIKENESS_WEIGHT * made.abs().mean()
        loss -= critic(critic.sight(seen), coarser, made).mean()
        descend(loss, [making])


def _critic_loss(
    critic: Critic, seen: Tensor, coarser: Tensor, made: Tensor, real: Tensor
) -> Tensor:
    """Wasserstein's, with the slope held to 1 at most between the made and the real."""
    sight = critic.sight(seen)
    steepness = slopes(lambda between: [critic(sight, coarser, between)], real, made)
    penalty = (steepness - 1).relu().square().mean()
    loss: Tensor = (critic(sight, coarser, made) - critic(sight, coarser, real)).mean()
    return loss + PENALTY_WEIGHT * penalty
