"""Every player against its guarantee."""

import math

import numpy as np
import pytest
from pytest import approx

import naive
import online_games as og
from catalogue import every_game, game_of, random_table
from online_games.core.baselines.catalogue import baselines_of

seeds = pytest.mark.parametrize("seed", range(20))


def coin(position):
    return position.rng.integers(2)


@every_game
def test_every_pair_plays_and_repeats_under_its_seed(settings):
    game = game_of(settings)
    for learner in baselines_of(game, "learner").fitting():
        for adversary in baselines_of(game, "adversary").fitting():
            transcript = og.play(game, learner, adversary, seed=1)
            assert len(transcript) == game.horizon
            assert transcript == og.play(game, learner, adversary, seed=1)


@every_game
def test_no_learner_is_above_its_guarantee_or_below_the_value(settings):
    game = game_of(settings)
    for name in baselines_of(game, "learner").fitting():
        guarantee = og.make_player(name, game, "learner").guarantee(game)
        if game.is_real:
            assert og.play(game.replace(mode="mixed"), name, "bisection").score <= guarantee
        elif (name, game.kind, game.mode) != ("mwu", "experts", "pure"):  # which draws in secret
            assert og.minimax_value(game) - 1e-9 <= og.worst_case(game, name).score <= guarantee + 1e-9


@seeds
def test_mistake_bounds(seed):
    table = random_table(seed, rows=40, points=7)
    game, rows = og.ClassificationGame(table, horizon=12), naive.rows_of(table)
    assert og.worst_case(game, "soa").score == og.worst_case(game, "soa:tie=1").score == naive.littlestone(rows)
    assert og.worst_case(game, "halving").score <= math.log2(len(rows))
    assert og.worst_case(game, "consistent").score <= len(rows) - 1


@seeds
def test_the_tree_forces_ldim_on_every_learner(seed):
    table = random_table(seed, rows=40, points=7)
    game, ldim = og.ClassificationGame(table), naive.littlestone(naive.rows_of(table))
    for learner in ("soa", "halving", "consistent", "mwu", og.simple_learner(coin)):
        transcript = og.play(game, learner, "tree", seed)
        assert (transcript.predictions != transcript.labels)[:ldim].all()
        assert (game.hypotheses.table[:, transcript.instances] == transcript.labels).all(axis=1).any()


def test_a_users_tree_is_checked_and_walked_by_node():
    game = og.ClassificationGame("all:3", horizon=3)
    tree = og.StrategyTree([0, 1, 2, 2, 2, 1, 1])
    assert og.play(game, og.simple_learner(lambda _: 0), tree).instances.tolist() == [0, 2, 1]
    with pytest.raises(og.InputError, match="does not shatter"):
        og.play(game, "soa", og.StrategyTree([0, 0, 1]))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("noise", [1, 2])
def test_binomial_weights_bound(seed, noise):
    game = og.ClassificationGame(random_table(seed, rows=6, points=3), 14, noise=noise)
    tails = {q: sum(math.comb(q, i) for i in range(noise + 1)) for q in range(40)}
    bound = max(q for q, tail in tails.items() if 2**q <= len(game.hypotheses) * tail)
    assert og.worst_case(game, "binomial-weights").score <= bound < game.horizon


@pytest.mark.parametrize("seed", range(8))
def test_agnostic_regret_bounds(seed):
    table, horizon = random_table(seed, rows=5, points=3), 7
    game, rows = og.ClassificationGame(table, horizon, "mixed", "any"), naive.rows_of(table)
    experts = sum(math.comb(horizon, size) for size in range(naive.littlestone(rows) + 1))
    assert og.worst_case(game, "mwu").score <= math.sqrt(2 * horizon * math.log(len(rows))) + 1e-9
    assert og.worst_case(game, "agnostic-soa").score <= math.sqrt(horizon * math.log(experts) / 2) + 1e-9


@seeds
def test_agnostic_soa_equals_listing_its_experts(seed):
    table = random_table(seed)
    played = og.play(og.ClassificationGame(table, 7, "mixed", "any"), "agnostic-soa", "contrarian", seed)
    examples = list(zip(played.instances, played.labels, strict=True))
    assert played.predictions == approx(naive.agnostic_soa_predictions(naive.rows_of(table), examples))


@pytest.mark.parametrize(("d", "horizon", "levels"), [(2, 14, 2), (2, 5, 3), (3, 6, 2)])
@pytest.mark.parametrize(
    ("learner", "bound"),
    [
        ("mwu", lambda d, t: math.sqrt(2 * t * math.log(d))),
        ("mwu:learning_rate=tuned", lambda d, t: math.sqrt(t * math.log(d) / 2)),
        ("mwu:learning_rate=anytime", lambda d, t: math.sqrt(t * math.log(d))),
        ("adahedge", lambda d, t: math.sqrt(t * math.log(d)) + 4 / 3 * math.log(d) + 2),
        ("regret-matching", lambda d, t: math.sqrt(d * t)),
    ],
)
def test_regret_bounds(d, horizon, levels, learner, bound):
    assert og.worst_case(og.ExpertsGame(d, horizon), learner, levels).score <= bound(d, horizon)


@pytest.mark.parametrize("seed", range(5))
def test_mwu_is_plain_hedge(seed):
    losses = np.random.default_rng(seed).random((1001, 2 + seed))
    regret = og.play(og.ExpertsGame(2 + seed, 1001), "mwu", og.replay(losses)).score
    assert regret == approx(naive.hedge_regret(losses, math.sqrt(2 * math.log(2 + seed) / 1001)))
    assert regret <= math.sqrt(2 * 1001 * math.log(2 + seed))


@pytest.mark.parametrize("learner", ["ftl", "mwu", og.simple_learner(coin)])
@pytest.mark.parametrize("d", [2, 3, 7])
def test_cover_forces_half_the_horizon(learner, d):
    assert og.play(og.ExpertsGame(d, 21, "pure"), learner, "cover").score >= 21 / 2


class Coins:
    """Stands in for the generator, so that every run of tosses can be tried."""

    def __init__(self, tosses):
        self.tosses = iter(tosses.T)

    def random(self, size):
        return next(self.tosses)


@pytest.mark.parametrize(("d", "horizon", "regret"), [(2, 10, 1.230469), (3, 5, 37 / 32)])
def test_the_combs_expected_regret(d, horizon, regret):
    from online_games.core.match import rounds

    game, tosses = og.ExpertsGame(d, horizon), np.arange(2**horizon)[:, None] >> np.arange(horizon) & 1
    players = og.make_player("mwu", game, "learner"), og.make_player("comb", game, "adversary")
    scores = sum(played.gains for played in rounds(game, *players, len(tosses), Coins(tosses)))
    assert scores.mean() == approx(regret, abs=1e-6)


def test_sampled_mode_hides_the_draw():
    """Cover would force T/2 if it saw the draw."""
    sampled, mixed = (og.ExpertsGame(2, 400, mode) for mode in ("sampled", "mixed"))
    transcripts = [og.play(sampled, "mwu", "cover", seed) for seed in range(20)]
    assert all((t.losses == og.play(mixed, "mwu", "cover").losses).all() for t in transcripts[:2])
    assert len({t.score for t in transcripts}) > 1
    assert np.mean([t.score for t in transcripts]) < 20


def test_a_misfit_is_refused_with_the_names_that_fit():
    with pytest.raises(og.InputError, match=r"soa cannot .* These can: .*agnostic-soa"):
        og.make_player("soa", og.ClassificationGame("thresholds:3", mode="mixed", noise="any"), "learner")
    with pytest.raises(og.InputError, match="Did you mean 'halving'"):
        og.make_player("halfing", og.ClassificationGame(), "learner")


def test_short_players_see_their_position():
    game = og.ClassificationGame("intervals:5")
    halving = og.simple_learner(lambda at: at.version_space[:, at.instance].mean() > 0.5)
    greedy = og.simple_adversary(lambda at: np.abs(at.version_space.mean(axis=0) - 0.5).round(9).argmin())
    assert og.worst_case(game, halving).score == 4
    assert (og.play(game, "soa", greedy).instances == og.play(game, "soa", "greedy").instances).all()


@pytest.mark.parametrize("move", [2, 0.5, float("nan"), "a"])
def test_a_users_illegal_move_is_an_error(move):
    with pytest.raises(og.InputError, match="predictions"):
        og.play(og.ClassificationGame(), og.simple_learner(lambda _: move), "tree")


def test_a_learner_cannot_act_on_draws_that_a_search_would_not_see():
    class Recorder(og.Learner):
        def act(self, game, state, instances, memory, rng):
            return np.full((1, 2), 0.5), memory

        def remember(self, game, state, played, memory):
            seen.append((played.draws, played.gains[0]))
            return memory

    seen = []
    og.play(og.ExpertsGame(2, 2, "sampled"), Recorder(), "cover")
    assert seen == [(None, 0.5)] * 2


@pytest.mark.parametrize("scale", [1e-3, 1e-9, 1e-13, 2.0**-400])
@pytest.mark.parametrize("learner", ["adahedge", "ftl", "regret-matching"])
def test_rules_that_are_free_of_scale_play_alike_on_tiny_losses(learner, scale):
    for losses in (
        np.array([[0.5, 0]] + [[0, 1], [1, 0]] * 50),
        np.random.default_rng(0).integers(4, size=(60, 3)) / 10,
    ):
        game = og.ExpertsGame(losses.shape[1], len(losses))
        plain, tiny = (og.play(game, learner, og.replay(losses * factor)) for factor in (1, scale))
        assert tiny.weights == approx(plain.weights, abs=1e-6) and tiny.score / scale == approx(plain.score)


def test_adahedge_follows_its_paper():
    losses = np.array([[0.5, 0]] + [[0, 1], [1, 0]] * 500)
    assert og.play(og.ExpertsGame(2, 1001), "adahedge", og.replay(losses * 1e-9)).score * 1e9 == approx(
        13.177, rel=1e-4
    )


def test_ftl_sees_a_tie_through_rounding():
    assert og.play(og.ExpertsGame(2, 3), "ftl", og.replay([[0.1, 0], [0.2, 0.3], [0, 0]])).weights[2].tolist() == [1, 0]
