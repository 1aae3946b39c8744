"""The twin network's layers. Both twins go through the same ones."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from inkd.style.network import PROJECTION
from inkd.training.backbone import Convolution, Residual, view_grid
from inkd.training.style.material import CLASSES

VIEW_PX = 96
_BANDS, _FINE, _MIDDLE, _COARSE, _TOP = 16, 32, 64, 128, 256  # channels
EARLY_STATISTICS = 2 * (_FINE + _MIDDLE)
_STATISTICS = EARLY_STATISTICS + 2 * _COARSE + _TOP


class Parts(NamedTuple):
    """Each can be left out, to measure what it brings."""

    haar: bool = True
    attention: bool = True
    twin_loss: bool = True
    brushwork: bool = True


def grid() -> Tensor:
    """Wider than search's, since the tips of long strokes say much about a hand."""
    return 1.08 * view_grid(VIEW_PX)


def haar(maps: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The mean of each 2 x 2 block, and its differences across, down and diagonally."""
    top, bottom = maps[..., ::2, :], maps[..., 1::2, :]
    low, high = (top + bottom) / 2, top - bottom
    left, right, high_left, high_right = (
        low[..., ::2],
        low[..., 1::2],
        high[..., ::2],
        high[..., 1::2],
    )
    return (left + right) / 2, left - right, (high_left + high_right) / 2, high_left - high_right


def _bands(views: Tensor) -> Tensor:
    """Two levels. The first is rectified and pooled, which keeps how rough each edge is."""
    mean, across, down, diagonal = haar(views)
    edges = torch.cat([across, down, (across + down) * 0.7, (across - down) * 0.7, diagonal], 1)
    strengths = _halved(edges.abs())
    coarse = torch.cat(haar(mean), 1)
    return torch.cat([coarse, coarse[:, 1:].abs(), 2 * strengths, 2 * _halved(edges[:, :4])], 1)


def _halved(maps: Tensor) -> Tensor:
    rows = maps[..., ::2, :] + maps[..., 1::2, :]
    return (rows[..., ::2] + rows[..., 1::2]) / 4


class PyramidSplitAttention(nn.Module):
    """Each quarter of the channels looks at its own scale, and the scales compete (EPSANet)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        split = channels // 4
        self.scales = nn.ModuleList(
            nn.Conv2d(split, split, side, padding=side // 2, bias=False) for side in (1, 3, 5, 7)
        )
        self.norm = nn.BatchNorm2d(channels)
        self.excite = nn.Sequential(nn.Linear(split, 16), nn.ReLU(), nn.Linear(16, split))
        nn.init.constant_(self.norm.weight, 0.3)

    def forward(self, maps: Tensor) -> Tensor:
        splits = zip(self.scales, maps.chunk(4, 1), strict=True)
        pyramid: Tensor = self.norm(torch.cat([scale(split) for scale, split in splits], 1))
        weights = self.excite(torch.unflatten(pyramid.mean((2, 3)), 1, (4, -1))).softmax(1)
        return torch.relu_(
            maps + pyramid * (4 * weights.flatten(1)[..., None, None]).to(maps.dtype)
        )


class Twin(nn.Module):
    """Views to class scores, unit vectors, and the statistics of the first two stages."""

    def __init__(self, parts: Parts) -> None:
        super().__init__()
        self.parts = parts
        self.stages = nn.ModuleList(
            [
                nn.Sequential(Convolution(_BANDS if parts.haar else 1, _FINE), nn.ReLU(True)),
                nn.Sequential(Convolution(_FINE, _MIDDLE, 2), nn.ReLU(True), Residual(_MIDDLE)),
                nn.Sequential(
                    Convolution(_MIDDLE, _COARSE, 2),
                    nn.ReLU(True),
                    Residual(_COARSE),
                    PyramidSplitAttention(_COARSE) if parts.attention else nn.Identity(),
                    Residual(_COARSE),
                ),
            ]
        )
        self.top = nn.Linear(_COARSE * (4 if parts.haar else 1), _TOP, bias=False)
        self.top_norm = nn.BatchNorm2d(_TOP)
        self.norm = nn.BatchNorm1d(_STATISTICS)
        # It stays plain. With no weights at all, the exporter could not tell its size.
        self.norm.requires_grad_(False)
        self.classify = nn.Linear(_STATISTICS, len(CLASSES))
        self.project = nn.Linear(_STATISTICS, PROJECTION, bias=False)

    def forward(self, views: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        maps = _bands(views) if self.parts.haar else _halved(_halved(views))
        maps, pooled = maps.contiguous(memory_format=torch.channels_last), []
        for stage in self.stages:
            maps = stage(maps)
            places = maps.permute(0, 2, 3, 1).flatten(1, 2)
            mean, power = places.mean(1).float(), (places * places).mean(1).float()
            pooled += [mean, ((power - mean * mean).relu() + 1e-3).sqrt()]
        maps = torch.cat(haar(maps), 1) if self.parts.haar else _halved(maps)
        top = self.top_norm(self.top(maps.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)).relu()
        statistics = self.norm(torch.cat([*pooled, top.mean((2, 3)).float()], 1))
        scores = self.classify(functional.dropout(statistics, 0.15, self.training)).float()
        vectors = functional.normalize(self.project(statistics).float())
        return scores, vectors, statistics[:, :EARLY_STATISTICS]
