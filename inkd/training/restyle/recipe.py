"""inkd train restyle: first from pairs alone, and then as MS-StarGAN."""

import copy
import hashlib
from dataclasses import replace
from pathlib import Path

import click
import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional

from inkd.generate.restyle import Style
from inkd.generate.restyle.lines import Proportions
from inkd.training.export import export
from inkd.training.job import Job
from inkd.training.loop import (
    CHECKPOINT_STEPS,
    DEVICE,
    checkpoint_of,
    descend,
    half_precision,
    optimisers_for,
    steps,
)
from inkd.training.restyle import losses
from inkd.training.restyle.batches import Asked, Batches, joined, noise_for
from inkd.training.restyle.material import Material, gathered
from inkd.training.restyle.networks import Critic, Generator, Verdict, softened
from inkd.training.restyle.samples import write_samples
from inkd_protocols.errors import InkError

STEPS = 4_800
MODE_SEEKING = 0.016
_PAIRED_SHARE = 1 / 6
_OVERSTATEMENT = 0.4


def train(job: Job) -> None:
    try:
        job.out.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InkError(f"{job.out.parent} cannot be made: {error.strerror}") from None
    material, total = gathered(job), job.steps or STEPS
    names = ", ".join(style.name for style in material.styles)
    click.echo(f"Learning {names} on {DEVICE}. Samples go to {_sheet_of(job)}", err=True)
    paired = max(round(_PAIRED_SHARE * total), 1)
    # Named for the data, so that a run never goes on from what other images taught.
    digest = hashlib.sha256(msgspec.json.encode(material.styles)).hexdigest()[:8]
    first = job.out.with_name(f"{job.out.name}.{digest}")
    if checkpoint_of(job.out).exists() and not checkpoint_of(first).exists():
        raise InkError(f"{checkpoint_of(job.out)} is from another task or other data: remove it")
    generator, critic = warmed(material, replace(job, out=first, steps=paired))
    contest(generator, critic, material, replace(job, steps=max(total - paired, 1)))
    save(generator, material, job.out)


def save(generator: Generator, material: Material, out: Path) -> None:
    example = Batches(material, 0).crossed(8)._asdict()
    # Another hand's spelling dilutes a style, so each is saved a little overstated.
    generator = copy.deepcopy(generator)
    codes = generator.styles.weight.data[: generator.pen_style]
    codes += _OVERSTATEMENT * (codes - codes.mean(0))
    facts = {"styles": msgspec.json.encode(list(map(_overstated, material.styles))).decode()}
    export(generator, example, out, facts)


def _overstated(style: Style) -> Style:
    aspect, rise, lean = style.proportions
    bolder = Proportions(aspect + min(max(0.4 * aspect, -0.1), 0.1), 1.3 * rise, 1.3 * lean)
    return msgspec.structs.replace(style, proportions=bolder)


def warmed(material: Material, job: Job) -> tuple[Generator, Critic]:
    """One learns each real glyph from its centre lines, and the way back; the other its style."""
    torch.manual_seed(job.seed)
    generator, batches = Generator(len(material.styles)).to(DEVICE), Batches(material, job.seed)
    critic = Critic(len(material.styles)).to(DEVICE)
    nets = nn.ModuleDict({"generator": generator, "critic": critic})
    optimisers = _optimisers(nets, 3e-3, 0.9)
    for step in steps(job.steps or 1, job.out, nets, optimisers):
        batches.start(step)
        asked, real = batches.paired(24)
        count = len(real)
        back = losses.way_back(losses.inked(real[: count // 6]), asked, generator.pen_style)
        depths = _run(generator, joined(asked, back))
        loss = losses.likeness(depths[:count], real) + losses.cycle(depths[count:], asked.pictures)
        named = _judge(critic, losses.inked(real), asked.styles).styles
        loss += functional.cross_entropy(named, asked.styles)
        descend(loss + 0.05 * losses.breaks(depths[:count], asked), optimisers)
    return generator, critic


def contest(
    generator: Generator,
    critic: Critic,
    material: Material,
    job: Job,
    mode_seeking: float = MODE_SEEKING,
) -> None:
    """Pairs alone give the mean of all the ways to write a stroke, which looks like none."""
    torch.manual_seed(job.seed)
    batches = Batches(material, job.seed + 1)
    nets = nn.ModuleDict({"generator": generator, "critic": critic})
    making, judging = _optimisers(generator, 8e-4, 0.6), _optimisers(critic, 1.2e-3, 0.6)
    for step in steps(total := job.steps or 1, job.out, nets, making + judging):
        batches.start(step)
        generator_error, critic_error = _errors(generator, critic, batches, mode_seeking)
        # Before the generator's step, which would spoil the graph that both errors share.
        torch.autograd.backward(critic_error, inputs=list(critic.parameters()), retain_graph=True)
        descend(generator_error, making)
        for optimiser in judging:
            optimiser.step()
            optimiser.zero_grad()
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == total:
            write_samples(generator, material, _sheet_of(job))


def _errors(
    generator: Generator, critic: Critic, batches: Batches, mode_seeking: float
) -> tuple[Tensor, Tensor]:
    shown, real = batches.paired(24)
    crossed = batches.crossed(8)
    count = len(crossed.styles)
    twins = crossed.first(count // 2)
    twins = twins._replace(noise=noise_for(twins.pictures))
    asked = joined(shown.first(count), crossed, twins)
    depths = _run(generator, asked)
    ink = losses.inked(depths)
    twinned, twin_ink = ink[count : count + count // 2], ink[2 * count :]
    lines = _run(generator, losses.way_back(twinned, crossed, generator.pen_style))
    of_real = _judge(critic, losses.inked(real), shown.styles)
    of_fake = _judge(critic, ink, asked.styles)
    error = (
        (of_fake.realness - 1).square().mean()
        + 0.25 * functional.cross_entropy(of_fake.styles, asked.styles)
        + 2 * losses.cycle(lines, crossed.pictures)
        + mode_seeking
        * losses.sameness(twinned, twin_ink, crossed.noise[: count // 2], twins.noise)
        + 1.5 * losses.likeness(depths[:count], real[:count])
        + 3 * losses.breaks(depths, asked)
        + 1.5 * losses.ripples(depths)
    )
    return error, losses.critic_error(of_real, of_fake, shown.styles)


def _judge(critic: Critic, ink: Tensor, styles: Tensor) -> Verdict:
    # Softened, or it would go by how each source's edges were anti-aliased.
    # Moved, so that no pattern can keep in step with its stride.
    right, down = torch.randint(-2, 2, (2,)).tolist()
    with half_precision():
        verdict: Verdict = critic(
            softened(functional.pad(ink, (right, -right, down, -down))), styles
        )
    return verdict


def _sheet_of(job: Job) -> Path:
    return job.out.with_name(f"{job.out.name}.samples.png")


def _run(generator: Generator, asked: Asked) -> Tensor:
    with half_precision():
        depths: Tensor = generator(*asked)
    return depths.float()


def _optimisers(net: nn.Module, rate: float, momentum: float) -> list[torch.optim.Optimizer]:
    matrices = [each for name, each in net.named_parameters() if name.endswith("matrix")]
    return optimisers_for(net, matrices, (rate, rate), (0.03, 0), (momentum, 0.99))
