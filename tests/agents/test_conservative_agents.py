"""Agents on the "sides" and "history" observations: their grades against plain enumeration, and their training."""

import json
import shutil

import numpy as np
import pytest
import torch
from stable_baselines3 import PPO

import online_agents
import online_games as og
from catalogue import ROOT
from online_agents.agent import Agent
from online_agents.networks.policies import NETWORKS
from online_agents.random_classes import held_out_classes
from online_agents.training.learners import best_response, solver_labels
from online_agents.training.learners import generalist as generalist_learner
from online_games.core.rounds import State
from online_games.core.spaces.encoding import Encoding

LEARNER = "OnlineGames/ClassificationLearner-v0"
STORED = ROOT / "tests" / "golden" / "format-2" / "history-run"


def wild_agent(game, network, seed):
    """Its weights are large and random, so it is far from any sensible learner."""
    encoding = Encoding(game, "learner", NETWORKS[network].observations[0])
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        policy = NETWORKS[network].policy(encoding.observation_space, encoding.actions.space, lambda _: 0)
        return Agent(encoding, network, {key: torch.randn_like(value) for key, value in policy.state_dict().items()})


def enumerated_worst_case(game, observation, predict):
    """Every sequence of points and labels, with nothing merged or pruned, shown as the environment shows them."""
    observer, n_moves = Encoding(game, "learner", observation).observer, 2 * game.hypotheses.n_points
    state, memory, mistakes = game.start(), observer.start(1), np.zeros(1)
    for number in range(game.horizon):
        rows, moves = np.divmod(np.arange(len(mistakes) * n_moves), n_moves)
        before, memory = State(number, state.position[rows]), (memory[0][rows],)
        predictions = predict(observer.observe(before, moves // 2, memory))[0].astype(float)
        state, played = game.step(before, moves // 2, predictions, moves % 2)
        legal = ~played.overruled
        memory = (observer.remember(before, played, memory)[0][legal],)
        state, mistakes = State(state.round, state.position[legal]), (mistakes[rows] + played.gains)[legal]
    return mistakes.max()


def test_the_pruned_search_is_exact_for_any_weights_of_the_sides_network():
    rng, gaps = np.random.default_rng(0), set()
    for seed in range(12):
        game = og.ClassificationGame(rng.random((14, 5)) < 0.3, horizon=4)
        agent = wild_agent(game, "sides", seed)
        worst = og.worst_case(game, agent).score
        assert worst == enumerated_worst_case(game, "sides", agent.predict) <= np.log2(len(game.hypotheses))
        gaps.add(worst - og.littlestone_dimension(game.hypotheses))
    assert gaps == {0, 1}  # so the weights mattered


def test_a_history_agent_is_the_same_conservative_learner_through_predict():
    stored = online_agents.load_agent(STORED)
    for spec in ("thresholds:4", "intervals:4"):
        game = og.ClassificationGame(spec, horizon=5)
        agent = stored.for_game(game)
        assert og.worst_case(game, agent).score == enumerated_worst_case(game, "history", agent.predict)


@pytest.mark.parametrize("network", ["sides", "mistake-attention"])
def test_predict_and_the_player_make_the_same_moves(network):
    game = og.ClassificationGame("intervals:9", horizon=20)
    agent = wild_agent(game, network, 1)
    env = online_agents.make_vec_env(LEARNER, 1, **game.settings(), observation=agent.observation)
    for seed in range(4):
        played = og.play(game, agent, "random", seed=seed)
        env.set_opponent(played)
        observations, predictions = env.reset(), []
        for _ in range(game.horizon):
            predictions.append(agent.predict(observations)[0][0])
            observations = env.step(np.array(predictions[-1:]))[0]
        assert predictions == played.predictions.tolist()
        assert played.learner == "conservative(agent)"


@pytest.mark.parametrize("policy", ["MlpPolicy", online_agents.HistoryPolicy])
@pytest.mark.slow
def test_a_users_model_on_histories_is_graded_exactly(policy):
    game = og.ClassificationGame("thresholds:3", horizon=4)
    env = online_agents.make_vec_env(LEARNER, 16, **game.settings(), observation="history")
    model = PPO(policy, env, n_steps=16, learning_rate=3e-3, gamma=0, seed=0).learn(2000)
    worst = enumerated_worst_case(game, "history", lambda seen: model.predict(seen, deterministic=True))
    assert og.worst_case(game, model).score == worst
    found = og.attack(game, model)
    assert (found.score, found.exact) == (worst, True)
    assert online_agents.compare(game, [model], episodes=2).to_dict()["players"][0]["worst_case"] == worst


def test_a_history_learner_reaches_ldim_and_is_stored_as_conservative(tmp_path):
    game = og.ClassificationGame("intervals:6")
    fields = online_agents.train(game, "learner", observation="history", out=tmp_path).to_dict()
    assert (fields["score"], fields["score_exact"], fields["conservative"]) == (4, True, True)
    assert fields["beside"]["untrained network"] > 4
    assert json.loads((tmp_path / "agent.json").read_text())["format_version"] == 4
    assert og.worst_case(game.replace(horizon=40), f"trained:{tmp_path}").score == 4
    compared = online_agents.compare(game, [f"trained:{tmp_path}", "soa"], episodes=2)
    assert [player["conservative"] for player in compared.to_dict()["players"]] == [True, False]
    assert "is conservative" in str(compared)
    with pytest.raises(og.InputError, match="1 features, and these have 2"):
        og.play(og.ClassificationGame("rectangles:2"), f"trained:{tmp_path}", "random")


def test_a_stored_history_run_opens_and_resumes(tmp_path):
    run = shutil.copytree(STORED, tmp_path / "run")
    agent, stored = online_agents.load_agent(run), json.loads((run / "agent.json").read_text())
    assert og.worst_case(agent.game, agent).score == stored["score"] == 2
    resumed = online_agents.train(agent.game, "learner", out=run, resume=True).to_dict()
    assert (resumed["score"], resumed["steps"], resumed["regimen"]) == (2, stored["steps"], "taught")


def test_a_class_past_the_full_search_gets_a_conservative_learner_with_an_exact_grade(monkeypatch):
    monkeypatch.setattr(best_response, "SEARCH_BUDGET", 1000)
    run = online_agents.train(og.ClassificationGame("intervals:11"), "learner")
    assert (run.score, run.agent.network, run.agent.conservative) == (5, "sides", True)
    assert run.to_dict()["beside"]["halving"] == 6


def test_the_teacher_leaves_out_what_it_cannot_solve_in_time():
    hypotheses = og.hypothesis_class("random:300,20,seed=7")
    spaces, points = og.ClassificationGame(hypotheses).start(20).position, np.arange(20)
    assert (solver_labels.side_dimensions(hypotheses, spaces, points, budget=1) == solver_labels.UNKNOWN).all()
    table = hypotheses.table
    expected = [[og.littlestone_dimension(table[table[:, x] == y]) for y in (0, 1)] for x in points]
    assert solver_labels.side_dimensions(hypotheses, spaces, points).tolist() == expected


@pytest.mark.parametrize(
    ("settings", "options"), [({"noise": 1}, {}), ({"mode": "mixed"}, {}), ({}, {"opponent": "random"})]
)
def test_other_games_train_a_history_learner_that_sees_every_example(settings, options):
    game = og.ClassificationGame("thresholds:2", horizon=3, **settings)
    run = online_agents.train(game, "learner", observation="history", steps=1, **options)
    assert (run.agent.network, run.agent.conservative) == ("attention", False)
    assert run.score == pytest.approx(og.worst_case(game, run.agent).score)


def test_hard_classes_are_those_on_which_conservative_halving_passes_ldim():
    classes = generalist_learner.held_out("validation", 2)
    assert [held.is_hard for held in classes] == [False, False, True, True]
    for held in classes:
        game = held.game.replace(horizon=30)
        assert og.worst_case(game, og.conservative("halving")).score == held.halving
        assert og.littlestone_dimension(game.hypotheses) == held.dimension


def test_the_generalist_learner_trains_on_many_classes_and_resumes(monkeypatch, tmp_path):
    for name, value in {"_TEST_CLASSES": 1, "_VALIDATION_CLASSES": 1, "_UPDATES": 20}.items():
        monkeypatch.setattr(generalist_learner, name, value)
    first = online_agents.train_generalist_learner(out=tmp_path, steps=1)
    second = online_agents.train_generalist_learner(out=tmp_path, steps=1025, resume=True)
    assert [steps for steps, _ in second.curve] == [0, 1024, 2048]
    assert not torch.equal(*(run.agent.weights["mlp_extractor.head.weight"] for run in (first, second)))
    classes = generalist_learner.held_out("learner test", 1)
    assert second.score == sum(og.worst_case(held.game, second.agent).score == held.dimension for held in classes)


def test_the_shipped_generalist_learner_beats_halving_and_is_conservative_already():
    game, spec = og.ClassificationGame("rectangles:6"), "trained:generalist-learner"
    assert [og.worst_case(game, learner).score for learner in (spec, og.conservative(spec), "halving")] == [7, 7, 8]
    with pytest.raises(og.InputError, match="'sides' observation"):
        og.play(game.replace(noise=1), spec, "random")


def test_the_held_out_streams_share_no_class():
    streams = "test", "validation", "learner test", "adversary test"
    assert len({drawn.digest for stream in streams for drawn in held_out_classes(stream, 10)}) == 40


@pytest.mark.slow
def test_the_shipped_generalist_learner_earns_its_recorded_score():
    agent = online_agents.load_agent("generalist-learner")
    found = generalist_learner.count_classes(generalist_learner.held_out("learner test", 100), agent)
    stored = json.loads((online_agents.store.SHIPPED / "generalist-learner" / "agent.json").read_text())
    assert found.at_ldim == stored["score"]
    assert found.hard_at_ldim >= 67 and found.worse_than_halving <= 4
