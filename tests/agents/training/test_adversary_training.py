"""`train adversary` against learners with memory, and what it reports against any learner."""

import json
import re
import shutil

import gymnasium
import numpy as np
import pytest

import online_agents
import online_games as og
from catalogue import ROOT, python
from learner_rules import LastLabel, LastLabelInDict, MarginPerceptron
from online_agents.training.adversaries.cloning import play_episodes
from online_games.classification.observations.geometry import Geometry
from online_games.core.spaces.encoding import Encoding

GAME = og.ClassificationGame("conjunctions:3", 60)


@pytest.mark.slow
def test_it_forces_perceptrons_worst_case_and_is_stored(cli, tmp_path):
    run = cli("train adversary --hypotheses conjunctions:3 --horizon 60 --opponent perceptron --out run --json")
    assert (run["score"], run["optimum"], run["observation"]) == (37, 37, "rivals")
    assert run["beside"]["attack"] == 37 and run["beside"]["untrained network"] == run["curve"][0][1] < 30
    assert json.loads((tmp_path / "run" / "agent.json").read_text())["format_version"] == 4
    assert og.play(GAME.replace(horizon=90), "perceptron", "trained:run").score == 37
    with pytest.raises(og.InputError, match="no learner that it can ask"):
        gymnasium.make("OnlineGames/ClassificationLearner-v0", hypotheses="conjunctions:3", opponent="trained:run")


@pytest.mark.slow
def test_an_idle_horizon_costs_no_steps():
    games = (og.ClassificationGame("conjunctions:4", horizon) for horizon in (100, 200))
    short, long = (online_agents.train(game, "adversary", "perceptron", steps=1000, budget=1) for game in games)
    assert [steps for steps, _ in short.curve] == [steps for steps, _ in long.curve] and len(short.curve) > 2
    assert short.hardest.score >= short.score > short.curve[0][1]


@pytest.mark.parametrize(("learner", "network", "bits"), [(MarginPerceptron, None, 3), ("perceptron", "opponent", 4)])
@pytest.mark.slow
def test_the_agent_and_the_hardest_sequence_each_force_their_own_score(learner, network, bits, tmp_path):
    game = og.ClassificationGame(f"conjunctions:{bits}", 100)
    run = online_agents.train(game, "adversary", learner, steps=400, budget=300_000, network=network, out=tmp_path)
    assert og.play(game, learner, f"trained:{tmp_path}").score == run.score == max(score for _, score in run.curve)
    assert og.play(game, learner, run.hardest).score == run.hardest.score > run.score
    assert run.hardest.score == max(run.to_dict()["beside"].values()) >= 37


def test_every_report_gives_the_agent_and_the_hardest_sequence_apart(cli):
    command = "train adversary --hypotheses conjunctions:3 --horizon 60 --opponent perceptron"
    command += " --network opponent --steps 1"
    run = online_agents.train(GAME, "adversary", "perceptron", steps=1, network="opponent")
    own = og.play(GAME, "perceptron", run.agent).score
    assert own < 37 and f"agent {own:g}, hardest 37," in repr(run) and set(run.to_frame()["hardest_score"]) == {37}
    lines = {line.get_label(): line.get_ydata()[-1] for line in run.plot().axes[0].lines}
    assert (lines["agent, best so far"], lines["hardest sequence: 37"]) == (own, 37)
    fields = cli(f"{command} --json")
    assert fields["agent"]["score"] == fields["score"] == own
    assert fields["hardest"]["score"] == fields["hardest_score"] == 37
    header, row = (re.split(r"  +", line) for line in cli(command).split("\n")[:2])
    assert header[3:5] == ["agent", "hardest"] and row[3:5] == [f"{own:g}", "37"]


def test_a_network_with_weights_for_each_point_learns_nothing_from_a_search():
    game, options = og.ClassificationGame("conjunctions:4", 100), {"steps": 600, "network": "opponent"}
    searched = online_agents.train(game, "adversary", "perceptron", budget=300_000, **options)
    alone = online_agents.train(game, "adversary", "perceptron", search=False, **options)
    assert all((searched.agent.weights[key] == tensor).all() for key, tensor in alone.agent.weights.items())
    beside = searched.to_dict()["beside"]
    assert beside["best training episode"] == alone.to_dict()["beside"]["best training episode"]
    assert beside["best training episode"] < searched.hardest.score


def test_the_rule_cannot_tell_the_round_or_a_points_number():
    """Without either, it has no key under which to store a sequence."""
    agent = online_agents.train(GAME, "adversary", "perceptron", steps=300, search=False).agent
    rng = np.random.default_rng(0)
    seen, order = rng.random((50, *agent.observation_space.shape), np.float32), rng.permutation(8)
    moved = rng.random(seen.shape, np.float32)
    moved[:, : 13 * 8] = seen[:, : 13 * 8].reshape(50, 13, 8)[:, :, order].reshape(50, -1)
    actions, moved_actions = agent.predict(seen)[0], agent.predict(moved)[0]
    assert (2 * order[moved_actions // 2] + moved_actions % 2 == actions).all() and len(set(actions)) > 3


@pytest.mark.slow
def test_a_run_starts_from_an_agent_of_another_class(cli, tmp_path):
    small = online_agents.train(GAME, "adversary", "perceptron", steps=1500, budget=1, out=tmp_path / "small")
    game = og.ClassificationGame("conjunctions:4", 60)
    command = "train adversary --hypotheses conjunctions:4 --horizon 60 --opponent perceptron --steps 1 --no-search"
    run = cli(f"{command} --start trained:small --json")
    assert run["curve"][0][1] == og.play(game, "perceptron", small.agent).score > run["beside"]["untrained network"]
    assert "--start trained:small" in run["command"]
    for options, problem in [
        ({"start": tmp_path / "small", "out": tmp_path / "small", "overwrite": True}, "holds the agent"),
        ({"start": small.agent, "network": "mlp"}, "cannot be another"),
        ({"start": small.agent, "resume": True, "out": tmp_path / "small"}, "a new run"),
        ({"start": "trained:intervals-learner"}, "a trained adversary"),
        ({"start": "trained:mwu-adversary"}, "trained on"),
    ]:
        with pytest.raises(og.InputError, match=problem):
            online_agents.train(game, "adversary", "perceptron", **options)


@pytest.mark.slow
def test_a_rule_learnt_on_three_and_four_bits_carries_over_to_five():
    three, four, five = (og.ClassificationGame(f"conjunctions:{bits}", 400) for bits in (3, 4, 5))
    for seed in range(3):
        start = online_agents.train(three, "adversary", "perceptron", seed=seed).agent
        agent = online_agents.train(four, "adversary", "perceptron", seed=seed, start=start).agent
        assert og.play(five, "perceptron", agent).score >= 100


def test_points_that_a_class_treats_alike_have_the_same_rivalry_and_border():
    """Negating a bit maps the conjunctions to themselves, and so any point to any other."""
    options = {"hypotheses": "conjunctions:5", "opponent": "perceptron", "observation": "rivals"}
    seen = gymnasium.make("OnlineGames/ClassificationAdversary-v0", **options).reset(seed=0)[0]
    blocks = seen[3 * 32 : 5 * 32].reshape(2, 32)
    assert blocks.min() > 0 and np.ptp(blocks, axis=1).max() < 1e-5


def test_the_traits_of_a_small_class_are_worked_out_once(monkeypatch):
    asked, closeness = [], Geometry.closeness
    monkeypatch.setattr(Geometry, "closeness", lambda points, number: asked.append(number) or closeness(points, number))
    options = {"hypotheses": "halfspaces:4", "opponent": "perceptron", "observation": "rivals"}
    env = gymnasium.make("OnlineGames/ClassificationAdversary-v0", **options)
    env.reset(seed=0)
    for action in (1, 11, 21):
        env.step(action)
    assert sorted(asked) == list(range(1882))


def test_the_rivals_observation_never_changes():
    """Stored agents read these numbers."""
    options = {"hypotheses": "conjunctions:2", "opponent": "perceptron", "observation": "rivals"}
    env = gymnasium.make("OnlineGames/ClassificationAdversary-v0", **options)
    env.reset(seed=0)
    for action in (7, 1, 7):  # 11 is positive, 00 is negative, and 11 is then right
        seen = env.step(action)[0]
        assert seen in env.observation_space
    expected = [
        [0, 1, 1, 1],
        [0, 1, 1, 0],
        [-1 / 5, 0, 0, 1 / 5],
        [5 / 6, 1, 1, 1],
        [5 / 6, 1, 1, 1],
        [0.686, 0.98, 1, 0.4],
        [1 / 3, 2 / 3, 2 / 3, 1],
        [0, 1 / 3, 1 / 3, 1 / 2],
        [1 / 3, 2 / 3, 2 / 3, 1],
        [1 / 5, 0, 0, 1 / 3],
        [0, 0, 0, 1 / 5],
        [3 / 4, 0, 0, 1],
    ]
    assert seen[:48].reshape(12, 4) == pytest.approx(np.array(expected), abs=1e-3)


@pytest.mark.parametrize(("learner", "idle_rounds"), [("perceptron", 0), (LastLabel(), 8), (LastLabelInDict(), 8)])
def test_episodes_end_when_they_gain_no_more(learner, idle_rounds):
    rng = np.random.default_rng(0)

    def any_mistake(seen, round):
        return 2 * (seen[:, 8:16] + rng.random((len(seen), 8)) / 2).argmax(axis=1) + 1

    made = og.make_player(learner, GAME, "learner")
    episodes = play_episodes(Encoding(GAME, "adversary", "opponent"), made, any_mistake, 20, rng)
    assert (np.bincount(episodes.games) == episodes.scores + idle_rounds).all() and episodes.scores.min() > 1


@pytest.mark.parametrize("network", [None, "mlp"])
@pytest.mark.slow
def test_the_hardest_sequence_may_be_a_training_episode_and_outlasts_a_resume(network, tmp_path):
    options = {"budget": 1, "out": tmp_path, "network": network, "observation": "opponent"}
    game = GAME.replace(hypotheses="conjunctions:4", horizon=90 if network is None else 30)
    run = online_agents.train(game, "adversary", "perceptron", steps=6000, **options)
    fields, hardest = run.to_dict(), og.Transcript.load(tmp_path / "hardest.json")
    assert hardest.score == max(run.score, *fields["beside"].values()) == fields["optimum_bounds"][0]
    assert og.play(game, "perceptron", hardest).score == hardest.score
    assert fields["beside"]["best training episode"] > fields["beside"]["untrained network"]
    assert json.loads((tmp_path / "agent.json").read_text())["format_version"] == 4
    resumed = online_agents.train(game, "adversary", "perceptron", steps=fields["steps"] + 1, resume=True, **options)
    assert resumed.hardest.score >= hardest.score and resumed.score >= run.score


@pytest.mark.parametrize("rules", [{"noise": 1}, {"noise": "any"}, {"mode": "sampled"}])
@pytest.mark.slow
def test_other_rules_reach_the_exact_worst_case(rules):
    game = og.ClassificationGame("conjunctions:2", 6, **rules)
    run = online_agents.train(game, "adversary", LastLabel(), steps=4000)
    assert run.score == og.worst_case(game, LastLabel()).score


def test_a_learner_without_memory_is_trained_against_as_before():
    game = og.ClassificationGame("intervals:6")
    fields = online_agents.train(game, "adversary", "halving", steps=1).to_dict()
    assert (fields["observation"], fields["network"]) == ("basic", "points")
    assert fields["beside"]["attack"] == og.attack(game, "halving").score
    assert fields["beside"]["untrained network"] == fields["curve"][0][1]


@pytest.mark.slow
def test_the_example_against_a_river_model(tmp_path):
    printed = python(ROOT / "examples" / "attack_river_with_rl.py", cwd=tmp_path).stdout
    chance, untrained, trained = map(int, re.findall(r"forces? (\d+)", printed))
    assert trained >= 35 > max(chance, untrained)


def test_a_run_of_the_method_before_expert_iteration_plays_and_resumes(tmp_path):
    out = shutil.copytree(ROOT / "tests" / "golden" / "format-3" / "opponent-run", tmp_path / "run")
    game, stored = og.ClassificationGame("conjunctions:2", 20), json.loads((out / "agent.json").read_text())
    assert og.play(game, "perceptron", f"trained:{out}").score == stored["score"]
    run = online_agents.train(game, "adversary", "perceptron", out=out, resume=True, steps=1000, budget=1)
    assert run.agent.network == "opponent" and run.score == 12 and run.to_dict()["steps"] > stored["steps"]


@pytest.mark.slow
def test_a_stored_agent_with_exceptions_plays_its_sequence_and_training_takes_up_its_rule(cli, tmp_path):
    out = shutil.copytree(ROOT / "tests" / "golden" / "format-3" / "exceptions-run", tmp_path / "run")
    game, hardest = og.ClassificationGame("conjunctions:5", 150), og.Transcript.load(out / "hardest.json")
    played = og.play(game, "perceptron", f"trained:{out}")
    assert played.score == hardest.score == 150 and np.array_equal(played.instances, hardest.instances)
    started = online_agents.train(game, "adversary", "perceptron", start=out, steps=1, search=False)
    resumed = cli("train adversary --resume --out run --no-search --json")
    assert started.curve[0][1] == resumed["curve"][-1][1] == 68  # in the release, with its exceptions off
    assert resumed["score"] == og.play(game, "perceptron", f"trained:{out}").score == 68
    assert resumed["hardest"]["score"] == 150 and resumed["hardest"]["adversary"] == "an earlier agent"
    assert cli("train adversary --resume --out run --no-search --steps 2000 --json")["steps"] >= 2000


@pytest.mark.parametrize("options", [{"search": False}, {"budget": 20_000}])
@pytest.mark.slow
def test_the_stored_command_repeats_a_run_whose_search_was_limited(cli, options):
    game = og.ClassificationGame("conjunctions:4", 100)
    first = online_agents.train(game, "adversary", "perceptron", steps=300, **options).to_dict()
    again = cli(first["command"].removeprefix("online-games") + " --json")
    assert (again["beside"], again["curve"]) == (first["beside"], [list(point) for point in first["curve"]])
