"""River's and scikit-learn's models, and any other mutable one, as learners."""

import copy
import json
import pickle
import random
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from river import ensemble, linear_model, naive_bayes, preprocessing
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.naive_bayes import BernoulliNB

import online_games as og
from learner_rules import PlainPerceptron
from online_agents import compare

ADVERSARY = "online_games:OnlineGames/ClassificationAdversary-v0"
GAME = og.ClassificationGame("conjunctions:3", 12)


def river_loop(model, examples):
    for x, y in examples:
        x = dict(zip(GAME.hypotheses.feature_names, x.tolist(), strict=True))
        yield int(model.predict_one(x) or 0)
        model.learn_one(x, bool(y))


def scikit_loop(model, examples):
    for x, y in examples:
        yield int(model.predict([x])[0]) if hasattr(model, "classes_") else 0
        model.partial_fit([x], [y], classes=[0, 1])


@pytest.mark.parametrize(
    ("model", "loop"),
    [
        (linear_model.Perceptron(), river_loop),
        (preprocessing.StandardScaler() | linear_model.LogisticRegression(), river_loop),
        (naive_bayes.GaussianNB(), river_loop),  # predicts None at first
        (Perceptron(), scikit_loop),
        (Perceptron().fit([[0, 0, 0], [1, 1, 1]], [1, 0]), scikit_loop),
    ],
)
def test_a_model_plays_as_in_its_own_loop_and_is_left_unchanged(model, loop):
    before = pickle.dumps(model)
    for transcript in (og.play(GAME, model, "contrarian"), og.attack(GAME, model, 1).transcript):
        assert pickle.dumps(model) == before
        examples = zip(GAME.hypotheses.features[transcript.instances], transcript.labels, strict=True)
        assert transcript.predictions.tolist() == list(loop(copy.deepcopy(model), examples))


def test_a_scikit_learn_model_is_searched_exactly():
    game = og.ClassificationGame("disjunctions:1", 3)
    found = og.worst_case(game, BernoulliNB(fit_prior=False))
    orders = [[(x, x * label) for x in np.unravel_index(order, (2, 2, 2))] for order in range(8) for label in (0, 1)]
    hypotheses = game.hypotheses
    scores = [og.play(game, BernoulliNB(fit_prior=False), og.replay(order, hypotheses)).score for order in orders]
    assert found.exact and found.score == max(scores)


def test_a_fitted_model_plays_the_same_through_functions_that_give_batches():
    model = Perceptron().fit(np.eye(3), [False, True, True])
    wrapped = og.stateful_learner(model, lambda m, x: m.predict([x]), lambda m, x, y: m.partial_fit([x], [y]))
    played = og.play(GAME, model, "greedy")
    assert og.play(GAME, wrapped, played).predictions.tolist() == played.predictions.tolist()


@pytest.mark.parametrize("model", [Perceptron(), ensemble.BaggingClassifier(linear_model.Perceptron(), 2, seed=0)])
def test_one_model_is_compared_as_one_player(model):
    compared = compare(GAME.replace(horizon=2), model, ["greedy"], episodes=2, search=False)
    assert compared.to_frame()["learner"].tolist() == [type(model).__name__]


def test_a_model_plays_real_valued_points():
    game = og.ClassificationGame("real-halfspaces:2", 15)
    own, built_in = (og.play(game, learner, "random") for learner in (PlainPerceptron(), "perceptron"))
    assert own.predictions.tolist() == built_in.predictions.tolist()
    assert og.attack(game, og.conservative(PlainPerceptron())).score == 15


def test_equal_states_merge_and_are_asked_once():
    asked = Counter()

    class Counted(PlainPerceptron):
        def predict_one(self, x):
            asked[str(self.weights), self.bias, str(x)] += 1
            return super().predict_one(x)

    assert og.worst_case(GAME.replace(horizon=50), Counted()).score == 37
    repeats = sum(asked.values()) - len(asked)  # the trial of its copies, and each witness on a fresh model
    assert len(asked) > 1000 and repeats < len(asked) / 20


def test_an_experts_algorithm_matches_the_built_in_one():
    class Hedge:
        def __init__(self):
            self.totals = np.zeros(3)

        def weights(self):
            return np.exp(-self.totals) / np.exp(-self.totals).sum()

        def update(self, losses):
            self.totals += losses

    model, game = Hedge(), og.ExpertsGame(3, 6)
    learner = og.stateful_learner(model, model.weights, model.update)
    assert og.worst_case(game, learner).score == pytest.approx(og.worst_case(game, "mwu:learning_rate=1").score)
    assert not model.totals.any()
    with pytest.raises(og.InputError, match="classification"):
        og.play(game, og.conservative(learner), "cover")


def test_a_model_may_change_as_it_predicts_and_may_hold_a_closure():
    class Model:
        def __init__(self):
            self.asked = 0
            self.count = lambda: self.asked

    def predict(model, x):
        model.asked += 1
        return model.count() % 2

    learner = og.stateful_learner(Model(), predict, lambda model, x, y: None)
    assert og.play(GAME, learner, "random").predictions.tolist() == [1, 0] * 6


def test_a_key_extends_the_reach_and_never_makes_a_grade_exact():
    def update(model, x, y):
        model["log"].append((x.tolist(), y))
        model["rule"].learn_one(dict(enumerate(x.tolist())), y)

    def learner(key):
        model = {"rule": PlainPerceptron(), "log": []}
        return og.stateful_learner(model, lambda model, x: model["rule"].predict_one(dict(enumerate(x))), update, key)

    game = og.ClassificationGame("conjunctions:2", 20)
    found = og.worst_case(game, learner(lambda model: vars(model["rule"])), budget=600_000)
    assert (found.score, found.exact) == (12, False)
    misled = og.attack(game, learner(lambda model: 0), 200_000)
    assert misled.score <= 12 < misled.upper


@pytest.mark.parametrize("where", ["predict", "update"])
def test_a_random_model_is_not_frozen_by_the_cache(where):
    def predict(model, x):
        return random.getrandbits(1) if where == "predict" else model[0]

    def update(model, x, y):
        model[0] = random.getrandbits(1) if where == "update" else 0

    random.seed(0)
    learner, game = og.stateful_learner([0], predict, update), og.ClassificationGame("thresholds:7", 300)
    assert og.attack(game.replace(horizon=6), learner, 300_000).of_random_learner
    assert len({og.play(game, learner, "greedy").predictions[-50:].tobytes() for _ in range(4)}) == 4


def test_an_env_with_a_model_survives_pickling_and_keeps_no_answers():
    class Local(PlainPerceptron):
        seen = 0

        def learn_one(self, x, y):
            self.seen += 1
            super().learn_one(x, y)

    learner = og.make_player(Local(), GAME, "learner")
    env = gymnasium.make(ADVERSARY, hypotheses="conjunctions:3", horizon=300, opponent=learner)
    env.reset(seed=0)
    for action in range(5):
        env.step(action)
    twin = pickle.loads(pickle.dumps(env))
    assert [env.step(t % 7)[1] for t in range(290)] == [twin.step(t % 7)[1] for t in range(290)]
    assert [len(models.answers) for models in learner._models.values()] == [0]


def test_threads_share_one_model():
    learner = og.make_player(PlainPerceptron(), GAME, "learner")
    with ThreadPoolExecutor(4) as pool:
        played = list(pool.map(lambda seed: og.play(GAME, learner, "contrarian", seed).score, range(40)))
        searched = set(
            pool.map(lambda _: og.worst_case(GAME.replace(hypotheses="conjunctions:2"), learner).score, "ab")
        )
    assert played == [og.play(GAME, "perceptron", "contrarian", seed).score for seed in range(40)] and searched == {12}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: LogisticRegression(), "partial_fit"),
        (lambda: og.stateful_learner(threading.local(), max, max), "pickling"),
        (lambda: og.stateful_learner([], 3, max), "predict must be a function"),
        (lambda: og.stateful_learner([], lambda model, x: -1, max), "predictions"),
        (lambda: og.stateful_learner([], lambda model: 0, max), r"predict\(model, x\)"),
        (lambda: og.stateful_learner([], lambda model, x: 0, lambda model, y: None), r"update\(model, x, y\)"),
        (lambda: og.stateful_learner(np.zeros(3), lambda w, x: w @ x > 0, lambda w, x, y: w + 1), "in place"),
        (lambda: og.stateful_learner(0, lambda count, x: count % 2, lambda count, x, y: count + 1), "in place"),
        (lambda: Perceptron().fit(np.eye(3), [-1, 1, 1]), r"fitted on the labels \[-1, 1\]"),
        (lambda: Perceptron().fit(np.eye(2), [0, 1]), "fitted on 2 features, and the game has 3"),
        (lambda: ensemble.BaggingClassifier, "needs arguments"),
        (lambda: "python:learner_rules", "python:module:name"),
        (lambda: "python:no_such_module:learner", "no_such_module"),
        (lambda: "python:learner_rules:missing", "missing"),
        (lambda: "conservative", "conservative:SPEC"),
    ],
)
def test_what_cannot_be_a_learner_is_refused(make, message, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    with pytest.raises(og.InputError, match=message):
        og.play(GAME, make(), "greedy")


@pytest.mark.slow
def test_only_the_users_own_spec_imports(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "MyModels.py").write_text(
        "from learner_rules import PlainPerceptron\nmodel = PlainPerceptron()\ndef make():\n    return model\n"
    )
    specs = "python:MyModels:model python:MyModels:make conservative:python:MyModels:PlainPerceptron"
    players = cli(f"compare {specs} --hypotheses conjunctions:2 --horizon 20 --episodes 2 --json")["players"]
    assert [(player["name"], player["worst_case"]) for player in players] == [(spec, 12) for spec in specs.split()]

    flags = "--opponent python:MyModels:make"
    cli(f"train adversary --hypotheses conjunctions:2 --horizon 3 --steps 1 --out run {flags}")
    del sys.modules["MyModels"]
    stored = json.loads((tmp_path / "run" / "agent.json").read_text())
    for spec in (" Conservative: PYTHON:MyModels:make", stored["opponent"]):
        (tmp_path / "run" / "agent.json").write_text(json.dumps(stored | {"opponent": spec}))
        assert "--opponent" in cli("train adversary --out run --resume", status=1)
        assert "MyModels" not in sys.modules
    cli(f"train adversary --out run --resume {flags}")
