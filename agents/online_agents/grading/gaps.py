"""How much more one learner can be made to lose than another, on a sequence that both see."""

from collections.abc import Sequence
from dataclasses import replace

from online_games.interface.experts import ExpertsGame
from online_games.interface.games import Adversary, Game, Grade, Mistakes, Pair, replay_of, scored_by_gap
from online_games.interface.search import attack_learner, grade_learner


def gap_between(
    game: Game,
    pair: Pair,
    alone: Grade,
    attackers: Sequence[Adversary],
    *,
    seed: int,
    loss_levels: int,
    budget: int | None,
    search: bool,
) -> Grade:
    """`alone` is the worst case of the pair's first learner, whose sequence is often the best here too."""
    start = None if alone.transcript is None else replay_of(alone.transcript)
    if start is not None:
        start.spec = "the hardest sequence for the first learner"
    has_grid = isinstance(game, ExpertsGame) and game.losses != "binary"
    if has_grid or attackers or not search:
        attackers = [*attackers, *filter(None, [start])]
        gap = grade_learner(scored_by_gap(game), pair, loss_levels, budget, attackers, search)
    else:
        gap = attack_learner(scored_by_gap(game), pair, budget, seed=seed, start=start)
    if game.score == Mistakes() and gap.lower <= alone.upper < gap.upper:  # the second's loss is never negative
        return replace(gap, upper=alone.upper)
    return gap
