"""What a grade says when no search covers the game: bounds that hold the truth, and no claim to be exact."""

import random

import numpy as np
import pytest

import online_games as og
from online_games.core.grades import Grade
from online_games.search.attack import attack_by_play, grade_learner
from online_games.search.attempt import attempting, nothing_known
from online_games.search.guards import SecretRandomness


def learner_in(game, learner):
    return og.make_player(learner, game, "learner")


class OnesFrom(og.Learner):
    """Says 0 until this round, and 1 from then on. It may claim, falsely, that it ignores the round."""

    def __init__(self, round, ignores_round=False):
        self.round, self.ignores_round = round, ignores_round

    def act(self, game, state, instances, memory, rng):
        return np.full(len(instances), float(state.round >= self.round)), memory


def test_a_worst_case_that_is_out_of_reach_raises_with_its_bounds():
    game = og.ClassificationGame("conjunctions:3", 60)
    truth = og.worst_case(game, "perceptron").score
    with pytest.raises(og.BudgetExceeded) as stop:
        og.worst_case(game, "perceptron", budget=1)
    assert 0 < stop.value.lower <= truth < stop.value.upper


def test_a_game_that_meets_the_upper_bound_needs_no_search():
    found = og.worst_case(og.ClassificationGame([[0, 0]], 5), OnesFrom(0), budget=1)
    assert (found.exact, found.score) == (True, 5)


def test_a_guarantee_bounds_only_the_games_own_score():
    game = og.ClassificationGame("thresholds:3", 6)
    for scored, bounds in [(game, (0, 2)), (game.with_score(og.Regret(1)), (-6, 6))]:
        known = nothing_known(scored, learner_in(scored, "halving"), None)
        assert (known.lower, known.upper) == bounds


@pytest.mark.parametrize("grader", [og.attack, lambda game, learner: grade_learner(game, learner_in(game, learner))])
def test_a_random_learner_lies_between_the_games_value_and_the_horizon(grader):
    found = grader(og.ClassificationGame("thresholds:7", 5), og.simple_learner(lambda _: random.getrandbits(1)))
    assert (found.lower, found.upper, found.exact, found.transcript) == (3, 5, False, None)


# Losses off the grid


class Gullible(og.Learner):
    """Follows expert 0 once it has seen a fractional loss, and otherwise weighs the two experts alike."""

    def act(self, game, state, instances, memory, rng):
        is_fooled = (state.position % 1).any(axis=1, keepdims=True)
        return np.where(is_fooled, [1.0, 0.0], 0.5), memory


@pytest.mark.parametrize(
    ("first_loss", "score", "number"),
    [(0, 2, 2), (1, 2, 2), (0.5, 3.25, None), (0.001, 3.0005, None)],
)
def test_an_attacker_that_beats_the_grid_takes_away_its_number(first_loss, score, number):
    game = og.ExpertsGame(2, 4)
    attacker = og.make_player(og.replay([[first_loss, 0], [1, 0], [1, 0], [1, 0]]), game, "adversary")
    found = grade_learner(game, learner_in(game, Gullible()), attackers=[attacker])
    assert found.score == pytest.approx(score)
    assert (found.number, found.upper, found.exact) == (number, 4, False)


# Theorems


def test_the_games_value_raises_a_lower_bound_and_never_lowers_one():
    game = og.ExpertsGame(3, 6)
    floor = game.value_bounds()[0]
    found = attack_by_play(game, learner_in(game, "ftl"), ())
    assert found.score == found.transcript.score > floor and found.method != "theorem"

    game = og.ExpertsGame(3, 10**6)
    found = grade_learner(game, learner_in(game, "mwu"), budget=1, search=False)
    assert found.transcript.score < found.score == game.value_bounds()[0] < found.upper
    assert found.method == "theorem"


# Replays


@pytest.mark.parametrize("claimed", [2, 2.999, 3.001, 4])
def test_a_proof_is_refused_if_its_replay_is_off_by_a_thousandth(claimed):
    game = og.ClassificationGame([[0, 0]], 400)
    with attempting(game, learner_in(game, OnesFrom(397)), None) as attempt, pytest.raises(SecretRandomness):
        attempt.prove(np.zeros(400, int), np.zeros(400, int), claimed, "by hand")


@pytest.mark.parametrize("claimed", [3 - 1e-4, 3 + 1e-4])
def test_a_proof_takes_the_score_of_its_replay_where_they_differ_by_rounding(claimed):
    game = og.ClassificationGame([[0, 0]], 400)
    with attempting(game, learner_in(game, OnesFrom(397)), None) as attempt:
        attempt.prove(np.zeros(400, int), np.zeros(400, int), claimed, "by hand")
    assert (attempt.best.lower, attempt.best.upper) == (3, 3)


class FalselyTimeless(OnesFrom, built_in=True):
    """A built-in learner's claims are believed, so only playing on to the horizon shows that this one is false."""


def test_an_exact_grade_is_refused_if_the_rest_of_the_game_changes_its_score():
    game = og.ClassificationGame([[0, 0]], 50)
    with pytest.raises(og.InputError, match="different answers"):
        og.worst_case(game, FalselyTimeless(49, ignores_round=True))


def test_a_stored_bracket_gains_no_caveat():
    stored = Grade.from_fields(Grade(1, 3, "").fields("score"), "score")
    assert stored.caveat is None
    old = {key: value for key, value in Grade(1, 3, "").fields("score").items() if key != "score_capped"}
    assert not Grade.from_fields(old, "score").capped


class OnesOnlyAtFirst(og.Learner):
    """Says 1 in the first round alone, though it claims to ignore the round."""

    ignores_round = True

    def act(self, game, state, instances, memory, rng):
        return np.full(len(instances), float(state.round == 0)), memory


def test_a_false_claim_that_promises_more_than_the_replay_gives_solves_nothing():
    with pytest.raises(og.BudgetExceeded) as stop:
        og.worst_case(og.ClassificationGame([[0, 0]], 200), OnesOnlyAtFirst(), budget=10_000)
    assert (stop.value.lower, stop.value.upper) == (1, 200)
