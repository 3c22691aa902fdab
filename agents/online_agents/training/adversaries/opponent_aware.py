"""Training an adversary that sees its opponent: PPO on short episodes, and then imitation of the hardest."""

import contextlib
import copy
from typing import NamedTuple

import numpy as np
from torch import Tensor

from online_agents.agent import Agent
from online_agents.training.adversaries.against_learner import AdversaryMethod
from online_agents.training.adversaries.episode_ppo import NETWORK, EpisodeTrainee
from online_agents.training.adversaries.episodes import MOST_CELLS, Episodes, only_mistakes_count, play_episodes
from online_agents.training.adversaries.openings import OpeningRace
from online_agents.training.settings import Settings
from online_games.interface.games import (
    ROUNDING,
    Array,
    BudgetExceeded,
    Game,
    Learner,
    Match,
    Replay,
    baselines_of,
    record,
    working,
)
from online_games.interface.players import frozen, make_player
from online_games.interface.spaces import Encoding, has_memory, observers_of

_OBSERVATION = "opponent"
_EPISODES, _MOST_EPISODES = 32, 128  # in a batch, which grows to play each opening in the race twice
_EXPLORATION, _COOLING, _LEAST_EXPLORATION = 0.1, 0.97, 0.04  # it cools with each batch
_PATIENCE = 8  # batches in which neither the best nor the mean score rises; the network then starts afresh
_LEAST_GAIN, _NO_RECORDS = 0.02, np.full(2, -np.inf)
_OPENINGS = (None, 4, 1)  # how many of the best openings each start tries, in turn
_STEPS_PER_POINT, _LEAST_STEPS, _MOST_STEPS = 16_000, 5_000, 1_000_000
_WORK = 60_000_000  # a slow learner or a large class gets as many steps as fit in this
_PROBE_WORK = 2_000_000
_MEASUREMENTS = 40


class _Found(NamedTuple):
    score: float
    episode: Episodes
    weights: dict[str, Tensor]  # of the network that played it


class OpponentAwareTraining(AdversaryMethod):
    """The default against a learner with memory on a finite class, whose position does not tell what it will do."""

    name = "watching"
    trainee: EpisodeTrainee

    @classmethod
    def for_settings(cls, settings: Settings) -> "OpponentAwareTraining | None":
        game = settings.game
        if game is None or settings.role != "adversary" or _OBSERVATION not in observers_of(game, "adversary"):
            return None
        if settings.network not in (None, NETWORK) or (
            settings.network is None and settings.observation not in (None, _OBSERVATION)
        ):
            return None
        opponent = baselines_of(game, "learner").default if settings.opponent is None else frozen(settings.opponent)
        learner = make_player(opponent, game.in_expectation(), "learner")
        is_wanted = settings.network or settings.observation or has_memory(game.in_expectation(), learner)
        return cls(game, learner, settings) if is_wanted else None

    def __init__(self, game: Game, learner: Learner, settings: Settings) -> None:
        encoding = Encoding(game.in_expectation(), "adversary", settings.observation or _OBSERVATION)
        self.trainee, self._rng = EpisodeTrainee(encoding, settings.seed), np.random.default_rng(settings.seed)
        if only_mistakes_count(game, learner):
            self.trainee.chooser.force_mistakes_only()
        self._face(game, learner, settings)
        steps = min(_STEPS_PER_POINT * encoding.observer.items, round(_WORK / self._work_per_step(), -3))
        self.default_steps = int(np.clip(steps, _LEAST_STEPS, _MOST_STEPS))
        self._race = OpeningRace(self._openings())
        self._best: _Found | None = None
        self._records, self._stale_batches = _NO_RECORDS, 0  # since the network last started afresh
        self._starts, self._longest = 0, 1

    def advance(self, most_steps: int) -> None:
        trainee, before = self.trainee, self._best
        until = min(trainee.steps + most_steps / _MEASUREMENTS, most_steps)
        is_optimal = False
        while trainee.steps < until and not is_optimal:
            if self._best is not None and self._stale_batches >= _PATIENCE:
                self._start_afresh(self._best.episode)
            best = self._learn()
            is_optimal = best is not before and self.is_optimal(best.score)
        if self._best is None or self.optimum.of_random_learner:  # against which the best episode was luck
            return
        if self._best is not before:
            self._offer(self._best.episode)
        if is_optimal or trainee.steps >= most_steps:
            trainee.module.load_state_dict(self._best.weights)
            trainee.imitate(self._best.episode)

    def measure(self, agent: Agent) -> float:
        """The deterministic episode, without the idle rounds at its end."""
        if self.optimum.of_random_learner:
            return super().measure(agent)
        rng = np.random.default_rng(0)
        episode = play_episodes(self.trainee.encoding, self._learner, lambda seen, *_: agent.predict(seen)[0], 1, rng)
        return float(episode.scores[0])

    def _learn(self) -> _Found:
        """One batch and its update. The batch's first episode is played deterministically."""
        trainee, race, rng = self.trainee, self._race, self._rng
        fitting = MOST_CELLS // (2 * self._longest * trainee.encoding.observer.size)
        size = max(2, min(max(_EPISODES, 2 * race.n_left), _MOST_EPISODES, fitting))
        openings = np.append(race.leader, race.draw(size - 1, rng))

        def choose(seen: Array, games: Array, round: int) -> Array:
            return trainee.sample(seen, rng, deterministic=games == 0) if round else openings

        episodes = play_episodes(trainee.encoding, self._learner, choose, size, rng)
        scores = episodes.scores
        race.report(openings[1:], scores[1:])
        if self._best is None or scores.max() > self._best.score + ROUNDING:
            weights = copy.deepcopy(trainee.module.state_dict())
            self._best = _Found(float(scores.max()), episodes.only(int(scores.argmax())), weights)
        reached = np.array([scores.max(), scores.mean()])
        is_stale = race.is_decided and bool((reached <= self._records + _LEAST_GAIN * abs(reached)).all())
        self._records, self._stale_batches = np.maximum(self._records, reached), (self._stale_batches + 1) * is_stale
        trainee.improve(episodes, race.leader, max(_LEAST_EXPLORATION, _EXPLORATION * _COOLING**race.batches))
        trainee.steps += len(episodes)
        self._longest = max(self._longest, int(episodes.rounds[-1]) + 1)
        return self._best

    def _start_afresh(self, hardest: Episodes) -> None:
        """A policy that has settled seldom improves again, and a new one often settles higher."""
        self.trainee.forget()
        self._starts += 1
        ranking = dict.fromkeys([hardest.actions[0], *self._race.ranking, *self._openings()])
        self._race = OpeningRace(np.array(list(ranking)[: _OPENINGS[self._starts % len(_OPENINGS)]]))
        self._records, self._stale_batches = _NO_RECORDS, 0

    def _openings(self) -> Array:
        """The mistakes that can be forced at once or, if there are none, every point."""
        observer = self.trainee.encoding.observer
        match = Match.start(self._game, 1, self._learner, None, self._rng)
        possible = observer.observe(match.state, observer.learners_move(match), observer.start(1))[
            0, observer.items : 2 * observer.items
        ]
        return 2 * np.flatnonzero((possible > 0) | ~possible.any()) + 1

    def _offer(self, episode: Episodes) -> None:
        """Its last example is repeated up to the horizon."""
        rounds = np.minimum(np.arange(self._game.horizon), len(episode) - 1)
        replay: Replay = Replay(episode.actions[rounds] // 2, episode.labels[rounds])
        self._note_episode(record(self._game, self._learner, replay, np.random.default_rng(0)))

    def _work_per_step(self) -> float:
        """Counted on one untrained episode, since a user's model charges for its calls only as they are made."""
        encoding, rng, rounds = self.trainee.encoding, np.random.default_rng(0), 1
        learner = self._learner if self.optimum.of_random_learner else self._learner.for_search()

        def choose(seen: Array, games: Array, round: int) -> Array:
            nonlocal rounds
            rounds = round + 1
            return self.trainee.sample(seen, rng, deterministic=games < 0)

        with contextlib.suppress(BudgetExceeded), working("one episode", _PROBE_WORK, lambda: (0, 0)) as work:
            play_episodes(encoding, learner, choose, 1, rng)
        asking = encoding.observer.items * learner.search_cost(self._game).row
        return work.spent / rounds + asking + encoding.observer.size / 8
