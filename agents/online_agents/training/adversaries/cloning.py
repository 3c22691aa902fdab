"""Behavioural cloning: episodes in which the adversary sees its opponent, and a policy fitted to their moves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch

from online_agents.networks.policies import new_policy
from online_agents.networks.shared import ActorAndCritic
from online_agents.training.method import Trainee
from online_games import Game, Learner, Mistakes, Transcript
from online_games.interface.games import Array, Match, Rng, has_rows, take
from online_games.interface.spaces import Encoding

MOST_CELLS = 2**25  # the most numbers in one batch's observations; episodes are cut short there
# An episode ends after this many rounds in a row without a loss. A few such rounds may yet lead a learner that is not
# conservative into a mistake.
_PATIENCE = 8
_IDLE_LOSS = 1e-3
_LEARNING_RATE = 3e-3
_UPDATES, _MINIBATCH = 24, 64
_MOST_ACTIONS = 2**15  # the most logits in a minibatch, so a large class gets fewer rows

Chooser = Callable[[Array, int], Array]  # (observations, round) → actions


@dataclass(frozen=True)
class Episodes:
    """A row for each step that was played, in order of rounds."""

    observations: Array
    actions: Array
    labels: Array
    gains: Array
    games: Array  # the number of each step's episode
    rounds: Array

    @property
    def scores(self) -> Array:
        return np.bincount(self.games, self.gains)

    def only(self, game: int) -> "Episodes":
        return Episodes(*(array[self.games == game] for array in vars(self).values()))

    def __len__(self) -> int:
        return len(self.actions)


def _only_mistakes_count(game: Game, learner: Learner) -> bool:
    """Whether a round without a mistake can do nothing but narrow the adversary's choices."""
    return learner.is_conservative and game.mode == "pure"


def play_episodes(
    encoding: Encoding, learner: Learner, choose: Chooser, size: int, rng: Rng, rounds: int | None = None
) -> Episodes:
    """Plays `size` episodes of at least one round. With `rounds`, each lasts that long, even if rounds are idle."""
    observer, n = encoding.observer, encoding.observer.items
    match, memory = Match.start(encoding.game, size, learner, None, rng), observer.start(size)
    games, idle, live = np.arange(size), np.zeros(size, int), np.ones(size, bool)
    steps: list[tuple[Array, ...]] = []
    cells = 0
    while not match.is_over and cells < MOST_CELLS:
        seen = observer.observe(match.state, observer.learners_move(match), memory)
        if steps and rounds is None and _only_mistakes_count(match.game, learner):
            live &= seen[:, n : 2 * n].any(axis=1)
        live &= idle < _PATIENCE if rounds is None else len(steps) < rounds
        if not live.any():
            break
        if not live.all() and has_rows(match.learner_memory, len(match)):
            match, memory = match.take(live), take(memory, live)
            seen, games, idle, live = take((seen, games, idle, live), live)
        before, actions = match.state, choose(seen, match.state.round)
        actions = actions | (seen[np.arange(len(seen)), n + actions // 2] == 0)  # where both intents give one label
        played = encoding.actions.play(actions, match, rng)
        memory = observer.remember(before, played, memory)
        idle = (idle + 1) * (abs(played.predictions - played.outcomes) < _IDLE_LOSS)
        step = seen, actions, played.outcomes, played.gains, games, np.full(len(games), before.round)
        steps.append(step if live.all() else take(step, live))
        cells += seen.size
    return Episodes(*map(np.concatenate, zip(*steps, strict=True)))


def replayed(encoding: Encoding, learner: Learner, whole: Transcript, rng: Rng) -> Episodes:
    """A whole game as an episode. Where no round can lower the score, it ends with the last gain."""
    game, moves = encoding.game, whole.rounds
    codec: Any = encoding.actions
    actions = codec.encode(game.start(), moves.instances, moves.predictions, moves.outcomes)
    rounds = int(whole.scores.argmax()) + 1 if game.score == Mistakes() else len(whole)
    return play_episodes(encoding, learner, lambda _, round: actions[round : round + 1], 1, rng, rounds)


class CloningTrainee(Trainee):
    def __init__(self, encoding: Encoding, network: str, seed: int) -> None:
        torch.manual_seed(seed)
        policy = new_policy(network, encoding)
        self._network = cast(ActorAndCritic, policy.mlp_extractor)
        self._minibatch = int(np.clip(_MOST_ACTIONS // (2 * encoding.observer.items), 1, _MINIBATCH))
        super().__init__(encoding, network, policy, torch.optim.Adam(policy.parameters(), _LEARNING_RATE, fused=True))

    def sample(self, observations: Array, rng: Rng) -> Array:
        with torch.inference_mode():
            logits = self._network.actor(torch.from_numpy(observations)).numpy()
        return np.asarray((logits + rng.gumbel(size=logits.shape)).argmax(axis=1))

    def imitate(self, episodes: list[Episodes]) -> None:
        """Takes a few gradient steps that make the episodes' moves likelier."""
        seen = torch.from_numpy(np.concatenate([each.observations for each in episodes]))
        actions = torch.from_numpy(np.concatenate([each.actions for each in episodes]))
        for rows in torch.randint(len(seen), (_UPDATES, self._minibatch)):
            self.optimizer.zero_grad()
            torch.nn.functional.cross_entropy(self._network.actor(seen[rows]), actions[rows]).backward()
            torch.nn.utils.clip_grad_norm_(self.module.parameters(), 1)
            self.optimizer.step()
