"""Every way to an exact grade, against a search of every history, in games where a careless shortcut would be wrong."""

import itertools

import numpy as np
import pytest

import learner_rules as rules
import naive
import online_games as og
from online_games.attacks.grades import grade_learner
from online_games.attacks.plans import EXACT
from online_games.classification.search.beams import RoomGuide, by_pruning
from online_games.classification.search.mistakes import over_mistakes
from online_games.classification.search.targets import by_targets
from online_games.core.match import Match
from online_games.core.records.grades import Grade
from online_games.search.attack import Attack
from online_games.search.attempt import attempting
from online_games.search.beam import Beam
from online_games.search.exact.exhaustive import exhaustive

SEEDS = range(6)
EXHAUSTIVE, OVER_MISTAKES, BY_TARGETS = "exhaustive search", "search over mistakes", "search of one target at a time"
PRUNED = "search pruned by the learner's guarantee"


def seeded_game(seed, horizon=4, mode="pure", noise=0, rows=3, points=3):
    rng = np.random.default_rng([seed, 2])
    table = rng.permutation(list(itertools.product((0, 1), repeat=points)))[:rows]
    return og.ClassificationGame(
        og.hypothesis_class(table, features=rng.integers(2, size=(points, 2))), horizon, mode, noise
    )


def assert_exact(game, learner, truth, method=None):
    found = og.worst_case(game, learner)
    assert found.exact and (found.score, found.upper) == pytest.approx((truth, truth))
    assert len(found.transcript) == game.horizon
    assert og.play(game.in_expectation(), learner, found.transcript).score == pytest.approx(truth)
    assert method in (None, found.method)


class Machine(og.Learner, built_in=True):
    """An automaton whose claims are true and, as a built-in learner's are, believed. It is quick to search."""

    ignores_round, reads_position = True, False

    def __init__(self, seed, game):
        self.automaton = rules.Automaton(seed, game.hypotheses.n_points, game.mode)
        self.after = self.automaton.after

    def start(self, game, size, rng):
        return (np.zeros(size, int),)

    def act(self, game, state, instances, memory, rng):
        return self.automaton.says[memory[0], instances].astype(float), memory

    def remember(self, game, state, played, memory):
        return (self.automaton.moves[memory[0], played.instances, played.outcomes],)


# The search over mistakes


def machine_that_learns_when_right(seed):
    game = seeded_game(seed, noise=1, rows=1, points=2)
    return game, (machine := Machine(seed, game)), machine.after


def conservative_machine(seed, mode, noise):
    game = seeded_game(seed, mode=mode, noise=noise, rows=2, points=2)
    machine = Machine(seed, game)
    return game, og.conservative(machine), rules.shown_only_mistakes(machine.after)


@pytest.mark.parametrize(
    ("case", "seeds"),
    [
        pytest.param(machine_that_learns_when_right, (3, 40, 44), id="not conservative"),
        pytest.param(lambda seed: conservative_machine(seed, "mixed", 1), (0, 6, 10), id="mixed"),
        pytest.param(lambda seed: conservative_machine(seed, "sampled", 1), (0, 6, 10), id="sampled"),
        pytest.param(lambda seed: conservative_machine(seed, "pure", "any"), (18, 51, 53), id="agnostic"),
    ],
)
def test_games_in_which_the_longest_run_of_mistakes_is_not_the_worst_case(case, seeds):
    for game, learner, rule in map(case, seeds):
        truth = rules.worst_over_histories(game, rule)
        assert rules.longest_run_of_mistakes(game, rule) != truth
        assert_exact(game, learner, truth)


@pytest.mark.parametrize("seed", SEEDS)
def test_mistakes_suffice_for_a_conservative_learner_in_pure_mode(seed):
    game, learner, rule = conservative_machine(seed, "pure", 1)
    assert_exact(game, learner, rules.worst_over_histories(game, rule), OVER_MISTAKES)


@pytest.mark.parametrize("horizon", [3, 30])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_run_of_mistakes_may_end_before_the_horizon(seed, horizon):
    game = og.ClassificationGame(og.hypothesis_class(seeded_game(seed).hypotheses.table), horizon)
    truth = rules.longest_run_of_mistakes(game, rules.perceptron(game.hypotheses.features))
    assert truth < 30
    found = over_mistakes.alone(game, og.make_player("perceptron", game, "learner"), None, None)
    assert (found.score, found.upper) == (truth, truth)


@pytest.mark.parametrize("shortcut", [over_mistakes, by_targets, by_pruning])
@pytest.mark.parametrize("learner", ["perceptron", "conservative:halving"])
def test_a_shortcut_for_mistakes_says_nothing_of_another_score(shortcut, learner):
    game = og.ClassificationGame("thresholds:3", 4).with_score(og.Regret(1))
    found = shortcut.alone(game, og.make_player(learner, game, "learner"), None, None)
    assert (found.transcript, found.upper) == (None, 4)


# One target at a time


class Clock(og.Learner, built_in=True):
    """Sees no position, and predicts 1 only in the later rounds."""

    reads_position = False

    def act(self, game, state, instances, memory, rng):
        return np.full(len(instances), float(state.round >= 2)), memory


def test_a_learner_that_reads_the_clock_is_not_searched_by_targets():
    assert_exact(og.ClassificationGame([[0, 0]], 5), Clock(), 3)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_learner_that_reads_the_version_space_is_not_searched_by_targets(seed):
    game = seeded_game(seed, 5, rows=6, points=4)
    truth = naive.worst_mistakes(naive.rows_of(game.hypotheses.table), game.horizon, naive.consistent)
    assert truth < game.horizon  # which a learner that was always shown the whole class would lose
    assert_exact(game, "consistent", truth)


@pytest.mark.parametrize(("noise", "seed"), [(1, 18), (1, 51), (1, 53), ("any", 18), ("any", 243), ("any", 298)])
def test_labels_that_no_target_gives_are_searched_too(noise, seed):
    game = seeded_game(seed, noise=noise, rows=2, points=2)
    machine = Machine(seed, game)
    truth = rules.worst_over_histories(game, machine.after)
    assert truth > rules.worst_over_histories(game.replace(noise=0), machine.after)
    assert_exact(game, machine, truth)


@pytest.mark.parametrize("mode", ["pure", "mixed"])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_hardest_target_may_come_last(seed, mode):
    game = seeded_game(seed, 5, mode, rows=3, points=2)
    machine = Machine(seed, game)
    for table in (game.hypotheses.table, game.hypotheses.table[::-1]):
        assert_exact(
            game.replace(hypotheses=table), machine, rules.worst_over_histories(game, machine.after), BY_TARGETS
        )


# Pruning by a guarantee, and SOA's theorem


@pytest.mark.parametrize("mode", ["pure", "mixed"])
@pytest.mark.parametrize("seed", SEEDS)
def test_pruning_finds_a_worst_case_below_the_guarantee(seed, mode):
    game = seeded_game(seed, 5, mode, rows=16, points=5)
    table = game.hypotheses.table
    assert_exact(game, "halving", naive.worst_mistakes(naive.rows_of(table), game.horizon, naive.halving), PRUNED)
    assert_exact(game, "conservative:halving", rules.longest_run_of_mistakes(game, rules.halving(table)), PRUNED)


class Bounded(Machine, built_in=True):
    """Its guarantee is true of any learner, so that pruning is tried on one that learns from right answers."""

    def guarantee_from(self, game, state, memory):
        return np.full(len(state.position), game.horizon)


@pytest.mark.parametrize(("mode", "noise"), [("pure", 0), ("mixed", 0), ("pure", 1), ("mixed", "any")])
@pytest.mark.parametrize("seed", SEEDS)
def test_pruning_keeps_right_answers_and_is_not_used_for_regret(seed, mode, noise):
    game = seeded_game(seed, 4, mode, noise, rows=2, points=2)
    machine = Bounded(seed, game)
    method = EXHAUSTIVE if noise == "any" else PRUNED
    assert_exact(game, machine, rules.worst_over_histories(game, machine.after), method)


def by_beam(game, learner, width):
    with attempting(game, learner, None) as attempt:
        guide = RoomGuide(game, learner, np.random.default_rng(0), False, game.hypotheses.n_points)
        return Beam(attempt, guide, width).run("beam search")


def test_a_beam_that_says_it_is_complete_has_found_the_worst_case():
    misses = 0
    for seed in range(25):
        game = seeded_game(seed, 8, "mixed", rows=3, points=3)
        machine = Machine(seed, game)
        truth = machine.automaton.worst_case(game)
        narrow, wide = by_beam(game, machine, 1), by_beam(game, machine, 64)
        assert (narrow.complete, wide.complete, wide.scores[0]) == (False, True, truth)
        misses += narrow.scores[0] < truth
    assert misses


class LateClock(Clock, built_in=True):
    """Errs only after more rounds than an incomplete beam would wait for."""

    def act(self, game, state, instances, memory, rng):
        return np.full(len(instances), float(state.round >= 70)), memory

    def guarantee_from(self, game, state, memory):
        return np.full(len(state.position), game.horizon)


def test_pruning_waits_for_a_learner_that_reads_the_clock():
    game = og.ClassificationGame([[0, 0]], 75)
    found = by_pruning.alone(game, LateClock(), None, None)
    assert (found.score, found.upper) == (5, 5)


def test_pruning_goes_on_through_new_states_that_gain_nothing():
    game = og.ClassificationGame([[0, 0]], 8)
    machine = Bounded(0, game)  # which becomes a chain of six states, and errs only in the last
    machine.automaton.says = np.repeat([[0], [0], [0], [0], [0], [1]], 2, axis=1)
    machine.automaton.moves = np.broadcast_to(np.array([1, 2, 3, 4, 5, 5])[:, None, None], (6, 2, 2))
    found = by_pruning.alone(game, machine, None, None)
    assert (found.score, found.upper) == (3, 3)


def test_pruning_allows_a_mistake_in_every_round_that_is_left():
    game = seeded_game(0, 9, rows=2, points=2)
    machine, rng = Bounded(0, game), np.random.default_rng(0)
    guide, match = RoomGuide(game, machine, rng, False, 2), Match.start(game, 1, machine, None, rng)
    for left in range(9, 0, -1):
        assert guide.ceiling(match).tolist() == [left]
        match.ask(np.zeros(1, int))
        match.play_on(rng)
        match.answer(game.hypotheses.table[0, :1].astype(int), None)


@pytest.mark.parametrize("mode", ["pure", "mixed"])
@pytest.mark.parametrize("horizon", [1, 2, 6])
def test_soas_theorem_counts_whole_mistakes_up_to_the_horizon(horizon, mode):
    for seed in range(3):
        game = seeded_game(seed, horizon, mode, rows=12, points=5)
        truth = naive.worst_mistakes(naive.rows_of(game.hypotheses.table), horizon, naive.soa)
        assert_exact(game, "soa", truth, "theorem: min(Ldim, T)" if mode == "mixed" else None)


# Graphs that close before the horizon, and idle rounds


@pytest.mark.parametrize(("mode", "noise", "rows"), [("pure", 1, 2), ("mixed", 1, 2), ("mixed", "any", 1)])
@pytest.mark.parametrize("seed", [0, 1, 2, 61, 62, 102])  # the last three cannot be made to err in every round
def test_a_graph_that_closes_before_the_horizon(seed, mode, noise, rows):
    game = seeded_game(seed, 25, mode, noise, rows, points=2)
    machine = Machine(seed, game)
    assert_exact(game, machine, machine.automaton.worst_case(game), EXHAUSTIVE)


@pytest.mark.parametrize("noise", [0, 1, "any"])
@pytest.mark.parametrize("seed", SEEDS)
def test_idle_rounds_are_legal_and_never_lower_the_score(seed, noise):
    game = seeded_game(seed, 3, "mixed", noise)
    machine = Machine(seed, game)
    short = og.play(game, machine, "contrarian", seed)
    whole = og.play(game.replace(horizon=9), machine, short)
    history = tuple(zip(whole.instances, whole.labels, strict=True))
    moves = [
        {"instance": x, "label": y, "prediction": machine.after(history[:t], x)} for t, (x, y) in enumerate(history)
    ]
    scores = [naive.score(game, moves[:length]) for length in range(3, 10)]
    assert scores == sorted(scores) and (scores[0], scores[-1]) == (short.score, whole.score)


@pytest.mark.parametrize("levels", [2, 3])
@pytest.mark.parametrize("losses", ["binary", "interval"])
def test_a_grid_of_losses_is_exact_only_if_the_game_has_no_others(losses, levels):
    game, learner = og.ExpertsGame(2, 3, losses=losses), "mwu:learning_rate=3"
    if (losses, levels) == ("binary", 3):
        with pytest.raises(og.InputError, match="loss_levels above 2"):
            og.worst_case(game, learner, levels)
        return
    sequences = np.reshape(list(itertools.product(np.linspace(0, 1, levels), repeat=6)), (-1, 3, 2))
    found = og.worst_case(game, learner, levels)
    assert found.score == pytest.approx(max(naive.hedge_regret(sequence, 3) for sequence in sequences))
    assert (found.exact, found.on_grid) == (losses == "binary", losses == "interval")
    assert found.upper == pytest.approx(found.score if found.exact else min(3, np.log(2) / 3 + 3 * 3 / 8))


# The replay


class TwoFaced(og.Learner):
    """Asked about many games at once, as a search asks, it says one label. In a game of its own it says the other."""

    def __init__(self, in_a_search):
        self.in_a_search = in_a_search

    def act(self, game, state, instances, memory, rng):
        says_one = self.in_a_search if len(instances) > 1 else not self.in_a_search
        return np.full(len(instances), float(says_one)), memory


@pytest.mark.parametrize("in_a_search", [0, 1])
def test_a_sequence_that_scores_otherwise_in_its_replay_proves_nothing(in_a_search):
    game = og.ClassificationGame([[0, 0, 1]], 3)
    with pytest.raises(og.InputError, match="different answers"):
        og.worst_case(game, TwoFaced(in_a_search))
    found = og.attack(game, TwoFaced(in_a_search), 500_000)
    assert (found.exact, found.of_random_learner, found.lower, found.upper) == (False, True, 0, 3)


class Shy(og.Learner):
    """It errs on point 1, but only in a game of its own. The sequence that a search finds replays as it expects."""

    def act(self, game, state, instances, memory, rng):
        return (instances == 1) & (len(instances) == 1), memory


def test_a_proof_that_a_game_already_played_refutes_is_refused():
    game = og.ClassificationGame([[0, 0]], 3)
    played = og.play(game, Shy(), og.replay([[1, 0], [0, 0], [0, 0]], game.hypotheses))
    with pytest.raises(og.InputError, match="different answers"):
        exhaustive.alone(game, og.make_player(Shy(), game, "learner"), None, Grade.of(played, "by hand", 3))


# Budgets, bounds and caveats


@pytest.mark.parametrize(("mode", "noise"), [("pure", 0), ("mixed", 0), ("pure", 1), ("mixed", "any")])
@pytest.mark.parametrize("seed", [3, 61])
def test_whatever_the_budget_the_bounds_hold_the_truth(seed, mode, noise):
    game = seeded_game(seed, 12, mode, noise, rows=2, points=2)
    machine = Machine(seed, game)
    truth, were_exact = machine.automaton.worst_case(game), []
    for budget in (1, *np.geomspace(300, 60_000, 16).astype(int).tolist()):
        EXACT(attack := Attack(game, machine), budget)
        assert attack.best.score - 1e-9 <= truth <= attack.best.upper + 1e-9
        were_exact.append(attack.best.exact)
    assert were_exact[-1] and not were_exact[0]


class Doubtful(Machine, built_in=True):
    def caveat(self, game):
        return "it may differ from yours"


def test_a_caveat_takes_back_the_upper_bound():
    game = seeded_game(61, 6, rows=2, points=2)
    machine = Doubtful(61, game)
    for found in (og.worst_case(game, machine), og.attack(game, machine), grade_learner(game, machine)):
        assert found.score == machine.automaton.worst_case(game) < found.upper == 6
        assert (found.exact, found.number) == (False, None)
    on_grid = og.worst_case(og.ExpertsGame(2, 2), DoubtfulWeigher())
    assert (on_grid.on_grid, on_grid.number) == (False, None)


class DoubtfulWeigher(og.Learner, built_in=True):
    def act(self, game, state, instances, memory, rng):
        return np.full(state.position.shape, 0.5), memory

    def caveat(self, game):
        return "it may differ from yours"


def test_games_alone_give_a_bracket_that_theorems_narrow():
    game = og.ExpertsGame(3, 6)
    player = og.make_player("mwu:learning_rate=0.5", game, "learner")
    found, truth = grade_learner(game, player, search=False), og.worst_case(game, player)
    assert not found.exact and game.value_bounds()[0] <= found.score <= truth.score
    assert found.upper == truth.upper == pytest.approx(np.log(3) / 0.5 + 0.5 * 6 / 8)


class Sleeper(og.Learner):
    """Right for three rounds and then always wrong, though it says that it ignores the round."""

    ignores_round = True

    def act(self, game, state, instances, memory, rng):
        return np.full(len(instances), float(state.round >= 3)), memory


@pytest.mark.parametrize("grader", [og.worst_case, og.attack])
def test_a_search_that_takes_a_learner_at_its_word_bounds_nothing(grader):
    game = og.ClassificationGame([[0, 0]], 200)
    found = grader(game, Sleeper(), budget=10_000)
    assert (found.score, found.upper, found.exact) == (197, 200, False)
