"""`attack` always returns, its bounds hold, and a budget bounds its work."""

import pickle
import random
import re
from itertools import product

import gymnasium
import numpy as np
import pytest

import learner_rules as rules
import online_games as og
from catalogue import ROOT, every_game, game_of, python
from online_agents import compare
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.numeric.theorems import fair_coins_regret
from online_games.core.records.grades import Grade
from online_games.experts.searches import beams_and_local_search, local_search
from online_games.search.attempt import harder
from online_games.search.exact.exhaustive import BestResponse

TUNED = "mwu:learning_rate=tuned"


def vote_above(share):
    return lambda seen: (seen[:, -4] > share).astype(int)


def replayed(game, learner, found):
    return og.play(game.in_expectation(), learner, found.transcript).score


@every_game
def test_every_baseline_gets_a_sequence_and_bounds_that_hold(settings):
    game = game_of(settings | {"horizon": 3})
    for learner in baselines_of(game, "learner").fitting():
        found = og.attack(game, learner, 1)
        if found.of_random_learner:
            assert (learner, game.mode, found.estimate is None) == ("mwu", "pure", False)
            continue
        assert replayed(game, learner, found) == found.score <= found.upper
        if not game.is_real:
            truth = BestResponse(game, og.make_player(learner, game, "learner")).grade()
            assert truth.score <= found.upper + 1e-9 and found.score <= truth.upper + 1e-9


@pytest.mark.parametrize(
    ("game", "learner"),
    [
        (og.ClassificationGame("conjunctions:5", 200), "perceptron"),
        (og.ClassificationGame("intervals:30"), vote_above(0.3)),
        (og.ExpertsGame(6, 12), TUNED),
    ],
)
@pytest.mark.slow
def test_a_larger_budget_does_no_worse(game, learner):
    found = [og.attack(game, learner, budget, seed=3) for budget in (1, 150_000, 400_000, 1_000_000)]
    scores = [grade.score for grade in found]
    assert scores == sorted(scores) and scores[0] < scores[-1]
    assert og.attack(game, learner, 400_000, seed=3).transcript == found[2].transcript


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "learner", "least"),
    [
        (og.ClassificationGame("intervals:40", 50), vote_above(0.3), 12),
        (og.ExpertsGame(8, 30), TUNED, 5.28),
        (og.ExpertsGame(16, 64), TUNED, 8.9),
    ],
)
def test_reference_attacks(game, learner, least):
    found = og.attack(game, learner)
    assert least <= replayed(game, learner, found) == found.score < found.upper


@pytest.mark.slow
def test_the_hardest_examples_of_iris(tmp_path):
    printed = python(ROOT / "examples" / "hardest_examples.py", cwd=tmp_path).stdout
    by_chance, forced = (int(re.search(pattern, printed)[1]) for pattern in (r"at most (\d+)", r"forces (\d+)"))
    assert by_chance < 25 <= forced == len(printed.split(":")[-1].split())


def test_local_search_leaves_the_grid():
    game, learner = og.ExpertsGame(2, 10), "mwu:learning_rate=20"
    assert og.worst_case(game, learner).score == pytest.approx(2.5, abs=0.01)
    found = og.attack(game, learner, 1_000_000)
    assert 4.5 < replayed(game, learner, found) == found.score and not found.on_grid
    assert og.attack(game.replace(losses="binary"), learner).exact


def test_the_beams_and_the_local_search_reach_the_worst_case_of_tuned_mwu():
    game = og.ExpertsGame(3, 10)
    learner = og.make_player(TUNED, game, "learner")
    on_grid = beams_and_local_search.alone(game, learner, 1_000_000, None, on_grid=True)
    assert on_grid.score == pytest.approx(2.131224)
    polished = local_search.alone(game, learner, 300_000, on_grid)
    assert on_grid.score <= polished.score == pytest.approx(og.play(game, learner, polished.transcript).score)


def test_a_search_past_its_budget_hands_over_its_sequence():
    game = og.ClassificationGame("intervals:40")
    with pytest.raises(og.BudgetExceeded) as caught:
        og.worst_case(game, vote_above(0.5), budget=200_000)
    error = pickle.loads(pickle.dumps(caught.value))
    assert replayed(game, vote_above(0.5), error) == error.lower == 9 and error.upper == game.horizon
    assert og.worst_case(game, "halving", budget=200_000).score == 9


def test_a_game_too_long_to_play_gets_its_first_rounds():
    game = og.ExpertsGame(3, 10**7)
    found = og.attack(game, "mwu", 1)
    assert 100 < found.score == replayed(game, "mwu", found) < found.upper < 3000


MAJORITY = og.simple_learner(lambda position: position.version_space[:, position.instance].mean() > 0.5)


@pytest.mark.parametrize(
    ("game", "learner", "is_exact"),
    [
        (og.ClassificationGame("conjunctions:3", 100), "perceptron", True),
        (og.ClassificationGame("conjunctions:2", 30), rules.PlainPerceptron(), True),
        (og.ClassificationGame("intervals:11"), "soa", True),
        (og.ClassificationGame("intervals:11"), "halving", True),
        (og.ClassificationGame("thresholds:7", 10), "consistent", True),
        (og.ClassificationGame("thresholds:3", 12, noise=1), "binomial-weights", True),
        (og.ClassificationGame("intervals:5", 6), MAJORITY, False),
        (og.ClassificationGame("conjunctions:5", 200), "perceptron", False),
        (og.ClassificationGame("thresholds:3", 20, "mixed", "any"), "mwu:learning_rate=1", False),
        (og.ExpertsGame(2, 30), "adahedge", False),
    ],
)
@pytest.mark.slow
def test_a_longer_horizon_does_no_worse(game, learner, is_exact):
    short, long = (og.attack(game.replace(horizon=horizon), learner, 400_000) for horizon in (game.horizon, 10**6))
    assert short.score <= long.score == replayed(long.transcript.game, learner, long)
    assert long.exact or not is_exact


def test_an_env_plays_idle_rounds_after_a_short_transcript():
    short = og.play(og.ExpertsGame(2, 3), "mwu", "cover")
    env = gymnasium.make("OnlineGames/ExpertsLearner-v0", n_experts=2, horizon=5, opponent=short)
    env.reset(seed=0)
    losses = [env.step(np.array([0.5, 0.5]))[4]["losses"].tolist() for _ in range(5)]
    assert losses == [*short.losses.tolist(), [0, 0], [0, 0]]


@pytest.mark.parametrize("first_random_round", [0, 3])
def test_luck_is_not_reported_as_a_worst_case(first_random_round):
    coin = random.Random(0)
    learner = og.simple_learner(lambda position: position.round >= first_random_round and coin.random() < 0.5)
    found = og.attack(og.ClassificationGame("intervals:30"), learner, 500_000)
    assert found.of_random_learner and found.estimate is not None and not found.exact


def test_memory_that_cannot_be_searched_is_still_attacked():
    class Diarist(og.Learner):
        def start(self, game, size, rng):
            return {"rounds": 0}

        def act(self, game, state, instances, memory, rng):
            return np.zeros(len(instances)), memory

    found = og.attack(og.ClassificationGame("thresholds:7", 20), Diarist())
    assert 0 < found.score == found.transcript.score <= found.upper == 20


def test_a_game_that_beats_a_bound_refutes_it():
    game = og.ClassificationGame("thresholds:7", 10)
    played = Grade.of(og.play(game, "halving", "greedy"), "greedy", 10)
    merged = harder(Grade(0, 2, "a false theorem"), played)
    assert (merged.lower, merged.upper) == (3, 10)


def test_a_slow_learner_is_asked_in_proportion_to_the_budget():
    calls = []

    def choose(position):
        calls.append(1)
        return position.errors.argmin() % 2

    compare(og.ClassificationGame("intervals:12", 40, "mixed", "any"), [og.simple_learner(choose)], [], budget=100_000)
    assert 1000 < len(calls) < 60_000


def test_a_comparison_can_skip_the_search(cli):
    player = cli("compare halving --hypotheses intervals:11 --adversary tree --no-search --json")["players"][0]
    assert player["worst_case_method"].startswith("attack by") and player["attacks"]["tree"] == 5
    player = cli("compare mwu --experts 3 --horizon 10 --no-search --json")["players"][0]
    assert player["worst_case"] is None and player["worst_case_bounds"][0] <= 2.680211


@pytest.mark.parametrize(("experts", "horizon"), [(2, 1), (2, 5), (3, 4), (4, 3)])
def test_fair_coins_bound_the_value_from_below(experts, horizon):
    tosses = np.array(list(product((0, 1), repeat=experts * horizon))).reshape(-1, experts, horizon)
    assert fair_coins_regret(experts, horizon) == pytest.approx(horizon / 2 - tosses.sum(axis=2).min(axis=1).mean())
    game = og.ExpertsGame(experts, horizon)
    assert fair_coins_regret(experts, horizon) <= game.value_bounds()[0] <= og.minimax_value(game) + 1e-9


def test_fair_coins_in_large_games():
    assert og.ExpertsGame(8, 30).value_bounds()[0] == pytest.approx(3.87, abs=0.01)
    assert fair_coins_regret(2, 10**7) == pytest.approx((10**7 / np.pi) ** 0.5 / 2, rel=1e-6)


SLOW_LEARNERS = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30, 2 * 2**30))
import online_games as og

for game, learner, budget in [
    (og.ClassificationGame("thresholds:3", 300, noise=100), "binomial-weights", 100_000),
    (og.ClassificationGame("all:21", noise="any"), "mwu", None),
]:
    try:
        og.worst_case(game, learner, budget=budget)
    except og.BudgetExceeded as error:
        print(error.lower == error.transcript.score > 0)
"""


@pytest.mark.slow
def test_costly_learners_stop_within_two_gigabytes():
    assert python("-c", SLOW_LEARNERS).stdout.split() == ["True", "True"]
