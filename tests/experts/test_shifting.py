"""Shifting regret and Fixed Share, against references that list every path."""

import functools
import io
import itertools
import math

import gymnasium
import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

import naive
import online_agents
import online_games as og
from online_games.experts.shifting import best_path


@functools.cache
def all_paths(d, rounds, switches):
    paths = np.array(list(itertools.product(range(d), repeat=rounds)))
    return paths[np.count_nonzero(np.diff(paths), axis=1) <= switches]


def path_losses(losses, switches):
    losses = np.asarray(losses)
    return losses[np.arange(len(losses)), all_paths(losses.shape[1], len(losses), switches)].sum(axis=1)


def fixed_share_regret(losses, switches, rate, share):
    weights, charged = np.full(len(losses[0]), 1 / len(losses[0])), 0
    for loss in np.asarray(losses):
        charged += weights @ loss
        weights = weights * np.exp(-rate * loss)
        weights = (1 - share) * weights / weights.sum() + share / len(weights)
    return charged - path_losses(losses, switches).min()


def naive_value(d, horizon, switches, pure):
    losses = list(itertools.product((0, 1), repeat=d))

    def value(history):
        if len(history) == horizon:
            return -path_losses(history, switches).min()
        later = [value((*history, loss)) for loss in losses]
        if pure:
            return min(max(loss[i] + v for loss, v in zip(losses, later, strict=True)) for i in range(d))
        rows, bounds = [[*loss, -1] for loss in losses], [(0, 1)] * d + [(None, None)]
        return linprog([0] * d + [1], rows, np.negative(later), [[1] * d + [0]], [1], bounds).fun

    return value(())


@pytest.mark.parametrize(("d", "horizon", "mwu", "shared"), [(2, 8, 4.340923, 3.348532), (3, 5, 3.270016, 3.086435)])
def test_worst_cases_with_one_switch(d, horizon, mwu, shared):
    """The figures come from trying all 2^(dT) sequences."""
    game = og.ExpertsGame(d, horizon, losses="binary", switches=1)
    for learner, expected in [("mwu", mwu), ("fixed-share:learning_rate=1,share=0.2", shared)]:
        for grade in (og.worst_case(game, learner), og.attack(game, learner)):
            assert grade.exact and grade.score == approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_scores_and_best_paths_agree_with_the_reference(seed):
    rng = np.random.default_rng(seed)
    d, horizon, switches = map(int, rng.integers([1, 1, 0], [4, 8, 5]))
    losses, rate, share = rng.random((horizon, d)).round(seed % 3), 3 * rng.random(), rng.random() * (seed % 4 > 0)
    game = og.ExpertsGame(d, horizon, switches=switches)
    played = og.play(game, f"fixed-share:{rate},{share}", og.replay(losses))
    assert played.scores == approx([fixed_share_regret(losses[: t + 1], switches, rate, share) for t in range(horizon)])
    path, totals = best_path(losses, switches), path_losses(losses, switches)
    assert losses[np.arange(horizon), path].sum() == approx(totals.min())
    tied = all_paths(d, horizon, switches)[totals < totals.min() + 1e-9]
    assert np.count_nonzero(np.diff(path)) == np.count_nonzero(np.diff(tied), axis=1).min()


@pytest.mark.parametrize("seed", range(6))
def test_the_worst_case_agrees_with_trying_every_sequence(seed):
    rng = np.random.default_rng(seed)
    (d, horizon), switches, rate, share = [(2, 5), (3, 3)][seed % 2], 1 + seed % 3, 3 * rng.random(), rng.random() / 2
    sequences = itertools.product(itertools.product((0, 1), repeat=d), repeat=horizon)
    worst = max(fixed_share_regret(losses, switches, rate, share) for losses in sequences)
    game = og.ExpertsGame(d, horizon, losses="binary", switches=switches)
    assert og.worst_case(game, f"fixed-share:{rate},{share}").score == approx(worst)


@pytest.mark.parametrize("mode", ["pure", "mixed"])
@pytest.mark.parametrize(("d", "horizon", "switches"), [(2, 4, 1), (2, 5, 2), (3, 3, 1), (2, 2, 5), (1, 3, 1)])
def test_the_value_and_the_players_that_attain_it(d, horizon, switches, mode):
    game = og.ExpertsGame(d, horizon, mode, "binary", switches)
    value, (lower, upper) = naive_value(d, horizon, switches, mode == "pure"), game.value_bounds()
    assert lower - 1e-9 <= value <= upper + 1e-9
    assert og.minimax_value(game) == og.minimax_value(game.replace(losses="interval")) == approx(value)
    assert og.play(game, "minimax", "minimax").score == approx(value)
    assert og.play(game, "ftl", "minimax").score >= value - 1e-9
    sequences = itertools.islice(itertools.product(itertools.product((0, 1), repeat=d), repeat=horizon), 0, None, 37)
    assert all(og.play(game, "minimax", og.replay(np.array(each))).score <= value + 1e-9 for each in sequences)


@pytest.mark.parametrize(("d", "horizon", "switches"), [(2, 9, 1), (2, 8, 3), (3, 7, 1), (3, 7, 2)])
def test_the_solver_agrees_with_the_searches(d, horizon, switches):
    for mode in ("pure", "mixed"):
        game = og.ExpertsGame(d, horizon, mode, "binary", switches)
        unvouched = game.with_score(type("SameRegret", (og.Regret,), {})(switches))  # no guarantee ends this search
        assert og.worst_case(unvouched, "minimax").score == approx(og.minimax_value(game))
    with pytest.raises(og.InputError, match='losses="binary"'):
        og.make_player("minimax", game.replace(losses="interval"), "learner")


@pytest.mark.parametrize("switches", [0, 1, 3])
def test_guarantees_hold_for_the_games_score(switches):
    game = og.ExpertsGame(2, 9, losses="binary", switches=switches)
    unvouched = game.with_score(type("SameRegret", (og.Regret,), {})(switches))
    for spec in ["mwu", "ftl", "adahedge", "regret-matching", "fixed-share", "fixed-share:2,0.01", "fixed-share:1,0"]:
        learner = og.make_player(spec, game, "learner")
        assert og.worst_case(unvouched, learner).score <= learner.guarantee(game) + 1e-9


def test_fixed_share_is_tuned_to_the_published_bound():
    d, horizon, k = 5, 200, 3
    entropy = -k * math.log(k / (horizon - 1)) - (horizon - 1 - k) * math.log(1 - k / (horizon - 1))
    game = og.ExpertsGame(d, horizon, switches=k)
    bound = math.sqrt(horizon / 2 * (math.log(d) + k * math.log(d - 1) + entropy))
    assert og.make_player("fixed-share", game, "learner").guarantee(game) == approx(bound)
    plain = game.replace(switches=0)
    assert og.play(plain, "fixed-share", "comb").weights == approx(og.play(plain, "mwu:tuned", "comb").weights)
    for spec in ("fixed-share:share=2", "fixed-share:learning_rate=fast", "fixed-share:-1"):
        with pytest.raises(og.InputError, match="must be a finite number"):
            og.make_player(spec, game, "learner")


def test_a_long_game_gets_a_strong_sequence():
    game = og.ExpertsGame(4, 200, switches=2)
    blocks = 1 - np.eye(4)[np.arange(200) * 3 // 200]
    assert og.attack(game, "mwu", 2_000_000).lower >= og.play(game, "mwu", og.replay(blocks)).score > 100
    shared = og.attack(game, "fixed-share", 2_000_000)
    assert 0.8 * shared.upper < shared.lower <= shared.upper < 40


def test_switches_are_a_setting(tmp_path):
    game = og.ExpertsGame(3, 6, switches=2)
    assert str(game) == "3 experts, horizon 6, mixed, 2 switches"
    assert game == og.ExpertsGame(**game.settings()) == og.ExpertsGame(3, 6).with_score(og.Regret(2))
    assert game != game.replace(switches=0) == og.ExpertsGame(3, 6) == game.with_score(og.Regret())
    assert game.replace(horizon=9).score == og.Regret(2) and game.replace(switches=1).score == og.Regret(1)
    played = og.play(game, "fixed-share", "bernoulli")
    played.save(tmp_path / "game.json")
    assert og.Transcript.load(tmp_path / "game.json") == played
    for bad in ({"switches": -1}, {"switches": 1.5}, {"switches": 1001}, {"n_experts": 10**5, "switches": 99}):
        with pytest.raises(og.InputError, match="switches"):
            og.ExpertsGame(**bad)


def test_an_observation_shows_the_best_paths():
    losses = np.random.default_rng(0).random((5, 3))
    env = gymnasium.make("OnlineGames/ExpertsAdversary-v0", n_experts=3, horizon=5, switches=1)
    env.reset(seed=0)
    steps = [env.step(loss) for loss in losses]
    # A path may spend a switch on the round to come, in which all losses are taken as 0.
    longer, best = np.vstack([losses, np.zeros(3)]), path_losses(losses, 1).min()
    ends = [[path_losses(longer, j)[all_paths(3, 6, j)[:, -1] == i].min() for i in range(3)] for j in (0, 1)]
    assert steps[-1][0][6:-2] * 5 == approx(np.ravel(ends) - best, abs=1e-5)
    rate = math.sqrt(2 * math.log(3) / 5)
    assert sum(step[1] for step in steps) == approx(fixed_share_regret(losses, 1, rate, 0), abs=1e-5)


def test_policies_of_either_observation_are_graded():
    settings = {"n_experts": 2, "horizon": 4, "losses": "binary", "switches": 1}
    game, env = og.ExpertsGame(**settings), gymnasium.make("OnlineGames/ExpertsLearner-v0", **settings)

    def by_paths(seen):
        return np.eye(2)[seen[:, 4:6].argmin(axis=1)]

    env.unwrapped.set_opponent((found := og.worst_case(game, by_paths)).transcript)
    policy = type("Policy", (), {"predict": lambda self, seen, *_, **__: (by_paths(seen[None])[0], None)})()
    assert naive.episode_score(env, policy) == approx(found.score)
    assert og.worst_case(game, "trained:experts-learner").score >= og.minimax_value(game)
    assert online_agents.compare(game, episodes=2).to_frame()["learner"].tolist()[-1] == "fixed-share"


def test_the_command_takes_switches(cli):
    flags = "--experts 2 --horizon 8 --losses binary --switches 1"
    assert cli(f"attack {flags} --learner mwu --json")["score"] == approx(4.340923)
    assert cli(f"solve {flags} --json")["game"]["switches"] == 1


def test_a_person_is_told_the_shifting_regret(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1 0\n0 1\n"))
    shown = cli("play --as adversary --experts 2 --horizon 2 --switches 1 --mode pure --opponent ftl")
    assert "regret so far: 2" in shown and "regret: 2" in shown


def test_training_reads_the_paths_and_can_be_repeated():
    run = online_agents.train(og.ExpertsGame(2, 3, losses="binary", switches=1), "adversary", steps=1)
    assert run.agent.observation == "paths" and "--switches 1" in run.to_dict()["command"]
    assert run.optimum == approx(og.worst_case(run.agent.game, "mwu").score)
