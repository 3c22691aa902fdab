import xml.etree.ElementTree as ElementTree

import gymnasium
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import online_games as og
from catalogue import ROOT, deterministic_opponent, every_game, every_id, game_of, id_of, lasting
from online_agents import baseline_policy, make_vec_env


@every_game
def test_every_game_renders_before_and_after_a_move(settings):
    for mode in ("ansi", "rgb_array"):
        env = gymnasium.make(id_of(settings, "learner"), render_mode=mode, **settings)
        env.reset(seed=0)
        before = env.render()
        env.step(env.action_space.sample())
        assert np.shape(before) == {"ansi": (), "rgb_array": (480, 960, 3)}[mode]
        assert np.any(before != env.render())


@every_id
def test_the_ansi_playthrough_matches_its_golden_file(name):
    env = gymnasium.make(name, render_mode="ansi", **lasting(name, 6))
    role, settings = env.unwrapped.role, env.unwrapped.game.settings()
    env.unwrapped.set_opponent(deterministic_opponent(settings, role))
    learner = "perceptron" if "data" in settings else "mwu"
    policy = baseline_policy(learner if role == "learner" else deterministic_opponent(settings, "learner"), env)
    observation, _ = env.reset(seed=0)
    for _ in range(6):
        observation, *_ = env.step(policy.predict(observation)[0])
    golden = f"{env.unwrapped.game.kind.title()}{role.title()}-v0.txt"
    assert env.render() == (ROOT / "tests" / "golden" / golden).read_text()


def test_human_mode_draws_each_step_and_closes_its_window():
    from matplotlib import pyplot

    env = gymnasium.make(id_of({}, "learner"), render_mode="human")
    env.reset(seed=0)
    env.step(0)
    assert pyplot.gcf().get_suptitle().endswith("round 1")
    env.close()
    assert not pyplot.get_fignums()


def test_vector_and_two_player_envs_render():
    name = "OnlineGames/ExpertsLearner-v0"
    vector, sb3 = gymnasium.make_vec(name, 2, render_mode="rgb_array"), make_vec_env(name, 2, render_mode="rgb_array")
    both = og.envs.aec_env(game_of({"n_experts": 2}), render_mode="rgb_array")
    for env in (vector, sb3, both):
        env.reset()
    assert [frame.shape for frame in (*vector.render(), *sb3.get_images(), both.render())] == [(480, 960, 3)] * 5


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")  # MoviePy's
def test_record_video(tmp_path):
    env = gymnasium.make("OnlineGames/ExpertsAdversary-v0", render_mode="rgb_array", horizon=2)
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"))
    env.reset(seed=0)
    for _ in range(2):
        env.step(env.action_space.sample())
    env.close()
    assert next((tmp_path / "videos").glob("*.mp4")).stat().st_size > 5000


@pytest.mark.parametrize("spec", ["intervals:6", "all:8", [[1]], "real-halfspaces:2"])
def test_trees_are_drawn(spec, tmp_path):
    og.draw(og.shattered_tree(spec, 900 if "real" in spec else None), tmp_path / "tree.png")
    assert imread(tmp_path / "tree.png").std() > 0
    with pytest.raises(og.InputError, match=r"\.png, \.svg or \.pdf"):
        og.draw(og.StrategyTree([]), tmp_path / "tree.gif")


def test_names_stay_text(tmp_path):
    names = ["$\\bad{$", "<script>", "\x1b[31m"]
    hypotheses = og.hypothesis_class(pd.DataFrame(og.hypothesis_class("all:3").table, columns=names))
    transcript = og.play(og.ClassificationGame(hypotheses), "soa", "tree")
    for subject in (transcript, og.shattered_tree(hypotheses)):
        og.draw(subject, tmp_path / "picture.svg", hypotheses)
        assert not any("script" in element.tag for element in ElementTree.parse(tmp_path / "picture.svg").iter())
        assert "$\\bad{$" in (tmp_path / "picture.svg").read_text()
