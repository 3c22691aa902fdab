"""Which shortcuts to a learner's exact worst case are sound on a finite class."""

from online_games.classification.rules import FiniteGame
from online_games.classification.search.beams import by_pruning, can_prune
from online_games.classification.search.mistakes import mistakes_suffice, over_mistakes
from online_games.classification.search.rounds_left import by_rounds_left, rounds_left_can_prune
from online_games.classification.search.targets import by_targets, targets_suffice
from online_games.core import limits
from online_games.core.players import Learner
from online_games.core.records.grades import Grade
from online_games.search.attempt import Search
from online_games.search.exact.exhaustive import exhaustive


def shortcuts(game: FiniteGame, learner: Learner) -> list[Search]:
    if can_prune(game, learner):
        return [by_pruning if mistakes_suffice(game, learner) else _pruned_or_exhaustive]
    over_positions: Search = over_mistakes if mistakes_suffice(game, learner) else exhaustive
    if not targets_suffice(game, learner):
        can_go_on = over_positions is exhaustive and rounds_left_can_prune(game)
        return [_exhaustive_or_pruned if can_go_on else over_positions]
    # With many hypotheses and few rounds, one search for each target is the slower way. With rounds enough to single
    # out each target, the exhaustive search would do the same work and more.
    is_long = over_positions is exhaustive and game.horizon >= 2 * game.hypotheses.n_points
    return [by_targets] if is_long else [by_targets, over_positions]


def _pruned_or_exhaustive(game: FiniteGame, learner: Learner, budget: int | None, best: Grade | None) -> Grade:
    """Where the guarantee prunes little, the widening beams cost more than one search of every position."""
    return exhaustive(game, learner, budget, by_pruning(game, learner, budget, best))


def _exhaustive_or_pruned(game: FiniteGame, learner: Learner, budget: int | None, best: Grade | None) -> Grade:
    """The pruned search is by far the quicker where positions do not merge, and the slower where they do."""
    whole = limits.DEFAULT_BUDGET if budget is None else budget
    best = exhaustive(game, learner, max(1, whole // 32), best)
    return exhaustive(game, learner, budget, by_rounds_left(game, learner, max(1, whole // 2), best))
