"""The observation of an order's opponent, and the adversary that plays any model on any data."""

import copy
import itertools
import json
import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from river import linear_model, preprocessing, tree
from scipy.stats import norm

import online_agents
import online_games as og
from online_agents import store
from online_agents.training.orders import learners
from online_agents.training.orders.evolution import EvolvingTrainee
from online_agents.training.orders.generalist import OrderGeneralist
from online_agents.training.orders.tasks import best_greedy_score, random_task
from order_models import MODELS, blobs, mistakes

ENV, AGENT = "OnlineGames/OrderAdversary-v0", "trained:order-generalist"


def slots(observation):
    return observation[:-8].reshape(-1, 22)


@pytest.mark.parametrize("window", [None, 5])
def test_the_observation_shows_what_a_plain_model_predicts(window):
    (x, y), model = blobs(20), MODELS["logistic"]()
    env = gymnasium.make(ENV, data=(x, y), window=window, opponent=MODELS["logistic"], observation="opponent")
    observation, offered, shown = env.reset(seed=0)[0], list(range(window or 20)), []
    for round in range(20):
        assert observation in env.observation_space
        for entries, row in zip(slots(observation), offered, strict=True):
            if row is None:
                assert not entries.any()
                continue
            features = dict(enumerate(x[row].tolist()))
            chance = model.predict_proba_one(features)[y[row]]
            size, left = abs(math.log(chance / (1 - chance))), np.delete(y, shown)
            assert entries[:3] == pytest.approx(
                [1, int(model.predict_one(features) != y[row]), size / (size + 2)], abs=1e-6
            )
            assert entries[10] == pytest.approx((left == y[row]).mean())
            assert entries[14] == (round > 0 and y[shown[-1]] == y[row])
        slot = [slot for slot, row in enumerate(offered) if row is not None][-(round % 2)]
        shown.append(offered[slot])
        offered[slot] = round + len(offered) if round + len(offered) < 20 else None
        model.learn_one(dict(enumerate(x[shown[-1]].tolist())), y[shown[-1]].item())
        observation = env.step(slot)[0]


@pytest.mark.parametrize("window", [None, 7])
def test_the_influence_of_a_row_is_that_of_a_sum_over_pairs(window):
    game = og.OrderGame("blobs:24,features=3,classes=3", window)
    env = gymnasium.make(ENV, opponent="perceptron", observation="opponent", **game.settings())
    x, y, offered, shown = game.scaled.clip(-4, 4), game.data.labels, list(range(window or 24)), []
    env.reset(seed=0)

    def law(rows):
        mean = x[rows].mean(axis=0) if rows else 0
        return mean, np.sqrt((((x[rows] - mean) ** 2).sum(axis=0) + 0.05) / (len(rows) + 0.05))

    for round in range(15):
        slot = round % len(offered)
        shown.append(offered[slot])
        offered[slot] = round + window if window else None
        seen = slots(env.step(slot)[0])[[row is not None for row in offered]]
        rows, sums = [row for row in offered if row is not None], []
        for row, entries in zip(rows, seen, strict=True):
            own, rest = (law([each for each in shown if (y[each] == y[row]) == side]) for side in (True, False))
            z, signs = (x - own[0]) / own[1], np.where(y[rows] == y[row], 1, -1) * (np.array(rows) != row)
            kernels = x[rows] @ x[row], z[rows] @ z[row] + (z[rows] ** 2 - 1) @ (z[row] ** 2 - 1) / 2
            sums.append([(signs * weights) @ kernel for kernel in kernels for weights in (1, (1 - seen[:, 3]) ** 2)])
            lead, distance = (norm.logpdf(x[row], *own) - norm.logpdf(x[row], *rest)).sum(), (z[row] ** 2).mean()
            assert entries[20:] == pytest.approx([lead / (abs(lead) + 4), distance / (distance + 1)], abs=1e-4)
        sizes = np.abs(sums)
        assert seen[:, 16:20] == pytest.approx(sums / (sizes + sizes.mean(axis=0) + 1e-3), abs=1e-3)


@pytest.mark.parametrize("opponent", ["perceptron", "majority", MODELS["bayes"]])
def test_the_env_passes_the_checker_and_can_be_copied(opponent):
    env = gymnasium.make(ENV, data="blobs:12,classes=3", opponent=opponent, observation="opponent").unwrapped
    check_env(env, skip_render_check=True)
    env.reset(seed=0), env.step(3)
    assert copy.deepcopy(env).step(5)[0].tolist() == env.step(5)[0].tolist()


class Impressionable:
    """It gives labels alone, and every question changes it."""

    asked = 0

    def predict_one(self, x):
        self.asked += 1
        return self.asked % 3 == 0

    def learn_one(self, x, y):
        pass


@pytest.mark.parametrize("model", [Impressionable, *MODELS.values()])
def test_the_agents_score_is_that_of_a_plain_loop(model):
    x, y = blobs(24, 1)
    played = og.play(og.OrderGame((x, y)), model, AGENT)
    assert sorted(played.instances) == list(range(24))
    assert played.score == mistakes(model(), x, y, played.instances)


def test_the_order_of_the_rows_does_not_matter_to_the_network():
    env = gymnasium.make(ENV, data="blobs:30", observation="opponent")
    env.reset(seed=0)
    observation = [env.step(slot)[0] for slot in range(6)][-1]
    agent, turn = online_agents.load_agent("order-generalist").for_game(env.unwrapped.game), np.roll(np.arange(30), 7)
    turned = np.append(slots(observation)[turn], observation[-8:])
    assert turn[agent.predict(turned)[0]] == agent.predict(observation)[0]


def test_the_shipped_agent_beats_shuffles_and_the_untrained_network_and_starts_an_attack():
    game = og.OrderGame(blobs(80, 11))
    for model in (MODELS["logistic"], linear_model.ALMAClassifier):
        played = og.play(game, model, AGENT)
        assert played.score > max(og.play(game, model, "random", seed).score for seed in range(5))
        assert played.score > og.play(game, model, EvolvingTrainee(game, 0).frozen()).score
        assert og.attack(game, model, 1, start=AGENT).score >= played.score


@pytest.mark.parametrize("seed", range(4))
def test_a_batch_of_changed_networks_plays_as_each_would_alone(seed):
    game, learner = random_task(np.random.default_rng(seed))
    trainee = EvolvingTrainee(game, seed)
    changes = trainee.noise(3)
    scores = trainee.scores(game, learner, changes)
    trainee.move(changes[2])
    assert og.play(game, learner, trainee.frozen()).score == scores[2]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (learners.Linear("logistic", 0.01, "online"), MODELS["logistic"]),
        (
            learners.Linear("passive-aggressive", 1, "online"),
            lambda: preprocessing.StandardScaler() | MODELS["passive-aggressive"](),
        ),
        (learners.Linear("passive-aggressive", 1, "none"), linear_model.PAClassifier),
        (learners.Bayes(False), MODELS["bayes"]),
        (learners.Bayes(True), lambda: tree.HoeffdingTreeClassifier(grace_period=1000)),
    ],
)
def test_the_training_learners_predict_as_rivers_do_under_attack(ours, theirs):
    """An adversary finds any difference, such as in the first rounds or in a tie, and learns to lean on it."""
    x, y = blobs(40, 2)
    for features in (x, x.round()):
        game = og.OrderGame((features, y))
        for adversary in ("file-order", "by-class", "greedy"):
            played = og.play(game, ours, adversary)
            assert og.play(game, theirs, played).predictions.tolist() == played.predictions.tolist()


def test_fitting_starts_from_the_shipped_agent_and_reports_the_others_beside_it(tmp_path):
    x, y = blobs(30, 0)
    game, model = og.OrderGame((x, y)), MODELS["passive-aggressive"]
    run = online_agents.train(game, "adversary", model, steps=30 * 48, budget=100_000, out=tmp_path / "run")
    beside = run.to_dict()["beside"]
    assert run.curve[0][1] == beside["the shipped agent"] == og.play(game, model, AGENT).score < run.score
    assert beside["greedy"] == best_greedy_score(game, model) >= og.play(game, model, "greedy").score
    assert {"attack", "untrained network"} <= beside.keys()
    saved = og.play(game, model, f"trained:{tmp_path / 'run'}")
    assert saved.score == run.score == mistakes(model(), x, y, saved.instances)
    resumed = online_agents.train(
        game, "adversary", model, steps=30 * 56, budget=100_000, out=tmp_path / "run", resume=True
    )
    assert resumed.score >= run.score


def test_stock_ppo_takes_the_shared_policy():
    from stable_baselines3 import PPO

    env = online_agents.make_vec_env(ENV, 4, data="blobs:10", observation="opponent")
    model = PPO(online_agents.RowPolicy, env, n_steps=10, batch_size=40, seed=0).learn(40)
    assert sorted(og.play(og.OrderGame("blobs:10"), "perceptron", model).instances) == list(range(10))


@pytest.mark.slow
def test_the_shipped_generalist_earns_its_recorded_score():
    recorded = json.loads((store.SHIPPED / "order-generalist" / "agent.json").read_text())
    grade = OrderGeneralist(recorded["seed"]).grade(online_agents.load_agent("order-generalist"))
    assert grade.score == pytest.approx(recorded["score"], abs=0.03)


@pytest.mark.slow
def test_the_agent_of_scaled_features_earns_its_recorded_score_on_linear_models():
    from scipy.stats import gmean

    from order_adversary import games, over_greedy

    recorded = json.loads((store.SHIPPED / "order-adversary" / "agent.json").read_text())["beside"]
    recorded_games, models = itertools.islice(games(), 4), ["logistic regression", "passive-aggressive"]
    ratios = over_greedy({"shipped": "trained:order-adversary"}, recorded_games, models)
    assert gmean(ratios.shipped) == pytest.approx(recorded["linear models"], abs=0.03)
