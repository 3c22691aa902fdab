"""A learner's worst case: exact where a theorem or a search gives it, and a bracket elsewhere."""

import contextlib
from collections.abc import Sequence

import numpy as np

from online_games.core.errors import BudgetExceeded
from online_games.core.game import Game
from online_games.core.grades import ROUNDING, Grade
from online_games.core.match import Match
from online_games.core.players import Adversary, Learner
from online_games.core.transcript import record
from online_games.core.work import working
from online_games.search.cross_entropy import cross_entropy_search
from online_games.search.exhaustive import BestResponse
from online_games.search.guards import SecretRandomness, check_repeatable, no_randomness


def grade_learner(
    game: Game, learner: Learner, loss_levels: int = 2, budget: int | None = None, attackers: Sequence[Adversary] = ()
) -> Grade:
    """The learner's worst case, and the hardest sequence found. `attackers` help where no search covers all."""
    try:
        if (known := learner.grade_by_theorem(game, budget)) is not None:
            return known
        with contextlib.suppress(BudgetExceeded):
            with working("the moves", budget, lambda: (0, 0)) as work:
                is_finite = game.moves(loss_levels, work) is not None
            if is_finite:
                grade = BestResponse(game, learner, loss_levels, budget).grade()
                if attackers and not grade.exact:  # they may use losses off the grid
                    attacked = attack_by_play(game, learner, attackers, search=False)
                    return attacked if attacked.lower > grade.lower + ROUNDING else grade
                return grade
        _check_first_round(game.in_expectation(), learner)
        return attack_by_play(game, learner, attackers, search=True)
    except SecretRandomness:  # a lucky sequence proves nothing about an expected score
        return Grade(game.value_bounds()[0], game.horizon, "theorem; the learner is random", of_random_learner=True)


def attack_by_play(game: Game, learner: Learner, attackers: Sequence[Adversary], search: bool) -> Grade:
    """The bounds from one game by each scripted adversary and attacker, a cross-entropy search, and the theorems."""
    expected, ceiling = game.in_expectation(), learner.guarantee(game)
    baselines = expected.baselines("adversary")
    adversaries = [*map(baselines.make, baselines.usual()), *attackers]
    transcripts = [record(expected, learner, adversary, np.random.default_rng(0)) for adversary in adversaries]  # type: ignore[arg-type]
    if search and max(transcript.score for transcript in transcripts) < ceiling:
        transcripts.append(cross_entropy_search(expected, learner, np.random.default_rng(0)))
    hardest, floor = max(transcripts, key=lambda transcript: transcript.score), game.value_bounds()[0]
    source = f"attack by {hardest.adversary}" if hardest.score >= floor else "theorem"
    reached = {transcript.adversary: transcript.score for transcript in sorted(transcripts, key=lambda t: t.score)}
    return Grade(max(hardest.score, floor), ceiling, source, hardest, beside=reached)


def _check_first_round(game: Game, learner: Learner) -> None:
    match, actions = Match.start(game, 1, learner, None, no_randomness(learner)), game.adversary_actions()
    match.ask(actions.decode(np.zeros((1, *actions.shape), np.int64), match.state)[0])
    check_repeatable(match)
