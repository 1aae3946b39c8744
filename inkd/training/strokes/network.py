"""Attention among a skeleton's pieces, steered by how each two of them lie."""

import torch
from torch import Tensor, nn

_WIDTH, _PAIR_WIDTH, _HEADS, _LAYERS = 96, 32, 4, 4


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.ask = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH))
        self.hear = nn.Linear(_WIDTH + _HEADS * _PAIR_WIDTH, _WIDTH)
        self.think = nn.Sequential(
            nn.LayerNorm(_WIDTH),
            nn.Linear(_WIDTH, 2 * _WIDTH),
            nn.ReLU(),
            nn.Linear(2 * _WIDTH, _WIDTH),
        )

    def forward(self, each: Tensor, pairs: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.ask(each).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        attention = (query @ key.transpose(2, 3) * (_HEADS / _WIDTH) ** 0.5 + bias).softmax(-1)
        heard = (attention @ value).transpose(1, 2), attention.transpose(1, 2) @ pairs
        each = each + self.hear(torch.cat(heard, -1).flatten(2))
        return each + self.think(each)  # type: ignore[no-any-return]


class Scorer(nn.Module):
    """Takes `features` and gives `Scores`. A piece whose features are all 0 is padding."""

    def __init__(self, of_each: int, of_pairs: int) -> None:
        super().__init__()
        self.see = nn.Sequential(
            nn.Linear(of_each, 2 * _WIDTH), nn.ReLU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )
        self.relate = nn.Sequential(nn.Linear(of_pairs, _PAIR_WIDTH), nn.ReLU())
        self.steer = nn.Linear(_PAIR_WIDTH, _LAYERS * _HEADS)
        self.layers = nn.ModuleList(_Layer() for _ in range(_LAYERS))
        self.conclude = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _PAIR_WIDTH + 3))
        self.recall = nn.Linear(_PAIR_WIDTH, _PAIR_WIDTH)
        self.judge = nn.Linear(_PAIR_WIDTH, 2)

    def forward(self, each: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        unheard = -1e4 * (each.abs().sum(-1) == 0)[:, None, None]
        each, pairs = self.see(each), self.relate(pairs)
        biases = 4 * self.steer(pairs).permute(0, 3, 1, 2).contiguous() + unheard
        for layer, bias in zip(self.layers, biases.split(_HEADS, 1), strict=True):
            each = layer(each, pairs, bias)
        mine, its, rank, own = self.conclude(each).split([_PAIR_WIDTH, _PAIR_WIDTH, 1, 2], -1)
        met = (self.recall(pairs) + mine[:, :, None] + its[:, None]).relu()
        same, before = self.judge(met).unbind(-1)
        before = before - 2 * rank
        return 2 * own, torch.stack(
            [same + same.transpose(1, 2), before - before.transpose(1, 2)], -1
        )
