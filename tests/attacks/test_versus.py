"""The gap between two learners on one sequence."""

import itertools

import gymnasium
import numpy as np
import pytest

import naive
import online_agents
import online_games as og
from learner_rules import PlainPerceptron


def naive_gap(rows, horizon, first, second):
    if not horizon:
        return 0
    moves = itertools.product(range(len(next(iter(rows)))), (0, 1))
    return max(
        (first(rows, x) != y) - (second(rows, x) != y) + naive_gap(left, horizon - 1, first, second)
        for x, y in moves
        if (left := naive.side(rows, x, y))
    )


@pytest.mark.parametrize(("spec", "gaps"), [("intervals:5", (1, 2)), ("intervals:11", (3, 3))])
def test_halving_and_soa_each_beat_the_other_somewhere(spec, gaps):
    game = og.ClassificationGame(spec, horizon=12)
    for (first, second), gap in zip(itertools.permutations(["halving", "soa"]), gaps, strict=True):
        found = og.attack(game, first, versus=second)
        assert (found.score, found.exact) == (gap, True)
        assert og.play(game, first, found.transcript).score - og.play(game, second, found.transcript).score == gap


@pytest.mark.parametrize(("size", "gaps"), [((2, 8), (3.589632, 1.820903)), ((3, 5), (3.045775, 1.859676))])
def test_follow_the_leader_and_mwu(size, gaps):
    game = og.ExpertsGame(*size, losses="binary")
    found = [og.worst_case(game, first, versus=second) for first, second in itertools.permutations(["ftl", "mwu"])]
    assert [each.score for each in found] == pytest.approx(gaps, abs=1e-6)
    assert all(each.exact for each in found)


@pytest.mark.parametrize("seed", range(6))
def test_the_gap_is_that_of_a_naive_search(seed):
    game = og.ClassificationGame(np.random.default_rng(seed).random((9, 4)) < 0.4, horizon=4)
    rows, rules = naive.rows_of(game.hypotheses.table), {"consistent": naive.consistent, "halving": naive.halving}
    first, second = list(rules)[:: 1 if seed % 2 else -1]
    assert og.worst_case(game, first, versus=second).score == naive_gap(rows, 4, rules[first], rules[second])


def test_a_users_model_may_be_either_of_the_two():
    game = og.ClassificationGame("conjunctions:2", horizon=5)
    assert og.worst_case(game, PlainPerceptron(), versus="perceptron").score == 0
    for players in (("soa", PlainPerceptron()), (PlainPerceptron(), "soa")):
        ours = ["perceptron" if each != "soa" else each for each in players]
        found = og.worst_case(game, players[0], versus=players[1])
        assert found.score == og.worst_case(game, ours[0], versus=ours[1]).score > 0


def test_a_large_game_gets_a_bracket_and_a_sequence():
    game = og.ClassificationGame("conjunctions:4", horizon=100)
    found = og.attack(game, "perceptron", 300_000, versus="soa")
    assert og.play(game, "perceptron", found.transcript, versus="soa").score == found.score
    assert 50 <= found.score <= 84 <= found.upper
    assert found.baseline < 20


def test_a_random_rival_is_never_exact():
    found = og.attack(og.ExpertsGame(2, 4, mode="pure", losses="binary"), "ftl", 100_000, versus="mwu")
    assert not found.exact


@pytest.mark.parametrize(
    ("game", "first", "second", "adversary"),
    [
        (og.ClassificationGame("intervals:5"), "halving", "soa", "random"),
        (og.ExpertsGame(3, 6, mode="sampled"), "ftl", "mwu", "bernoulli"),
        (og.OrderGame((np.eye(6), [0, 1, 2, 0, 1, 1])), "majority", "perceptron", "random"),
    ],
)
def test_its_transcript_is_stored_and_shown_with_both_learners(game, first, second, adversary, tmp_path):
    played = og.play(game, first, adversary, versus=second)
    played.save(tmp_path / "gap.json")
    assert og.Transcript.load(tmp_path / "gap.json") == played
    assert any(name.startswith("rival_") for name in played.to_frame())
    assert "rival" in played._repr_html_()
    og.draw(played, tmp_path / "gap.png")
    with pytest.raises(og.InputError, match="versus"):
        og.play(played.game, first, adversary)


@pytest.mark.parametrize("observation", ["basic", "opponent"])
def test_an_adversarys_rewards_sum_to_the_gap(observation):
    options = {"hypotheses": "intervals:5", "opponent": "consistent", "versus": "soa", "observation": observation}
    env = gymnasium.make("OnlineGames/ClassificationAdversary-v0", **options)
    env.action_space.seed(0)
    game, totals = og.ClassificationGame("intervals:5"), set()
    for seed in range(12):
        env.reset(seed=seed)
        steps = [env.step(env.action_space.sample()) for _ in range(game.horizon)]
        sequence = og.replay([(step[4]["instance"], step[4]["label"]) for step in steps], game.hypotheses)
        totals.add(total := sum(step[1] for step in steps))
        assert total == og.play(game, "consistent", sequence).score - og.play(game, "soa", sequence).score
    assert len(totals) > 1


def test_every_kind_of_adversary_env_takes_it():
    name, same = "OnlineGames/ClassificationAdversary-v0", {"opponent": "halving", "versus": "halving"}
    for pool in ({}, {"classes": ["intervals:4", "thresholds:4"]}):
        native, stable = (
            gymnasium.make_vec(name, 3, **same, **pool),
            online_agents.make_vec_env(name, 3, **same, **pool),
        )
        native.reset(seed=0), stable.reset()
        for _ in range(3):
            actions = native.action_space.sample()
            assert not native.step(actions)[1].any()
            assert not stable.step(actions)[1].any()
    with pytest.raises(og.InputError, match="only the adversary's"):
        gymnasium.make("OnlineGames/ExpertsLearner-v0", versus="mwu")
