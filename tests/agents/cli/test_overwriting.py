"""No run, callback or command replaces a file that it was not asked to, or one that it reads."""

import json
import shutil

import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import online_games as og
from online_agents import GradeCallback, load_agent, make_vec_env, train
from online_agents.training.loop import Loop

GAME = og.ClassificationGame("thresholds:3", 4)
QUICK = {"steps": 1, "search": False}


def files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    directory = tmp_path_factory.mktemp("original")
    return directory, train(GAME, "learner", out=directory, steps=1, network="mlp")


@pytest.fixture
def run(original, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(original[0], "run")
    (tmp_path / "link").symlink_to("run")
    (tmp_path / "loads_the_run.py").write_text("def learner():\n    return 'trained:run'\n")
    return tmp_path / "run"


def wrapped(agent):
    return lambda seen: agent.predict(seen)[0]


OPPONENTS = {
    "conservative spec": ("adversary", lambda _: "Conservative:trained:./run/"),
    "link": ("adversary", lambda _: "trained:link"),
    "python spec": ("adversary", lambda _: "python:loads_the_run:learner"),
    "agent": ("adversary", lambda _: load_agent("run")),
    "conservative agent": ("adversary", lambda _: og.conservative(load_agent("link"))),
    "agent in a closure": ("adversary", lambda _: wrapped(load_agent("run"))),
    "agent that train returned": ("adversary", lambda earlier: earlier.agent),
    "model": ("adversary", lambda _: PPO.load("run/sb3_model.zip")),
    "replay spec": ("learner", lambda _: "replay:run/../link/hardest.json"),
    "replay": ("learner", lambda _: og.replay("run/hardest.json")),
    "transcript": ("learner", lambda _: og.Transcript.load("run/hardest.json")),
}


@pytest.mark.parametrize(("role", "opponent"), OPPONENTS.values(), ids=OPPONENTS)
def test_a_run_does_not_replace_its_opponent(role, opponent, run, original):
    with pytest.raises(og.InputError, match="holds the opponent"):
        train(GAME, role, opponent(original[1]), out=run, overwrite=True, **QUICK)
    assert files(run) == files(original[0])


def test_a_run_does_not_take_the_name_of_its_shipped_opponent(run):
    with pytest.raises(og.InputError, match="holds the opponent"):
        train(GAME, "adversary", "trained:generalist-learner", out="generalist-learner", **QUICK)


def test_overwriting_allows_an_opponent_from_elsewhere_and_keeps_other_files(run, original):
    (run / "class.csv").write_text("0,0\n0,1\n1,1\n")
    (run / "examples.csv").write_text("point,label\n0,0\n1,1\n")
    (run / "tensorboard").mkdir()
    (run / "tensorboard" / "events.out.tfevents.1").touch()
    train(GAME, "adversary", load_agent(original[0]), out=run, overwrite=True, **QUICK)
    assert load_agent(run).role == "adversary" and not files(run / "tensorboard")
    game = og.ClassificationGame("run/class.csv", 2)
    train(game, "learner", "replay:run/examples.csv", out=run, overwrite=True, **QUICK)
    assert load_agent(run).game == game and {"class.csv", "examples.csv"} < set(files(run))


def test_of_two_runs_that_start_in_one_directory_the_slower_stops(run, original, monkeypatch):
    measure = Loop.measure

    def overtaken(session):
        shutil.copytree(run, "new")
        return measure(session)

    monkeypatch.setattr(Loop, "measure", overtaken)
    with pytest.raises(og.InputError, match="not empty"):
        train(GAME, "adversary", out="new", **QUICK)
    assert files(run.with_name("new")) == files(original[0])


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (og.ExpertsGame(3, 5), {"budget": 300_000}),
        (og.ClassificationGame("thresholds:3", 4, mode="mixed"), {"observation": "history"}),
    ],
    ids=["potential", "hardest-sequences"],
)
def test_a_resumed_learner_keeps_its_hardest_sequence(game, options, tmp_path):
    first = train(game, "learner", out=tmp_path, steps=1, **options)
    resumed = train(game, "learner", out=tmp_path, resume=True, **options | {"search": False})
    saved = og.Transcript.load(tmp_path / "hardest.json")
    assert saved.score == og.play(game, resumed.agent, saved).score >= first.hardest.score - 1e-6
    assert json.loads((tmp_path / "agent.json").read_text())["score_bounds"][0] >= saved.score - 1e-6


def learn(callback, steps=0, normalised=False):
    env = make_vec_env("OnlineGames/ClassificationLearner-v0", 2, **GAME.settings())
    model = PPO(
        "MlpPolicy", VecNormalize(env) if normalised else env, n_steps=8, batch_size=16, learning_rate=0.02, seed=0
    )
    return model.learn(steps, callback)


def test_a_callback_replaces_only_its_own_files(tmp_path):
    first, second = (GradeCallback(GAME, 16, save_path=tmp_path) for _ in range(2))
    model = learn(first, normalised=True)
    untrained = files(tmp_path)
    first.best = first.best._replace(score=GAME.horizon + 1)  # so that the next grading is better
    model.learn(16).learn(0, first)
    kept = files(tmp_path)
    assert kept["best_model.zip"] != untrained["best_model.zip"]
    for _ in range(2):
        with pytest.raises(og.InputError, match=r"best_model\.zip was not written by this callback"):
            learn(second)
    assert files(tmp_path) == kept
    learn(GradeCallback(GAME, save_path=tmp_path, overwrite=True))
    assert set(files(tmp_path)) == {"best_model.zip"} and files(tmp_path)["best_model.zip"] != kept["best_model.zip"]


def test_a_callback_keeps_a_users_statistics(tmp_path):
    (tmp_path / "vec_normalize.pkl").write_bytes(b"mine")
    with pytest.raises(og.InputError, match="vec_normalize"):
        learn(GradeCallback(GAME, save_path=tmp_path))
    assert files(tmp_path) == {"vec_normalize.pkl": b"mine"}


@pytest.mark.parametrize(
    "command",
    [
        "compare --hypotheses run/class.csv soa --out link/class.csv",
        "compare soa --adversary replay:run/hardest.json --out run/hardest.json",
        "compare --hypotheses thresholds:3 --horizon 4 conservative:trained:run --out run/agent.json",
        "compare --hypotheses thresholds:3 soa --out run/a.png --plot link/a.png",
        "play --as learner --opponent replay:run/hardest.json --out run/hardest.json",
    ],
)
def test_a_command_does_not_replace_what_it_reads(command, run, cli):
    (run / "class.csv").write_text("0,0\n0,1\n1,1\n")
    before = files(run)
    assert "already reads or writes" in cli(f"{command} --overwrite", status=1)
    assert files(run) == before


@pytest.mark.parametrize("command", ["audit --learner soa --draw", "solve --draw", "compare soa --plot"])
def test_a_pictures_name_is_checked_before_the_work(command, cli, monkeypatch):
    for work in (
        "online_games.audit",
        "online_agents.cli.solve.solved_value",
        "online_agents.grading.comparison.compare",
    ):
        monkeypatch.setattr(work, None)
    assert "must end in .png" in cli(f"{command} a.jpg --hypotheses thresholds:3", status=1)
