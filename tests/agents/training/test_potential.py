"""The potential network, its training, and the attacks that look inside torch learners."""

import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from pytest import approx
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.vec_env import VecNormalize

import online_games as og
from online_agents import compare, load_agent, make_vec_env, train
from online_agents.attacks.gradient_ascent import ascend, random_starts, regrets_of
from online_agents.attacks.networks import attack_network, replayed
from online_agents.attacks.potential_search import guided_beam, hardest_losses, tensor
from online_agents.attacks.torch_learners import weigher_of
from online_agents.networks.potential import Potential
from online_agents.training.learners.potential_fit import Pool, PotentialFit
from online_games.core.records.grades import Grade

GAME = og.ExpertsGame(3, 6)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    directory = tmp_path_factory.mktemp("potential")
    return train(GAME, "learner", steps=100_000, out=directory), directory


@pytest.fixture
def potential(saved):
    return saved[0].agent.layers[1]


def positions(n_experts, count=50):
    return Pool(n_experts, 6, False).random_positions(count, np.random.default_rng(0))


def every_loss(n_experts):
    return tensor(np.array(list(itertools.product((0, 1), repeat=n_experts))))


def test_training_goes_from_worse_than_tuned_mwu_to_better(saved):
    run, tuned = saved[0], og.worst_case(GAME, "mwu:learning_rate=tuned").score
    assert run.curve[0][1] > tuned
    assert run.score == approx(og.worst_case(GAME, run.agent).score)
    assert og.minimax_value(GAME) <= run.score <= run.hardest.score < tuned


def test_a_run_is_stored_in_format_2_with_an_sb3_model(saved):
    run, directory = saved
    assert json.loads((directory / "agent.json").read_text())["format_version"] == 4
    for player in (load_agent(directory), PPO.load(directory / "sb3_model.zip")):
        assert og.worst_case(GAME, player).score == approx(run.score, abs=1e-5)


def test_an_interrupted_run_resumes_with_its_optimizer(tmp_path, monkeypatch):
    update, optimizer_steps = PotentialFit.update, []

    def interrupted(fit, number, progress):
        update(fit, number, progress)
        optimizer_steps.append(int(fit.optimizer.state[fit.potential.head.weight]["step"]))
        if len(optimizer_steps) == 12:
            raise KeyboardInterrupt

    monkeypatch.setattr(PotentialFit, "update", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(GAME, "learner", steps=5000, out=tmp_path)
    first = json.loads((tmp_path / "agent.json").read_text())["score_bounds"][0]
    assert first <= og.worst_case(GAME, f"trained:{tmp_path}", loss_levels=5).score + 0.05
    assert train(GAME, "learner", out=tmp_path, resume=True).score < first
    assert optimizer_steps == list(range(1, len(optimizer_steps) + 1))


@pytest.mark.parametrize(
    ("game", "options", "network"),
    [
        (og.ExpertsGame(1, 3), {}, "potential"),
        (og.ExpertsGame(2, 1, mode="sampled", losses="binary"), {}, "potential"),
        (og.ExpertsGame(2, 3, mode="pure"), {}, "experts"),
        (og.ExpertsGame(2, 3), {"opponent": "cover"}, "experts"),
        (og.ExpertsGame(2, 3), {"network": "experts"}, "experts"),
    ],
)
def test_the_default_network(game, options, network):
    assert train(game, "learner", steps=1, **options).agent.network == network


@pytest.mark.parametrize("game", [og.ExpertsGame(2, 3, mode="pure"), og.ExpertsGame(2000, 3)])
def test_a_game_that_the_network_cannot_train_on_is_refused(game):
    with pytest.raises(og.InputError, match="`potential` network"):
        train(game, "learner", network="potential")


def test_the_weights_do_not_depend_on_the_size_of_the_batch():
    agent = train(GAME, "learner", steps=3000).agent
    seen = np.random.default_rng(0).random((100, 5)) / 2
    seen[:, 0], seen[:, -1] = 0, 1 / 6
    assert agent.predict(seen)[0] == approx(np.array([agent.predict(row)[0] for row in seen]), abs=1e-7)


def test_without_its_correction_the_weights_are_the_potentials_slope(potential):
    bare = Potential()
    bare.load_state_dict({key: value * ("correction" not in key) for key, value in potential.state_dict().items()})
    gaps, left = positions(5)
    slope = -torch.autograd.grad(bare.value(gaps.requires_grad_(), left + 0.5).sum(), gaps)[0].clamp(max=0)
    assert torch.allclose(bare.weights(gaps, left + 1), slope / slope.sum(dim=1, keepdim=True), atol=1e-4)


@torch.no_grad()
def test_the_shortcut_for_whole_losses_agrees_with_playing_them(potential):
    (gaps, left), losses = positions(4), every_loss(4)
    assert (left == 1).any()
    quick = potential.values_after(gaps, left, losses.expand(len(gaps), -1, -1))
    for column, loss in enumerate(losses):
        least = (gaps + loss).amin(dim=1)
        played = potential.value(gaps + loss - least[:, None], left - 1) - least
        assert torch.allclose(quick[:, column], played, atol=1e-4)


@torch.no_grad()
def test_the_search_of_a_round_comes_close_to_trying_every_loss():
    potential = load_agent("many-experts-learner").layers[1]
    gaps, left = positions(9)
    weights = potential.weights(gaps, left)

    def most(losses):
        return ((losses * weights[:, None]).sum(dim=2) + potential.values_after(gaps, left, losses)).amax(dim=1)

    found = hardest_losses(potential, gaps, left, weights, 1, 2, np.random.default_rng(0))
    assert (most(every_loss(9).expand(len(gaps), -1, -1)) - most(found)).mean() < 0.005


def test_a_wide_beam_finds_the_exact_worst_case(saved, potential):
    losses = guided_beam(potential, 3, 6, width=100, keep=1, rng=np.random.default_rng(0))[0]
    learner = og.make_player(saved[0].agent, GAME, "learner")
    assert replayed(GAME, learner, losses, "beam").score == approx(saved[0].score, abs=1e-5)


def test_gradient_ascent_finds_the_fractional_losses_that_hurt_a_sharp_mwu():
    def weigh(gaps, left):
        return (-5 * gaps).softmax(dim=1)

    game, starts = og.ExpertsGame(2, 10), random_starts(16, 10, 2, np.random.default_rng(0))
    on_whole_losses = og.worst_case(game, "mwu:learning_rate=5").score
    assert ascend(weigh, starts, 60, 0.1)[1].max() > on_whole_losses + 0.3
    losses, regrets = ascend(weigh, starts, 60, 0.1, binary=True)
    assert np.isin(losses, (0, 1)).all() and regrets.max() <= on_whole_losses + 1e-5


def sb3_model(algorithm, normalised):
    env = make_vec_env("OnlineGames/ExpertsLearner-v0", 1, 0, n_experts=3, horizon=6)
    if normalised:
        env = VecNormalize(env)
        env.obs_rms.update(np.random.default_rng(0).random((9, 5)) / 4)
    return algorithm("MlpPolicy", env, seed=0, **({"buffer_size": 10} if algorithm is SAC else {}))


@pytest.mark.parametrize(
    "make",
    [
        lambda: "trained:experts-learner",
        lambda: sb3_model(PPO, normalised=True),
        lambda: sb3_model(SAC, normalised=False),
    ],
)
def test_the_differentiable_copy_of_a_learner_suffers_the_learners_regret(make):
    learner = og.make_player(make(), GAME, "learner")
    losses = random_starts(2, 6, 3, np.random.default_rng(0))
    expected = [replayed(GAME, learner, sequence, "test").score for sequence in losses]
    assert regrets_of(weigher_of(learner), tensor(losses)).tolist() == approx(expected, abs=1e-5)


def test_an_attack_raises_a_bound_by_a_real_game_and_leaves_the_model_alone():
    model = sb3_model(SAC, normalised=False)
    learner = og.make_player(model, GAME, "learner")
    grade, hardest = attack_network(GAME, learner, Grade(0, 6, "nothing"), 100_000, seed=0)
    assert (grade.method, grade.transcript) == ("gradient ascent", hardest)
    assert grade.lower == approx(og.play(GAME, model, hardest).score)
    assert grade.lower > og.worst_case(GAME, model).score - 0.05
    assert all(parameter.grad is None for parameter in model.policy.parameters())


def test_a_network_without_gradients_keeps_its_grade():
    model, grade = sb3_model(PPO, normalised=False), Grade(0, 6, "nothing")
    model.policy.features_extractor.register_forward_hook(lambda _, __, output: torch.tensor(output.numpy()))
    assert attack_network(GAME, og.make_player(model, GAME, "learner"), grade, None, seed=0)[0] == grade


def test_compare_attacks_torch_learners_alone():
    game = og.ExpertsGame(8, 12)
    learners = ["trained:experts-learner", "mwu", lambda seen: np.zeros((len(seen), 8))]
    players = compare(game, learners, episodes=2, budget=200_000).to_dict()["players"]
    assert ["gradient ascent" in player["attacks"] for player in players] == [True, False, False]
    assert players[0]["worst_case_bounds"][0] >= players[0]["attacks"]["gradient ascent"] - 1e-6


def test_compare_imports_no_torch_for_other_learners():
    program = """
import sys, online_games as og, online_agents
online_agents.compare(og.ExpertsGame(2, 3), ["mwu", lambda seen: seen[:, :2]], episodes=2)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("n_experts", "horizon"), [(2, 10), (8, 30)])
def test_the_shipped_learner_beats_tuned_mwu_under_attack(n_experts, horizon):
    learners = ["trained:many-experts-learner", "mwu:learning_rate=tuned"]
    players = compare(og.ExpertsGame(n_experts, horizon), learners, [], budget=300_000).to_dict()["players"]
    learned, tuned = (max([player["worst_case_bounds"][0], *player["attacks"].values()]) for player in players)
    assert learned < 0.95 * tuned
