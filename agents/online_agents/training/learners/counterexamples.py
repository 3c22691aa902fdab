"""The search for the questions that a network fails, which `harden` and our own learners alternate with training."""

import numpy as np

from online_agents.training.learners.solver_labels import ImitationTrainee
from online_games import Learner
from online_games.interface.games import UNLIMITED, Array, Rng
from online_games.interface.search import Onlooker, attempting, walk

_MOST_WRONG, _MOST_RIGHT = 1000, 200  # examples that are kept from one round of a search
_MOST_CELLS = 2**20  # in the observations of one round's right answers, of which the nearest misses are kept
_FIRST_QUESTIONS = 4000  # in one round of the first searches


class CounterexampleSearch:
    """Gives a trainee the questions at which only one prediction is safe, those that the learner gets wrong first.

    Of those that it gets right, the nearest misses are kept. The search follows a position only while the learner has
    not lost, and the rounds left could still make it lose. For a conservative learner it follows only mistakes, so it
    reaches larger classes. It begins narrow, and widens whenever it finds nothing, until it leaves nothing out.
    """

    def __init__(self, trainee: ImitationTrainee, value: int, conservative: bool, rng: Rng) -> None:
        self._trainee, self._value, self._conservative, self._rng = trainee, value, conservative, rng
        self.width = max(8, _FIRST_QUESTIONS // trainee.encoding.game.n_instances)
        self._most_scored = _MOST_CELLS // trainee.encoding.observer.size
        self.has_proved = False  # whether the last search left nothing out, and found no prediction unsafe

    def unsafe_share(self, learner: Learner) -> float:
        """Searches. Each question counts as a step of the trainee's."""
        trainee, game, steps = self._trainee, self._trainee.encoding.game, self._trainee.steps
        onlooker, unsafe, count, is_whole = Onlooker(trainee.encoding.observer), 0, 0, True
        with attempting(game, learner, UNLIMITED) as attempt:
            attempt.seed = int(self._rng.integers(2**32))
            for asked in walk(attempt, lambda _: self.width, self._follows):
                onlooker.go_to(asked)
                safe = asked.safe(self._value).reshape(-1, 2)
                is_forced = safe[:, 0] != safe[:, 1]
                is_wrong = is_forced & (safe[:, 1] != asked.predictions.ravel())
                wrong, right = (
                    self._rng.permutation(np.flatnonzero(each)) for each in (is_wrong, is_forced ^ is_wrong)
                )
                for rows, most in ((wrong[:_MOST_WRONG], _MOST_WRONG), (right[: self._most_scored], _MOST_RIGHT)):
                    if len(rows):
                        seen = onlooker.observe(*np.divmod(rows, game.n_instances))
                        kept = trainee.hardest(seen, safe[rows, 1])[:most]
                        trainee.show(seen[kept], safe[rows[kept]].astype(int))
                unsafe, count = unsafe + len(wrong), count + len(safe)
                is_whole &= asked.is_whole
        trainee.steps, self.has_proved = steps + count, is_whole and not unsafe
        self.width *= 1 if unsafe else 4
        return unsafe / count

    def _follows(self, mistakes: Array, worths: Array, rounds_left: int, erred: Array) -> Array:
        is_open = (mistakes + worths <= self._value) & (mistakes + rounds_left > self._value)
        return is_open & erred if self._conservative else is_open
