"""Saved agents: shipped, damaged, and caught by a kill."""

import json
import os
import shutil

import pytest
from pytest import approx

import online_games as og
from catalogue import ROOT
from online_agents import load_agent, store, train
from online_agents.random_classes import held_out_classes


@pytest.fixture
def directory(trained_learner, tmp_path):
    return shutil.copytree(trained_learner, tmp_path / "run")


def edit(directory, **changes):
    path = directory / "agent.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def truncate(directory, pattern):
    path = next(directory.glob(pattern))
    path.write_bytes(path.read_bytes()[:100])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda run: truncate(run, "agent.json"), "truncated"),
        (lambda run: truncate(run, "weights-*"), "truncated"),
        (lambda run: next(run.glob("weights-*")).unlink(), "no such file"),
        (lambda run: edit(run, format_version=99), "newer"),
        (lambda run: edit(run, game={"hypotheses": "intervals:6"}), "do not match"),
        (lambda run: edit(run, network="transformer"), "unknown network"),
        (lambda run: edit(run, weights="../elsewhere"), "not the name"),
        (shutil.rmtree, "there is no"),
    ],
)
def test_a_damaged_agent_is_explained(directory, damage, message):
    damage(directory)
    with pytest.raises(og.InputError, match=message):
        load_agent(directory)


def test_loading_never_opens_the_pickled_zip(directory):
    (directory / "sb3_model.zip").write_text("not a zip")
    assert load_agent(directory).role == "learner"


def test_an_agent_is_refused_in_a_game_or_role_that_it_does_not_fit(trained_learner):
    spec = f"trained:{trained_learner}"
    for game in (og.ClassificationGame("thresholds:5"), og.ExpertsGame()):
        with pytest.raises(og.InputError, match="trained on intervals:5"):
            og.worst_case(game, spec)
    with pytest.raises(og.InputError, match="trained as the learner"):
        og.play(og.ClassificationGame("intervals:5"), "soa", spec)


def test_a_kill_at_any_write_leaves_a_whole_agent(directory, tmp_path, monkeypatch):
    """The directory is copied just before each file is put in place, which is what a kill there would leave."""
    snapshots, fsync = [], os.fsync

    def snapshot(file):
        snapshots.append(shutil.copytree(directory, tmp_path / f"killed-{len(snapshots)}"))
        fsync(file)

    monkeypatch.setattr(os, "fsync", snapshot)
    train(og.ExpertsGame(2, 3), "learner", steps=1, out=directory, overwrite=True)
    assert len(snapshots) == 10
    assert {load_agent(killed).game.kind for killed in snapshots} == {"classification", "experts"}
    assert all(len(og.Transcript.load(killed / "hardest.json")) for killed in snapshots)


def test_shipped_agents_are_small_and_earn_their_recorded_scores():
    assert sum(path.stat().st_size for path in store.SHIPPED.rglob("*")) < 2**20
    for name in ("intervals-learner", "experts-learner", "mwu-adversary"):
        agent, fields = load_agent(name), json.loads((store.SHIPPED / name / "agent.json").read_text())
        graded = og.worst_case(agent.game, agent) if agent.role == "learner" else og.play(agent.game, "mwu", agent)
        assert graded.score == approx(fields["score"], abs=1e-4)
        assert fields["command"].startswith(f"online-games train {agent.role} ")


@pytest.mark.parametrize("stream", ["test", "adversary test"])
@pytest.mark.slow
def test_the_shipped_generalist_beats_greedy_on_unseen_classes(stream):
    games = [og.ClassificationGame(hypotheses) for hypotheses in held_out_classes(stream, 100)]
    assert len({game.hypotheses.digest for game in games}) == 100
    assert 900 < max(len(game.hypotheses) for game in games) <= 1024
    generalist, greedy = (
        sum(og.play(game, "soa", player).score == og.littlestone_dimension(game.hypotheses) for game in games)
        for player in (load_agent("generalist"), "greedy")
    )
    assert generalist >= 90 and generalist > greedy


def test_shared_weights_carry_over_to_other_sizes():
    assert og.play(og.ClassificationGame("thresholds:100"), "soa", "trained:generalist").score == 6
    game = og.ExpertsGame(2, 30)
    assert og.worst_case(game, "trained:experts-learner").score < og.worst_case(game, "mwu").score


@pytest.mark.parametrize(
    "key", ["game", "role", "observation", "network", "weights", "checkpoint", "seed", "steps", "most_steps", "curve"]
)
def test_an_edited_run_is_refused_in_one_line_on_resume(key, tmp_path):
    run = shutil.copytree(ROOT / "tests" / "golden" / "format-1" / "run", tmp_path / "run")
    fields = json.loads((run / "agent.json").read_text())
    missing = {name: value for name, value in fields.items() if name != key}
    wrong = [None, -5, 1.5, float("nan"), "x", [[1, "x"]], [[-1, 0]], {"horizon": "x"}, True]
    if key == "checkpoint":
        wrong.append(fields["weights"])
    for edited in [missing, *(fields | {key: value} for value in wrong)]:
        (run / "agent.json").write_text(json.dumps(edited))
        with pytest.raises(og.InputError, match=r"^.*agent\.json: .*$"):
            train(og.ExpertsGame(2, 4), "learner", out=run, resume=True)
