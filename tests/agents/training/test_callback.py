"""GradeCallback, with each family of Stable-Baselines3's algorithms and VecEnvs."""

import random

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO, SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecNormalize

import online_agents
import online_games as og
from catalogue import ROOT, python
from online_agents import GradeCallback

LEARNER, ADVERSARY = (f"online_games:OnlineGames/Classification{role}-v0" for role in ("Learner", "Adversary"))
SETTINGS = {"hypotheses": "thresholds:3", "horizon": 4}
GAME = og.ClassificationGame(**SETTINGS)
SHORT = {"n_steps": 8, "batch_size": 16, "n_epochs": 2, "learning_rate": 0.02, "seed": 0}


def native(name=LEARNER, **settings):
    return online_agents.make_vec_env(name, 2, **SETTINGS | settings)


def test_it_logs_exact_grades_and_keeps_the_best_model_with_its_statistics(tmp_path):
    model = PPO("MlpPolicy", VecNormalize(native()), **SHORT)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    callback = GradeCallback(GAME, every=50, save_path=tmp_path / "best")
    model.learn(160, callback)
    model.logger.close()
    scores = [grading.score for grading in callback.history]
    assert [grading.steps for grading in callback.history] == [0, 50, 100, 150, 160]
    assert all(grading.exact for grading in callback.history) and len(set(scores)) > 1
    logged = np.genfromtxt(tmp_path / "progress.csv", delimiter=",", names=True)["gradescore"]
    assert logged[~np.isnan(logged)].tolist() == scores
    assert og.worst_case(GAME, model).score == scores[-1]
    env = VecNormalize.load(tmp_path / "best" / "vec_normalize.pkl", native())
    for best in (callback.best_model, PPO.load(tmp_path / "best" / "best_model.zip", env=env)):
        hardest = callback.best.transcript
        assert og.worst_case(GAME, best).score == callback.best.score
        assert og.play(GAME, best, hardest).predictions.tolist() == hardest.predictions.tolist()
    assert callback.best.score == min(scores)


def test_a_run_is_the_same_without_it():
    def run(callback):
        model = DQN("MlpPolicy", native(), learning_starts=10, seed=0).learn(60, callback)
        weights = torch.cat([weight.flatten() for weight in model.policy.parameters()]).tolist()
        return weights, random.random(), np.random.random(), torch.rand(1).item()

    assert run(GradeCallback(GAME, every=20)) == run(None)


def test_a_grade_on_a_grid_of_losses_is_labelled_a_bound():
    env = online_agents.make_vec_env("OnlineGames/ExpertsLearner-v0", n_experts=2, horizon=3)
    callback = GradeCallback(env.game, refresh_opponent=True, budget=20_000)
    model = SAC("MlpPolicy", env, learning_starts=9, buffer_size=50, policy_kwargs={"net_arch": [8]}, seed=0)
    model.learn(12, callback)
    last = callback.history[-1]
    assert not last.exact and last.method.startswith("lower bound")
    assert og.worst_case(env.game, model).score <= last.score == last.transcript.score < last.upper


@pytest.mark.parametrize("is_random", [False, True])
def test_an_adversary_is_graded_against_its_envs_opponent(is_random):
    opponent = og.simple_learner(lambda position: int(position.rng.integers(2))) if is_random else "perceptron"
    model = MaskablePPO("MlpPolicy", native(ADVERSARY, opponent=opponent, observation="opponent"), **SHORT)
    callback = GradeCallback(GAME, every=16)
    model.learn(32, callback)
    assert callback.best.score == max(grading.score for grading in callback.history)
    assert callback.best.exact != is_random == callback.best.method.startswith("estimate")
    assert callback.history[-1].transcript.score == og.play(GAME, opponent, model).score


@pytest.mark.parametrize("kind", [None, DummyVecEnv, pytest.param(SubprocVecEnv, marks=pytest.mark.slow)])
def test_the_newest_attack_becomes_the_opponent(kind, monkeypatch):
    monkeypatch.setattr(
        "online_agents.training.learners.best_response_env._EXPLORATION", 0
    )  # which a subprocess does not see
    settings = SETTINGS | {"opponent": "random"}
    env = make_vec_env(LEARNER, 1, env_kwargs=settings, vec_env_cls=kind) if kind else native(opponent="random")
    model, callback = PPO("MlpPolicy", env, **SHORT | {"batch_size": 8}), GradeCallback(GAME, 8, refresh_opponent=True)
    model.learn(16, callback)
    seen, scores = env.reset(), []
    for _ in range(40 * GAME.horizon):
        seen, _, ended, infos = env.step(model.predict(seen, deterministic=True)[0])
        scores += [infos[0]["score"]] if ended[0] else []
    env.close()
    assert (np.median if kind is SubprocVecEnv else min)(scores) == max(scores) == callback.history[-1].score


def test_a_recurrent_learner_meets_its_hardest_sequence():
    env = native(opponent="random")
    model = RecurrentPPO("MlpLstmPolicy", env, **SHORT, policy_kwargs={"lstm_hidden_size": 4})
    callback = GradeCallback(GAME, refresh_opponent=True)
    model.learn(16, callback)
    games = [og.play(GAME, model, env.seat.next_opponent, seed) for seed in range(12)]
    assert 2 < sum(game.instances.tolist() == callback.history[-1].transcript.instances.tolist() for game in games) < 12


@pytest.mark.parametrize(
    ("make_env", "message"),
    [
        (lambda: gymnasium.make("CartPole-v1"), "one of the OnlineGames envs"),
        (lambda: native(ADVERSARY), "this model is an adversary"),
        (lambda: native(horizon=5), "the game that is graded"),
    ],
)
def test_what_cannot_work_is_refused_at_the_start(make_env, message):
    with pytest.raises(og.InputError, match=message):
        PPO("MlpPolicy", make_env(), **SHORT | {"batch_size": 8}).learn(16, GradeCallback(GAME, refresh_opponent=True))


@pytest.mark.slow
def test_dqn_reaches_soas_worst_case(tmp_path):
    assert python(ROOT / "examples" / "graded_dqn.py", cwd=tmp_path).stdout.endswith("dqn 3\nsoa 3\nhalving 4\n")


class Doubtful(og.Learner, built_in=True):
    def act(self, game, state, instances, memory, rng):
        return np.zeros(len(instances)), memory

    def caveat(self, game):
        return "it may differ from the model"


def test_an_adversary_is_graded_against_an_opponent_with_a_caveat():
    callback = GradeCallback(GAME)
    model = PPO("MlpPolicy", native(ADVERSARY, opponent=Doubtful()), **SHORT).learn(16, callback)
    assert not callback.history[-1].exact and callback.history[-1].score == og.play(GAME, Doubtful(), model).score
