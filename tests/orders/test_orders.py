"""The game of ordering labelled data, against a plain loop over every order."""

import itertools
import json
from collections import Counter

import gymnasium
import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx
from river import linear_model, naive_bayes, preprocessing, tree
from scipy.stats import chisquare
from sklearn.linear_model import Perceptron as ScikitPerceptron

import online_agents
import online_games as og
from catalogue import MODES
from naive_orders import Majority, Perceptron, examples_of, is_legal, legal_orders, mistakes
from online_games.drawing import paint

BIRDS = """\
id,mass,coast,kind
a,0.9,north,gull
b,NA,south,tern
c,1.1,north,gull
d,0.2,,tern
e,3.0,south,$kua^{$
"""
windows = pytest.mark.parametrize("window", [None, 1, 3])


@windows
def test_the_rules_allow_just_the_orders_that_a_buffer_could_give(window):
    game = og.OrderGame("blobs:5,classes=3", window)
    examples, allowed = examples_of(game.data), legal_orders(5, window)
    assert len(allowed) == {None: 120, 1: 1, 3: 54}[window]
    for order in itertools.permutations(range(5)):
        if order in allowed:
            played = og.play(game, "majority", order)
            assert played.instances.tolist() == list(order)
            assert played.score == mistakes(Majority(game.data.classes), examples, order)
        else:
            with pytest.raises(og.InputError, match="forbid"):
                og.play(game, "majority", order)


@pytest.mark.parametrize("order", [[0, 0, 1], [0, 1, 3], [-1, 0, 1], [0.5, 1, 2], [[0, 1, 2]], []], ids=str)
def test_what_is_no_order_is_refused(order):
    with pytest.raises(og.InputError):
        og.play(og.OrderGame("blobs:3"), "majority", order)


@windows
@pytest.mark.parametrize("adversary", ["file-order", "random", "by-class", "greedy"])
def test_each_adversary_shows_each_row_once(adversary, window):
    game = og.OrderGame("blobs:30,classes=3", window)
    played = og.play(game, Perceptron(), adversary)
    order = played.instances.tolist()
    assert is_legal(order, 30, window) and (played.labels == game.data.labels[order]).all()
    assert played.score == mistakes(Perceptron(), examples_of(game.data), order)
    if adversary == "file-order" or window == 1:
        assert order == list(range(30))
    elif adversary == "by-class" and window is None:
        assert order == sorted(range(30), key=game.data.labels.__getitem__)


@pytest.mark.parametrize("window", [None, 2])
def test_a_shuffle_gives_each_order_the_same_chance(window):
    game = og.OrderGame("blobs:4", window)
    counts = Counter(tuple(og.play(game, "majority", "random", seed).instances.tolist()) for seed in range(400))
    assert sorted(counts) == legal_orders(4, window) and chisquare([*counts.values()]).pvalue > 0.001


@windows
@pytest.mark.parametrize("seed", range(3))
def test_the_worst_case_is_that_of_the_hardest_order(seed, window):
    game = og.OrderGame(f"blobs:6,features=2,classes={2 + seed % 2},seed={seed}", window)
    examples, classes = examples_of(game.data), game.data.classes
    for learner, fresh in ((Perceptron(), Perceptron), ("majority", lambda: Majority(classes))):
        truth = max(mistakes(fresh(), examples, order) for order in legal_orders(6, window))
        for found in (og.worst_case(game, learner), og.attack(game, learner)):
            assert found.exact and found.score == truth == mistakes(fresh(), examples, found.transcript.instances)


@pytest.mark.parametrize("window", [None, 4])
@pytest.mark.parametrize(
    "fresh",
    [
        lambda: preprocessing.StandardScaler() | linear_model.LogisticRegression(),
        naive_bayes.GaussianNB,
        lambda: tree.HoeffdingTreeClassifier(grace_period=10),
        Perceptron,
    ],
    ids=["logistic", "bayes", "tree", "perceptron"],
)
def test_an_attack_replays_in_a_plain_loop_and_beats_the_shuffles(fresh, window):
    game = og.OrderGame("blobs:40,features=2", window)
    found = og.attack(game, fresh(), 150_000)
    order = found.transcript.instances.tolist()
    assert is_legal(order, 40, window) and found.score == mistakes(fresh(), examples_of(game.data), order)
    assert found.baseline == approx(np.mean(found.random_scores))
    assert found.upper >= found.score > found.baseline and found.score >= max(found.random_scores)


def test_a_scikit_learn_model_gets_the_users_labels():
    blobs = og.labelled_data("blobs:12,classes=3")
    features, labels = blobs.matrix(), np.array(["tern", "gull", "skua"])[blobs.labels]
    found = og.attack(og.OrderGame((features, labels)), ScikitPerceptron(random_state=0), 100_000)
    model, count = ScikitPerceptron(random_state=0), 0
    for row in found.transcript.instances:
        count += not hasattr(model, "coef_") or model.predict(features[[row]])[0] != labels[row]
        model.partial_fit(features[[row]], labels[[row]], classes=np.unique(labels))
    assert found.score == count


def test_mixed_mode_charges_the_chance_of_a_mistake():
    game = og.OrderGame("blobs:20,classes=3", mode="mixed")
    played, model, total = og.play(game, naive_bayes.GaussianNB(), "random"), naive_bayes.GaussianNB(), 0
    for x, y in map(examples_of(game.data).__getitem__, played.instances):
        total += 1 - model.predict_proba_one(x).get(y, 0)
        model.learn_one(x, y)
    assert played.score == approx(total)


@pytest.mark.parametrize("mode", MODES)
def test_a_transcript_outlives_its_data_file(mode, saved, tmp_path):
    game = og.OrderGame(saved(BIRDS), 3, mode)
    played = og.play(game, tree.HoeffdingTreeClassifier(nominal_attributes=["coast"]), "random")
    (tmp_path / "table.csv").unlink()
    played.save(tmp_path / "order.json")
    loaded = og.Transcript.load(tmp_path / "order.json")
    assert loaded == played and loaded.game == game and loaded.scores[0] == 1  # it had no answer yet
    assert (og.play(game, "majority", f"replay:{tmp_path / 'order.json'}").instances == played.instances).all()


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (og.OrderGame("blobs:6"), "an order of blobs:8, which has 8 rows"),
        (og.OrderGame("blobs:8", 2), "round 1 shows a row that is outside the window"),
        (og.OrderGame("blobs:8,seed=1"), "whose label was another in blobs:8"),
        (og.ExpertsGame(), "it is a game of order"),
    ],
)
def test_an_order_of_another_game_is_refused_with_the_reason(game, reason):
    played = og.play(og.OrderGame("blobs:8"), "majority", range(7, -1, -1))
    with pytest.raises(og.InputError, match=reason):
        og.make_player(played, game, "adversary")


@pytest.mark.parametrize("key", ["instances", "labels", "score"])
def test_an_edited_transcript_is_refused(key, tmp_path):
    fields = og.play(og.OrderGame("blobs:6"), "majority", "by-class").to_dict()
    fields[key] = 6 if key == "score" else fields[key][:1] * 2 + fields[key][2:] if key == "instances" else [0] * 6
    (tmp_path / "order.json").write_text(json.dumps(fields))
    with pytest.raises(og.InputError):
        og.Transcript.load(tmp_path / "order.json")


def test_a_frame_has_the_labels_and_features_as_written(saved):
    frame = og.play(og.OrderGame(saved(BIRDS)), "majority", [1, 3, 0, 4, 2]).to_frame()
    assert list(frame) == ["round", "instance", "prediction", "label", "x:mass", "x:coast", "gain", "score"]
    assert frame["label"].tolist() == ["tern", "tern", "gull", "$kua^{$", "gull"]
    assert frame["prediction"].tolist() == ["$kua^{$", "tern", "tern", "tern", "tern"]
    assert frame["score"].tolist() == [1, 1, 2, 3, 4] and frame["x:mass"][1:].tolist() == [0.2, 0.9, 3.0, 1.1]


def painted(transcript):
    paint(transcript.game, figure := Figure(), transcript)
    return figure.axes[0]


def test_the_picture_has_the_order_beside_the_band_of_shuffles(saved, tmp_path):
    found = og.attack(og.OrderGame(saved(BIRDS)), "perceptron")
    og.draw(found.transcript, tmp_path / "order.png")
    axes = painted(found.transcript)
    order, mean = (line.get_ydata() for line in axes.lines)
    assert order.tolist() == [0, *found.transcript.scores] and mean[-1] == approx(found.baseline)
    band = axes.collections[0].get_paths()[0].vertices
    assert set(band[band[:, 0] == 5, 1]) == {min(found.random_scores), max(found.random_scores)}
    assert not painted(og.play(found.transcript.game, "majority", "random")).collections


def test_a_comparison_has_each_learners_worst_case_and_means(tmp_path):
    game = og.OrderGame("blobs:6,features=2")
    examples = examples_of(game.data)
    compared = online_agents.compare(game, {"mine": Perceptron(), "majority": "majority"})
    for player, fresh in zip(compared.to_dict()["players"], (Perceptron, lambda: Majority((0, 1))), strict=True):
        scores = [mistakes(fresh(), examples, order) for order in legal_orders(6, None)]
        shuffled = player["means"]["random"]
        assert player["worst_case"] == max(scores) and player["means"]["file-order"]["mean"] == scores[0]
        assert shuffled["mean"] == approx(np.mean(scores), abs=4 * np.std(scores) / np.sqrt(20))
    assert "value" not in str(compared)
    for name in ("table.csv", "table.json", "table.png"):
        compared.save(tmp_path / name)
    compared.plot(tmp_path / "rounds.png", kind="rounds")
    assert len(compared.to_frame("rounds")) > 0


@pytest.mark.parametrize("observation", ["basic", "opponent"])
def test_an_adversary_observes_the_same_whatever_the_score(observation):
    def seen(game, **options):
        env = gymnasium.make("online_games:OnlineGames/Adversary-v0", game=game, observation=observation, **options)
        return np.array([env.reset(seed=0)[0], *(env.step(slot)[0] for slot in range(12))])

    game = og.OrderGame("blobs:12")
    assert (seen(game, versus="majority") == seen(game)).all()
    assert (seen(game.with_score(og.Regret())) == seen(game)).all()


def test_generated_data_never_changes():
    data = og.labelled_data("blobs:200")
    assert data.digest == "b1147d8917f33cd11d8d7a04a7c8803abbe16f1d2295d192bc7464c10d2b9dc9"
    assert np.bincount(og.labelled_data("blobs:9,classes=3").labels).tolist() == [3, 3, 3]
