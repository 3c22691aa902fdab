"""Training a conservative learner on one class, from the positions to which its own mistakes lead."""

import dataclasses

import numpy as np

from online_agents.agent import Agent
from online_agents.training.learners.solver_labels import UNKNOWN, ImitationTrainee, side_dimensions
from online_agents.training.method import Method
from online_agents.training.settings import Settings
from online_games import BudgetExceeded, Transcript, make_player
from online_games.interface.classification import FiniteGame, count_votes, sizes
from online_games.interface.games import Array, Grade, Memory, RowIndex, State, as_keys, take
from online_games.interface.search import game_value, grade_learner, worst_case_of
from online_games.interface.spaces import Encoding

_NETWORK_FOR = {"sides": "sides", "history": "mistake-attention"}
_MEASURE_BUDGET = 4_000_000
_QUESTIONS, _CELLS = 2000, 2**22  # the most points asked in one round of `_walk`, and the most numbers observed
_FEWEST_POSITIONS = 100
_UPDATES, _LEARNING_RATE = 200, 3e-3


class ImitationTraining(Method):
    """Expert iteration: the solver labels the positions along the network's mistakes and its hardest sequence."""

    name, opponent, default_steps = "taught", "search over mistakes", 400_000
    trainee: ImitationTrainee

    @classmethod
    def for_settings(cls, settings: Settings) -> "ImitationTraining | None":
        game = settings.game
        if settings.role != "learner" or settings.opponent is not None:
            return None
        if not (isinstance(game, FiniteGame) and game.is_littlestone_game):
            return None
        for observation, network in _NETWORK_FOR.items():
            if settings.observation in (None, observation) and settings.network in (None, network):
                return cls(game, settings, observation, network)
        return None

    def __init__(self, game: FiniteGame, settings: Settings, observation: str, network: str) -> None:
        self._game, self._budget, self._rng = game, settings.budget, np.random.default_rng(settings.seed)
        self.trainee = ImitationTrainee(Encoding(game, "learner", observation), network, settings.seed)
        self.optimum = game_value(game, settings.budget)
        self._untrained = self.trainee.frozen()
        self._hardest: Transcript | None = None

    def advance(self, most_steps: int) -> None:
        self._walk(most_steps)
        if self._hardest is not None:
            self._follow(self._hardest)
        self.trainee.fit_hardest(_UPDATES, _LEARNING_RATE * 0.2 ** min(1, self.trainee.steps / most_steps))

    def measure(self, agent: Agent) -> float:
        """The upper bound on the worst case, so that only a proof ends the training."""
        grade = self.quick_grade(agent)
        self._hardest = grade.transcript
        return grade.upper

    def replaces(self, measure: float, best: float) -> bool:
        return measure <= best  # a worst case moves in whole steps, and the later network has seen more examples

    def quick_grade(self, agent: Agent | str) -> Grade:
        learner = make_player(agent, self._game, "learner")
        try:
            return worst_case_of(self._game, learner, budget=min(self._budget or _MEASURE_BUDGET, _MEASURE_BUDGET))
        except BudgetExceeded as error:
            return Grade(error.lower, error.upper, "beam search", error.transcript)

    def grade(self, agent: Agent) -> Grade:
        grade = grade_learner(self._game, make_player(agent, self._game, "learner"), budget=self._budget)
        beside = {}
        others = {"untrained network": self.quick_grade(self._untrained), "halving": self.quick_grade("halving")}
        for name, found in others.items():
            beside[name if found.exact else f"{name}, at least"] = found.lower
        return dataclasses.replace(grade, beside=beside)

    def _walk(self, most_steps: int) -> None:
        """Follows mistakes from the start, through the version spaces of the highest Littlestone dimension."""
        game = self._game
        state, memory = game.start(), self.trainee.encoding.observer.start(1)
        # Past this many mistakes the network must be erring on settled points, and the walk has already met some.
        for _ in range(min(game.horizon, len(game.hypotheses).bit_length() + 2)):
            rows, points = self._questions(state.position)
            state, memory, left = self._label(State(state.round, state.position[rows]), points, take(memory, rows))
            if not len(left) or self.trainee.steps >= most_steps:
                return
            distinct = RowIndex(as_keys(memory).shape[1]).add(as_keys(memory))[1]
            left = np.where(left == UNKNOWN, np.log2(sizes(state.position)), left)[distinct]
            best_first = distinct[np.argsort(self._rng.random(len(left)) / 2 - left)]
            kept = best_first[: max(_FEWEST_POSITIONS, int((left == left.max()).sum()))]
            state, memory = State(state.round, state.position[kept]), take(memory, kept)

    def _questions(self, spaces: Array) -> tuple[Array, Array]:
        """Rows of `spaces` and points to ask. If there are too many, 3/4 are the most even splits, the rest random."""
        votes = count_votes(spaces, self._game.hypotheses.columns)
        evenness = (np.minimum(votes[:-1], votes[-1] - votes[:-1]) / votes[-1]).ravel()
        most = max(1, min(_QUESTIONS, _CELLS // max(self.trainee.encoding.observer.size, spaces.shape[1])))
        even = np.argsort(-evenness * self._rng.uniform(1, 2, len(evenness)))
        chosen = np.concatenate([even[: 3 * most // 4], self._rng.permutation(even[3 * most // 4 :])])[:most]
        points, rows = np.divmod(chosen, len(spaces))
        return rows, points

    def _follow(self, transcript: Transcript) -> None:
        state, memory = self._game.start(), self.trainee.encoding.observer.start(1)
        for point in transcript.instances[: len(self._game.hypotheses).bit_length() + 2]:
            state, memory, left = self._label(state, np.array([point]), memory)
            if not len(left):
                return

    def _label(self, state: State, points: Array, memory: Memory) -> tuple[State, Memory, Array]:
        """Stores the examples, and contradicts the network. Returns the games where that was legal, and their Ldim."""
        observer = self.trainee.encoding.observer
        observations = observer.observe(state, points, memory)
        dimensions = side_dimensions(self._game.hypotheses, state.position, points)
        self.trainee.show(observations, dimensions)
        predictions = self.trainee.predict(observations)
        after, played = self._game.step(state, points, predictions.astype(float), 1 - predictions)
        erred = np.flatnonzero(played.gains)
        memory = take(observer.remember(state, played, memory), erred)
        return State(after.round, after.position[erred]), memory, dimensions[erred, played.outcomes[erred]]
