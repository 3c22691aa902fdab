"""Games, classes, players and separate envs, used from several threads at once."""

import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from pytest import approx

import naive
import online_games as og
from catalogue import id_of


@pytest.fixture(autouse=True)
def switch_threads_often():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


def at_once(work, count=4):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


def fresh_table(seed):
    """No other test solves these, so the solvers' caches start empty."""
    return np.random.default_rng([seed, 9]).random((60, 8)) < 0.4


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("shared", [True, False], ids=["one game", "a game each"])
def test_soas_worst_case_is_ldim_in_every_thread(seed, shared):
    table = fresh_table(2 * seed + shared)
    game = og.ClassificationGame(table, 8)
    soa = og.make_player("soa", game, "learner")
    scores = at_once(
        lambda _: og.worst_case(*((game, soa) if shared else (og.ClassificationGame(table, 8), "soa"))).score
    )
    assert scores == [naive.littlestone(naive.rows_of(table))] * 4


@pytest.mark.parametrize("seed", range(100, 106))
def test_separate_envs_get_soas_true_predictions(seed, monkeypatch):
    monkeypatch.setattr("online_games.hypotheses.littlestone._CACHE_BYTES", 2000)  # so that it is emptied as they play
    table = fresh_table(seed)

    def episodes(thread):
        env = gymnasium.make_vec(id_of({}, "adversary"), 16, hypotheses=table, horizon=5)
        env.reset(seed=thread)
        env.action_space.seed(thread)
        return [env.step(env.action_space.sample())[4] for _ in range(5)]

    for infos in at_once(episodes):
        for game in range(16):
            rows = naive.rows_of(table)
            for info in infos:
                assert info["prediction"][game] == naive.soa(rows, info["instance"][game])
                rows = naive.side(rows, info["instance"][game], info["label"][game])


@pytest.mark.slow
def test_solved_games_may_be_forgotten_while_other_threads_play_them():
    def value_and_score(thread):
        game = og.ExpertsGame(2, 3 + thread, losses="binary")
        return og.play(game, "minimax", "minimax").score

    assert at_once(value_and_score, 8) == approx([naive.experts_value(2, 3 + thread, False) for thread in range(8)])


def test_pictures_drawn_at_once_are_equal_and_leave_matplotlibs_settings(tmp_path):
    import matplotlib

    before, tree = dict(matplotlib.rcParams), og.shattered_tree("thresholds:3")
    at_once(lambda thread: og.draw(tree, tmp_path / f"{thread}.png"))
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1 and dict(matplotlib.rcParams) == before
