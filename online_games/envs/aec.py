"""Both seats as one PettingZoo environment, move by move as in the rules."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from pettingzoo import AECEnv

from online_games.core.actions import action_box, read_box, read_indices
from online_games.core.arrays import Array
from online_games.core.encoding import Encoding
from online_games.core.players import AnyGame
from online_games.envs.reports import RENDER_FPS, RENDER_MODES, Match

LEARNER, ADVERSARY = "learner_0", "adversary_0"


class TwoPlayerEnv(AECEnv):
    """The learner's spaces, and the experts adversary's, are those of their Gymnasium environments.

    The classification adversary moves twice a round. It sees the learner's observation, then the prediction, then 1
    if a label is due. On a finite class its action is the point, and then the label (modulo 2). On a real-valued class
    it is a Box: the point as in its Gymnasium environment, and then label 1 if the first entry is above 0.
    """

    metadata = {  # noqa: RUF012 (PettingZoo's convention)
        "name": "online_games_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(self, game: AnyGame, render_mode: str | None = None) -> None:
        super().__init__()
        self._learner, self._adversary = Encoding(game, "learner"), Encoding(game, "adversary")
        self.game, self.render_mode = game, render_mode
        self._match = Match(game, 1, render_mode)
        self._classifies = game.kind == "classification"
        self.possible_agents = [LEARNER, ADVERSARY]
        self.agents: list[str] = []
        self.observation_spaces = {
            LEARNER: self._learner.observation_space,
            ADVERSARY: self._adversary.observation_space,
        }
        self.action_spaces = {LEARNER: self._learner.actions.space, ADVERSARY: self._adversary.actions.space}
        if self._classifies:
            view, hypotheses = self._learner.view, game.hypotheses
            self.observation_spaces[ADVERSARY] = spaces.Box(view.low, 1, (view.size + 2,), np.float32)
            self.action_spaces[ADVERSARY] = (
                action_box(hypotheses.dimensions) if game.is_real else spaces.Discrete(max(2, hypotheses.n_points))
            )
        self._rng, _ = seeding.np_random()

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng, _ = seeding.np_random(seed)
        self.agents = list(self.possible_agents)
        self._match.begin(self.game.start())
        self._instances: Any = None
        self._predictions: Any = None
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._publish()

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded("no game is under way: call reset() first, and again once a game has ended")
        mover, state, gain = self.agent_selection, self._match.state, 0.0
        if self.terminations[mover]:
            self._was_dead_step(action)
            return
        if mover == LEARNER:
            self._predictions = self._learner.actions.decode((action,), 1)
        elif self._predictions is None:
            self._instances = self.game.admit(state, self._read_move(action)[0])
        else:
            outcomes = self._read_move(action)[1]
            state, played = self.game.resolve(state, self._instances, self._predictions, outcomes, self._rng)
            self._match.advance(state, played)
            self._instances, self._predictions, gain = None, None, played.gains.item(0)
        self._cumulative_rewards[mover] = 0.0
        self.rewards = {LEARNER: 0.0 - gain, ADVERSARY: gain}
        self._accumulate_rewards()
        self._publish()

    def observe(self, agent: str) -> Array:
        state = self._match.state
        if agent == ADVERSARY and not self._classifies:
            return self._adversary.view.observe(state, self._predictions)[0]
        seen = self._learner.view.observe(state, self._instances)[0]
        if agent == LEARNER:
            return seen
        return np.append(seen, np.array((0, 0) if self._predictions is None else (self._predictions[0], 1), np.float32))

    def render(self) -> Any:
        return self._match.render()

    def close(self) -> None:
        self._match.close()

    def _read_move(self, action: Any) -> tuple[Any, Array]:
        """The adversary's action, read both as a point and as an outcome."""
        space, state = self.action_spaces[ADVERSARY], self._match.state
        if not self._classifies:
            return self._adversary.actions.decode((action,), state)
        if not self.game.is_real:
            index = read_indices((action,), (1,), int(space.n))
            return index % self.game.hypotheses.n_points, index % 2
        values = read_box((action,), (1, *space.shape), lambda values: np.isfinite(values).all())
        return self._adversary.actions.decode(np.column_stack([values, values[:, 0]]), state)

    def _publish(self) -> None:
        learner_moves = self._predictions is None and (self._instances is not None or not self._classifies)
        self.agent_selection = LEARNER if learner_moves else ADVERSARY
        self.terminations = dict.fromkeys(self.agents, not self._match.running)
        self.infos = {agent: self._match.report_one() for agent in self.agents}
        if self._classifies and not self.game.is_real:
            self.infos[ADVERSARY]["action_mask"] = self._adversary_mask()
        if self.render_mode == "human":
            self.render()

    def _adversary_mask(self) -> Array:
        mask = np.zeros(self.action_spaces[ADVERSARY].n, np.int8)
        if self._predictions is None:
            mask[: self.game.hypotheses.n_points] = 1
        else:
            position = self._match.state.position.repeat(2, axis=0)
            mask[self.game.ledger.record(position, self._instances.repeat(2), np.arange(2))[1]] = 1
        return mask
