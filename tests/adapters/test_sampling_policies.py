"""SB3 models of a pure game, which play their action probabilities in mixed and sampled mode."""

import functools
import itertools

import gymnasium
import numpy as np
import pytest
import torch
from pytest import approx
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import online_games as og
from online_agents import compare

GAME = og.ClassificationGame("thresholds:3", horizon=3)
EXPERTS = og.ExpertsGame(3, 2, "pure", "binary")


def env_of(game, opponent="mixture", **options):
    kind = "Experts" if isinstance(game, og.ExpertsGame) else "Classification"
    return gymnasium.make(f"OnlineGames/{kind}Learner-v0", **game.settings(), opponent=opponent, **options)


def model_of(algorithm, env):
    """Its weights are large and random, so that its probabilities depend on all that it sees."""
    recurrent = {"lstm_hidden_size": 8} if algorithm is RecurrentPPO else {}
    model = algorithm("MlpLstmPolicy" if recurrent else "MlpPolicy", env, policy_kwargs={"net_arch": [8], **recurrent})
    generator = torch.Generator().manual_seed(0)
    for weights in model.policy.parameters():
        weights.data = torch.randn(weights.shape, generator=generator) * 0.7
    return model


def sequences(game):
    if isinstance(game, og.ExpertsGame):
        losses = itertools.product(itertools.product((0, 1), repeat=game.n_experts), repeat=game.horizon)
        return [og.replay(np.array(each)) for each in losses]
    table, asked = game.hypotheses.table, itertools.product(range(game.hypotheses.n_points), repeat=game.horizon)
    labelled = {tuple((x, int(row[x])) for x in points) for points in asked for row in table}
    return [og.replay(np.array(each), game.hypotheses) for each in sorted(labelled)]


def naive_expectation(model, game, sequence):
    """Sums over every way in which the draws may fall in the pure env, by the likelihoods that PPO trains with."""
    env, total = env_of(game, sequence), 0
    for actions in itertools.product(range(env.action_space.n), repeat=game.horizon):
        seen, rewards = [env.reset()[0]], 0
        for action in actions:
            observation, reward, *_ = env.step(action)
            seen, rewards = [*seen, observation], rewards + reward
        arguments = [torch.as_tensor(np.array(seen[:-1])), torch.as_tensor(actions)]
        if isinstance(model, RecurrentPPO):
            zeros = (torch.zeros(1, 1, 8),) * 2
            arguments += [type(model._last_lstm_states)(zeros, zeros), torch.zeros(game.horizon)]
        total -= rewards * model.policy.evaluate_actions(*arguments)[1].sum().exp().item()
    return total


def plain_loop(model, game, sequence, runs=3000, normalise=lambda seen: seen, masks=None, **options):
    """The mean score of `predict(deterministic=False)` in the pure env, and four of its standard errors."""
    kind = "Experts" if isinstance(game, og.ExpertsGame) else "Classification"
    envs = gymnasium.make_vec(f"OnlineGames/{kind}Learner-v0", runs, **game.settings(), opponent=sequence, **options)
    seen, state, scores = envs.reset(seed=0)[0], None, np.zeros(runs)
    extra = {} if masks is None else {"action_masks": np.tile(masks, (runs, 1))}
    torch.manual_seed(0)
    for _ in range(game.horizon):
        actions, state = model.predict(normalise(seen), state, deterministic=False, **extra)
        seen, rewards, *_ = envs.step(actions)
        scores -= rewards
    return approx(scores.mean(), abs=4 * scores.std() / runs**0.5)


@pytest.mark.parametrize(
    ("algorithm", "game"), [(PPO, GAME.replace(horizon=2)), (RecurrentPPO, GAME.replace(horizon=2)), (A2C, EXPERTS)]
)
def test_the_worst_case_is_that_of_a_naive_sum_over_all_draws(algorithm, game):
    model = model_of(algorithm, env_of(game))
    worst = og.worst_case(game.replace(mode="mixed"), model)
    expected = max(naive_expectation(model, game, sequence) for sequence in sequences(game))
    assert worst.exact and worst.score == approx(expected, abs=1e-5)


@pytest.mark.parametrize("algorithm", [PPO, A2C, MaskablePPO, RecurrentPPO])
@pytest.mark.parametrize("game", [GAME, EXPERTS.replace(horizon=3)], ids=str)
def test_the_expectation_is_the_mean_of_a_plain_loop(algorithm, game):
    model = model_of(algorithm, env_of(game))
    worst = og.worst_case(game.replace(mode="mixed"), model)
    assert worst.score == plain_loop(model, game, worst.transcript)
    sampled = game.replace(mode="sampled")
    for grade in (og.attack(sampled, model), compare(sampled, {"mine": model}, []).grade("mine")):
        assert grade.exact and grade.score == approx(worst.score, abs=1e-5)


def test_masks_and_normalisation_hold():
    masks = np.array([True, False, True])
    model = model_of(MaskablePPO, ActionMasker(env_of(EXPERTS), lambda env: masks))
    worst = og.worst_case(EXPERTS.replace(mode="mixed"), model)
    assert not worst.transcript.weights[:, 1].any()
    assert worst.score == plain_loop(model, EXPERTS, worst.transcript, masks=masks)
    env = VecNormalize(DummyVecEnv([lambda: env_of(GAME)]))
    env.obs_rms.update(np.random.default_rng(0).random((9, *env.observation_space.shape)))
    model = model_of(PPO, env)
    worst = og.worst_case(GAME.replace(mode="mixed"), model)
    assert worst.score == plain_loop(model, GAME, worst.transcript, normalise=env.normalize_obs)


@pytest.mark.parametrize("observation", ["history", "sequence", "sides"])
def test_a_model_that_sees_its_own_draws_is_a_random_learner(observation):
    model, mixed = model_of(PPO, env_of(GAME, observation=observation)), GAME.replace(mode="mixed")
    found = og.attack(mixed, model, budget=100_000)
    assert found.of_random_learner and not found.exact
    with pytest.raises(og.InputError, match="its own earlier moves"):
        og.worst_case(mixed, model)
    sequence = og.replay([[1, 1], [0, 1], [2, 0]], GAME.hypotheses)
    expected = plain_loop(model, GAME, sequence, observation=observation)
    for game in (mixed, GAME.replace(mode="sampled")):
        result = compare(game, [model], [sequence], episodes=50_000, search=False)
        assert result.to_frame("episodes")["score"].mean() == expected


def test_refusals_point_to_the_mixed_game():
    model, mixed = model_of(PPO, env_of(GAME)), GAME.replace(mode="mixed")
    drawing = functools.partial(model.predict, deterministic=False)
    for learner in (drawing, lambda seen: drawing(seen)[0]):
        with pytest.raises(og.InputError, match=r"exact\s+expectation"):
            og.worst_case(GAME, learner)

    class Greedy(PPO):
        def predict(self, observation, *arguments, **options):
            return super().predict(observation, deterministic=True)

    with pytest.raises(og.InputError, match="its own `predict`"):
        og.worst_case(mixed, model_of(Greedy, env_of(GAME)))
    with pytest.raises(og.InputError, match="action_space is Discrete"):
        og.worst_case(mixed, DQN("MlpPolicy", env_of(GAME), buffer_size=10))
    with pytest.raises(og.InputError, match="observation_space"):
        og.worst_case(og.ClassificationGame("thresholds:5", mode="mixed"), model)
