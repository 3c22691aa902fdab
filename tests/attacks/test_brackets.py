"""What a grade says when no search covers the game: bounds that hold the truth, and no claim to be exact."""

import random

import numpy as np
import pytest

import online_games as og
from online_games.attacks.grades import grade_learner
from online_games.core.records.grades import Grade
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
    assert (found.lower, found.upper, found.exact, found.number) == (3, 5, False, None)
    assert found.transcript is None or found.estimate is not None


def test_a_random_learner_is_not_exact_even_where_its_bounds_meet():
    found = og.attack(og.ClassificationGame("thresholds:7", 3), og.simple_learner(lambda _: random.getrandbits(1)))
    assert (found.lower, found.upper, found.exact) == (3, 3, False)


class Refunded(og.Score):
    """Each round gains 1, and the last takes it all back."""

    def update(self, game, state, played, memory):
        return np.full(len(played.outcomes), 1.0 - game.horizon * (state.round == game.horizon - 1)), memory

    def bounds(self, game, rounds):
        return -game.horizon, rounds


def test_only_a_whole_game_counts_if_later_rounds_can_lower_the_score():
    game = og.ClassificationGame([[0, 0]], 300).with_score(Refunded())
    adversary = og.make_player("random", game, "adversary")
    with pytest.raises(og.BudgetExceeded), attempting(game, learner_in(game, OnesFrom(0)), 1000) as attempt:
        attempt.play(adversary, "cut short")
    assert attempt.best.transcript is None
    with attempting(game, learner_in(game, OnesFrom(0)), None) as attempt:
        attempt.play(adversary, "whole")
    assert (attempt.best.lower, len(attempt.best.transcript)) == (0, 300)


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


def test_an_attacker_that_beats_the_grid_by_rounding_leaves_its_number():
    game = og.ExpertsGame(2, 4)
    learner = learner_in(game, "mwu:learning_rate=5")
    on_grid = og.worst_case(game, learner)
    nudged = (np.clip(on_grid.transcript.losses + 1e-8 * way.reshape(4, 2), 0, 1) for way in [*np.eye(8), *-np.eye(8)])
    attacker = max(map(og.replay, nudged), key=lambda replay: og.play(game, learner, replay).score)
    assert 1e-10 < og.play(game, learner, attacker).score - on_grid.score < 1e-7
    found = grade_learner(game, learner, attackers=[og.make_player(attacker, game, "adversary")])
    assert found.on_grid and found.number == on_grid.score


# Theorems


def test_the_games_value_raises_a_lower_bound_and_never_lowers_one():
    game = og.ExpertsGame(3, 6)
    floor = game.value_bounds()[0]
    for learner in ("ftl", "mwu:learning_rate=3"):
        found = grade_learner(game, learner_in(game, learner), search=False)
        assert found.score == found.transcript.score > floor and found.method != "theorem"
    assert not found.exact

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


def test_a_proof_is_refused_if_an_earlier_game_scored_one_more():
    game = og.ClassificationGame([[0, 1]], 3)
    with attempting(game, learner_in(game, OnesFrom(0)), None) as attempt:
        attempt.offer_sequence(np.array([0, 0, 1]), np.array([0, 0, 1]), 2, "by hand")
        with pytest.raises(SecretRandomness):
            attempt.prove(np.array([0, 1, 1]), np.array([0, 1, 1]), 1, "by hand")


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


class WrongOnce(og.Learner):
    """Says 1 until it has seen a label. Its claim to ignore the round is true."""

    ignores_round = True

    def start(self, game, size, rng):
        return (np.ones(size),)

    def act(self, game, state, instances, memory, rng):
        return memory[0], memory

    def remember(self, game, state, played, memory):
        return (np.zeros_like(memory[0]),)


def test_a_true_claim_gives_the_worst_case_as_a_lower_bound_if_its_search_ends():
    game = og.ClassificationGame([[0, 0]], 200)
    found = og.worst_case(game, WrongOnce(), budget=10_000)
    assert (found.score, found.upper, found.exact) == (1, 200, False)
    with pytest.raises(og.BudgetExceeded):
        og.worst_case(game, WrongOnce(), budget=1)


class Hoarder(WrongOnce):
    """Keeps every point that it is asked, so that no search of a long game ends. It errs only at first."""

    def act(self, game, state, instances, memory, rng):
        return (memory[0] == 1).astype(float), memory

    def remember(self, game, state, played, memory):
        return (2 * memory[0] + played.instances,)


def test_a_true_claim_solves_nothing_if_its_search_does_not_end():
    with pytest.raises(og.BudgetExceeded):
        og.worst_case(og.ClassificationGame([[0, 0]], 50), Hoarder(), budget=10_000)


def test_the_baseline_is_the_score_at_the_end_of_random_play():
    found = og.attack(og.ClassificationGame([[0, 0]], 9), OnesFrom(4))
    assert (found.baseline, set(found.random_scores)) == (5, {5})
