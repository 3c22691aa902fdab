"""`audit`, and the report that it returns."""

import contextlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from online_games.adapters.players import make_player
from online_games.audits.walk import Onlooker, Questions, require_littlestone_game, walk
from online_games.classification.rules import FiniteGame
from online_games.core import limits
from online_games.core.baselines.replay import replay_of_moves
from online_games.core.budget import work_of
from online_games.core.errors import BudgetExceeded
from online_games.core.game import Game
from online_games.core.game_checks import require_game
from online_games.core.io import storage
from online_games.core.io.frames import data_frame, html_table
from online_games.core.io.text import printable, table_text
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.records.stored_games import game_fields
from online_games.core.records.transcript import Transcript
from online_games.core.spaces.encoding import Encoding
from online_games.matches import play
from online_games.search.attempt import attempting
from online_games.search.guards import SecretRandomness
from online_games.search.retries import with_retry

if TYPE_CHECKING:
    import pandas

FORMAT_VERSION = 1
KINDS = ("agreement", "harmless difference", "slip", "error on a settled point")
_QUESTION_COST, _ROUNDS_PLANNED = 40, 6


@dataclass(frozen=True, repr=False, eq=False)
class Audit:
    """A learner's answers beside SOA's. Each question is one point in one position, and is of one of four kinds.

    A point is settled if all the hypotheses left agree on it. On any other, a prediction is a slip if contradicting it
    leaves the adversary more than it had, and a difference from SOA is harmless if it is no slip.

    Attributes:
        complete: Whether every position that the learner can reach was asked.
        examples: For each kind that was found, a shortest game that ends with such a question. SOA is its `rival`.
        hardest: Likewise, the game with the most mistakes among those that were asked.
    """

    game: FiniteGame
    learner: str
    complete: bool
    examples: dict[str, Transcript]
    hardest: Transcript
    _rounds: list[Questions]

    @cached_property
    def counts(self) -> dict[str, int]:
        """The number of questions of each kind."""
        kinds = np.concatenate([_kinds(each).ravel() for each in self._rounds])
        return dict(zip(KINDS, np.bincount(kinds, minlength=len(KINDS)).tolist(), strict=True))

    def observations(self, observation: str = "basic") -> Array:
        """float32 [questions, size]: each question as the learner's env shows it, in the order of `to_frame`."""
        observer = Encoding(self.game, "learner", observation).observer
        limits.check_table_size("this table of observations", len(self), observer.size)
        onlooker, parts = Onlooker(observer), []
        for questions in self._rounds:
            onlooker.go_to(questions)
            parts.append(onlooker.observe(*np.indices(questions.predictions.shape).reshape(2, -1)))
        return np.concatenate(parts)

    @cached_property
    def safe(self) -> Array:
        """bool [questions, 2]: whether predicting 0, and 1, is safe. At least one is.

        A safe prediction keeps the learner's worst case within the game's value. Once that is lost, it is no slip.
        """
        value = int(self._rounds[0].worths[0])
        return np.concatenate([each.safe(value).reshape(-1, 2) for each in self._rounds])

    def to_frame(self) -> "pandas.DataFrame":
        """A table with a row for each question, which needs pandas.

        `instances` and `labels` are the history, as tuples. Then come `point`, `prediction`, `soa`, whether the
        prediction is a `slip`, whether the point is `settled`, and the question's `kind`.
        """
        histories: list[tuple[tuple[int, ...], ...]] = [((), ())]
        earlier, parts = [], []
        for each in self._rounds:
            if each.arrival is not None:
                asked, given = np.asarray(each.arrival.instances).tolist(), each.arrival.outcomes.tolist()
                steps = zip(each.parents, asked, given, strict=True)
                histories = [((*histories[row][0], x), (*histories[row][1], y)) for row, x, y in steps]
            earlier += [history for history in histories for _ in range(self.game.n_instances)]
            points, settled = np.indices(each.predictions.shape)[1], each.dimensions.min(axis=2) < 0
            parts.append([table.ravel() for table in (points, each.predictions, _soa(each), _kinds(each), settled)])
        points, predictions, soa, kinds, settled = map(np.concatenate, zip(*parts, strict=True))
        columns = dict(zip(("instances", "labels"), map(list, zip(*earlier, strict=True)), strict=True))
        answers = {"point": points, "prediction": predictions.astype(int), "soa": soa, "slip": kinds == 2}
        return data_frame(columns | answers | {"settled": settled, "kind": np.array(KINDS)[kinds]})

    def to_dict(self) -> dict[str, Any]:
        """What `online-games audit --json` prints."""
        fields = {**game_fields(self.game), "learner": self.learner, "complete": self.complete, "counts": self.counts}
        examples = {kind: example.to_dict() for kind, example in self.examples.items()}
        return storage.stamped("audit", FORMAT_VERSION, fields | {"questions": len(self), "examples": examples})

    def plot(self, path: storage.PathLike | None = None, *, ax: Any = None) -> Any:
        """Draws the learner's predictions beside SOA's along `hardest`, as `draw` does."""
        from online_games.drawing import draw

        game = self.hardest.game.replace(horizon=len(self.hardest))
        return draw(replace(self.hardest, game=game), path, ax=ax)

    def _table(self) -> tuple[str, list[str], list[list[str]]]:
        positions = f"{len(self) // self.game.n_instances:,}"
        where = f"all {positions} positions that it can reach"
        if not self.complete:
            where = f"only {positions} of the positions that it can reach: the hardest, and a sample of the rest"
        title = f"{self.learner} in {self.game}\nIt was asked about every point in {where}."
        rows = [[kind, f"{count:,}", self._example_text(kind)] for kind, count in self.counts.items()]
        return title, ["kind", "questions", "shortest example, as point→label"], rows

    def _example_text(self, kind: str) -> str:
        if (example := self.examples.get(kind)) is None:
            return ""
        *earlier, asked = map(self.game.hypotheses.point_name, example.instances)
        history = ", ".join(f"{point}→{label}" for point, label in zip(earlier, example.labels, strict=False))
        when, soa = f"after {history}" if history else "at first", np.asarray(example.rounds.rival)[-1]
        return f"{when}: it says {example.predictions[-1]:g} at {asked}, and SOA {soa:g}"

    def _repr_html_(self) -> str:
        return html_table(*self._table())

    def __str__(self) -> str:
        title, headings, rows = self._table()
        return "\n".join([*map(printable, title.split("\n")), "", table_text(headings, rows)])

    def __repr__(self) -> str:
        return f"<Audit of {self.learner}: {self.counts}{'' if self.complete else ', from a sample'}>"

    def __len__(self) -> int:
        return sum(each.predictions.size for each in self._rounds)


def _soa(questions: Questions) -> Array:
    return (questions.dimensions[:, :, 1] > questions.dimensions[:, :, 0]).astype(int)


def _costs(questions: Questions) -> Array:
    """[positions, points]: what the learner's predictions leave the adversary."""
    return np.take_along_axis(questions.costs, questions.predictions[:, :, None], axis=2)[:, :, 0]


def _kinds(questions: Questions) -> Array:
    """[positions, points], as places in KINDS."""
    disputed = np.where(_costs(questions) > questions.worths[:, None], 2, 1)
    return np.where(questions.dimensions.min(axis=2) < 0, 3, disputed) * (questions.predictions != _soa(questions))


def audit(game: Game, learner: Any, budget: int | None = None, seed: int = 0) -> Audit:
    """Asks a deterministic learner about every point in the positions that it can reach, and compares it with SOA.

    The game needs a finite class, pure mode and no noise. Where the work `budget` does not cover all the positions,
    each round keeps the hardest and a sample of the rest, which `seed` picks.
    """
    require_game(game)
    finite, work = require_littlestone_game(game, "audit"), work_of(budget)
    seed = limits.whole_number("seed", seed, 0)
    return with_retry(lambda each: _audit(finite, each, work, seed), game, make_player(learner, game, "learner"))


def _audit(game: FiniteGame, learner: Learner, work: int, seed: int) -> Audit:
    rounds: list[Questions] = []
    is_finished = False
    with contextlib.suppress(BudgetExceeded), attempting(game, learner, work) as attempt:
        attempt.seed = seed

        def width(rounds_left: int) -> int:
            """By what a question has cost so far, which for a user's model shows only as it is asked."""
            cost = max(_QUESTION_COST, attempt.budget.spent / max(1000, sum(each.predictions.size for each in rounds)))
            questions = (work - attempt.budget.spent) / cost / min(rounds_left + 1, _ROUNDS_PLANNED)
            return max(1, int(questions / game.n_instances))

        rounds.extend(walk(attempt, width))
        is_finished = True
    if not rounds:
        raise BudgetExceeded(f"the first round of an audit of {learner.name}", work, 0, game.horizon)
    examples = {}
    for number, kind in enumerate(KINDS):
        last = next((last for last, each in enumerate(rounds) if (_kinds(each) == number).any()), None)
        if last is not None:
            examples[kind] = _game_to(game, learner, rounds[: last + 1], _kinds(rounds[last]) == number)
    totals = [each.mistakes[:, None] + (_costs(each) > 0) for each in rounds]
    last = int(np.argmax([each.max() for each in totals]))
    hardest = _game_to(game, learner, rounds[: last + 1], totals[last])
    complete = is_finished and rounds[-1].is_whole and not learner.caveat(game)
    return Audit(game, learner.name, complete, examples, hardest, rounds)


def _game_to(game: FiniteGame, learner: Learner, rounds: list[Questions], ranks: Array) -> Transcript:
    """The game that ends by contradicting the last round's question of the highest rank. A plain loop confirms it."""
    last, (row, point) = rounds[-1], np.argwhere(ranks == ranks.max())[0]
    said = last.predictions[row, point]
    moves = [(point, said, 1 - said if last.dimensions[row, point, 1 - said] >= 0 else said)]
    for each in reversed(rounds[1:]):
        assert each.arrival is not None
        moves.append(tuple(np.asarray(column)[row] for column in each.arrival[:3]))
        row = each.parents[row]
    points, predictions, labels = np.array(moves[::-1], np.int64).T
    played = play(game, learner, replay_of_moves(game, points.copy(), labels.copy()), versus="soa")
    if (played.predictions != predictions).any():
        raise SecretRandomness(learner)
    return replace(played, adversary="the audit")
