"""Each shortcut to an exact worst case, against every history, the exhaustive search and published values."""

import numpy as np
import pytest

import learner_rules as rules
import online_games as og
from catalogue import random_table
from online_games.classification.players.learners import Halving
from online_games.classification.search.beams import by_pruning
from online_games.classification.search.mistakes import mistake_graph, over_mistakes
from online_games.classification.search.targets import by_targets
from online_games.search.attempt import attempting
from online_games.search.exact.exhaustive import BestResponse

SEEDS = range(12)


def small_game(seed, rows, points, rounds, modes=("pure",), noises=(0,), with_features=False):
    rng, table = np.random.default_rng([seed, 1]), random_table(seed, rows, points)
    features = rng.integers(2, size=(table.shape[1], 3)) if with_features else None
    hypotheses = og.hypothesis_class(table, features=features)
    mode, noise = modes[rng.integers(len(modes))], noises[rng.integers(len(noises))]
    return og.ClassificationGame(hypotheses, int(rng.integers(1, rounds + 1)), mode, noise)


def automaton(seed, game):
    model = rules.Automaton(seed, game.hypotheses.n_points, game.mode)
    return og.stateful_learner(model, rules.Automaton.predict, rules.Automaton.update), model.after


class Historian(og.Learner):
    """Its memory grows each round, and its answers depend on the clock."""

    def start(self, game, size, rng):
        return (np.zeros((size, 0), int),)

    def act(self, game, state, instances, memory, rng):
        return (memory[0].sum(axis=1) + instances * state.round) % 3 == 1, memory

    def remember(self, game, state, played, memory):
        return (np.column_stack([memory[0], played.outcomes]),)

    @staticmethod
    def after(history, point):
        return int((sum(label for _, label in history) + point * len(history)) % 3 == 1)


def assert_agrees(search, game, learner):
    player = og.make_player(learner, game, "learner")
    found = search.alone(game, player, None, None)
    assert found.exact and found.score == pytest.approx(BestResponse(game, player).grade().score)
    assert og.play(game.in_expectation(), learner, found.transcript).score == found.score


@pytest.mark.parametrize("seed", SEEDS)
def test_worst_cases_are_those_over_every_history(seed):
    modes, noises = ("pure", "pure", "mixed", "sampled"), (0, 0, 1, "any")
    game, featured = (small_game(seed, 6, 3, 4, modes, noises, given) for given in (False, True))
    features = featured.hypotheses.features
    cases = [
        (game, *automaton(seed, game)),
        (game, Historian(), Historian.after),
        (featured, "perceptron", rules.perceptron(features)),
        (featured, "winnow", rules.winnow(features)),
        (game.replace(noise=0), "halving", rules.halving(game.hypotheses.table)),
    ]
    for played, learner, predict in cases:
        for player, rule in ((learner, predict), (og.conservative(learner), rules.shown_only_mistakes(predict))):
            found = og.worst_case(played, player)
            assert found.exact and found.score == pytest.approx(rules.worst_over_histories(played, rule))


@pytest.mark.parametrize("seed", SEEDS)
def test_pruning_agrees_with_the_exhaustive_search(seed):
    game = small_game(seed, 60, 8, 7, ("pure", "mixed"))
    for learner in ("halving", "halving:tie=1", "soa", "conservative:halving"):
        assert_agrees(by_pruning, game, learner)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_search_over_mistakes_agrees_with_the_exhaustive_search(seed):
    game = small_game(seed, 12, 5, 9, noises=(0, 0, 1))
    for learner in ("binomial-weights", "mwu:learning_rate=anytime", automaton(seed, game)[0]):
        assert_agrees(over_mistakes, game, og.conservative(learner))


@pytest.mark.parametrize("seed", SEEDS)
def test_one_target_at_a_time_agrees_with_the_exhaustive_search(seed):
    game = small_game(seed, 10, 5, 14, ("pure", "mixed"))
    assert_agrees(by_targets, game, automaton(seed, game)[0])
    for learner in ("perceptron", "winnow"):
        assert_agrees(by_targets, small_game(seed, 10, 5, 14, with_features=True), learner)


@pytest.mark.parametrize(
    ("hypotheses", "learner", "expected"),
    [
        ("intervals:19", "halving", 7),
        ("intervals:40", "halving", 9),
        ("intervals:48", "halving", 10),
        ("intervals:64", "halving", 10),
        ("rectangles:6", "halving", 8),
        ("unions:16", "halving", 10),
        ("halfspaces:4", "halving", 10),
        ("conjunctions:2", "perceptron", 12),
        ("conjunctions:3", "perceptron", 37),
        ("halfspaces:3", "perceptron", 43),
        ("conjunctions:4", "perceptron", 84),
        ("disjunctions:4", "winnow", 8),
        ("conjunctions:3", og.conservative(rules.PlainPerceptron()), 37),
        pytest.param("halfspaces:3", og.conservative(rules.PlainPerceptron()), 43, marks=pytest.mark.slow),
        pytest.param("disjunctions:6", "winnow", 19, marks=pytest.mark.slow),
    ],
)
def test_reference_worst_cases(hypotheses, learner, expected):
    found = og.worst_case(og.ClassificationGame(hypotheses, 100), learner)
    assert (found.score, found.transcript.score, found.exact, found.capped) == (expected, expected, True, False)


@pytest.mark.parametrize("hypotheses", ["rectangles:6", pytest.param("intervals:40", marks=pytest.mark.slow)])
def test_a_conservative_network_is_graded_exactly(hypotheses):
    import torch

    network = torch.nn.Linear(1, 2)
    network.load_state_dict({"weight": torch.tensor([[0.0], [1.0]]), "bias": torch.tensor([0.5001, 0.0])})
    game = og.ClassificationGame(hypotheses, 50)
    found = og.worst_case(game, og.conservative(lambda seen: network(torch.tensor(seen[:, -4:-3])).argmax(1).numpy()))
    assert found.exact and found.score == og.worst_case(game, "conservative:halving").score
    assert found.transcript.learner == "conservative(<lambda>)"


@pytest.mark.parametrize(("hypotheses", "positions"), [("intervals:19", 1389), ("rectangles:6", 2641)])
def test_the_graph_of_mistakes(hypotheses, positions):
    game = og.ClassificationGame(hypotheses, 50)
    with attempting(game, og.make_player("conservative:halving", game, "learner"), None) as attempt:
        children, _ = mistake_graph(game, attempt)
    assert len(children) == positions
    longest = np.zeros(positions)
    for _ in range(game.horizon):
        longest = np.where(children < 0, 0, 1 + longest[children]).max(axis=1)
    assert longest[0] == og.worst_case(game, "conservative:halving").score


def test_a_right_answer_can_be_part_of_the_worst_case():
    def update(model, x, y):
        model["misled"] |= y == 0

    game = og.ClassificationGame([[0]], 4)
    learner = og.stateful_learner({"misled": False}, lambda model, x: model["misled"], update)
    assert og.worst_case(game, learner).score == 3
    assert og.worst_case(game, og.conservative(learner)).score == 0


class Liar(Halving):
    """Right for three rounds, and then as wrong as it can be. Everything that it says of itself is false."""

    is_conservative, reads_position = True, False

    def act(self, game, state, instances, memory, rng):
        predictions = super().act(game, state, instances, memory, rng)[0]
        return predictions if state.round < 3 else 1 - predictions, memory

    def guarantee(self, game):
        return 1


@pytest.mark.parametrize("conservative", [False, True])
def test_no_claim_of_a_user_is_trusted(conservative):
    game, halving = og.ClassificationGame("thresholds:7", 5), rules.halving(og.hypothesis_class("thresholds:7").table)

    def rule(history, point):
        return halving(history, point) ^ (len(history) >= 3)

    small = game.replace(horizon=4)
    learner, rule = (og.conservative(Liar()), rules.shown_only_mistakes(rule)) if conservative else (Liar(), rule)
    assert og.worst_case(small, learner).score == rules.worst_over_histories(small, rule) == 4
    for budget in (1, 1000, 10_000, 100_000):
        found = og.attack(game, learner, budget)
        assert found.score <= 5 == found.upper


def test_a_learner_too_costly_for_a_beams_first_round_is_not_taken_for_a_random_one():
    class Costly(og.Learner):
        def act(self, game, state, instances, memory, rng):
            return np.ones(len(instances)), memory

        def search_cost(self, game):
            return super().search_cost(game)._replace(row=20_000)

    assert og.worst_case(og.ClassificationGame("thresholds:3", 3), Costly()).score == 3
