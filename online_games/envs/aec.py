"""Both seats as one PettingZoo environment, move by move as in the rules."""

from typing import Any

from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from pettingzoo import AECEnv

from online_games.core.game import Game
from online_games.core.game_checks import require_game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.referee import ASK, PREDICT
from online_games.core.spaces.actions import learner_actions
from online_games.core.spaces.encoding import Encoding
from online_games.core.spaces.turns import adversary_turns
from online_games.envs.reports import Scoreboard, env_metadata, warn_of_unknown

LEARNER, ADVERSARY = "learner_0", "adversary_0"


class TwoPlayerEnv(AECEnv):
    """The learner has the spaces of its Gymnasium env, and the adversary has those of `adversary_turns`."""

    metadata = env_metadata(name="online_games_v0", is_parallelizable=False)

    def __init__(self, game: Game, render_mode: str | None = None) -> None:
        super().__init__()
        require_game(game)
        self.game, self.render_mode = game, render_mode
        learner, self._turns = Encoding(game, "learner"), adversary_turns(game)
        self._observers = {LEARNER: learner.observer, ADVERSARY: self._turns.observer}
        self._actions = learner_actions(game)
        self._board = Scoreboard(game, 1, render_mode, "learner")
        self._boards = {LEARNER: self._board, ADVERSARY: Scoreboard(game, 1, None, "adversary")}
        self.possible_agents = [LEARNER, ADVERSARY]
        self.agents: list[str] = []
        self.observation_spaces = {LEARNER: learner.observation_space, ADVERSARY: self._turns.observation_space}
        self.action_spaces = {LEARNER: self._actions.space, ADVERSARY: self._turns.action_space}
        self._rng, _ = seeding.np_random()

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        warn_of_unknown(options)
        if seed is not None:
            self._rng, _ = seeding.np_random(seed)
        self.agents = list(self.possible_agents)
        match = Match.start(self.game, 1, None, None, self._rng)
        for board in self._boards.values():
            board.begin(match)
        self._hidden_outcomes: Array | None = None  # set before the learner moves, if the moves are simultaneous
        self._memories = {agent: observer.start(1) for agent, observer in self._observers.items()}
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._publish()

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded("no game is under way: call reset() first, and again once a game has ended")
        mover, match, outcomes = self.agent_selection, self._board.match, None
        if self.terminations[mover]:
            self._was_dead_step(action)
            return
        if match.stage == ASK:
            match.ask(self._turns.read(action, match.state)[0])
        elif mover == LEARNER:
            match.predict(self._actions.decode((action,), 1))
            outcomes, self._hidden_outcomes = self._hidden_outcomes, None
            if not self._turns.chooses_outcomes:
                assert match.instances is not None and match.predictions is not None
                outcomes = self.game.contradiction(match.state, match.instances, match.predictions)
        elif match.stage == PREDICT:
            self._hidden_outcomes = self._turns.read(action, match.state)[1]
        else:
            outcomes = self._turns.read(action, match.state)[1]
        self.rewards = dict.fromkeys(self._boards, 0.0) if outcomes is None else self._finish_round(outcomes)
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        self._publish()

    def observe(self, agent: str) -> Array:
        match, memory = self._board.match, self._memories[agent]
        if agent == ADVERSARY:
            return self._turns.observe(match, memory)
        return self._observers[LEARNER].observe(match.state, match.instances, memory)[0]

    def render(self) -> Any:
        return self._board.render()

    def close(self) -> None:
        self._board.close()

    def _finish_round(self, outcomes: Array) -> dict[str, float]:
        """Returns the rewards."""
        before = self._board.match.state
        played = self._board.match.answer(outcomes, self._rng)
        gains = {agent: float(board.advance(played).item(0)) for agent, board in self._boards.items()}
        for agent, observer in self._observers.items():
            self._memories[agent] = observer.remember(before, played, self._memories[agent])
        return {LEARNER: 0.0 - gains[LEARNER], ADVERSARY: gains[ADVERSARY]}

    def _publish(self) -> None:
        match = self._board.match
        match.play_on(self._rng)  # passes over the question, in a game that has none
        waits_for_outcomes = self.game.is_simultaneous and self._hidden_outcomes is None
        self.agent_selection = LEARNER if match.stage == PREDICT and not waits_for_outcomes else ADVERSARY
        self.terminations = dict.fromkeys(self.agents, match.is_over)
        self.infos = {agent: self._boards[agent].report_one() for agent in self.agents}
        self.infos[ADVERSARY] |= self._turns.info(match)
        if isinstance(self._actions.space, spaces.Discrete):
            self.infos[LEARNER]["action_mask"] = self._actions.masks(match.state)[0]
        if self.render_mode == "human":
            self.render()
