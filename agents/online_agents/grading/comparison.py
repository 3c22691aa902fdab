"""Learners side by side: their worst cases, their distances from the game's value, and their mean scores."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from online_agents.attacks.networks import attack_network
from online_agents.grading.entries import Entry, Slip
from online_agents.grading.episodes import hardest_episode, one_episode, play_episodes
from online_agents.grading.findings import Findings
from online_agents.grading.gaps import gap_between
from online_agents.grading.lineup import named_learners, named_players, rival_among
from online_agents.grading.results import Comparison
from online_games.interface.files import progress_bar
from online_games.interface.games import (
    ROUNDING,
    BudgetExceeded,
    Game,
    Grade,
    InputError,
    Learner,
    Pair,
    Transcript,
    baselines_of,
    limits,
    notation_of,
    replay_of,
    require_game,
    steps,
)
from online_games.interface.orders import OrderGame
from online_games.interface.players import Conservative, make_player
from online_games.interface.search import check_loss_levels, game_value, grade_learner, harder, position_values

_PAID_ROUNDS = 1000  # about how many rounds the default episodes may take of a learner whose answers are paid for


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
) -> Comparison:
    """Grade each learner, and play it against each adversary. Both default to the baselines that fit the game.

    Give a mapping to choose the names. In it, a list under one name holds several seeds of one learner. Where no search
    reaches, the adversaries also give a lower bound.

    Args:
        search: If False, nothing is searched or solved, and the bounds come from the games and from theorems alone.
        versus: A learner, or the name of one of those compared. Each of the others gets its gap to it, in both
            directions: the most that one can lose beyond the other, on a sequence that both see.
    """
    require_game(game)
    seed = limits.whole_number("seed", seed, 0)
    check_loss_levels(game, loss_levels)
    opponents = named_players(
        baselines_of(game, "adversary").usual() if adversaries is None else adversaries, game, "adversary"
    )
    players = named_learners(baselines_of(game, "learner").usual() if learners is None else learners, game)
    if not players:
        raise InputError("name at least one learner")
    usual = 20 if game.is_real or isinstance(game, OrderGame) else 200
    if any(player.keeps_answers for player in players.values()):
        usual = min(20, max(2, _PAID_ROUNDS // (game.horizon * max(1, len(opponents)))))
    episodes = limits.whole_number("episodes", usual if episodes is None else episodes, 2, 10**7)
    rival_key = rival_among(players, versus)
    rival = players[rival_key] if rival_key else None if versus is None else make_player(versus, game, "learner")
    keep_rounds = len(players) * len(opponents) * episodes * game.horizon <= limits.COMPARISON_ROUNDS
    value, entries = game_value(game, budget) if search else Grade(*game.value_bounds(), "theorem"), []
    attackers = [] if adversaries is None else [*opponents.values()]
    for name, learner in progress_bar(players.items(), "Comparing", delay=2):
        grade = grade_learner(game, learner, loss_levels, budget, attackers, search)
        if search:
            grade = attack_network(game, learner, grade, budget, seed)[0]
        played = {
            key: play_episodes(game, learner, opponent, episodes, seed, keep_rounds, grade.upper)
            for key, opponent in opponents.items()
        }
        if played and not (grade.exact or grade.of_random_learner):
            luckiest = max(played, key=lambda key: played[key].scores.max())
            if played[luckiest].scores.max() > grade.lower + ROUNDING:
                episode = hardest_episode(game, learner, opponents[luckiest], played[luckiest], seed)
                grade = _with_episode(learner, grade, episode)
        distance = _distance(grade, value)
        gives_up = search and value.exact and distance.lower > ROUNDING
        slip = first_slip(grade.transcript, loss_levels, budget) if gives_up and grade.transcript else None
        entries.append(Entry(name, grade, distance, slip, played, isinstance(learner, Conservative)))
    if rival is None:
        return Comparison(Findings(game, value, entries, episodes, seed))
    settings: dict[str, Any] = {"seed": seed, "loss_levels": loss_levels, "budget": budget, "search": search}
    rivals_grade = next((entry.grade for entry in entries if entry.key == rival_key), Grade(*game.score_bounds, ""))
    for number, entry in enumerate(progress_bar(entries, "Searching for gaps", delay=2)):
        if entry.key != rival_key:
            learner = players[entry.key]
            gaps = (
                gap_between(game, Pair(learner, rival), entry.grade, attackers, **settings),
                gap_between(game, Pair(rival, learner), rivals_grade, attackers, **settings),
            )
            entries[number] = replace(entry, gaps=gaps)
    return Comparison(Findings(game, value, entries, episodes, seed, str(rival_key or rival.name)))


def _with_episode(learner: Learner, grade: Grade, episode: Transcript) -> Grade:
    """One of the games behind the means may beat every search. It counts once a replay has confirmed it."""
    game, replay = episode.game.in_expectation(), replay_of(episode)
    replay.spec = episode.adversary
    confirmed, drew = one_episode(game, learner, replay)
    if drew or confirmed.score <= grade.lower + ROUNDING:
        return grade
    return harder(grade, Grade.of(confirmed, f"one of the games against {episode.adversary}", grade.upper))


def _distance(worst: Grade, value: Grade) -> Grade:
    lower, upper = worst.lower - value.upper, worst.upper - value.lower
    lower = lower if lower > 1e-12 else 0.0
    return Grade(lower, max(lower, upper), worst.method, on_grid=worst.on_grid and value.exact, caveat=worst.caveat)


def first_slip(transcript: Transcript, loss_levels: int, budget: int | None) -> Slip | None:
    game = transcript.game
    with contextlib.suppress(BudgetExceeded):
        before = game.start()
        worth = position_values(game, before, loss_levels, budget)
        for after, played in steps(transcript):
            later = position_values(game, after, loss_levels, budget)
            if worth is None or later is None:
                return None
            if (given_up := played.gains[0] + later[0] - worth[0]) > ROUNDING:
                return Slip(after.round, notation_of(game).position_text(before), float(given_up))
            before, worth = after, later
    return None
