"""What the Wasserstein critics share."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor


def slopes(critics: Callable[[Tensor], Sequence[Tensor]], real: Tensor, made: Tensor) -> Tensor:
    """[critic, example]: how steep each score is, somewhere between the made and the real."""
    between = torch.lerp(real, made, torch.rand_like(real[:, :1, :1, :1])).requires_grad_()
    each = [torch.autograd.grad(s.sum(), between, create_graph=True)[0] for s in critics(between)]
    steepness: Tensor = torch.stack(each).flatten(2).norm(dim=2)
    return steepness
