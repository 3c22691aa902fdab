"""Each heuristic, run alone, reaches a floor that chance does not reach in as many games as the heuristic tries."""

import numpy as np
import pytest

import online_games as og
from online_agents import load_agent
from online_agents.attacks.gradient_ascent import ascend, random_starts, regrets_of
from online_agents.attacks.potential_search import guided_beam, tensor
from online_games.classification.search.beams import BalanceGuide, LabelGuide, RoomGuide
from online_games.core.budget import UNLIMITED
from online_games.core.match import rounds
from online_games.experts.searches import LossGuide, _polished
from online_games.search import cross_entropy
from online_games.search.attempt import attempting
from online_games.search.beam import Beam
from online_games.search.plain_beams import plain_beams, plain_greedy

every_seed = pytest.mark.parametrize("seed", range(3))


def by_chance(game, learner, games, seed):
    """The best score of fair coins, or of random points with a label that contradicts wherever it may."""
    adversary = "bernoulli" if isinstance(game, og.ExpertsGame) else "contrarian"
    players = og.make_player(learner, game, "learner"), og.make_player(adversary, game, "adversary")
    return sum(played.gains for played in rounds(game, *players, games, np.random.default_rng(seed))).max()


def learner_in(game, name):
    return og.make_player(name, game, "learner")


def by_beam(game, learner, guide, only_mistakes, width, seed):
    with attempting(game, learner_in(game, learner), None) as attempt:
        made = guide(game, attempt.learner, np.random.default_rng(seed), only_mistakes, game.hypotheses.n_points)
        Beam(attempt, made, width).run("beam search")
    return attempt.best.score


@every_seed
@pytest.mark.parametrize(
    ("guide", "only_mistakes", "game", "learner", "floor"),
    [
        (RoomGuide, True, ("conjunctions:5", 40), "consistent", 32),
        (RoomGuide, True, ("thresholds:32", 40, "pure", 1), "mwu", 15),
        (RoomGuide, False, ("thresholds:16", 30, "mixed", "any"), "mwu", 7.1),
        (BalanceGuide, True, ("halfspaces:4", 100), "perceptron", 90),
        (BalanceGuide, True, ("disjunctions:8", 60), "winnow", 24),
    ],
)
def test_a_guide_beats_chance_and_a_beam_without_a_guide(guide, only_mistakes, game, learner, floor, seed):
    game, width = og.ClassificationGame(*game), 4
    assert by_beam(game, learner, guide, only_mistakes, width, seed) >= floor
    assert by_beam(game, learner, LabelGuide, only_mistakes, width, seed) < floor
    assert by_chance(game, learner, 2 * width * game.hypotheses.n_points, seed) < floor


@every_seed
def test_a_beam_that_breaks_ties_at_random(seed):
    game = og.ClassificationGame("conjunctions:5", 40)
    assert by_beam(game, "consistent", LabelGuide, True, 16, seed) >= 15 > by_chance(game, "consistent", 16 * 32, seed)


@every_seed
def test_the_beam_over_losses(seed):
    game, width = og.ExpertsGame(8, 30), 4
    guide = LossGuide(game, np.random.default_rng(seed))
    with attempting(game, learner_in(game, "adahedge"), None) as attempt:
        Beam(attempt, guide, width).run("beam search")
    assert attempt.best.score >= 6.1 > by_chance(game, "adahedge", width * guide.tries, seed)


@every_seed
@pytest.mark.parametrize(
    ("greedy", "game", "learner", "floor"),
    [
        (plain_greedy, og.ExpertsGame(8, 30), "adahedge", 6),
        (plain_greedy, og.ClassificationGame("thresholds:16", 30, "mixed", "any"), "mwu", 6.9),
    ],
)
def test_a_greedy_pass(greedy, game, learner, floor, seed):
    assert (
        greedy.alone(game, learner_in(game, learner), None, None, seed).score
        >= floor
        > by_chance(game, learner, 32, seed)
    )


@every_seed
def test_local_search_from_no_losses_at_all(seed):
    game, steps = og.ExpertsGame(4, 30), 20
    with attempting(game, learner_in(game, "mwu"), UNLIMITED) as attempt:
        losses, _ = _polished(game, attempt, np.zeros((30, 4)), steps, np.random.default_rng(seed))
    regret = og.play(game, "mwu", og.replay(losses)).score
    assert regret >= 5.2 > by_chance(game, "mwu", 150 * steps, seed)


@every_seed
def test_cross_entropy(seed, monkeypatch):
    monkeypatch.setattr(cross_entropy, "_POPULATION", 48)
    monkeypatch.setattr(cross_entropy, "_GENERATIONS", 8)
    game = og.ClassificationGame("real-thresholds", 20)
    found = cross_entropy.cross_entropy.alone(game, learner_in(game, "consistent"), None, None, seed)
    assert found.score >= 18 > by_chance(game, "consistent", 48 * 8, seed)
    monkeypatch.setattr(cross_entropy, "_SMOOTHING", 0)  # the same actions, drawn from laws that never move
    assert cross_entropy.cross_entropy.alone(game, learner_in(game, "consistent"), None, None, seed).score < 18


@every_seed
def test_plain_beams_on_a_score_that_no_guide_knows(seed):
    game = og.ClassificationGame("halfspaces:3", 40).with_score(og.Regret(1))
    found = plain_beams.alone(game, learner_in(game, "perceptron"), 200_000, None, seed)
    assert found.score >= 30 > by_chance(game, "perceptron", 2000, seed)


@every_seed
def test_the_beam_that_a_networks_potential_guides(seed):
    game, name = og.ExpertsGame(8, 30), "many-experts-learner"
    (losses,) = guided_beam(load_agent(name).layers[1], 8, 30, width=4, keep=1, rng=np.random.default_rng(seed))
    regret = og.play(game, f"trained:{name}", og.replay(losses)).score
    assert regret >= 4.5 > by_chance(game, f"trained:{name}", 4 * 2**8, seed)


@every_seed
def test_gradient_ascent(seed):
    def weigh(gaps, left):
        return (-2 * gaps).softmax(dim=1)

    game, learner, rng, count, steps = og.ExpertsGame(4, 30), "mwu:learning_rate=2", np.random.default_rng(seed), 16, 60
    losses, regrets = ascend(weigh, random_starts(count, 30, 4, rng), steps, 0.1)
    regret = og.play(game, learner, og.replay(losses[regrets.argmax()])).score
    assert regret >= 6.5 > by_chance(game, learner, count * steps, seed)
    assert regrets_of(weigh, tensor(random_starts(count * steps, 30, 4, rng))).max() < 6.5
