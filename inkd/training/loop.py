"""What every recipe's loop shares: the device, optimisers, schedule, progress and resuming."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click
import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from inkd_protocols.errors import InkError

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
CHECKPOINT_STEPS = 200
_WARM_UP = 0.03


def half_precision() -> torch.autocast:
    """Twice as fast where the hardware has bfloat16, and far slower where it has not."""
    has_it = torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else _cpu_has_bfloat16()
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=has_it)


def _cpu_has_bfloat16() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def optimisers_for(
    nets: nn.Module,
    matrices: Sequence[Tensor],
    rates: tuple[float, float],
    decays: tuple[float, float],
    betas: tuple[float, float] = (0.9, 0.999),
    ns_steps: int = 5,
) -> list[Optimizer]:
    """Muon, which learns far more from a step, for the inner `matrices`, and AdamW for the rest."""
    inner = set(matrices)
    others = [each for each in nets.parameters() if each.requires_grad and each not in inner]
    muon = torch.optim.Muon(
        matrices, rates[0], decays[0], betas[0], ns_steps=ns_steps, adjust_lr_fn="match_rms_adamw"
    )
    return [muon, torch.optim.AdamW(others, rates[1], betas, weight_decay=decays[1], fused=True)]


def descend(loss: Tensor, optimisers: Sequence[Optimizer]) -> None:
    """One step for the optimisers' own weights, and no others."""
    weights = [w for each in optimisers for group in each.param_groups for w in group["params"]]
    torch.autograd.backward(loss, inputs=weights)
    for optimiser in optimisers:
        optimiser.step()
        optimiser.zero_grad()


def checkpoint_of(out: Path) -> Path:
    return out.with_name(f"{out.name}.checkpoint.npz")


def steps(total: int, out: Path, nets: nn.Module, optimisers: Sequence[Optimizer]) -> Iterator[int]:
    """Counts to `total` from where the last run for `out` got to, and sets each learning rate."""
    checkpoint = checkpoint_of(out)
    first = restore(checkpoint, nets) if checkpoint.exists() else 0
    groups = [(group, group["lr"]) for each in optimisers for group in each.param_groups]
    with click.progressbar(
        range(first, total), file=sys.stderr, hidden=not sys.stderr.isatty(), show_pos=True
    ) as numbers:
        for step in numbers:
            # From `first`, since an optimiser's moments are not kept.
            warmth = min((step - first + 1) / max(_WARM_UP * total, 1), 1)
            for group, peak in groups:
                group["lr"] = peak * warmth * (1 + math.cos(math.pi * step / total)) / 2
            yield step
            if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == total:
                _save(checkpoint, nets.state_dict(), step + 1)


def restore(checkpoint: Path, nets: nn.Module) -> int:
    """Loads the weights, and returns the number of steps that they have had."""
    try:
        with np.load(checkpoint) as saved:
            nets.load_state_dict(
                {name: torch.from_numpy(saved[name]) for name in nets.state_dict()}
            )
            return int(saved["step"])
    except (OSError, ValueError, KeyError, RuntimeError):
        raise InkError(f"{checkpoint} is from another task or other data: remove it") from None


def _save(checkpoint: Path, state: Mapping[str, torch.Tensor], step: int) -> None:
    draft = checkpoint.with_suffix(".part.npz")
    arrays = {name: value.cpu().numpy() for name, value in state.items()}
    np.savez(draft, allow_pickle=False, step=step, **arrays)
    draft.replace(checkpoint)
