"""When a stage applies, or a plan is done. The soundness condition of an exact search stands beside that search."""

from online_games.classification.rules import FiniteGame
from online_games.classification.search.beams import can_prune
from online_games.classification.search.mistakes import mistakes_suffice
from online_games.classification.search.rollouts.race import can_race
from online_games.classification.search.targets import targets_suffice
from online_games.core.budget import current_budget
from online_games.core.game import Game
from online_games.core.players import Learner, Purpose
from online_games.experts.rules import ExpertsGame
from online_games.orders.rules import OrderGame
from online_games.search.attack import Attack
from online_games.search.scheduler import Condition

_GAMES_FOR_A_BASELINE = 20


def unless(*conditions: Condition) -> Condition:
    return lambda game, learner: not any(holds(game, learner) for holds in conditions)


def is_pure(game: Game, learner: Learner) -> bool:
    return game.mode == "pure"


def is_real(game: Game, learner: Learner) -> bool:
    return game.is_real


def is_experts(game: Game, learner: Learner) -> bool:
    return isinstance(game, ExpertsGame)


def is_order(game: Game, learner: Learner) -> bool:
    return isinstance(game, OrderGame)


def is_plain_classification(game: Game, learner: Learner) -> bool:
    return isinstance(game, FiniteGame) and game.has_own_score


def has_points(game: Game, learner: Learner) -> bool:
    return game.asks_questions and not game.is_real


def may_break(game: Game, learner: Learner) -> bool:
    return bool(learner.users_code) and not game.is_played_whole


def has_claims(game: Game, learner: Learner) -> bool:
    return learner.view(Purpose.TRUST) is not learner


def has_calls_for_games(game: Game, learner: Learner) -> bool:
    """Whether the calls allow the random games that give a grade its `baseline`."""
    return (current_budget().whole.max_calls or 0) >= _GAMES_FOR_A_BASELINE * game.horizon


def only_targets(game: Game, learner: Learner) -> bool:
    """With rounds enough to single out each target, the exhaustive search would do the same work and more."""
    is_long = game.horizon >= 2 * game.n_instances
    return targets_suffice(game, learner) and is_long and not mistakes_suffice(game, learner)


def targets_first(game: Game, learner: Learner) -> bool:
    """With many hypotheses and few rounds, one search for each target is the slower way."""
    return targets_suffice(game, learner) and not only_targets(game, learner)


def _pruning_suffices(game: Game, learner: Learner) -> bool:
    """Whether the pruned search can run alone. Elsewhere it may prune little, and cost more than a full search."""
    return mistakes_suffice(game, learner) and can_prune(game, learner)


is_no_order, has_no_points, needs_every_move = unless(is_order), unless(has_points), unless(mistakes_suffice)
has_no_guide = unless(is_plain_classification, is_experts, is_order, is_real)
has_no_improver = unless(can_race, is_order)
has_improver = unless(has_no_improver)
only_positions = unless(targets_suffice, _pruning_suffices, is_order, is_real)


def is_settled(attack: Attack) -> bool:
    """If the solver behind a theorem ran out of work, so would any search that asks the same solver."""
    return attack.is_solved() or (attack.theorem is not None and not attack.theorem.exact)


def is_on_grid(attack: Attack) -> bool:
    return attack.is_exact() or (attack.covered is not None and attack.covered.on_grid)
