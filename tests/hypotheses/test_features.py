"""Points' features: the natural ones, the user's, and that a class keeps them."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import online_games as og
from online_games.hypotheses import families

TABLE = pd.DataFrame([[1, 0, 0], [1, 1, 0]], columns=["a", "b", "c"])
X = pd.DataFrame({"size": [0.1, 2.0, -3.0], "age": [1 / 3, 5, 6]}, index=["a", "b", "c"])


@pytest.mark.parametrize(
    ("spec", "features"),
    [
        *((f"{name}:3", [[0], [1], [2]]) for name in ("thresholds", "intervals", "unions")),
        *(
            (f"{name}:2", [[0, 0], [1, 0], [0, 1], [1, 1]])
            for name in ("conjunctions", "disjunctions", "parities", "halfspaces")
        ),
        ("rectangles:height=2,width=3", [[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1]]),
        *((spec, [[1, 0], [0, 1]]) for spec in ("singletons:2", "at-most:2", "all:2", "random:3,2", [[0, 1]])),
    ],
)
def test_natural_features(spec, features):
    hypotheses = og.hypothesis_class(spec)
    assert hypotheses.features.tolist() == features and hypotheses.features.dtype == np.float64
    assert len(set(hypotheses.feature_names)) == len(features[0]) and not hypotheses.features.flags.writeable


def test_disjunctions_are_the_monotone_ones():
    hypotheses = og.hypothesis_class("disjunctions:4")
    assert hypotheses.table.tolist() == [[bool(row & x) for x in range(16)] for row in range(16)]
    assert og.littlestone_dimension(hypotheses) == 4


def test_one_hot_features_have_a_limit():
    with pytest.raises(og.InputError, match="--features"):
        _ = og.hypothesis_class(np.ones((1, 10_000))).features


@pytest.mark.parametrize("source", [TABLE, "thresholds:3"])
def test_specs_and_pickles_keep_the_features(source):
    plain, given = og.hypothesis_class(source), og.hypothesis_class(source, features=X)
    for twin in (given, og.hypothesis_class(given.spec), pickle.loads(pickle.dumps(given))):
        assert twin.features.tolist() == X.to_numpy().tolist() and not twin.features.flags.writeable
        assert twin.feature_names == ("size", "age")
        assert twin.spec == given.spec != plain.spec and twin.digest == plain.digest


def test_rows_are_matched_by_name(tmp_path):
    X[::-1].to_csv(tmp_path / "features.csv")
    for features in (X[::-1], tmp_path / "features.csv", X.to_numpy(), X.reset_index(drop=True)):
        assert og.hypothesis_class(TABLE, features=features).features.tolist() == X.to_numpy().tolist()
    with pytest.raises(og.InputError, match="no row for the point 'c'"):
        og.hypothesis_class(TABLE, features=X.rename(index={"c": "d"}))
    with pytest.raises(og.InputError, match="2 rows"):
        og.hypothesis_class(TABLE, features=X.to_numpy()[:2])
    with pytest.warns(UserWarning, match="left out, such as 'b'"):
        assert og.hypothesis_class(TABLE, "b", features=X).features[:, 0].tolist() == [0.1, -3]


@pytest.mark.parametrize("y", [[1, 0, 0], np.array([True, False, False]), pd.Series([-1, -1, 1], list("cba"))])
def test_a_labelled_data_set_is_a_class_of_one_row(y):
    hypotheses = og.hypothesis_class([y], features=X)
    assert hypotheses.features[hypotheses.table[0], 0].tolist() == [0.1]


def test_threads_get_one_cache_for_one_table():
    with ThreadPoolExecutor(4) as pool:
        classes = list(pool.map(og.hypothesis_class, ["random:9,9,seed=77"] * 16))
    assert len({id(hypotheses.cache) for hypotheses in classes}) == 1


def test_families_do_not_depend_on_the_default_integer(monkeypatch):
    arange = np.arange
    monkeypatch.setattr(np, "arange", lambda *ends, dtype=np.int32: arange(*ends, dtype=dtype))
    assert len(families.halfspaces(5)) == 94_572


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("step,y\n0,5\n1,6\n2,7\n", [[0, 5], [1, 6], [2, 7]]),
        ("0,1\n1,1\n0,0\n", [[0, 1], [1, 1], [0, 0]]),
        (",0,1\n0,5,1\n1,6,1\n2,7,1\n", [[5, 1], [6, 1], [7, 1]]),
        ("point;x\nc;7,5\nb;6\na;5\n", [[5], [6], [7.5]]),
    ],
)
def test_files_of_features(tmp_path, text, features):
    (tmp_path / "features.csv").write_text(text)
    assert og.hypothesis_class(TABLE, features=tmp_path / "features.csv").features.tolist() == features


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([1, np.nan, 2], "not a finite number"),
        (X.set_axis(["x", "x"], axis=1), "called 'x'"),
        (X.iloc[[0, 0, 1]], "repeated"),
    ],
)
def test_bad_features_are_explained(features, message):
    with pytest.raises(og.InputError, match=message):
        og.hypothesis_class(TABLE, features=features)


def test_shuffled_features_follow_their_labels():
    frame = pd.DataFrame({"x": [10, 20, 30], "y": [1, 0, 0]})
    shuffled = frame.iloc[[2, 0, 1]]
    for y in (shuffled.y, shuffled.y.tolist()):
        hypotheses = og.hypothesis_class([y], features=shuffled[["x"]])
        assert hypotheses.features[hypotheses.table[0]].tolist() == [[10]]
    with pytest.warns(UserWarning, match="by their numbers"):
        assert og.hypothesis_class([frame.y], features=shuffled[["x"]]).features.tolist() == [[10], [20], [30]]
