"""Other hands and other brushes, made up for a whole batch at once."""

import functools

import torch
from torch import Tensor
from torch.nn import functional

from inkd.training.backbone import VIEW_PX, view_grid, viewed
from inkd.training.loop import DEVICE

_REINKED_SHARE = 0.75
_BENDS = ((3, 0.055), (6, 0.04))  # knots a side, and how far each moves, in half views


def varied(pictures: Tensor) -> Tensor:
    """A view of each picture (batch, 1, y, x; 0 to 1), with its ink and its shape changed."""
    with DEVICE:
        return viewed(_reinked(pictures), _bent_grids(len(pictures)))


def _reinked(pictures: Tensor) -> Tensor:
    """Strokes swell in some places, and thin or break in others."""
    count, side = len(pictures), pictures.shape[-1]
    places = torch.arange(side)
    blur = torch.exp(-((places - places[:, None]) ** 2) / 2.4)
    blur /= blur[side // 2].sum()
    edge = 0.2 + 0.42 * torch.rand(count, 1, 1, 1) + 0.11 * field(count, 1, 7, side)
    inked = ((blur @ pictures @ blur - edge.clamp_(0.17, 0.8)) * 3 + 0.5).clamp_(0, 1)
    return torch.lerp(pictures, inked, (torch.rand(count, 1, 1, 1) < _REINKED_SHARE).float())


def _bent_grids(count: int) -> Tensor:
    """Grids for `viewed` that are slanted, stretched, moved and bent."""
    linear = torch.eye(2) * (1 + 0.04 * torch.randn(count, 1, 1)) + 0.075 * torch.randn(count, 2, 2)
    grids = view_grid().flatten(0, 1) @ linear + 0.03 * torch.randn(count, 1, 2)
    bend = torch.stack([size * field(count, 2, knots, VIEW_PX) for knots, size in _BENDS]).sum(0)
    return grids.view(count, VIEW_PX, VIEW_PX, 2) + bend.permute(0, 2, 3, 1)


def field(count: int, channels: int, knots: int, side: int) -> Tensor:
    """Smooth noise. Two matrix products are far quicker than interpolating each picture."""
    noise = torch.randn(count, channels, knots, knots)
    spline = _spline(knots, side, noise.device)
    return spline @ noise @ spline.T


@functools.cache
def _spline(knots: int, side: int, device: torch.device) -> Tensor:
    ones = torch.eye(knots, device=device)[None, None]
    spline: Tensor = functional.interpolate(ones, (side, knots), mode="bicubic", align_corners=True)
    return spline[0, 0]
