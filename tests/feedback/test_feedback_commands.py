"""The commands, `compare` and `train` under partial and late feedback."""

import io

import pytest

import online_agents
import online_games as og

SMALL = "--experts 2 --horizon 4 --losses binary --feedback bandit"
GAME = og.ExpertsGame(2, 4, losses="binary", feedback="bandit")


def test_the_commands_give_means_and_say_against_whom(cli):
    assert cli(f"solve {SMALL} --oblivious --json")["value"] == pytest.approx(0.825)
    found = cli(f"attack {SMALL} --learner exp3 --json")
    assert found["score"] == found["worst_case"] == pytest.approx(1.797244) and "adaptive" in found["worst_case_method"]
    assert "1.7972" in cli(f"attack {SMALL} --learner exp3 --out found").split("strategy found")[1].split("\n")[0]
    assert cli(f"check {SMALL} --oblivious --learner exp3 --bound 1.5 --json")["status"] == "proved"
    assert cli("attack --hypotheses thresholds:7 --horizon 12 --delay 1 --learner halving --json")["worst_case"] == 6
    assert "oblivious adversary" in cli(f"compare {SMALL} --oblivious exp3 ucb1")
    assert "does not apply" in cli("attack --data blobs:9 --feedback bandit --learner majority", 1)


def test_a_person_is_told_only_the_loss_of_the_arm(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("0\n?\n1\n0\n1\n"))
    during = cli(f"play --as learner {SMALL} --delay 1").split("Round 4")[0]
    assert "round 2: loss " in during and "round 3: " not in during and "losses " not in during


@pytest.mark.slow
def test_a_comparison_grades_the_bandit_learners():
    compared = online_agents.compare(GAME, budget=1_000_000)
    rows = compared.to_frame().set_index("learner")
    assert rows.worst_case["tsallis-inf"] == pytest.approx(2.017543) and not rows.worst_case_exact["thompson"]
    assert compared.to_dict()["value"] == pytest.approx(1.097561) and "adaptive" in str(compared)
    assert compared.plot().axes and compared.plot(kind="rounds").axes


def test_a_trained_learner_has_an_exact_grade_near_the_value(tmp_path):
    run = online_agents.train(GAME, "learner", steps=50_000, out=tmp_path)
    assert 1.097561 < run.score < 1.15 < run.curve[0][1] and run.optimum == pytest.approx(1.097561)
    assert og.worst_case(GAME, f"trained:{tmp_path}").score == pytest.approx(run.score)


@pytest.mark.slow
def test_a_trained_adversary_reports_a_mean_beside_a_fixed_sequence(tmp_path):
    run = online_agents.train(GAME, "adversary", "exp3", steps=30_000, out=tmp_path, budget=1_000_000)
    (low, high), beside = run.interval, run.to_dict()["beside"]
    assert run.score is None and beside["untrained network"] < low < run.estimate < high and low < run.optimum
    assert beside["best fixed sequence"] == pytest.approx(1.481349, abs=0.15)
    assert "--feedback bandit" in run.to_dict()["command"]
    assert len(og.play(GAME.replace(n_experts=3, horizon=9), "ucb1", f"trained:{tmp_path}")) == 9


@pytest.mark.parametrize("role", ["learner", "adversary"])
@pytest.mark.parametrize(
    "game",
    [
        og.ExpertsGame(2, 4, delay=1),
        og.ClassificationGame("singletons:3", 3, feedback="one-sided"),
        og.ClassificationGame("singletons:2", 3, "sampled", feedback="one-sided", oblivious=True),
        og.OrderGame("blobs:5", delay=1),
    ],
    ids=str,
)
def test_either_seat_trains_and_is_stored(game, role, tmp_path):
    run = online_agents.train(game, role, steps=500, budget=200_000, out=tmp_path)
    assert online_agents.load_agent(tmp_path).game == game
    if role == "learner":
        assert og.attack(game, run.agent, 200_000).upper >= og.minimax_value(game) - 1e-6
