"""A learner for the experts game whose weights are the slope of a learned potential.

An expert's lag is its total loss less the best expert's; the code holds the lags in `gaps`.

The potential Φ(lags, n) estimates the regret still to come with n rounds left. It sees the lags only through Hedge's
own potential, (1/η) ln Σ exp(-η·lag), at a few learning rates η. Its slope is therefore a signed mixture of Hedge's
weights at those rates, for any number of experts. Losses that nudge the lags gain nothing to first order against
weights that are a slope, which is what keeps the regret near √T on long games and under fractional losses.
"""

from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor, nn

from online_agents.networks.shared import ActorAndCritic, SharedPolicy
from online_games.interface.spaces import CLOCK, Layout

_RATES = (1.3, 2.0, 3.0, 4.5, 6.7, 10.0, 15.0)  # in units of 1/√(rounds left)
_UNTRAINED_RATE = 3  # the index of the rate whose Hedge potential the network's output is added to
_FEATURES = len(_RATES) - 1
_WIDTH = 32
_OUTPUT_SCALE = 0.25
_LEAST_EXPONENT = -40  # smaller terms count for nothing, and denormal numbers are slow
_LEAST_SPREAD = 0.002  # whitening stops here, short of magnifying rounding errors


class Potential(ActorAndCritic):
    """In its methods `gaps` is [batch, experts], with a 0 in each row, and `left` [batch] counts the rounds left."""

    latent_dim_vf = 1
    rates: Tensor
    whitening: Tensor
    centre: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("rates", torch.tensor(_RATES, dtype=torch.float32))
        self.register_buffer("whitening", _differences())
        self.register_buffer("centre", torch.zeros(_FEATURES, dtype=torch.float32))
        self.first = nn.Linear(_FEATURES + 2, _WIDTH, dtype=torch.float32)
        self.second = nn.Linear(_WIDTH, _WIDTH, dtype=torch.float32)
        self.head = nn.Linear(_WIDTH, 1, dtype=torch.float32)
        self.correction = nn.Linear(_WIDTH, _FEATURES, dtype=torch.float32)
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)

    def weights(self, gaps: Tensor, left: Tensor, hold_slope: bool = False) -> Tensor:
        """-∇Φ halfway through the round, plus a learned correction for whole losses that fades as 1/n.

        With `hold_slope`, gradients reach the parameters through the correction alone.
        """
        scale = (left - 0.5).sqrt()
        terms = self._terms(gaps, scale)
        totals = terms.sum(dim=2)
        first, second = self._layers(totals.log() / self.rates, scale)
        # The chain rule by hand, so that acting needs no autograd.
        slope = (self.head.weight * _silu_slope(second)) @ self.second.weight.to(gaps)
        slope = (slope * _silu_slope(first)) @ self.first.weight[:, :_FEATURES].to(gaps)
        slope = slope.detach() if hold_slope else slope
        mixture = _OUTPUT_SCALE * (slope + _apply(self.correction, nn.functional.silu(second)) / left[:, None])
        mixture = mixture @ self.whitening.T.to(gaps) + (self.rates == self.rates[_UNTRAINED_RATE])
        weights = ((mixture / totals)[:, :, None] * terms).sum(dim=1).clamp(min=0)
        return weights / weights.sum(dim=1, keepdim=True)

    def value(self, gaps: Tensor, left: Tensor) -> Tensor:
        """Φ [batch], which is 0 when no rounds are left."""
        scale = left.clamp(min=1).sqrt()
        return (left > 0) * self._value(self._terms(gaps, scale).sum(dim=2), scale)

    def values_after(self, gaps: Tensor, left: Tensor, losses: Tensor) -> Tensor:
        """[batch, choices]: Φ after each of these 0/1 `losses` [batch, choices, experts], less the best total's rise.

        Hedge's sums are linear in 0/1 losses, so a choice costs one small matrix product and no exponentials.
        """
        scale = (left - 1).clamp(min=1).sqrt()
        spared = self._terms(gaps, scale).transpose(1, 2)
        hit = spared * torch.exp(-self.rates / scale[:, None])[:, None]
        values = self._value((1 - losses) @ spared + losses @ hit, scale[:, None])
        last = (left == 1).nonzero()[:, 0]
        return values.index_put((last,), -(gaps[last, None] + losses[last]).amin(dim=2))

    def whiten(self, samples: list[tuple[Tensor, Tensor]]) -> None:
        """Decorrelate the features on these (gaps, left). The raw ones are nearly collinear, which slows training."""
        soft = torch.cat([self._terms(gaps, left.sqrt()).sum(dim=2).log() / self.rates for gaps, left in samples])
        variances, axes = torch.linalg.eigh((soft @ _differences()).double().T.cov())
        self.whitening.copy_(_differences().double() @ axes / (variances + _LEAST_SPREAD**2).sqrt())
        self.centre.copy_((soft @ self.whitening).mean(dim=0))

    def actor(self, observations: Tensor) -> Tensor:
        # In float32 the whitening would magnify rounding until the weights depended on the size of the batch.
        gaps, left = _read(observations.double())
        return self.weights(gaps, left.clamp(min=1)).float()

    def critic_features(self, observations: Tensor) -> Tensor:
        return -self.value(*_read(observations))[:, None]

    def _terms(self, gaps: Tensor, scale: Tensor) -> Tensor:
        """exp(-η·lag) [batch, rates, experts]"""
        return ((gaps / scale[:, None])[:, None] * -self.rates[:, None]).clamp(min=_LEAST_EXPONENT).exp()

    def _layers(self, soft: Tensor, scale: Tensor) -> tuple[Tensor, Tensor]:
        """Both hidden layers before their activation. A loss that all experts share leaves the features alone."""
        step = (1 / scale)[..., None].expand(*soft.shape[:-1], 1)
        features = torch.cat([soft @ self.whitening.to(soft) - self.centre, 3 * step - 1, 2 * step * step], dim=-1)
        first = _apply(self.first, features)
        return first, _apply(self.second, nn.functional.silu(first))

    def _value(self, totals: Tensor, scale: Tensor) -> Tensor:
        soft = totals.log() / self.rates
        learned = self.head(nn.functional.silu(self._layers(soft, scale)[1]))[..., 0]
        return scale * (soft[..., _UNTRAINED_RATE] + _OUTPUT_SCALE * learned)


def _apply(layer: nn.Linear, inputs: Tensor) -> Tensor:
    """The layer's output, in the precision of the inputs."""
    return nn.functional.linear(inputs, layer.weight.to(inputs), layer.bias.to(inputs))


def _differences() -> Tensor:
    """[rates, features]: each rate less the next."""
    return -torch.eye(len(_RATES), dtype=torch.float32).diff(dim=1)


def _silu_slope(inputs: Tensor) -> Tensor:
    gate = inputs.sigmoid()
    return gate * (1 + inputs * (1 - gate))


def _read(observations: Tensor) -> tuple[Tensor, Tensor]:
    tick = observations[:, -1]
    return observations[:, :-CLOCK] / tick[:, None], (observations[:, -CLOCK] / tick).round()


class PotentialPolicy(SharedPolicy):
    """Weighs any number of experts by the slope of a potential, which is also its critic."""

    def _network(self, layout: Layout, actions: Any) -> Potential | None:
        fits = (layout.content, layout.role, layout.observation) == ("gaps", "learner", "basic")
        return Potential() if fits and isinstance(actions, spaces.Box) else None

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        nn.init.ones_(self.value_net.weight)
