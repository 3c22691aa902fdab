"""The tuned loops behind the envs, against plain NumPy and naive recursion."""

import numpy as np
import pytest

import naive
import online_games as og
from online_games.classification.positions.vote_counts import VoteCounter
from online_games.core.baselines.mixture import AdversaryMixture
from online_games.core.match import rounds
from online_games.core.numeric.arrays import pack
from online_games.hypotheses.littlestone import littlestone_solver


def random_class(rng, rows, points):
    return og.hypothesis_class(rng.random((rows, points)) < rng.uniform(0.1, 0.6))


def random_members(rng, hypotheses, size):
    """bool [size, hypotheses]: sets of every density, none of them empty."""
    members = rng.random((size, len(hypotheses))) < rng.random((size, 1)) ** 3
    members[np.arange(size), rng.integers(len(hypotheses), size=size)] = True
    return members


@pytest.mark.parametrize("size", [1, 9])
@pytest.mark.parametrize("n", [1, 2, 7, 8, 9, 17, 70])
def test_votes_are_those_of_the_table_at_every_width(n, size):
    rng = np.random.default_rng(n)
    hypotheses = random_class(rng, 400, n)
    members, asked = random_members(rng, hypotheses, size), rng.integers(n, size=size)
    votes, sizes = members.astype(int) @ hypotheses.table, members.sum(axis=1, keepdims=True)
    shares, minorities = np.float32(votes) / np.float32(sizes), np.minimum(votes, sizes - votes)
    counter, spaces, entries = VoteCounter(hypotheses), pack(members), np.arange(1, 401, dtype=np.float32)
    tail = np.column_stack([sizes, np.full((size, 2), [0.75, 0.25])])
    assert (counter.observe(spaces, asked[:0], entries, (1, 4), n + 3) == np.column_stack([shares, tail])).all()
    expected = np.column_stack([shares, np.eye(n)[asked], shares[np.arange(size), asked], tail])
    assert (counter.observe(spaces, asked, entries, (1, 4), 2 * n + 4) == expected).all()
    assert (counter.masks(spaces) == np.dstack([minorities > 0, np.ones_like(votes)]).reshape(size, -1)).all()
    assert (counter.most_disputed(spaces) == minorities.argmax(axis=1)).all()


def random_version_spaces(rng, hypotheses, size):
    """The same, for the hypotheses that agree with a random one on a few random points."""
    targets = hypotheses.table[rng.integers(len(hypotheses), size=size)]
    shown = rng.random(targets.shape) < 0.5 * rng.random((size, 1))
    return ((hypotheses.table == targets[:, None]) | ~shown[:, None]).all(axis=2)


def naive_sign(hypotheses, members, point):
    rows = naive.rows_of(hypotheses.table[members])
    return np.sign(naive.littlestone(naive.side(rows, point, 1)) - naive.littlestone(naive.side(rows, point, 0)))


@pytest.fixture(params=[None, ("_CELLS_PER_BATCH", 3000), ("_CACHE_BYTES", 500), ("_BATCH_MEMO_DEPTH", 3)], ids=str)
def strained_solver(request, monkeypatch):
    """As it is; out of allowance in mid-search; with its caches always full; with more use of its memo."""
    if request.param:
        monkeypatch.setattr(f"online_games.hypotheses.littlestone.{request.param[0]}", request.param[1])


@pytest.mark.usefixtures("strained_solver")
def test_the_larger_side_is_the_naive_one():
    rng = np.random.default_rng(0)
    classes = [random_class(rng, *shape) for shape in ((200, 7), (200, 7), (40, 6), (3, 2))]
    classes.append(og.hypothesis_class("intervals:7"))
    for hypotheses in classes:
        hypotheses.cache.clear()
        members, asked = random_version_spaces(rng, hypotheses, 25), rng.integers(hypotheses.n_points, size=25)
        signs = [naive_sign(hypotheses, *each) for each in zip(members, asked, strict=True)]
        solver = littlestone_solver(hypotheses)
        assert [solver.larger_side(pack(members), asked).tolist() for _ in range(2)] == [signs, signs]
        assert og.littlestone_dimension(hypotheses) == naive.littlestone(naive.rows_of(hypotheses.table))


@pytest.mark.parametrize("size", [1, 2, 50])
@pytest.mark.parametrize(
    ("game", "members"),
    [
        (og.ClassificationGame(), ("contrarian", "random", "greedy")),
        (og.ClassificationGame("intervals:5", mode="mixed", noise=1), ("contrarian", "random", "greedy")),
        (og.ExpertsGame(5, 8), ("cover", "bernoulli", "comb")),
        (og.ExpertsGame(40, 8, "pure"), ("cover", "bernoulli", "comb")),
    ],
    ids=str,
)
def test_the_default_mixture_plays_as_a_mixture_of_its_members(game, members, size):
    learner = og.make_player("mwu", game, "learner")
    mixtures = (
        og.make_player("mixture", game, "adversary"),
        AdversaryMixture([og.make_player(name, game, "adversary") for name in members]),
    )
    for seed in range(4):
        np.testing.assert_equal(
            *(list(rounds(game, learner, each, size, np.random.default_rng(seed))) for each in mixtures)
        )
