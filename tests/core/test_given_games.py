"""The game that is graded is the game that was given."""

import contextlib
import dataclasses
import itertools
import tracemalloc

import numpy as np
import pytest
from pytest import approx

import online_games as og
from multiclass import Staircase


class Bits(og.Game):
    """The learner guesses a bit, or hedges at a fixed loss."""

    n_actions, n_outcomes = 3, 2

    def __init__(self, hedge=0.4):
        self.horizon, self.hedge = 3, hedge

    def first_position(self):
        return np.zeros(1, int)

    def action_losses(self, instances, outcomes):
        return np.column_stack([outcomes, 1 - outcomes, np.full(len(outcomes), self.hedge)])

    def advance(self, positions, instances, outcomes):
        return positions


def always(weights):
    return og.simple_learner(lambda position: weights)


def assigned(game, **settings):
    for name, value in settings.items():
        setattr(game, name, value)
    return game


@pytest.mark.parametrize(
    ("game", "built", "learner"),
    [
        (assigned(og.ExpertsGame(2, 4), score=og.Mistakes()), og.ExpertsGame(2, 4).with_score(og.Mistakes()), "mwu"),
        (assigned(og.ExpertsGame(2, 4), score=og.Regret(1)), og.ExpertsGame(2, 4, switches=1), "mwu"),
        (assigned(og.ExpertsGame(2, 4), n_experts=3, losses="binary"), og.ExpertsGame(3, 4, losses="binary"), "mwu"),
        (assigned(og.ClassificationGame("thresholds:2", 3), noise=1, horizon=5), ("thresholds:2", 5, "pure", 1), "mwu"),
        (assigned(Staircase(3, 2), horizon=4, mode="sampled"), Staircase(3, 4, "sampled"), "plurality"),
    ],
)
def test_an_assigned_setting_is_as_good_as_an_argument(game, built, learner, tmp_path):
    built = og.ClassificationGame(*built) if isinstance(built, tuple) else built
    found = og.worst_case(game, learner)
    assert game == built == game.replace() and found.transcript == og.worst_case(built, learner).transcript
    found.transcript.save(tmp_path / "game.json")
    assert og.Transcript.load(tmp_path / "game.json") == found.transcript


def test_settings_that_the_constructor_does_not_take_are_graded_and_stored(tmp_path):
    game = assigned(Bits(), horizon=5, mode="sampled", score=og.Regret(), hedge=0.2)
    found = og.worst_case(game, always([0.5, 0, 0.5]))
    totals = [np.array([ones, 5 - ones, 1]) for ones in range(6)]
    assert found.exact and found.score == approx(max(total @ [0.5, 0, 0.5] - total.min() for total in totals))
    found.transcript.save(tmp_path / "game.json")
    assert og.Transcript.load(tmp_path / "game.json").game == game.in_mode("mixed") == game.replace().in_mode("mixed")


@dataclasses.dataclass(eq=False)
class DeclaredBits(Bits):
    horizon: int = 3
    hedge = 0.4


def test_a_dataclass_keeps_what_is_assigned_and_so_does_any_number_of_a_game(tmp_path):
    game = assigned(DeclaredBits(), horizon=5, hedge=0.2)
    og.worst_case(game, always(2)).transcript.save(tmp_path / "game.json")
    for each, rounds in ((og.Transcript.load(tmp_path / "game.json").game, 5), (game.replace(horizon=7), 7)):
        assert og.worst_case(each, always(2)).score == approx(0.2 * rounds)


def test_a_subclass_may_set_the_score_of_a_built_in_game():
    class Losses(og.ExpertsGame):
        def __init__(self):
            super().__init__(2, 4, "sampled")
            self.score = og.Mistakes()

    assert og.worst_case(Losses(), "mwu").score == approx(4)


def test_a_setting_that_does_not_fit_is_refused_and_changes_nothing():
    game = og.ExpertsGame(2, 4)
    with pytest.raises(og.InputError, match="horizon"):
        game.horizon = 0
    assert game == og.ExpertsGame(2, 4)


class EverLoses(og.Score):
    def start(self, game, size):
        return (np.zeros(size),)

    def update(self, game, state, played, memory):
        worst = np.maximum(memory[0], game.learner_loss(played))
        return worst - memory[0], (worst,)

    def bounds(self, game, rounds):
        return 0, 1


def test_a_users_score_is_a_mean_over_the_draws_in_sampled_mode():
    game, learner = assigned(Bits(), mode="sampled", score=EverLoses()), always([0.5, 0.5, 0])
    ever = 1 - 0.5**game.horizon
    for found in (og.worst_case(game, learner), og.attack(game, learner)):
        assert found.exact and found.score == pytest.approx(ever)
    assert og.check(game, learner, 0.6).status == "refuted" and og.check(game, learner, ever).status == "proved"


class HalfRegret(og.Regret):
    def update(self, game, state, played, memory):
        gains, memory = super().update(game, state, played, memory)
        return gains / 2, memory


@pytest.mark.parametrize("switches", [0, 1])
def test_best_is_the_best_comparators_loss_whatever_a_subclass_of_regret_counts(switches):
    game, learner = og.ExpertsGame(2, 4, losses="binary").with_score(HalfRegret(switches)), always([0.75, 0.25])
    paths = [path for path in itertools.product((0, 1), repeat=4) if np.count_nonzero(np.diff(path)) <= switches]
    most = -np.inf  # of the score and three times the best loss, at the end of the game
    for losses in np.reshape(list(itertools.product((0, 1), repeat=8)), (-1, 4, 2)):
        best = min(losses[range(4), path].sum() for path in paths)
        most = max(most, ((losses @ [0.75, 0.25]).sum() - best) / 2 + 3 * best * (best < 2))
    for slack, status in ((0, "proved"), (-0.01, "refuted")):
        verdict = og.check(game, learner, lambda t, best, top=most + slack: top - 3 * best * (best < 2) + 9 * (t < 4))
        assert verdict.status == status


class Understated(og.Score):
    def __init__(self, most):
        self.most = most

    def update(self, game, state, played, memory):
        return game.learner_loss(played), memory

    def bounds(self, game, rounds):
        return 0, self.most


@pytest.mark.parametrize("most", [1, 2, 3])
@pytest.mark.parametrize("grade", [og.worst_case, og.attack, lambda game, learner: og.check(game, learner, 3)])
def test_a_total_past_the_scores_bounds_is_refused(grade, most):
    game = Staircase(5, 8).with_score(Understated(most))  # plurality's worst case is 4
    with pytest.raises(og.InputError, match="within its bounds"):
        grade(game, "plurality")


class Forecast(og.Game):
    """Tenths, under a cubic loss. A position counts the ones."""

    n_actions, n_outcomes, horizon, score = 11, 2, 40, og.Regret()

    def first_position(self):
        return np.zeros(1, int)

    def action_losses(self, instances, outcomes):
        return abs(np.arange(11) / 10 - outcomes[:, None]) ** 3

    def advance(self, positions, instances, outcomes):
        return positions + outcomes[:, None]


def test_regrets_that_differ_only_by_rounding_are_one_position():
    def forecast(ones, round):
        return int(10 * (ones + 1) / (round + 2))

    losses, totals = Forecast().action_losses(None, np.arange(2)), {0: 0.0}
    for round in range(40):
        moves = [(ones + y, total + losses[y, forecast(ones, round)]) for ones, total in totals.items() for y in (0, 1)]
        totals = dict(sorted(moves))
    worst = max(total - (np.array([40 - ones, ones]) @ losses).min() for ones, total in totals.items())
    learner = og.simple_learner(lambda position: forecast(position.array[0], position.round))
    found = og.worst_case(Forecast(), learner, budget=200_000)
    assert found.exact and found.score == approx(worst)
    assert og.check(Forecast(), learner, lambda t, best: best + 40, 200_000).status == "proved"


BUILT_IN = [
    og.ClassificationGame("intervals:5", 8),
    og.ClassificationGame("intervals:5", 8, noise=1),
    og.ClassificationGame("intervals:5", 8, noise="any"),
    og.ClassificationGame("real-intervals", 8),
    og.ExpertsGame(3, 8),
    og.OrderGame("blobs:8", window=3),
]


@pytest.mark.parametrize("game", BUILT_IN, ids=str)
def test_the_documented_rules_of_a_built_in_game_are_those_that_it_plays(game):
    learner, adversary = (next(iter(game.baselines(role).values())) for role in ("learner", "adversary"))
    played = og.play(game, learner, adversary).rounds
    state, position = game.start(), game.first_position()[None]
    for round in range(game.horizon):
        moves = played.take(slice(round, round + 1))
        if game.asks_questions:
            offers = (game.step(state, moves.instances, moves.predictions, np.array([y]))[1] for y in (0, 1))
            assert game.legal_outcomes(position, moves.instances).tolist() == [[not y.overruled[0] for y in offers]]
        if not game.is_real:
            assert game.legal_instances(position)[0, moves.instances[0] if game.asks_questions else 0]
            assert 0 <= game.observe(position).min() <= game.observe(position).max() <= 1
        position = game.advance(position, moves.instances, moves.outcomes)
        state = game.step(state, moves.instances, moves.predictions, moves.outcomes)[0]
        assert position.tolist() == state.position.tolist()


def test_a_built_in_rule_that_has_no_answer_says_why():
    experts, real, finite = og.ExpertsGame(), og.ClassificationGame("real-intervals", 8), BUILT_IN[0]
    with pytest.raises(og.InputError, match="vector of losses"):
        experts.legal_outcomes(experts.first_position()[None], None)
    with pytest.raises(og.InputError, match="infinitely many"):
        real.legal_instances(real.first_position()[None])
    with pytest.raises(og.InputError, match="points must be"):
        finite.advance(finite.first_position()[None], np.array([99]), np.array([1]))


def test_a_rule_that_a_built_in_game_would_ignore_is_refused():
    class OnlyOnes(og.ClassificationGame):
        def legal_outcomes(self, positions, instances):
            return np.tile([False, True], (len(positions), 1))

    with pytest.raises(og.InputError, match="legal_outcomes"):
        og.play(OnlyOnes("thresholds:3"), "halving", "random")


class Wide(og.Game):
    def __init__(self, n_instances=1, n_actions=2, n_outcomes=2):
        self.n_instances, self.n_actions, self.n_outcomes, self.horizon = n_instances, n_actions, n_outcomes, 2

    def first_position(self):
        return np.zeros(1, int)

    def legal_instances(self, positions):
        return np.arange(self.n_instances) >= positions

    def action_losses(self, instances, outcomes):
        return outcomes[:, None] % self.n_actions != np.arange(self.n_actions)

    def advance(self, positions, instances, outcomes):
        return positions


@pytest.mark.parametrize("sizes", [(12_000, 2, 2), (1, 2, 12_000), (1, 4000, 4000), (200, 200, 200)])
@pytest.mark.parametrize("grade", [og.worst_case, og.attack, og.minimax_value, og.check])
def test_memory_is_not_in_the_square_of_a_games_size(sizes, grade):
    arguments = {og.minimax_value: (), og.check: ("constant", 2)}.get(grade, ("constant",))
    grade(Wide(), *arguments)  # compiles
    tracemalloc.start()
    try:
        with contextlib.suppress(og.BudgetExceeded):
            grade(Wide(*sizes), *arguments, budget=300_000)
        assert tracemalloc.get_traced_memory()[1] < 40e6
    finally:
        tracemalloc.stop()
