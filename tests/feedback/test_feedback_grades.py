"""Grades and values under partial and late feedback, against reference values and a naive reference."""

import itertools
import math

import numpy as np
import pytest
from river import bandit as river_bandit

import naive_feedback as naive
import online_agents
import online_games as og
from online_games.core.match import rounds

STATING = ("exp3", "exp3-ix", "tsallis-inf", "ucb1", "epsilon-greedy")
WORST_CASES = {  # oblivious and adaptive, for each of those learners
    (2, 4): [1.481349, 1.797244, 1.609366, 1.702291, 1.305148, 2.017543, 2, 2, 2.63625, 2.721988],
    (2, 6): [1.991603, 2.520413, 2.199709, 2.494158, 1.742141, 2.702591, 3, 3, 4.165714, 4.433821],
    (2, 8): [2.433296, 3.092458, 2.716133, 3.149231, 2.101057, 3.309062, 4, 4, 5.555801, 6.106330],
    (3, 4): [2.229567, 2.502382, 2.365722, 2.365722, 2.136180, 2.625625, 3, 3, 2.764667, 2.859659],
}


def bandit(arms, horizon, oblivious=False, **settings):
    return og.ExpertsGame(arms, horizon, feedback="bandit", oblivious=oblivious, **{"losses": "binary"} | settings)


def mean_score(game, learner, adversary, games=40_000):
    players = og.make_player(learner, game, "learner"), og.make_player(adversary, game, "adversary")
    length = players[1].length or game.horizon
    played = itertools.islice(rounds(game, *players, games, np.random.default_rng(0)), length)
    return sum(each.gains for each in played).mean()


@pytest.mark.parametrize("size", WORST_CASES)
def test_worst_cases_of_the_bandit_learners(size):
    cases = list(itertools.product(STATING, (True, False)))
    grades = [og.worst_case(bandit(*size, oblivious), learner) for learner, oblivious in cases]
    assert [grade.score for grade in grades] == pytest.approx(WORST_CASES[size], abs=1e-6)
    for (learner, oblivious), grade in zip(cases, grades, strict=True):
        game = bandit(*size, oblivious)
        assert grade.exact and ("oblivious" if oblivious else "adaptive") in str(grade)
        assert grade.score <= og.make_player(learner, game, "learner").guarantee(game)


@pytest.mark.parametrize(
    ("size", "values"),
    [
        ((2, 4), [0.825, 1.097561]),
        pytest.param((2, 6), [1.020288, 1.437232], marks=pytest.mark.slow),
        pytest.param((3, 4), [1.352941, 1.745834], marks=pytest.mark.slow),
    ],
)
def test_values_of_bandit_games(size, values):
    assert [og.minimax_value(bandit(*size, oblivious)) for oblivious in (True, False)] == pytest.approx(
        values, abs=1e-6
    )


def test_a_large_bandit_game_has_bounds_above_the_value_with_full_feedback():
    found = online_agents.compare(bandit(2, 100, True), ["ucb1"], [], budget=400_000).to_dict()
    assert found["value_bounds"] == pytest.approx([3.979462, math.sqrt(400 * math.log(2))])
    with pytest.raises(og.InputError, match=r"not computed; it is ≥ 0\.9, ≤ 3"):
        og.minimax_value(bandit(2, 3, losses="interval"))


def test_delayed_experts():
    games = [og.ExpertsGame(2, 8, losses="binary", delay=delay) for delay in range(3)]
    assert [og.worst_case(game, "mwu").score for game in games] == pytest.approx([1.820903, 2.269434, 2.693412])
    assert og.minimax_value(games[1]) == 1.5


def test_the_linear_program_agrees_with_the_theorem_on_delays():
    from online_games.search.exact.hidden_values import value_under_feedback

    for game in (
        og.ExpertsGame(2, 4, delay=1),
        og.ExpertsGame(2, 6, delay=2),
        og.ExpertsGame(3, 2, "sampled", delay=1),
    ):
        assert value_under_feedback(game, None)[0] == pytest.approx(og.minimax_value(game))


@pytest.mark.parametrize(("spec", "horizon", "mistakes"), [("thresholds:7", 12, [6, 9]), ("intervals:5", 10, [8, 10])])
def test_halving_on_what_it_was_told(spec, horizon, mistakes):
    games = [og.ClassificationGame(spec, horizon, delay=delay) for delay in (1, 2)]
    games.append(og.ClassificationGame(spec, horizon, feedback="one-sided"))
    assert [og.worst_case(game, "halving").score for game in games] == [*mistakes, horizon]
    assert og.attack(games[0], "soa").score > og.littlestone_dimension(spec)


def test_tasting_every_apple_in_dispute():
    taster = og.simple_learner(lambda position: position.version_space[:, position.instance].any())
    assert og.worst_case(og.ClassificationGame("singletons:8", 10, feedback="one-sided"), taster).score == 7


class RightOrWrong(og.Game):
    """Staircases of three labels, whose learner is told only whether it was right."""

    n_actions = n_outcomes = 3

    def __init__(self, points, horizon):
        self.n_instances, self.horizon = points, horizon
        self.table = np.array(list(itertools.combinations_with_replacement(range(3), points)))

    def first_position(self):
        return np.ones(len(self.table), bool)

    def legal_outcomes(self, positions, instances):
        return (positions[:, :, None] & (self.table.T[instances][:, :, None] == np.arange(3))).any(axis=1)

    def action_losses(self, instances, outcomes):
        return (outcomes[:, None] != np.arange(3)).astype(float)

    def advance(self, positions, instances, outcomes):
        return positions & (self.table.T[instances] == outcomes[:, None])

    def signal(self, instances, actions, outcomes):
        return actions == outcomes


@pytest.mark.parametrize(("points", "horizon"), [(3, 5), (3, 9), (4, 6), (5, 5)])
def test_the_bandit_littlestone_dimension(points, horizon):
    assert og.minimax_value(RightOrWrong(points, horizon)) == 4


@pytest.mark.parametrize("seed", range(24))
def test_random_learners_of_random_games(seed):
    mode, delay = ("pure", "sampled", "sampled")[seed % 3], (0, 0, 1, 2)[seed % 4]
    game = naive.Signalled(seed, 4, mode, delay, seed % 3 == 2, seed % 5 < 2)
    rule = naive.random_rule(seed, mode == "pure" or seed % 7 == 0)
    found = og.worst_case(game, naive.RuleLearner(rule))
    assert found.exact and found.score == pytest.approx(naive.worst_case(game, rule))
    assert mean_score(game, naive.RuleLearner(rule), found.adversary, 4000) == pytest.approx(found.score, abs=0.06)


@pytest.mark.parametrize("seed", range(16))
def test_values_of_random_games(seed):
    make, delay, regret = (naive.Signalled, naive.Tabled)[seed % 4 == 3], seed % 2, seed % 3 == 0
    pure = make(seed, 4, "pure", delay, regret=regret)
    assert og.minimax_value(pure) == pytest.approx(naive.pure_value(pure))
    sampled = make(seed, 2, "sampled", delay, seed % 8 < 4, regret)
    assert og.minimax_value(sampled) == pytest.approx(naive.mixed_value_of_two_rounds(sampled), abs=1e-7)


def test_the_adaptive_witness_is_a_player_and_survives_a_file(tmp_path):
    game = bandit(2, 6)
    found = og.attack(game, "exp3")
    found.transcript.save(tmp_path / "witness.json")
    assert og.Transcript.load(tmp_path / "witness.json") == found.transcript
    assert mean_score(game, "exp3", f"replay:{tmp_path / 'witness.json'}") == pytest.approx(2.520413, abs=0.03)
    assert len({og.play(game, "exp3", found.adversary, seed).losses.tobytes() for seed in range(20)}) > 1
    assert og.attack(bandit(2, 6, True), "exp3").transcript.strategy is None


def test_fractional_losses_leave_a_lower_bound():
    found = og.worst_case(bandit(2, 4, losses="interval"), "exp3")
    assert found.score == pytest.approx(1.797244) and not found.exact and "0/1 losses" in str(found)


def test_check_bounds_the_mean_after_every_round():
    assert og.check(bandit(2, 6, True), "exp3", 2).status == "proved"
    refuted = og.check(bandit(2, 6), "exp3", 2)
    rounds = len(refuted.transcript)
    assert refuted.status == "refuted" and refuted.proved_rounds == rounds - 1 and "expected regret" in str(refuted)
    assert mean_score(bandit(2, 6), "exp3", refuted.transcript) == pytest.approx(2 - refuted.slack, abs=0.03)
    assert og.check(bandit(2, 6), "exp3", lambda rounds, best: rounds - best).status == "proved"
    assert og.check(bandit(2, 200), "exp3", 100, budget=100_000).status == "open"
    broken = og.check(bandit(2, 60), "ucb1", 10)
    assert broken.status == "refuted" and og.play(bandit(2, 60), "ucb1", broken.transcript).score > 10


def test_a_large_game_gets_an_estimate_that_fresh_games_confirm():
    game = bandit(2, 60, True)
    found = og.attack(game, "exp3", 1_000_000)
    low, high = found.interval
    assert (
        not found.exact and found.lower < 6 < low and high < found.upper == pytest.approx(math.sqrt(240 * math.log(2)))
    )
    assert low - 0.1 < mean_score(game, "exp3", found.transcript) < high + 0.1
    with pytest.raises(og.BudgetExceeded):
        og.worst_case(game, "exp3", budget=100_000)


def test_a_learner_that_draws_for_itself_is_never_exact():
    found = og.attack(bandit(2, 6), "thompson", 200_000)
    assert not found.exact and found.runs > 100 and found.lower <= 1.437233
    with pytest.raises(og.InputError, match="random"):
        og.worst_case(bandit(2, 6), "thompson")


def plain_regret(policy, losses):
    total = 0
    for row in losses:
        arm = policy.pull([0, 1])
        policy.update(arm, 1 - row[arm])
        total += row[arm]
    return total - losses.sum(axis=0).min()


def test_a_seeded_river_policy_is_deterministic_and_an_unseeded_one_is_not():
    game = bandit(2, 30)
    seeded = og.attack(game, river_bandit.EpsilonGreedy(0.1, seed=1), 300_000)
    assert seeded.estimate is None and seeded.score >= 15
    assert seeded.score == plain_regret(river_bandit.EpsilonGreedy(0.1, seed=1), seeded.transcript.losses)
    unseeded = lambda: river_bandit.EpsilonGreedy(0.1)  # noqa: E731
    for policy in (unseeded, og.over_seeds(lambda seed: river_bandit.EpsilonGreedy(0.1, seed=seed))):
        found = og.attack(game, policy, 300_000)
        plain = [
            plain_regret(river_bandit.EpsilonGreedy(0.1, seed=seed), found.transcript.losses) for seed in range(300)
        ]
        # No seed fixes an unseeded policy's games, so its estimate is held to five standard errors.
        tolerance = 5 * np.std(plain) * np.sqrt(1 / found.runs + 1 / len(plain)) if policy is unseeded else 3
        assert not found.exact and found.estimate == pytest.approx(np.mean(plain), abs=tolerance)


def test_a_stateful_exp3_has_the_built_in_worst_case():
    def weights(model):
        unscaled = np.exp(-math.sqrt(math.log(2) / 4) * model)
        return unscaled / unscaled.sum()

    def update(model, arm, loss):
        model[arm] += loss / weights(model)[arm]

    found = og.worst_case(bandit(2, 4), og.stateful_learner(np.zeros(2), weights, update))
    assert found.exact and found.score == pytest.approx(1.797244)


def test_a_failure_comes_with_its_draws(tmp_path):
    def update(model, arm, loss):
        model[0] += 1 // (2 - int(model[1]))
        model[1] += arm * loss

    with pytest.raises(og.LearnerFailed) as caught:
        og.worst_case(bandit(2, 4), og.stateful_learner([0, 0], lambda model: [0.5, 0.5], update))
    played = caught.value.transcript
    played.save(tmp_path / "failure.json")
    assert (played.draws * played.losses[:, 1])[:-1].sum() == 2


def test_a_large_one_sided_game_gets_a_sequence_that_contradicts_the_learner():
    game = og.ClassificationGame("thresholds:15", 30, "sampled", feedback="one-sided", oblivious=True)
    cautious = og.simple_learner(lambda position: 0.1 + 0.8 * position.version_space[:, position.instance].all())
    found = og.attack(game, cautious, 400_000)
    assert found.estimate > mean_score(game, cautious, "contrarian", 100) + 1
