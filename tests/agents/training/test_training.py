import json
import shutil

import gymnasium
import pytest
import torch
from pytest import approx
from stable_baselines3 import PPO

import naive
import online_games as og
from catalogue import every_game, every_role, game_of, id_of
from online_agents import load_agent, train, train_generalist
from online_agents.training.ppo import PPOTrainee

EXPERTS = og.ExpertsGame(2, 6)


@every_game
@every_role
@pytest.mark.slow
def test_ppo_trains_on_every_game_and_its_grade_is_true(settings, role, monkeypatch):
    monkeypatch.setattr("online_games.search.cross_entropy._GENERATIONS", 1)
    monkeypatch.setattr("online_games.search.cross_entropy._POPULATION", 16)
    monkeypatch.setattr("online_agents.training.ppo.N_ENVS", 8)
    game = game_of(settings | {"horizon": 3})
    run = train(game, role, steps=200)
    fields, expected = run.to_dict(), game.replace(mode="mixed") if game.mode == "sampled" else game
    if role == "adversary":
        arguments = expected.settings() | {"opponent": fields["opponent"], "observation": fields["observation"]}
        env = gymnasium.make(id_of(settings, role), **arguments)
        score = naive.episode_score(env, run.agent)
        if game.kind == "experts" and game.mode == "pure":  # where MWU draws its expert
            assert run.score is None and fields["score_bounds"][0] <= score <= fields["score_bounds"][1]
        else:
            assert run.score == approx(score)
        assert score <= fields["optimum_bounds"][1] + 1e-6
    elif game.is_real:
        env = gymnasium.make(id_of(settings, role), opponent=run.transcript, **expected.settings())
        assert 0 < naive.episode_score(env, run.agent) <= fields["score_bounds"][0] + 1e-6
    else:
        truth = naive.worst_case_of_policy(og.envs.aec_env(expected), run.agent)
        assert run.score == approx(truth, abs=1e-5) and run.score >= run.optimum - 1e-6
    assert fields["steps"] >= 200 or run.score == approx(run.optimum or fields["optimum_bounds"][1])


def test_an_adversary_learns_and_stops_at_the_optimum():
    run = train(og.ClassificationGame("intervals:11"), "adversary", "halving")
    assert run.curve[0][1] < run.score == run.optimum == 6
    assert [score for _, score in run.curve].index(6) == len(run.curve) - 1


def test_a_learner_beats_halving_and_plays_as_player_and_opponent(trained_learner):
    game, spec = og.ClassificationGame("intervals:5"), f"trained:{trained_learner}"
    assert og.worst_case(game, spec).score == 3 < og.worst_case(game, "halving").score
    assert train(game, "adversary", spec).score == 3
    assert og.Transcript.load(trained_learner / "hardest.json").score == 3


def test_an_adversary_learns_to_force_every_round_on_the_real_line():
    runs = [train(og.ClassificationGame("real-thresholds", 50), "adversary", seed=seed) for seed in (1, 2)]
    assert [run.score for run in runs] == [50, 50]
    assert min(run.curve[0][1] for run in runs) < 50


def test_the_best_checkpoint_is_kept_and_the_sb3_zip_holds_it(tmp_path):
    run = train(EXPERTS, "learner", "cover", steps=8000, out=tmp_path)
    assert run.to_dict()["beside"]["search over 3 loss levels"] == approx(min(score for _, score in run.curve))
    for saved in (load_agent(tmp_path), PPO.load(tmp_path / "sb3_model.zip")):
        assert og.worst_case(EXPERTS, saved).score == approx(run.score, abs=1e-5)


def test_a_seed_repeats_a_run_and_torchs_threads_are_restored():
    threads = torch.get_num_threads()
    torch.set_num_threads(3)  # training uses 1, which is also the tests' own setting
    try:
        curves = [train(EXPERTS, "learner", seed=seed, steps=1500).curve for seed in (1, 1, 2)]
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(threads)
    assert curves[0] == curves[1] != curves[2]


@pytest.mark.slow
def test_past_the_search_a_learner_trains_on_its_hardest_sequences_and_its_bounds_hold(monkeypatch):
    monkeypatch.setattr("online_agents.training.learners.best_response.SEARCH_BUDGET", 1)
    game = og.ExpertsGame(3, 8, losses="binary")
    run = train(game, "learner", network="experts", steps=12_000, budget=1)
    fields, truth = run.to_dict(), og.worst_case(game, run.agent).score
    assert (run.score, fields["score_exact"], fields["regimen"]) == (None, False, "hardest-sequences")
    assert 0 < fields["score_bounds"][0] <= truth + 1e-5 <= fields["score_bounds"][1]
    assert truth < run.curve[0][1] / 1.5


def test_an_adversary_in_an_unsolved_game_is_graded_by_bounds():
    run = train(og.ClassificationGame("intervals:11"), "adversary", "consistent", steps=1000, budget=10)
    lower, upper = run.to_dict()["optimum_bounds"]
    assert run.score <= lower <= og.worst_case(run.agent.game, "consistent").score <= upper
    assert "beam search" in run.to_dict()["beside"]


def test_ctrl_c_keeps_the_best_agent_and_the_run_resumes(tmp_path, monkeypatch):
    learn = PPOTrainee.learn

    def interrupted(trainee, progress):
        if trainee.steps > 2000:
            raise KeyboardInterrupt
        learn(trainee, progress)

    with monkeypatch.context() as patch:
        patch.setattr(PPOTrainee, "learn", interrupted)
        with pytest.raises(KeyboardInterrupt):
            train(EXPERTS, "learner", steps=5000, network="experts", out=tmp_path)
    saved = json.loads((tmp_path / "agent.json").read_text())
    assert og.worst_case(EXPERTS, f"trained:{tmp_path}").score == approx(saved["score"])
    assert saved["score"] < saved["curve"][0][1]
    with pytest.raises(og.InputError, match="cannot resume: its seed"):
        train(EXPERTS, "learner", seed=1, out=tmp_path, resume=True)
    resumed = train(EXPERTS, "learner", out=tmp_path, resume=True)
    assert list(map(list, resumed.curve[: len(saved["curve"])])) == saved["curve"]
    assert 5000 <= resumed.curve[-1][0] < 6000 and resumed.score < saved["score"]


def test_a_run_is_never_overwritten_unasked(trained_learner, tmp_path):
    out = shutil.copytree(trained_learner, tmp_path / "run")
    (out / "notes.txt").write_text("mine")
    with pytest.raises(og.InputError, match="overwrite"):
        train(EXPERTS, "learner", out=out)
    with pytest.raises(og.InputError, match="soa cannot"):
        train(EXPERTS, "adversary", "soa", out=out, overwrite=True)
    assert load_agent(out).game.kind == "classification"
    train(EXPERTS, "learner", out=out, steps=1, overwrite=True)
    assert load_agent(out).game == EXPERTS and (out / "notes.txt").read_text() == "mine"
    assert len(list(out.glob("*.safetensors"))) == 2


def test_tensorboard_logs(tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    run = train(EXPERTS, "learner", steps=1500, out=tmp_path, tensorboard=True)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.value for event in events.Scalars("grade/score")] == approx([score for _, score in run.curve])


def test_the_generalist_is_reported_beside_its_rivals(monkeypatch):
    monkeypatch.setattr("online_agents.training.adversaries.generalist._VALIDATION_CLASSES", 10)
    monkeypatch.setattr("online_agents.training.adversaries.generalist._TEST_CLASSES", 10)
    fields = train_generalist(steps=1).to_dict()
    assert fields["score"] > fields["beside"]["untrained network"] and fields["beside"]["greedy"] > 5


def test_an_agent_acts_in_its_env_from_observations_alone(trained_learner):
    agent = load_agent(trained_learner)
    env = gymnasium.make(id_of({}, "learner"), hypotheses="intervals:5", opponent="tree")
    observation, info = env.reset(seed=0)
    while info["round"] < 8:
        observation, *_, info = env.step(agent.predict(observation)[0])
    assert info["score"] == 3


@pytest.mark.slow
def test_the_optimum_is_not_the_worst_of_the_binary_losses_when_fractions_hurt_more(monkeypatch):
    game, opponent = og.ExpertsGame(2, 10), "mwu:learning_rate=20"
    assert train(game, "adversary", opponent, steps=1).to_dict()["optimum_bounds"][0] >= 4.749
    monkeypatch.setattr(
        "online_agents.training.adversaries.against_learner.SEARCH_BUDGET", 1
    )  # so that only the adversary can show it
    run = train(game, "adversary", opponent, steps=6000)
    assert run.optimum is None and run.to_dict()["optimum_bounds"][0] == run.score > 2.6
    assert run.to_dict()["steps"] >= 6000


def test_a_network_that_reads_the_clock_may_be_past_the_search_and_steps_are_kept_to():
    game = og.ClassificationGame("intervals:14", 40)
    fields = train(game, "learner", network="mlp", steps=1, budget=1000).to_dict()
    assert (fields["opponent"], fields["steps"]) == ("the hardest sequences found", 64 * 40)


def test_the_opponents_directory_is_not_overwritten(trained_learner):
    with pytest.raises(og.InputError, match="holds the opponent"):
        train(
            og.ClassificationGame("intervals:5"),
            "adversary",
            f"trained:{trained_learner}",
            out=trained_learner,
            overwrite=True,
        )


def test_the_saved_sequence_is_the_hardest_that_any_method_found(tmp_path):
    run = train(og.ExpertsGame(3, 10, losses="binary"), "adversary", steps=1, out=tmp_path)
    assert run.transcript.score == run.score < 2.68
    assert og.Transcript.load(tmp_path / "hardest.json").score == run.hardest.score == approx(2.680211)
