"""The learner's "history" and "sides" observations, against what their descriptions say."""

import itertools

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import online_games as og
from online_agents import baseline_policy
from online_games.core.numeric.arrays import pack
from online_games.core.rounds import State
from online_games.core.spaces.observations import observers_of


def learner_env(**settings):
    return gymnasium.make("OnlineGames/ClassificationLearner-v0", render_mode="ansi", **settings)


def episode(env, seed):
    """Random play. Yields each observation, with the (point, label, erred) of the rounds before it and the point."""
    observation, _ = env.reset(seed=seed)
    env.action_space.seed(seed)
    seen, ended = [], False
    while not ended:
        seen.append(observation)
        observation, _, ended, _, _ = env.step(env.action_space.sample())
    played = env.unwrapped.seat.transcript()
    rounds = [
        (x, y, (p > 0.5) != y) for x, y, p in zip(played.instances, played.labels, played.predictions, strict=True)
    ]
    for number, before in enumerate(seen):
        yield before, rounds[:number], played.instances[number]
    yield observation, rounds, None


@pytest.mark.parametrize(("noise", "mode"), [(0, "pure"), (0, "mixed"), (1, "pure"), ("any", "sampled")])
def test_a_history_lists_the_examples_with_mistakes_first(noise, mode):
    features = np.array([[10.0, 7], [30, 7], [20, 7], [50, 7], [40, 7]])
    scaled = [[0, 0], [0.5, 0], [0.25, 0], [1, 0], [0.75, 0]]
    hypotheses = og.hypothesis_class(og.hypothesis_class("intervals:5").table, features=features)
    settings = {"hypotheses": hypotheses, "horizon": 9, "noise": noise, "mode": mode}
    env = learner_env(**settings, opponent="random", observation="history")
    for seed in range(5):
        for observation, rounds, asked in episode(env, seed):
            if not noise:
                rounds = {(x, y, any(e for z, _, e in rounds if z == x)) for x, y, _ in rounds}
            slots = [[*scaled[x], y, erred, 1] for x, y, erred in sorted(rounds, key=lambda r: (not r[2], *r))]
            slots += [[0] * 5] * ((9 if noise else 5) - len(slots))
            expected = [*itertools.chain(*slots), *([0, 0] if asked is None else scaled[asked])]
            assert observation[:-2].tolist() == expected


def test_a_history_of_real_points_keeps_their_order():
    env = learner_env(hypotheses="real-thresholds", horizon=4, opponent="random", observation="history")
    for observation, rounds, asked in episode(env, 0):
        slots = [[(x + 1) / 2, y, erred, 1] for x, y, erred in rounds] + [[0] * 4] * (4 - len(rounds))
        expected = [*itertools.chain(*slots), 0 if asked is None else (asked + 1) / 2]
        assert observation[:-2] == pytest.approx(np.array(expected, float))


def test_a_history_shows_nothing_of_the_class():
    played = og.play(og.ClassificationGame("thresholds:6", 4), "halving", "greedy")

    def observations(hypotheses):
        env = learner_env(hypotheses=hypotheses, horizon=4, opponent=played, observation="history")
        return np.array([env.reset(seed=0)[0], *(env.step(1)[0] for _ in range(4))])

    assert np.array_equal(observations("thresholds:6"), observations("intervals:6"))


@pytest.mark.parametrize("observation", ["history", "sides"])
def test_a_baseline_plays_the_same_under_any_observation(observation):
    env = learner_env(hypotheses="intervals:7", opponent="random", observation=observation)
    policy = baseline_policy("soa", env)
    observation, ended = env.reset(seed=1)[0], False
    while not ended:
        observation, _, ended, _, _ = env.step(policy.predict(observation)[0])
    played = env.unwrapped.seat.transcript()
    assert np.array_equal(played.predictions, og.play(played.game, "soa", played).predictions)


def test_a_history_past_the_limit_is_refused():
    with pytest.raises(og.InputError, match="shorter horizon"):
        learner_env(hypotheses="thresholds:3", noise=1, horizon=10**6, observation="history")


def most_even_first(rows):
    minorities = np.minimum(rows.sum(axis=0), (~rows).sum(axis=0))
    return [(int(minorities[point]), point) for point in np.argsort(-minorities, kind="stable")]


def smallest_cell(rows, point, splits):
    halves = [rows[rows[:, point] == label] for label in (0, 1)]
    if splits == 1:
        return min(map(len, halves))
    return min(smallest_cell(half, most_even_first(half)[0][1], splits - 1) for half in halves)


def side_counts(rows):
    disputed = [point for minority, point in most_even_first(rows) if minority]
    counts = [len(rows), len(disputed)]
    for splits in (1, 2, 3):
        cells = sorted((smallest_cell(rows, point, splits) for point in disputed[:8]), reverse=True)
        counts += cells + [0] * (8 - len(cells))
    return counts


@pytest.mark.parametrize("hypotheses", ["intervals:12", "random:150,14,density=0.3", "singletons:3"])
def test_sides_count_the_hypotheses_that_agree_with_the_mistakes(hypotheses):
    env = learner_env(hypotheses=hypotheses, horizon=7, opponent="random", observation="sides")
    table = env.unwrapped.game.hypotheses.table
    for seed in range(4):
        for observation, rounds, asked in list(episode(env, seed))[:-1]:
            rows = table[[all(row[x] == y for x, y, erred in rounds if erred) for row in table]]
            for label, side in enumerate(observation[:-2].reshape(2, -1)):
                own = rows[rows[:, asked] == label]
                assert np.rint(2 ** (32 * side[:-1].astype(float)) - 1).tolist() == side_counts(own)
                bounds = [most_even_first(part)[0][0].bit_length() for part in (own, rows)]
                assert side[-1] == (len(own) > 0 and bounds[0] >= bounds[1])


def test_no_learner_that_obeys_the_marks_passes_the_halving_bound():
    """Over every version space of small random tables: a mistake on an unmarked side always lowers the bound."""
    rng = np.random.default_rng(0)
    for _ in range(10):
        game = og.ClassificationGame(rng.random((9, 5)) < rng.uniform(0.2, 0.8))
        columns, observer = game.hypotheses.columns, observers_of(game, "learner")["sides"]()
        spaces = pack(np.array(list(itertools.product([False, True], repeat=len(game.hypotheses))))[1:])
        for point in range(5):
            marks = observer.observe(State(0, spaces), np.full(len(spaces), point), (spaces,))[:, [26, 53]] > 0
            assert not marks.all(axis=1).any()
            for label, side in enumerate([spaces & ~columns[point], spaces & columns[point]]):
                lowers = observer.halving_bound(side) < observer.halving_bound(spaces)
                assert (marks[:, label] | lowers | ~side.any(axis=1)).all()


@pytest.mark.parametrize("observation", ["history", "sides"])
def test_gymnasium_accepts_the_view(observation):
    check_env(learner_env(observation=observation).unwrapped, skip_render_check=True)
