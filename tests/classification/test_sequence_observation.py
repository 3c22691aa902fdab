"""`observation="sequence"`, the functions that read it, and the search that grades them."""

import functools
import zlib

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env

import online_agents
import online_games as og
from catalogue import deterministic_opponent, every_game, game_of, id_of, random_table
from online_games.classification.search.beams import by_rounds_left
from online_games.search.exact.exhaustive import exhaustive

CLASSIFICATION = "online_games:OnlineGames/ClassificationLearner-v0"
GAME = og.ClassificationGame("thresholds:3", 4)


def space_of(game, observation="sequence"):
    return gymnasium.make("online_games:OnlineGames/Learner-v0", game=game, observation=observation).observation_space


def reading(game, function):
    function.observation_space = space_of(game)
    return function


def expected_slot(game, info):
    if isinstance(game, og.ExpertsGame):
        return [*info["losses"], 1]
    scale = (lambda x: (np.clip(x, -1, 1) + 1) / 2) if game.is_real else lambda x: x / (game.n_instances - 1)
    return [*np.ravel(scale(info["instance"])), info["label"], int((info["prediction"] > 0.5) != info["label"]), 1]


@every_game
def test_it_holds_every_round_in_its_order_in_single_and_vector_envs(settings):
    game, name = game_of(settings), id_of(settings, "learner")
    env = gymnasium.make(name, observation="sequence", **settings)
    check_env(env.unwrapped, skip_render_check=True)
    env.reset(seed=1)
    env.action_space.seed(0)
    slots = []
    for round in range(1, game.horizon + 1):
        seen, *_, info = env.step(env.action_space.sample())
        slots += expected_slot(game, info)
        assert seen in env.observation_space and seen[: len(slots)] == pytest.approx(slots)
        assert not seen[len(slots) : len(slots) // round * game.horizon].any()

    options = {"observation": "sequence", "opponent": deterministic_opponent(settings, "learner"), **settings}
    native, looped = (gymnasium.make_vec(name, 3, mode, **options) for mode in ("vector_entry_point", "sync"))
    assert np.array_equal(native.reset(seed=0)[0], looped.reset(seed=0)[0])
    native.action_space.seed(0)
    for _ in range(2 * game.horizon + 1):
        actions = native.action_space.sample()
        assert np.array_equal(native.step(actions)[0], looped.step(actions)[0])


def test_a_pool_pads_the_features_and_its_policy_plays_one_class():
    options = {"horizon": 3, "observation": "sequence", "opponent": "greedy"}
    pooled = gymnasium.make(CLASSIFICATION, classes=["thresholds:5"], max_features=2, **options)
    alone = gymnasium.make(CLASSIFICATION, hypotheses="thresholds:5", **options)
    shown = [pooled.reset(seed=0)[0], pooled.step(0)[0], pooled.step(0)[0]]
    for wide, plain in zip(shown, [alone.reset(seed=0)[0], alone.step(0)[0], alone.step(0)[0]], strict=True):
        assert np.array_equal(wide, np.insert(plain, [1, 5, 9, 13], 0))
    given = []

    def zeros(seen):
        given.append(seen[0])
        return np.zeros(len(seen), int)

    zeros.observation_space = pooled.observation_space
    og.play(alone.unwrapped.game, zeros, "greedy")
    assert np.array_equal(given, shown)


@pytest.mark.parametrize(("game", "spec"), [(GAME, "soa"), (og.ExpertsGame(3, 9), "adahedge")])
def test_a_baseline_plays_from_it(game, spec):
    opponent = "cover" if spec == "adahedge" else "greedy"
    env = gymnasium.make("online_games:OnlineGames/Learner-v0", game=game, observation="sequence", opponent=opponent)
    policy, (seen, info) = online_agents.baseline_policy(spec, env), env.reset(seed=0)
    for _ in range(game.horizon):
        seen, *_, info = env.step(policy.predict(seen)[0])
    assert info["score"] == pytest.approx(og.play(game, spec, opponent).score, abs=1e-5)


@pytest.mark.parametrize("settings", [{"n_experts": 1000, "horizon": 2000}, {"horizon": 300_000}])
def test_its_size_is_limited(settings):
    with pytest.raises(og.InputError, match=r'observation="sequence" would hold .* past the limit of 1,048,576'):
        gymnasium.make(id_of(settings, "learner"), observation="sequence", **settings)


def test_a_function_that_needs_the_order_is_searched_as_the_same_rule_with_its_own_memory():
    def last_label(seen):
        slots = seen[:, :-3].reshape(len(seen), -1, 4)
        return slots[np.arange(len(seen)), (slots[:, :, 3].sum(axis=1).astype(int) - 1).clip(0), 1].astype(int)

    def remember(labels, x, y):
        labels[0] = int(y)

    game, twin = GAME.replace(horizon=5), og.stateful_learner([0], lambda labels, x: labels[0], remember)
    assert og.worst_case(game, reading(game, last_label)).score == og.worst_case(game, twin).score == 5
    assert og.worst_case(game, last_label, versus=twin).score == 0
    assert og.worst_case(game, og.conservative(last_label), versus=og.conservative(twin)).score == 0


def test_an_experts_function_that_sums_the_losses_is_follow_the_leader():
    game = og.ExpertsGame(3, 3, "pure", "binary")
    leader = reading(game, lambda seen: seen[:, :-2].reshape(len(seen), 3, 4)[:, :, :3].sum(axis=1).argmin(axis=1))
    assert og.worst_case(game, leader).score == og.worst_case(game, "ftl").score
    assert og.worst_case(game, leader, versus="ftl").score == 0


# Saying which observation a function reads


def linear(library):
    weights = np.zeros((space_of(GAME).shape[0], 2), np.float32)
    if library == "numpy":
        return lambda seen: (seen @ weights).argmax(axis=1)
    return lambda seen: (torch.as_tensor(seen) @ torch.as_tensor(weights)).argmax(dim=1)


@pytest.mark.parametrize("library", ["numpy", "torch"])
@pytest.mark.parametrize("grade", [og.attack, lambda game, learner: og.play(game, learner, "tree")])
def test_a_function_that_does_not_say_so_is_refused_with_the_advice(library, grade):
    with pytest.raises(og.InputError, match=r'"sequence" \(19\).*set `function.observation_space`') as caught:
        grade(GAME, linear(library))
    assert not isinstance(caught.value, og.LearnerFailed)
    assert grade(GAME, reading(GAME, linear(library))).score >= 1


def test_a_space_of_another_game_or_a_name_in_its_place_is_refused_with_the_advice():
    batched = gymnasium.make_vec(CLASSIFICATION, 2, observation="sequence", **GAME.settings()).observation_space
    for space in (space_of(GAME.replace(horizon=5)), batched, "sequence"):
        function = linear("numpy")
        function.observation_space = space
        with pytest.raises(og.InputError, match="single_observation_space"):
            og.attack(GAME, function)


def test_a_method_and_a_partial_function_can_say_so_too():
    class Network:
        observation_space = space_of(GAME)

        def act(self, seen):
            return linear("numpy")(seen)

    for function in (Network().act, reading(GAME, functools.partial(linear("numpy")))):
        assert og.worst_case(GAME, function).score == 4


# The search pruned by the rounds left


class Forgetful(og.Learner):
    """A majority vote, but wrong on some of the histories, by a hash of the whole history."""

    def __init__(self, one_in):
        self.one_in = one_in

    def start(self, game, size, rng):
        return (np.zeros(size, np.int64),)

    def act(self, game, state, instances, memory, rng):
        usual = og.make_player("binomial-weights" if game.noise else "halving", game, "learner").act(
            game, state, instances, (), rng
        )[0]
        return np.abs(usual - ((memory[0] + instances) % self.one_in == 0)), memory

    def remember(self, game, state, played, memory):
        rounds = np.column_stack([memory[0], played.instances, played.outcomes])
        return (np.array([zlib.crc32(row.tobytes()) for row in rounds], np.int64),)


@pytest.mark.parametrize("seed", range(15))
def test_the_pruned_search_agrees_with_the_exhaustive_one_and_its_bounds_hold_on_the_way(seed):
    game = og.ClassificationGame(random_table(seed, 8, 4), 3 + seed % 4, noise=int(seed % 5 == 4))
    learner = og.make_player(Forgetful(5 + 20 * (seed % 3)), game, "learner")
    truth, uppers = exhaustive.alone(game, learner, None, None), []
    for budget in (1000, 5000, 30_000, None):
        found = by_rounds_left.alone(game, learner, budget, None)
        assert truth.exact and found.lower <= truth.score <= found.upper
        uppers.append(found.upper)
    assert found.exact and og.play(game, learner, found.transcript).score == truth.score
    assert uppers == sorted(uppers, reverse=True)


def test_it_settles_a_game_that_the_exhaustive_search_cannot_and_tightens_a_longer_one():
    game, budget = og.ClassificationGame("thresholds:4", 8), 400_000
    learner = og.make_player(Forgetful(1000), game, "learner")
    assert exhaustive.alone(game, learner, budget, None).upper == 8
    found = og.worst_case(game, learner, budget=budget)
    assert found.exact and found.method == "search pruned by the rounds left"
    assert og.attack(game.replace(horizon=12), Forgetful(1000), budget).upper < 12
