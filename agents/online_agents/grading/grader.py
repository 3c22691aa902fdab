"""What a comparison measures: a learner's worst case and its means, and the gap between two learners."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from online_agents.attacks.networks import attack_network
from online_agents.grading.episodes import Episodes, hardest_episode, one_episode, play_episodes
from online_agents.grading.findings import Entry, Slip
from online_agents.grading.lineup import Contender
from online_games import Adversary, BudgetExceeded, ExpertsGame, Game, InputError, Learner, Mistakes, Transcript, shrink
from online_games.interface.games import (
    ROUNDING,
    Grade,
    OutOfCalls,
    Pair,
    Purpose,
    limits,
    notation_of,
    replay_of,
    scored_by_gap,
    steps,
)
from online_games.interface.players import Conservative
from online_games.interface.search import (
    Metered,
    TooFewCalls,
    attack_learner,
    grade_learner,
    harder,
    is_limited,
    on_average,
    position_values,
)

_ESTIMATE_DIVISOR = 8  # a random learner's estimate gets the budget divided by this
_FEWEST_GAMES_FOR_A_START = 6  # with calls for fewer games, a gap's search does better from scratch
_TO_SHRINK = 300_000  # the work for a gap's sequence


@dataclass(frozen=True)
class Grader:
    game: Game
    value: Grade
    opponents: Mapping[str, Adversary]
    attackers: Sequence[Adversary]  # the opponents that the user named, which also play in the searches
    episodes: int
    keep_rounds: bool
    seed: int
    loss_levels: int
    budget: int | None
    search: bool

    def entry(self, contender: Contender, share: float) -> Entry:
        """Grades a learner and plays its means. Under `max_calls`, the grade gets `share` of what the means leave."""
        if contender.is_limited:
            grade, played = self._with_few_calls(contender, share)
        else:
            grade, played = self._without_limit(contender.learner)
        return self._entry(contender, grade, played)

    def facing(self, contender: Contender, entry: Entry, others: Sequence[Entry]) -> Entry:
        """The entry, once its learner has also played the sequences that were hardest for the others."""
        learner = contender.learner.view(Purpose.SAMPLES) if contender.is_limited else contender.learner
        grade = entry.grade
        for other in () if grade.exact or grade.of_random_learner else others:
            if other is not entry and (sequence := other.grade.transcript) is not None:
                with contextlib.suppress(OutOfCalls), contender.calls.spending(contender.calls.left):
                    grade = _with_sequence(learner, grade, sequence, f"the hardest sequence for {other.name}")
        return entry if grade is entry.grade else self._entry(contender, grade, entry.episodes)

    def _entry(self, contender: Contender, grade: Grade, played: dict[str, Episodes]) -> Entry:
        distance, slip = _distance(grade, self.value), None
        gives_up = self.search and self.value.exact and distance.lower > ROUNDING and not grade.of_random_learner
        if gives_up and grade.transcript:
            slip = first_slip(grade.transcript, self.loss_levels, self.budget)
        return Entry(contender.key, grade, distance, slip, played, isinstance(contender.learner, Conservative))

    def gap(self, first: Contender, second: Contender, alone: Grade, calls: int) -> Grade:
        """The most that `first` can lose beyond `second`. The two models share the `calls`.

        `alone` is the worst case of `first`. Its sequence often gives the widest gap, so the search starts there.
        """
        game, rival, starts = scored_by_gap(self.game), second.learner, []
        limited = [each.calls for each in (first, second) if each.is_limited]
        if len(limited) == 2:
            rival = Metered(rival, second.calls, first.calls)
        if alone.transcript is not None and not (
            limited and calls < _FEWEST_GAMES_FOR_A_START * game.horizon * len(limited)
        ):
            starts.append(replay_of(alone.transcript, "the hardest sequence for the first learner"))
        pair, has_grid = Pair(first.learner, rival), isinstance(game, ExpertsGame) and game.losses != "binary"
        gap = Grade(*game.score_bounds, "too few calls to finish a game")
        with contextlib.suppress(TooFewCalls, OutOfCalls), (limited or [first.calls])[0].spending(calls):
            if limited or has_grid or self.attackers or not self.search:
                gap = self._graded(game, pair, starts)
            else:
                gap = attack_learner(game, pair, self.budget, seed=self.seed, attackers=starts)
            gap = self._with_estimate(game, pair, gap)
        if gap.transcript and self.search and not (limited or gap.of_random_learner or game.is_played_whole):
            budget = min(self.budget or _TO_SHRINK, _TO_SHRINK)
            plain = shrink(self.game, first.learner, gap.transcript, budget=budget, versus=second.learner)
            gap = replace(gap, transcript=plain) if abs(plain.score - gap.lower) <= ROUNDING else gap
        if self.game.score == Mistakes() and gap.lower <= alone.upper < gap.upper:  # no loss is negative
            return replace(gap, upper=alone.upper)
        return gap

    def _without_limit(self, learner: Learner) -> tuple[Grade, dict[str, Episodes]]:
        game, grade = self.game, self._with_estimate(self.game, learner, self._graded(self.game, learner))
        if self.search:
            grade = attack_network(game, learner, grade, self.budget, self.seed)[0]
        played = self._means(learner, grade.upper, is_random=grade.of_random_learner)
        if name := _strongest_adversary(played, grade):
            episode = hardest_episode(game, learner, self.opponents[name], played[name], self.seed)
            grade = _with_sequence(learner, grade, episode, f"one of the games against {episode.adversary}")
        return grade, played

    def _with_few_calls(self, contender: Contender, share: float) -> tuple[Grade, dict[str, Episodes]]:
        """The means come first, as their cost is fixed. `attack_network` is left out, as its calls are not counted."""
        game, learner, calls = self.game, contender.learner, contender.calls
        kept_back = game.horizon * bool(self.opponents)  # to confirm the hardest of the games behind the means
        try:
            with calls.spending(calls.left * 3 // 4 + 1):
                played = self._means(learner.view(Purpose.SAMPLES), game.score_bounds[1], keep_hardest=True)
        except OutOfCalls:
            raise InputError(
                f"the games behind the means take more than one call of {contender.key} in a round, and max_calls="
                f"{calls.limit} is too few for them; raise it, or use fewer episodes or adversaries"
            ) from None
        try:
            with calls.spending(int(share * (calls.left - kept_back))):
                grade = self._with_estimate(game, learner, self._graded(game, learner))
        except OutOfCalls:
            raise InputError(
                f"max_calls={calls.limit} leaves too few calls to grade {contender.key}; raise it"
            ) from None
        if (name := _strongest_adversary(played, grade)) and (episode := played[name].hardest):
            with contextlib.suppress(OutOfCalls), calls.spending(calls.left):
                grade = _with_sequence(
                    learner.view(Purpose.SAMPLES), grade, episode, f"one of the games against {episode.adversary}"
                )
        return grade, played

    def _graded(self, game: Game, learner: Learner, starts: Sequence[Adversary] = ()) -> Grade:
        if is_limited(learner) and self.search:
            return attack_learner(game, learner, self.budget, seed=self.seed, attackers=starts)
        return grade_learner(game, learner, self.loss_levels, self.budget, [*self.attackers, *starts], self.search)

    def _with_estimate(self, game: Game, learner: Learner, grade: Grade) -> Grade:
        if not (grade.of_random_learner and self.search):
            return grade
        budget = (self.budget or limits.DEFAULT_BUDGET) // _ESTIMATE_DIVISOR + 1
        return on_average(game, learner, grade, budget, self.seed)

    def _means(
        self, learner: Learner, most: float, keep_hardest: bool = False, is_random: bool = False
    ) -> dict[str, Episodes]:
        settings = self.episodes, self.seed, self.keep_rounds, most, keep_hardest, is_random
        return {name: play_episodes(self.game, learner, each, *settings) for name, each in self.opponents.items()}


def _strongest_adversary(played: Mapping[str, Episodes], grade: Grade) -> str | None:
    """The adversary of the hardest game behind the means, if that beat every search."""
    if not played or grade.exact or grade.of_random_learner:
        return None
    name = max(played, key=lambda key: played[key].scores.max())
    return name if played[name].scores.max() > grade.lower + ROUNDING else None


def _with_sequence(learner: Learner, grade: Grade, episode: Transcript, method: str) -> Grade:
    """The grade, raised to the learner's score on this sequence if that is higher."""
    confirmed, drew = one_episode(episode.game.in_expectation(), learner, replay_of(episode, episode.adversary))
    if drew or confirmed.score <= grade.lower + ROUNDING:
        return grade
    return harder(grade, Grade.of(confirmed, method, grade.upper))


def _distance(worst: Grade, value: Grade) -> Grade:
    lower, upper = worst.lower - value.upper, worst.upper - value.lower
    lower = lower if lower > 1e-12 else 0.0
    on_grid = worst.on_grid and value.exact
    return Grade(lower, max(lower, upper), worst.method, on_grid=on_grid, caveat=worst.caveat, scope=worst.scope)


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
