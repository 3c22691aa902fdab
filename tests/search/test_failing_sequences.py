"""A learner that breaks inside a search is reported with the sequence that broke it, though the search merges games."""

import numpy as np
import pytest

import online_games as og
from online_games.classification.search.targets import by_targets
from online_games.search.exact.exhaustive import exhaustive


class Locked(og.Learner):
    """Breaks in the round after it has seen exactly these outcomes. Its memory is how many of them it has seen."""

    def __init__(self, outcomes):
        self.outcomes = np.array(outcomes)

    def start(self, game, size, rng):
        return (np.zeros(size, int),)

    def act(self, game, state, instances, memory, rng):
        if (memory[0] == len(self.outcomes)).any():
            raise ZeroDivisionError
        return np.full(state.position.shape, 0.5) if instances is None else np.zeros(len(instances)), memory

    def remember(self, game, state, played, memory):
        matches = (played.outcomes == self.outcomes[state.round]).reshape(len(memory[0]), -1).all(axis=1)
        return (memory[0] + matches,)


@pytest.mark.parametrize(
    ("game", "outcomes"),
    [
        (og.ExpertsGame(2, 6), [[1, 0], [1, 1], [0, 0], [0, 1]]),
        (og.ClassificationGame("thresholds:3", 6), [1, 0, 0, 1]),
    ],
)
def test_an_exhaustive_search_reports_the_one_sequence_that_breaks_a_learner(game, outcomes):
    with pytest.raises(og.LearnerFailed) as stop:
        exhaustive.alone(game, og.make_player(Locked(outcomes), game, "learner"), None, None)
    assert isinstance(stop.value.__cause__, ZeroDivisionError)
    assert stop.value.transcript.outcomes[:-1].tolist() == outcomes
    with pytest.raises(og.LearnerFailed):
        og.play(game, Locked(outcomes), stop.value.transcript)


class Brittle(og.Learner):
    """Once it has seen point 0, with either label, it cannot learn that point 1 has the label 1."""

    def start(self, game, size, rng):
        return (np.zeros(size, bool),)

    def act(self, game, state, instances, memory, rng):
        return np.zeros(len(instances)), memory

    def remember(self, game, state, played, memory):
        if (memory[0] & (played.instances == 1) & (played.outcomes == 1)).any():
            raise ZeroDivisionError
        return (memory[0] | (played.instances == 0),)


def test_a_search_by_targets_reports_labels_that_one_target_gives():
    game = og.ClassificationGame([[0, 0], [1, 1]], 3)
    learner = og.make_player(Brittle(), game, "learner")
    learner.ignores_round, learner.reads_position = True, False
    with pytest.raises(og.LearnerFailed) as stop:
        by_targets.alone(game, learner, None, None)
    assert (stop.value.transcript.instances.tolist(), stop.value.transcript.outcomes.tolist()) == ([0, 1], [1, 1])
