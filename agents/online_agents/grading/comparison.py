"""`compare`: learners' worst cases, their distances from the game's value, and their mean scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from online_agents.grading.findings import Entry, Findings
from online_agents.grading.grader import Grader
from online_agents.grading.lineup import Contender, contenders, named_adversaries, rival_of
from online_agents.grading.results import Comparison
from online_games import Game, InputError, OrderGame
from online_games.interface.files import progress_bar
from online_games.interface.games import Grade, baselines_of, limits, require_game, scored_by_gap
from online_games.interface.search import check_loss_levels, game_value

_PAID_ROUNDS = 1000  # the default episodes ask about this many rounds of a learner that pays for each answer


def compare(
    game: Game,
    learners: Sequence[Any] | Mapping[str, Any] | None = None,
    adversaries: Sequence[Any] | Mapping[str, Any] | None = None,
    *,
    episodes: int | None = None,
    seed: int = 0,
    loss_levels: int = 2,
    budget: int | None = None,
    search: bool = True,
    versus: Any = None,
    max_calls: int | None = None,
) -> Comparison:
    """Grade each learner, and play it against each adversary. Both default to the baselines that fit the game.

    Give a mapping to choose the names. In it, a list under one name holds several seeds of one learner. Where no search
    reaches, the adversaries also give a lower bound. A random learner gets bounds, and an estimate beside them.

    Args:
        search: If False, nothing is searched or solved, and the bounds come from the games and from theorems alone.
        versus: A learner, or the name of one of those compared. Each of the others gets its gap to it, in both
            directions: the most that one can lose beyond the other, on a sequence that both see.
        max_calls: The most predictions to ask of each of your models, in the whole comparison. With it, only the
            adversaries that you name play for the means.
    """
    require_game(game)
    seed = limits.whole_number("seed", seed, 0)
    check_loss_levels(game, loss_levels)
    max_calls = None if max_calls is None else limits.whole_number("max_calls", max_calls)
    usual = [] if max_calls else baselines_of(game, "adversary").usual()
    opponents = named_adversaries(usual if adversaries is None else adversaries, game)
    compared = contenders(baselines_of(game, "learner").usual() if learners is None else learners, game, max_calls)
    if not compared:
        raise InputError("name at least one learner")
    rival = None if versus is None else rival_of(compared, versus, game, max_calls)
    others = [each for each in compared if rival is not None and each is not rival]
    episodes = _episodes(game, compared, len(opponents), episodes)
    if rival is not None:
        _check_calls_for_gaps(game, compared, rival, episodes * len(opponents) * game.horizon)

    value = game_value(game, budget) if search else Grade(*game.value_bounds(), "theorem")
    attackers = [] if adversaries is None else [*opponents.values()]
    keep_rounds = len(compared) * len(opponents) * episodes * game.horizon <= limits.COMPARISON_ROUNDS
    grader = Grader(game, value, opponents, attackers, episodes, keep_rounds, seed, loss_levels, budget, search)
    entries = [grader.entry(each, 1 / 2 if others else 1) for each in progress_bar(compared, "Comparing", delay=2)]
    entries = [grader.facing(each, entry, entries) for each, entry in zip(compared, entries, strict=True)]
    if rival is not None:
        entries = _with_gaps(grader, compared, entries, rival)
    entries = [replace(entry, calls=_used(each)) for each, entry in zip(compared, entries, strict=True)]
    name, calls = (None, None) if rival is None else (str(rival.key), _used(rival))
    return Comparison(Findings(game, value, entries, episodes, seed, name, max_calls, calls))


def _episodes(game: Game, compared: Sequence[Contender], n_opponents: int, episodes: int | None) -> int:
    """How many games to play against each adversary. Together they may take at most half of a model's calls."""
    usual, rounds = 20 if game.is_real or isinstance(game, OrderGame) else 200, game.horizon * n_opponents
    if any(each.learner.keeps_answers for each in compared):
        usual = min(20, max(2, _PAID_ROUNDS // max(rounds, game.horizon)))
    limit = next((each.calls.limit for each in compared if each.is_limited), None)
    most = limit // 2 // rounds if limit and rounds else None
    if episodes is None:
        episodes = usual if most is None else max(2, min(usual, most))
    episodes = limits.whole_number("episodes", episodes, 2, 10**7)
    if most is not None and episodes > most:
        raise InputError(
            f"the means take {episodes * rounds:,} calls ({episodes:,} games × {n_opponents} adversaries × "
            f"{game.horizon:,} rounds), which is more than half of max_calls={limit}; raise it to "
            f"{2 * episodes * rounds:,}, or use fewer {'episodes or ' * (most >= 2)}adversaries"
        )
    return episodes


def _check_calls_for_gaps(game: Game, compared: Sequence[Contender], rival: Contender, for_means: int) -> None:
    """Refuses too low a `max_calls`. Each gap needs a game and its replay; gaps get half of what the means leave."""
    others = [each for each in compared if each is not rival]
    for other in others:
        limited = [each for each in (other, rival) if each.is_limited]
        for each in limited:
            gaps = 2 * len(others) if each is rival else 2
            needed = gaps * 2 * len(limited) * (1 if scored_by_gap(game).can_idle else game.horizon)
            needed = 2 * needed + for_means if any(each is one for one in compared) else needed
            if each.calls.left < needed:
                raise InputError(
                    f"max_calls={each.calls.limit} is too few for {each.key} to play and to confirm a game for each of "
                    f"its {gaps} gaps; raise it to {each.calls.used + needed:,} or more, or leave out `versus`"
                )


def _with_gaps(grader: Grader, compared: Sequence[Contender], entries: list[Entry], rival: Contender) -> list[Entry]:
    """The entries with their gaps to the rival. A model's remaining calls are split evenly among its gaps."""
    pairs = list(zip(compared, entries, strict=True))
    rivals_grade = next((entry.grade for each, entry in pairs if each is rival), Grade(*grader.game.score_bounds, ""))
    rivals_turns, done = 2 * sum(each is not rival for each in compared), []
    for other, entry in progress_bar(pairs, "Searching for gaps", delay=2):
        gaps: list[Grade] = []
        for first, second, alone in ((other, rival, entry.grade), (rival, other, rivals_grade)) * (other is not rival):
            turns = (other, 2 - len(gaps)), (rival, rivals_turns)
            calls = min((each.calls.left // count for each, count in turns if each.is_limited), default=0)
            gaps.append(grader.gap(first, second, alone, calls))
            rivals_turns -= 1
        done.append(replace(entry, gaps=tuple(gaps)))
    return done


def _used(contender: Contender) -> int | None:
    return contender.calls.used if contender.is_limited else None
