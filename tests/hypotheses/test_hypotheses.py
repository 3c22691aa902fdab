import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import naive
import online_games as og


def rows(spec):
    return set(naive.rows_of(og.hypothesis_class(spec).table))


def functions(n, keep):
    return {row for row in itertools.product((0, 1), repeat=n) if keep(row)}


def runs_of_ones(row):
    return sum(label for label, _ in itertools.groupby(row))


def is_rectangle(row):
    grid = np.reshape(row, (2, 3))
    return runs_of_ones(grid.any(axis=0)) <= 1 and (grid == np.outer(grid.any(axis=1), grid.any(axis=0))).all()


def is_conjunction(row):
    ones = np.flatnonzero(row)
    return not len(ones) or len(ones) == 2 ** int(np.bitwise_or.reduce(ones ^ ones[0])).bit_count()


@pytest.mark.parametrize(
    ("spec", "n", "keep"),
    [
        ("thresholds:6", 6, lambda row: list(row) == sorted(row, reverse=True)),
        ("intervals:6", 6, lambda row: runs_of_ones(row) <= 1),
        ("unions:7", 7, lambda row: runs_of_ones(row) <= 2),
        ("unions:8,k=3", 8, lambda row: runs_of_ones(row) <= 3),
        ("singletons:5", 5, lambda row: sum(row) == 1),
        ("at-most:6,3", 6, lambda row: sum(row) <= 3),
        ("all:4", 4, lambda row: True),
        ("parities:3", 8, lambda row: all(row[a ^ b] == row[a] ^ row[b] for a in range(8) for b in range(8))),
        ("conjunctions:3", 8, is_conjunction),
        ("rectangles:3,2", 6, is_rectangle),
    ],
)
def test_families_match_their_definitions(spec, n, keep):
    assert rows(spec) == functions(n, keep)


def test_threshold_functions_have_their_published_counts():
    assert [len(og.hypothesis_class(f"halfspaces:{p}")) for p in range(1, 6)] == [4, 14, 104, 1882, 94572]


def test_equal_rows_merge_in_first_seen_order():
    assert og.hypothesis_class([[1, 0], [0, 0], [1, 0], [0, 1]]).table.tolist() == [[1, 0], [0, 0], [0, 1]]


def test_random_tables_are_seeded():
    assert rows("random:9,9,seed=1") == rows("random:9,9,seed=1") != rows("random:9,9,seed=2")


def test_a_class_does_not_follow_its_source_array():
    source = np.eye(3, dtype=bool)
    hypotheses = og.hypothesis_class(source)
    source[:] = False
    assert hypotheses.table.sum() == 3


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("intervls:5", "Did you mean 'intervals'"),
        ("intervals", "write it as intervals:n"),
        ("intervals:-3", "at least 1"),
        ("intervals:2.5", "whole number"),
        ("unions:5,j=2", "unknown option"),
        ("missing.csv", "no such file"),
        ([], "empty"),
        ([[0, 1], [1]], "ragged"),
        ([[0, np.nan]], "not binary"),
        ([0, 1], "2-D"),
    ],
)
def test_bad_classes_are_explained(source, message):
    with pytest.raises(og.InputError, match=message):
        og.hypothesis_class(source)


NAMES = "thresholds intervals unions at-most all random rectangles real-halfspaces table mwu halving bernoulli replay"
PIECES = [*":,=.012{kp", "-1", "1e999", "nan", "99999999999", "tie", "margin", "learning_rate", "tuned"]
specs = st.text(max_size=12) | st.builds(
    lambda name, pieces: f"{name}:{''.join(pieces)}",
    st.sampled_from(NAMES.split()),
    st.lists(st.sampled_from(PIECES), max_size=3),
)


@given(specs)
def test_any_class_spec_works_or_raises_input_error(spec):
    try:
        built = og.hypothesis_class(spec)
    except og.InputError as error:
        assert str(error)
    else:
        assert og.hypothesis_class(built.spec).spec == built.spec


@given(specs, st.booleans(), st.sampled_from([og.ExpertsGame(2, 2), og.ClassificationGame("thresholds:2")]))
def test_any_player_spec_works_or_raises_input_error(spec, as_learner, game):
    try:
        transcript = og.play(game, *((spec, "mixture") if as_learner else ("mwu", spec)))
    except og.InputError as error:
        assert str(error)
    else:
        assert np.isfinite(transcript.score)
