"""A model gets what its user's own loop would give it, also from a stored transcript."""

import datetime
import enum
import pickle
from decimal import Decimal
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
import scipy.io.arff
import scipy.sparse
from river import active, compose, ensemble, feature_extraction, imblearn, linear_model, naive_bayes, stats, tree
from river import preprocessing as pre
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.linear_model import SGDClassifier

import online_games as og
from birds import labels
from naive_orders import mistakes

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=40)
X = (RNG.normal(size=(40, 3)) + Y[:, None]) * (RNG.random((40, 3)) < 0.6)
DAY = datetime.datetime(2026, 5, 1, 9, 30, tzinfo=datetime.timezone.utc)
ODD_ROWS = [
    {0: 3, "when": DAY, ("a", 1): True, "note": None, "size": float("nan"), "id": 2**60 + 1},
    {"note": "?", "when": DAY.date(), 0: np.int8(4), "size": Decimal("0.10")},
    {},
    {"size": np.float32(0.1), "when": pd.Timestamp(DAY), "note": 7, "gap": datetime.timedelta(1, 2), 0: 2.0},
    {"when": np.datetime64("2026-05-01"), "gap": pd.NaT},
]
FRAME = pd.DataFrame(
    {
        7: [1, 2, 3],
        "flag": [True, False, True],
        "when": pd.date_range("2026-05-01", periods=3),
        "postcode": ["01234", "90210", "01234"],
        "region": ["NA", "?", "EU"],
        "size": np.float32([0.1, 0.2, 0.3]),
        "grade": pd.Categorical([1, 2, 1]),
    }
)


def score(data, model):
    return og.play(data if isinstance(data, og.OrderGame) else og.OrderGame(data), model, "file-order").score


def stored(game, folder):
    og.play(game, "majority", "file-order").save(folder / "order.json")
    return og.Transcript.load(folder / "order.json").game


def pairs_of(classes, keys="abc"):
    rows = [dict(zip(keys, row, strict=True)) for row in X.tolist()]
    return [
        (row, classes[(label + n // 30) % len(classes)]) for n, (row, label) in enumerate(zip(rows, Y, strict=True))
    ]


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        (list(zip(ODD_ROWS, "pqpqp", strict=True)), ODD_ROWS),
        ((ODD_ROWS, list("pqpqp")), ODD_ROWS),
        (FRAME.assign(y=list("pqp")), FRAME.to_dict("records")),
        (pd.DataFrame({"n": pd.array([1, None], "Int64"), "y": ["p", "q"]}), [{"n": 1}, {}]),
        ((np.array([[1], [2]]), ["p", "q"]), [{"x0": 1}, {"x0": 2}]),
    ],
    ids=["stream", "dicts", "frame", "nullable", "array"],
)
def test_a_model_is_shown_the_users_keys_and_values(source, rows, tmp_path):
    class Expecting:
        """It is right only on a row that it expects, to the type and the order of its keys."""

        def predict_one(self, x):
            return list(map(repr, rows)).index(repr(x)) % 2 == 1

        def learn_one(self, x, y):
            assert y is self.predict_one(x)

    game = og.OrderGame(source)
    for each in (game, stored(game, tmp_path), pickle.loads(pickle.dumps(game))):
        assert each == game and score(each, Expecting) == 0


def test_a_value_of_the_users_own_type_is_shown_but_not_stored(tmp_path):
    colour = enum.Enum("Colour", "RED BLUE")
    game = og.OrderGame([({"colour": each}, each.name) for each in colour])
    assert game.data.rows == [{"colour": colour.RED}, {"colour": colour.BLUE}]
    with pytest.raises(og.InputError, match="Colour"):
        stored(game, tmp_path)


def test_an_ignored_key_is_not_shown():
    data = og.labelled_data([({"a": 1, "b": None, "c": 2}, 0), ({"c": 3, "a": 4}, 1)], ignore="a")
    assert repr(data.rows) == repr([{"b": None, "c": 2}, {"c": 3}])


def test_a_stateful_learner_is_shown_a_date_as_a_date():
    pairs = [({"when": DAY + datetime.timedelta(n), "size": 1}, n % 2) for n in range(6)]
    assert score(pairs, og.stateful_learner([], lambda model, x: 1 - x[0].day % 2, lambda model, x, y: None)) == 0


@pytest.mark.parametrize("imputer", [pre.PreviousImputer, lambda: pre.StatImputer(("a", stats.Mean()))])
def test_an_imputer_gets_none_for_what_is_missing(imputer, saved):
    def model():
        return imputer() | linear_model.LogisticRegression()

    pairs = [({"a": None if n % 3 else 2.0 * y - 1}, y) for n, y in enumerate(np.repeat(Y[:15], 3).tolist())]
    frame = pd.DataFrame([x | {"y": y} for x, y in pairs])
    for source in (pairs, frame, saved(frame.to_csv(index=False))):
        assert score(source, model) == mistakes(model(), pairs)
    with pytest.raises(og.InputError, match="column 'a' has missing values"):
        score(pairs, linear_model.LogisticRegression)


def test_integer_keys_reach_a_selector_or_it_is_refused():
    def model():
        return compose.Discard(0, 1) | naive_bayes.GaussianNB()

    pairs = pairs_of(["ham", "spam"], range(3))
    for source in (pairs, (pd.DataFrame(X), [y for _, y in pairs])):
        assert score(source, model) == mistakes(model(), pairs)
    with pytest.raises(og.InputError, match=r"names the features \[0, 1\], and the data's keys are \['x0'"):
        score((X, Y), model)


def test_a_trained_model_with_the_keys_0_and_1_plays_on():
    pairs = [({0: x["a"], 1: x["b"]}, y) for x, y in pairs_of(["ham", "spam"])]
    mistakes(model := naive_bayes.GaussianNB(), pairs[:10])
    assert score(pairs, model) == mistakes(model, pairs)


@pytest.mark.parametrize("classes", [["ham", "Spam"], [-1, 1], [1, 2], [False, True], ["a", "b", "c"]], ids=str)
def test_a_river_model_gets_the_users_labels(classes):
    def model():
        shares = dict.fromkeys(classes, 1 / len(classes))
        return pre.StandardScaler() | imblearn.RandomOverSampler(tree.HoeffdingTreeClassifier(), shares, seed=1)

    assert score(pairs := pairs_of(classes), model) == mistakes(model(), pairs)


@pytest.mark.parametrize("classes", [["ham", "spam"], [-1, 1], [1, 2]], ids=str)
def test_a_river_model_that_cannot_take_them_gets_bools(classes):
    models = [linear_model.LogisticRegression(), ensemble.BaggingClassifier(linear_model.PAClassifier(), 2, seed=1)]
    if classes[0] == "ham":  # it knows any classes, but takes their mean
        models.append(feature_extraction.TargetAgg("c", stats.Mean()) | naive_bayes.GaussianNB())
    for model in models:
        assert score(pairs_of(classes), model) == mistakes(model, pairs_of([False, True]))


@pytest.mark.parametrize(
    ("model", "classes", "message"),
    [
        (ensemble.VotingClassifier([linear_model.PAClassifier(), linear_model.Perceptron()]), [0, 1, 2], "two classes"),
        (imblearn.RandomOverSampler(linear_model.Perceptron(), {-1: 0.5, 1: 0.5}, seed=1), [-1, 1], "False and True"),
        (active.EntropySampler(naive_bayes.GaussianNB(), seed=1), [0, 1], "active learner"),
    ],
    ids=["binary", "sampler", "active"],
)
def test_a_river_model_that_does_not_fit_the_labels_is_refused(model, classes, message):
    with pytest.raises(og.InputError, match=message):
        og.make_player(model, og.OrderGame(pairs_of(classes)), "learner")


def scikit_mistakes(model, rows, **options):
    count = 0
    for n in range(len(Y)):
        count += n == 0 or model.predict(rows[n : n + 1])[0] != Y[n]
        model.partial_fit(rows[n : n + 1], Y[n : n + 1], **options)
    return count


def test_sparse_rows_stay_sparse_for_a_model_that_takes_them(tmp_path):
    dump_svmlight_file(X, Y, path := str(tmp_path / "rows"))
    sparse, dense = (
        scikit_mistakes(SGDClassifier(random_state=0), rows, classes=[0, 1])
        for rows in (load_svmlight_file(path)[0], X)
    )
    assert sparse != dense
    frame = pd.DataFrame(X).astype(pd.SparseDtype(float, 0))
    for source in (path, (scipy.sparse.csr_matrix(X), Y), (scipy.sparse.coo_array(X), Y), (frame, Y)):
        game = og.OrderGame(source)
        assert score(stored(game, tmp_path), SGDClassifier(random_state=0)) == sparse
    refusing = Wrapper(lambda rows: not scipy.sparse.issparse(rows))
    assert score(path, lambda: Wrapper(refusing.check)) == scikit_mistakes(refusing, X, classes=[0, 1]) == dense


class Wrapper:
    """It checks each row, and passes its options on."""

    def __init__(self, check=lambda rows: True, **own):
        self.model, self.check, self.own = SGDClassifier(random_state=0), check, own

    def predict(self, X):
        assert self.check(X)
        return self.model.predict(X)

    def partial_fit(self, X, y, **options):
        assert self.check(X)
        self.model.partial_fit(X, y, **self.own, **options)


@pytest.mark.parametrize(
    ("rows", "check"),
    [
        (X.astype(np.float32), lambda rows: rows.dtype == np.float32),
        (X.astype(np.int64), lambda rows: rows.dtype == np.int64),
        (scipy.sparse.csr_array(X), lambda rows: type(rows) is scipy.sparse.csr_array),
        (pd.DataFrame(X, columns=list("abc")).astype({"b": int}), lambda rows: rows["b"].dtype == int),
    ],
    ids=["float32", "whole numbers", "sparse array", "frame"],
)
def test_a_row_has_the_type_of_the_users_rows(rows, check, tmp_path):
    game = stored(og.OrderGame((rows, Y)), tmp_path)
    assert score(game, lambda: Wrapper(check)) == scikit_mistakes(Wrapper(check), rows, classes=[0, 1])


def test_keyword_options_get_the_classes_unless_the_model_has_its_own():
    expected = scikit_mistakes(Wrapper(), X, classes=[0, 1])
    assert score((X, Y), Wrapper) == score((X, Y), lambda: Wrapper(classes=[0, 1])) == expected
    game = og.ClassificationGame("thresholds:7", 6)
    assert og.play(game, Wrapper, "greedy").score == og.play(game, SGDClassifier(random_state=0), "greedy").score


def test_trying_a_model_leaves_what_it_shares_as_it_was():
    class Sharing:
        seen: ClassVar = [0]

        def predict(self, X):
            return self.seen[-1:]

        def partial_fit(self, X, y, **options):
            self.seen.append(y[0])

    og.make_player(Sharing, og.OrderGame((X, Y)), "learner")
    assert Sharing.seen == [0]


def test_index_true_means_a_frames_own_index_if_it_has_one():
    frame = pd.DataFrame({"ring": [7, 5, 9], "mass": [0.5, 1.5, 2.5], "y": [0, 1, 0]})
    assert og.labelled_data(frame, index=True).feature_names == ("mass",)
    assert og.labelled_data(frame.set_index("ring"), index=True).feature_names == ("mass",)
    assert og.labelled_data(frame.set_axis(list("pqr")), index=True).feature_names == ("ring", "mass")
    with pytest.raises(og.InputError, match="its index or its first column"):
        og.labelled_data(frame[::-1], index=True)


def test_an_integer_is_a_position_unless_it_is_also_a_columns_own_name(saved):
    frame = pd.DataFrame({1: [0, 1, 0, 1], 2: [5, 5, 6, 6], 3: [0, 0, 1, 1]})
    for options in ({"label": 1}, {"ignore": [1]}):
        with pytest.raises(og.InputError, match="as a string, such as '1'"):
            og.labelled_data(frame, **options)
    assert og.labelled_data(frame, "1", ignore=["2"]).feature_names == ("3",)
    path = saved(frame.to_csv(index=False))
    assert og.labelled_data(path, 1, header=True).label_name == "2"
    assert og.labelled_data(path, ignore=[1], header=True).feature_names == ("1",)


def test_the_bytes_of_scipys_arff_reader_are_text(saved, monkeypatch):
    monkeypatch.setattr("csv.field_size_limit", int)  # SciPy's reader would raise it for every later test
    path = saved("@relation r\n@attribute coast {n,s}\n@attribute y {gull,tern}\n@data\nn,gull\n?,tern\ns,gull\n")
    data = og.labelled_data(pd.DataFrame(scipy.io.arff.loadarff(path)[0]))
    assert (data.rows, labels(data)) == ([{"coast": "n"}, {}, {"coast": "s"}], ["gull", "tern", "gull"])
