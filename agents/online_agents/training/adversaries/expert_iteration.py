"""Expert iteration: an adversary imitates the sequences that a search finds, and the search starts from its games.

The network plays a batch of episodes, and imitates the best of them and the hardest sequence known. About ten times in
a run, `attack`'s race between targets takes in the best episode and searches on. Its work is in proportion to the
steps. With `search=False`, or against a random learner, the network learns from its own episodes alone.

The run's agent is the network at the best point of its curve, and its score is that network's own episode. The run's
hardest sequence may be a search's, and on a large class it scores more.
"""

import contextlib
from typing import Any, cast

import numpy as np

from online_agents.networks.policies import NETWORKS
from online_agents.training.adversaries.against_learner import OWN_EPISODE, AdversaryMethod, learner_to_face
from online_agents.training.adversaries.cloning import MOST_CELLS, CloningTrainee, Episodes, play_episodes, replayed
from online_agents.training.settings import Settings
from online_games import BudgetExceeded, Game, Learner, make_player
from online_games.interface.games import ROUNDING, TOLERANCE, Array, Grade, Replay, record, working
from online_games.interface.search import SecretRandomness, TargetRace, can_race, improve
from online_games.interface.spaces import Encoding, has_memory, observers_of

_NETWORK_FOR = {"rivals": "traits", "opponent": "opponent"}  # by observation
_OBSERVATION_FOR = {"traits": "rivals", "rivals": "rivals", "opponent": "opponent"}  # by network
_EPISODES, _ELITE = 16, 3  # the episodes in a batch, and how many of the best the network imitates
_STEPS_PER_POINT, _LEAST_STEPS, _MOST_STEPS = 2_000, 5_000, 150_000
_PLAY_WORK = 30_000_000  # a slow learner or a large class gets as many steps as fit in this
_PROBE_WORK = 2_000_000
# In a run of the default length, the search gets the lesser of these two, or else _BUDGETS times the user's budget.
_SEARCH_WORK, _SEARCH_WORK_PER_POINT = 60_000_000, 2_000_000
_BUDGETS = 3
_MEASUREMENTS = 10


class ExpertIteration(AdversaryMethod):
    """The default on a finite class against a learner with memory, whose moves the position does not foretell.

    The observation "rivals" shows those moves. Naming it, or "opponent", chooses this method against any learner.
    """

    name = "watching"
    stops_at_optimum = False  # on a small class the optimum comes long before a rule that carries to other classes
    trainee: CloningTrainee

    @classmethod
    def for_settings(cls, settings: Settings) -> "ExpertIteration | None":
        game, network = settings.game, settings.network or _NETWORK_FOR.get(settings.observation or "rivals")
        if game is None or settings.role != "adversary" or network not in _OBSERVATION_FOR:
            return None
        if _OBSERVATION_FOR[network] not in observers_of(game, "adversary"):
            return None
        learner = learner_to_face(game, settings)
        is_wanted = settings.network or settings.observation or has_memory(game.in_expectation(), learner)
        return cls(game, learner, network, settings) if is_wanted else None

    def __init__(self, game: Game, learner: Learner, network: str, settings: Settings) -> None:
        encoding = Encoding(game.in_expectation(), "adversary", settings.observation or _OBSERVATION_FOR[network])
        self.trainee, self._rng = CloningTrainee(encoding, network, settings.seed), np.random.default_rng(settings.seed)
        self._face(game, learner, settings)
        points = encoding.observer.items
        steps = min(_STEPS_PER_POINT * points, round(_PLAY_WORK / self._work_per_step(), -3))
        self.default_steps = int(np.clip(steps, _LEAST_STEPS, _MOST_STEPS))
        work = min(_SEARCH_WORK, _SEARCH_WORK_PER_POINT * points)
        self._search_per_step = (work if settings.budget is None else _BUDGETS * settings.budget) / self.default_steps
        # A network with weights for each point would learn a search's sequence by heart, move for move.
        self._imitates_searches = settings.search and NETWORKS[network].plays_any_size
        self._search = TargetRace(cast(Any, self._game)) if settings.search and can_race(self._game, learner) else None
        self._searched: Grade | None = None
        if self._search is not None:
            self._search.seed = (settings.seed, 1)  # another stream than that of the attack that grades the run
        self._demonstrated: tuple[float, Episodes] | None = None
        self._longest = 1

    def advance(self, most_steps: int) -> None:
        trainee, before = self.trainee, self.trainee.steps
        best = self._train_on_batch()
        while trainee.steps < min(before + most_steps / _MEASUREMENTS, most_steps):
            best = max(best, self._train_on_batch(), key=lambda episode: episode.scores.max())
        if not self.optimum.of_random_learner:
            self._search_from(best, (min(trainee.steps, most_steps) - before) * self._search_per_step)

    def replaces(self, measure: float, best: float) -> bool:
        return measure > best - TOLERANCE

    def _train_on_batch(self) -> Episodes:
        """Plays a batch, and imitates its best episodes and the demonstration. Returns the best episode."""
        trainee = self.trainee
        size = int(np.clip(MOST_CELLS // (2 * self._longest * trainee.encoding.observer.size), 2, _EPISODES))
        episodes = play_episodes(
            trainee.encoding, self._learner, lambda seen, _: trainee.sample(seen, self._rng), size, self._rng
        )
        elite = [episodes.only(game) for game in np.argsort(-episodes.scores, kind="stable")[: min(_ELITE, size // 2)]]
        demonstration = self._demonstration()
        trainee.imitate(elite if demonstration is None else [*elite, demonstration])
        trainee.steps += len(episodes)
        self._longest = max(self._longest, int(episodes.rounds[-1]) + 1)
        return elite[0]

    def _search_from(self, episode: Episodes, work: float) -> None:
        replay: Replay = Replay(episode.actions // 2, episode.labels)
        played = record(self._game, self._learner, replay, np.random.default_rng(0))
        self._note_episode(played)
        hardest = self._hardest_known()
        if self._search is None or self.optimum.of_random_learner or hardest is None or self.is_optimal(hardest.score):
            return
        self._search.go_on_from(played)
        self._search.go_on_from(hardest)
        try:
            most = round(2 * work) + 1  # the search starts no step past `work`, but may finish one
            self._searched = improve.alone(
                self._game, self._learner, most, self._searched, improver=self._search, leg=work
            )
        except SecretRandomness:
            self._note_randomness()
        else:
            if self._searched.transcript is not None:
                self._note_episode(self._searched.transcript, "search during training")

    def _demonstration(self) -> Episodes | None:
        """The hardest sequence that the network may imitate, as an episode of observations."""
        hardest = self._hardest_known() if self._imitates_searches else self._found.get(OWN_EPISODE)
        if hardest is None or self.optimum.of_random_learner:
            return None
        if self._demonstrated is None or hardest.score > self._demonstrated[0] + ROUNDING:
            whole = record(self._game, self._learner, make_player(hardest, self._game, "adversary"), self._rng)
            self._demonstrated = hardest.score, replayed(self.trainee.encoding, self._learner, whole, self._rng)
        return self._demonstrated[1]

    def _work_per_step(self) -> float:
        """The work of one step, counted on an episode, since a user's model charges for calls only as they are made."""
        encoding, learner, rng, rounds = self.trainee.encoding, self._learner, np.random.default_rng(0), 1

        def choose(seen: Array, round: int) -> Array:
            nonlocal rounds
            rounds = round + 1
            return self.trainee.sample(seen, rng)

        play_episodes(encoding, learner, choose, 1, rng, rounds=1)  # the observer works out the class's traits once
        with contextlib.suppress(BudgetExceeded), working("one episode", _PROBE_WORK, lambda: (0, 0)) as work:
            play_episodes(encoding, learner, choose, 1, rng)
        asking = encoding.observer.items * learner.search_cost(self._game).row
        return work.spent / rounds + asking + encoding.observer.size / 8
