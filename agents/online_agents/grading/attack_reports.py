"""An attack's result beside random play and, for labelled data, beside the file's own order."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import online_games as og
from online_agents.grading.reports import up_to_the_last_gain
from online_games import Game, OrderGame
from online_games.interface.files import printable, storage, table_text
from online_games.interface.games import Grade, score_text, scored_by_gap
from online_games.interface.search import harder

_FORMAT_VERSION = 1
_MOST_ROWS_LISTED = 20


@dataclass(frozen=True)
class AttackReport:
    game: Game
    learner: str
    grade: Grade
    file_order: float | None  # for a random learner, the score of one draw

    @property
    def _score(self) -> float | None:
        """That of the sequence found. A grade that is a mean over the draws gives the mean, and not one game's."""
        is_mean = self.game.has_chance and not self.grade.of_random_learner
        return None if self.grade.transcript is None else self.grade.lower if is_mean else self.grade.transcript.score

    def to_dict(self) -> dict[str, Any]:
        grade = self.grade
        fields: dict[str, Any] = {"game_kind": self.game.kind, "learner": self.learner, **grade.fields("worst_case")}
        fields |= {"score": self._score, "file_order": self.file_order}
        fields |= {"baseline": grade.baseline, "random_scores": list(grade.random_scores)}
        fields |= {"random_learner": grade.of_random_learner, "interrupted": grade.interrupted, "calls": grade.calls}
        fields |= {"estimate": grade.estimate, "interval": grade.interval and list(grade.interval), "runs": grade.runs}
        if isinstance(self.game, OrderGame):
            data = self.game.data
            fields["data"] = {"name": data.name, "rows": len(data), "features": list(data.feature_names)}
            fields["data"] |= {"label": data.label_name, "classes": list(data.classes)}
        fields["hardest"] = grade.transcript and grade.transcript.to_dict()
        return storage.stamped("attack", _FORMAT_VERSION, fields)

    def save(self, directory: Path) -> None:
        transcript, files = self.grade.transcript, output_files(self.game, directory)
        assert transcript is not None
        if isinstance(self.game, OrderGame):
            self.game.data.save_rows(files["rows"], transcript.instances, overwrite=True)
        transcript.save(files["transcript"])
        og.draw(transcript, files["picture"])

    def __str__(self) -> str:
        grade, game = self.grade, self.game
        parts = [printable(f"{self.learner} in {game}")]
        if rows := self._rows():
            parts.append(table_text(["", game.score.name, ""], rows))
        notes = ["Stopped early: this is the best so far."] * grade.interrupted
        notes.append(printable(f"worst case: {grade}"))
        notes += [f"calls of the model: {grade.calls:,}"] if grade.calls else []
        if grade.of_random_learner and not game.has_chance:
            notes.append(
                "The learner is random, so one game proves nothing. For a grade of one seed, give it that seed."
            )
        elif grade.transcript is None:
            notes.append("Not one game could be finished. Raise --seconds or --budget, or use a smaller game.")
        parts.append("\n".join(notes))
        if grade.transcript is not None and isinstance(game, OrderGame):
            order = " ".join(map(str, grade.transcript.instances[:_MOST_ROWS_LISTED]))
            parts.append(f"The order, as row numbers from 0: {order}{' …' * (game.horizon > _MOST_ROWS_LISTED)}")
        elif grade.transcript is not None:
            parts.append(up_to_the_last_gain(grade.transcript))
        return "\n\n".join(parts)

    def _rows(self) -> list[tuple[str, str, str]]:
        grade, is_order, rows = self.grade, isinstance(self.game, OrderGame), []
        if self.file_order is not None:
            rows.append(("the file's order", score_text(self.file_order, 4), "one draw" * grade.of_random_learner))
        if grade.baseline is not None:
            scores = grade.random_scores
            spread = f"from {score_text(min(scores), 2)} to {score_text(max(scores), 2)}"
            sample = f"the mean of {len(scores)}, {spread}" if len(scores) > 1 else "from only 1"
            name = "shuffles" if is_order else "random play"
            rows.append((name, score_text(grade.baseline, 2), f"an estimate: {sample}"))
        if grade.transcript is not None and self._score is not None:
            name = f"the {'order' if is_order else 'strategy' if grade.transcript.strategy else 'sequence'} found"
            if grade.estimate is None:
                rows.append((name, score_text(self._score, 4), f"by {grade.method}"))
            else:
                rows.append((name, score_text(grade.estimate, 2), f"an estimate: the mean of {grade.runs} fresh games"))
        return rows


def output_files(game: Game, directory: Path) -> dict[str, Path]:
    files = {"transcript": directory / "transcript.json", "picture": directory / "picture.png"}
    if isinstance(game, OrderGame):
        files["rows"] = directory / ("rows.libsvm" if game.data.is_sparse else "rows.csv")
    return files


def attack_and_report(game: Game, learner: str, budget: int | None, seed: int, **options: Any) -> AttackReport:
    """Runs `attack`, and also plays labelled data in the file's own order, which a short attack may never try."""
    versus = options.get("versus")
    name, scored = (learner, game) if versus is None else (f"{learner} versus {versus}", scored_by_gap(game))
    if not isinstance(game, OrderGame) or options.get("max_calls") is not None:
        return AttackReport(scored, name, og.attack(game, learner, budget, seed, **options), None)
    as_filed = og.play(game.in_expectation(), learner, "file-order", versus=versus)
    found = og.attack(game, learner, budget, seed, **options)
    if not found.of_random_learner:
        as_filed = replace(as_filed, shuffles=None if found.transcript is None else found.transcript.shuffles)
        best = harder(found, Grade.of(as_filed, "the file's order", game.score_bounds[1]))
        found = replace(best, interrupted=found.interrupted, calls=found.calls and found.calls + game.horizon)
    return AttackReport(scored, name, found, as_filed.score)
