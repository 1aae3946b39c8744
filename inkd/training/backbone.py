"""The layers that read a glyph, whatever is then asked about it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

VIEW_PX = 48
_FINE, _COARSE = 64, 128  # channels, at a quarter and at an eighth of the view's width
_REACH = 2.2  # standard deviations of the ink, from the view's centre to its edge


def view_grid(side: int = VIEW_PX, device: torch.device | None = None) -> Tensor:
    """The x and y of each pixel of a view, from -1 to 1."""
    places = _centres(side, device)
    return torch.stack(torch.meshgrid(places, places, indexing="xy"), -1)


def viewed(pictures: Tensor, grid: Tensor) -> Tensor:
    """Square pictures (batch, 1, y, x), sampled at `grid` about the ink's centre of mass.

    Scaling by the ink's spread, unlike by its box, is hardly moved by one long tail.
    Half of the aspect is kept, so that a flat character is still flatter than a tall one.
    """
    places = _centres(pictures.shape[-1], pictures.device)
    profiles = torch.cat([pictures.sum(2), pictures.sum(3)], 1) + 1e-4
    profiles = profiles / profiles.sum(2, keepdim=True)
    centre = (profiles * places).sum(2)
    spread = ((profiles * (places - centre[..., None]) ** 2).sum(2) + 1e-3).sqrt()
    reach = _REACH * (spread * spread.amax(1, keepdim=True)).sqrt()
    grid = grid * reach[:, None, None] + centre[:, None, None]
    return functional.grid_sample(pictures, grid, align_corners=False)


def _centres(count: int, device: torch.device | None) -> Tensor:
    return (torch.arange(count, device=device) * 2 + 1) / count - 1


class Convolution(nn.Module):
    """3 x 3, with batch normalisation. Its weights are a matrix, which Muon needs."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, 9 * inputs) / (9 * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(outputs)
        self.stride = stride

    def forward(self, maps: Tensor) -> Tensor:
        kernels = self.weight.view(len(self.weight), 3, 3, -1).permute(0, 3, 1, 2)
        normalised: Tensor = self.norm(functional.conv2d(maps, kernels, None, self.stride, 1))
        return normalised


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = Convolution(channels, channels), Convolution(channels, channels)
        nn.init.constant_(self.second.norm.weight, 0.3)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu_(maps + self.second(self.first(maps).relu_()))


class Backbone(nn.Module):
    """Views (batch, 1, y, x) to feature maps (batch, y, x, channels), an eighth as wide."""

    channels = _COARSE
    side = VIEW_PX // 8

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Convolution(20, _FINE),
            nn.ReLU(inplace=True),
            Residual(_FINE),
            Convolution(_FINE, _COARSE, stride=2),
            nn.ReLU(inplace=True),
            *(Residual(_COARSE) for _ in range(3)),
        )

    def forward(self, views: Tensor) -> Tensor:
        quarters = functional.pixel_unshuffle(_ink_and_edges(views), 2)
        maps: Tensor = self.layers(quarters.contiguous(memory_format=torch.channels_last))
        return maps.permute(0, 2, 3, 1)


def _ink_and_edges(views: Tensor) -> Tensor:
    """The ink, and its edges in four directions, at half the size.

    A first layer would learn much the same, and take a quarter of the training time.
    """
    padded = functional.pad(views, (1, 1, 1, 1))
    across = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2]
    down = padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]
    steepness = (across * across + down * down + 1e-4).sqrt()
    upright, slanting = (across * across - down * down) / steepness, 2 * across * down / steepness
    maps = (views / 2, upright.relu(), (-upright).relu(), slanting.relu(), (-slanting).relu())
    rows = [each[..., ::2, :] + each[..., 1::2, :] for each in maps]
    return torch.cat([each[..., ::2] + each[..., 1::2] for each in rows], 1)
