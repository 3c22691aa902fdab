"""A torch learner's weights as a differentiable function of the lags, and the hard sequences that this reveals."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor

from online_agents.agent import Agent
from online_agents.attacks.gradient_ascent import Weigher, ascend, random_starts
from online_agents.attacks.potential_search import guided_beam, tensor
from online_agents.networks.potential import Potential
from online_games import ExpertsGame
from online_games.interface.games import Array, limits
from online_games.interface.players import PolicyLearner

_STEPS, _FEWEST_STEPS, _MOST_STARTS = 120, 10, 32
_MOST_CELLS = 2**19  # the most losses in one ascent; a network's activations take up to a kilobyte for each
_WIDEST_BEAM, _BEAM_ROUND_COST = 512, 2000


def hard_sequences(
    game: ExpertsGame, learner: PolicyLearner, known: Array | None, budget: int | None, seed: int
) -> Iterator[tuple[str, Array]]:
    """Each attack's name and its hardest losses [T, experts]. An attack that the budget cannot pay for is left out."""
    weigh = weigher_of(learner)
    if weigh is None:
        return
    budget = limits.DEFAULT_BUDGET if budget is None else budget
    rng = np.random.default_rng([seed, 1])  # apart from the stream of a training run with this seed
    n_experts, horizon = game.n_experts, game.horizon
    found = [] if known is None else [known]
    potential = learner.policy.layers[1] if isinstance(learner.policy, Agent) else None
    width = min((budget // 4 // horizon - _BEAM_ROUND_COST) // (100 + 2 * n_experts), _WIDEST_BEAM)
    if isinstance(potential, Potential):
        weigh = potential.weights  # equal to `weigher_of`'s function, and quicker
        if width > 0:
            found.append(guided_beam(potential, n_experts, horizon, width, keep=1, rng=rng)[0])
            yield "beam search by the network's potential", found[-1]

    cost = horizon * (n_experts + 8)  # the work of one step on one sequence
    count = min(max(budget // (_STEPS * cost), len(found) + 1), _MOST_STARTS, _MOST_CELLS // (horizon * n_experts))
    steps = min(budget // (count * cost), _STEPS) if count else 0
    if steps >= _FEWEST_STEPS:
        starts = np.stack([*found[::-1], *random_starts(count, horizon, n_experts, rng)][:count])
        binary = not game.has_fractional_outcomes
        # A high learning rate first, to leave poor starts, and then a low one, to converge.
        starts = ascend(weigh, starts, steps - steps // 3, 0.15, binary)[0]
        losses, regrets = ascend(weigh, starts, steps // 3, 0.03, binary)
        yield "gradient ascent", losses[regrets.argmax()]


def weigher_of(learner: PolicyLearner) -> Weigher | None:
    """The learner's weights as a torch function of the lags, or None if torch cannot differentiate it."""
    actor, horizon = _actor(learner.policy), learner.encoding.game.horizon
    if actor is None or learner.encoding.observation != "basic":
        return None

    def weigh(gaps: Tensor, left: Tensor) -> Tensor:
        seen = torch.column_stack([gaps, left, torch.ones_like(left)]) / horizon
        for mean, deviation, clip in learner.training.statistics:
            seen = ((seen - tensor(mean)) / tensor(deviation)).clamp(-clip, clip)
        return _onto_simplex(actor(seen).clamp(-1, 1))

    try:
        ascend(weigh, np.zeros((1, 1, learner.encoding.game.width)), steps=1, rate=0)
    except RuntimeError:  # torch cannot differentiate it, as when a layer goes through NumPy
        return None
    return weigh


def _actor(model: object) -> Callable[[Tensor], Tensor] | None:
    if isinstance(model, Agent):
        features, body, head = model.layers
        return lambda seen: head(body.forward_actor(features(seen)))
    policy = getattr(model, "policy", model)
    # A policy with its own `predict`, such as a recurrent one, does more than call `_predict`.
    if not isinstance(policy, BasePolicy) or type(policy).predict is not BasePolicy.predict:
        return None

    def act(seen: Tensor) -> Tensor:
        policy.set_training_mode(False)  # as its `predict` does
        return policy._predict(seen.to(policy.device), deterministic=True).to(seen)

    return act


def _onto_simplex(actions: Tensor) -> Tensor:
    """The Euclidean projection. Its cut is the highest of those that would make the top k actions sum to 1."""
    totals = actions.sort(dim=1, descending=True).values.cumsum(dim=1)
    cuts = (totals - 1) / torch.arange(1, actions.shape[1] + 1)
    return (actions - cuts.amax(dim=1, keepdim=True)).clamp(min=0)
