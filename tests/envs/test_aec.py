import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from pettingzoo.utils.wrappers import TerminateIllegalWrapper
from pytest import approx

import naive
import online_games as og
from catalogue import every_game, game_of


# PettingZoo advises against seats with unequal spaces and against MultiDiscrete; these games have both by design.
@pytest.mark.filterwarnings(
    "ignore:Agents have different (observation|action) space",
    "ignore:Observations are different shapes",
    "ignore:The class of action spaces is different",
    "ignore:Action space for each agent probably should be",
    "ignore:reset.. ignores the options ..options..",  # which api_test passes
)
@every_game
def test_pettingzoos_checks_pass(settings):
    api_test(og.envs.aec_env(game_of(settings)), num_cycles=30)
    seed_test(lambda: og.envs.aec_env(game_of(settings)), num_cycles=30)


@every_game
def test_moves_come_in_the_rules_order_and_rewards_sum_to_the_score(settings):
    game = game_of(settings)
    env = og.envs.aec_env(game)
    env.reset(seed=0)
    order, infos, totals = [], {}, dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        _, reward, ended, _, info = env.last()
        totals[agent] += reward
        infos[info["round"]] = info
        order += [] if ended else [agent]
        env.action_space(agent).seed(len(order))
        env.step(None if ended else env.action_space(agent).sample())
    assert order == ["adversary_0", "learner_0", "adversary_0"][game.kind == "experts" :] * game.horizon
    score = naive.score(game, list(infos.values())[1:])
    assert totals == approx({"adversary_0": score, "learner_0": -score})


def test_the_adversary_cannot_see_the_draw():
    seen = set()
    for seed in range(10):
        env = og.envs.aec_env(og.ExpertsGame(2, 3, "sampled"))
        env.reset(seed=seed)
        env.step(np.float32([0.5, 0.5]))
        seen.add(str(env.last()))
    assert len(seen) == 1


@pytest.mark.parametrize(
    "game",
    [
        og.ClassificationGame("intervals:4", 6),
        og.ClassificationGame("thresholds:3", 6, noise=1),
        og.ClassificationGame("thresholds:3", 6, noise="any"),
        og.ClassificationGame("real-thresholds", 6),
        og.ExpertsGame(3, 6, "pure"),
    ],
    ids=str,
)
def test_a_learner_with_discrete_actions_may_take_any(game):
    env = og.envs.aec_env(game)
    env.reset(seed=0)
    mask = env.infos["learner_0"]["action_mask"]
    assert mask.dtype == np.int8 and mask.tolist() == [1] * env.action_space("learner_0").n


def test_terminate_illegal_wrapper_ends_only_a_game_with_a_forbidden_label():
    env = TerminateIllegalWrapper(og.envs.aec_env(og.ClassificationGame("thresholds:3", 2)), illegal_reward=-9)
    for last_label, reward in ((1, 1), (0, -9)):
        env.reset(seed=0)
        for action in (1, 0, 1, 1, 0, last_label):
            env.step(action)
        assert all(env.terminations.values()) and env.rewards["adversary_0"] == reward
