"""`Grade`: a number with its proved bounds, as searches return it and reports store it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from online_games.core.io.frames import html_table
from online_games.core.records.transcript import Transcript
from online_games.core.rounding import outward

TOLERANCE = 1e-9
ROUNDING = 1e-6  # scores this close may differ only by the rounding of float32 actions


@dataclass(frozen=True, repr=False)
class Grade:
    """A number that is proved to lie between two bounds, with the sequence that proves the lower one.

    Attributes:
        lower: The lower bound, which is also the `score`.
        upper: The upper bound.
        method: Where the lower bound came from.
        transcript: The hardest game found, if the number is a learner's worst case or an adversary's score.
        capped: Whether the number equals the horizon, so that a longer game might give more.
        caveat: Why the learner that was played may differ from yours. A grade with a caveat is never exact.
        scope: What the grade holds for: the kind of adversary where that matters, or a model's present generator.
        random_scores: The scores of the games of random play that an attack began with.
        interrupted: Whether Ctrl-C ended the attack.
        estimate: For a random learner, its mean score in `runs` fresh games on the transcript's sequence. It is no
            bound. The transcript is the first of those games.
        interval: The 95% confidence interval of that mean.
        calls: How many predictions were asked of your model.
    """

    lower: float
    upper: float
    method: str
    transcript: Transcript | None = None
    on_grid: bool = False  # `lower` is the exact maximum over a grid of losses
    beside: Mapping[str, float] = field(default_factory=dict, hash=False)  # what other players or searches reached
    of_random_learner: bool = False  # no one sequence proves anything about its expected score
    capped: bool = False
    caveat: str | None = None
    random_scores: tuple[float, ...] = ()
    interrupted: bool = False
    estimate: float | None = None
    interval: tuple[float, float] | None = None
    runs: int = 0
    calls: int | None = None
    scope: str | None = None

    def __post_init__(self) -> None:
        if self.transcript is not None:
            object.__setattr__(self, "capped", self.lower >= self.transcript.game.score_bounds[1] - TOLERANCE)

    @classmethod
    def of(cls, transcript: Transcript, method: str, upper: float | None = None) -> "Grade":
        """The grade that a game proves. Without `upper`, it is exact."""
        return cls(transcript.score, transcript.score if upper is None else upper, method, transcript)

    @property
    def score(self) -> float:
        """The number if it is exact, and otherwise its lower bound."""
        return self.lower

    @property
    def adversary(self) -> Transcript | None:
        """The witness as a player. Where the adversary adapts to the draws, it plays the transcript's `strategy`."""
        return self.transcript

    @property
    def exact(self) -> bool:
        """Whether the bounds meet, up to floating-point rounding."""
        return bool(self.upper <= self.lower + TOLERANCE) and not (self.caveat or self.of_random_learner)

    @property
    def may_go_on(self) -> bool:
        """Whether the horizon caps a learner's grade that `mistake_bound` could follow further."""
        return self.capped and self.transcript is not None and self.transcript.game.has_mistake_bound

    @property
    def baseline(self) -> float | None:
        """The mean score of random play, which is an estimate from `random_scores`."""
        return sum(self.random_scores) / len(self.random_scores) if self.random_scores else None

    @property
    def number(self) -> float | None:
        """The one number to quote, if there is one."""
        return self.lower if self.exact or self.on_grid else None

    @property
    def bounds_text(self) -> str:
        return outward(self.lower, self.upper, 7, "≥ {}, ≤ {}")

    @classmethod
    def from_fields(cls, fields: dict[str, Any], key: str) -> "Grade":
        lower, upper = fields[f"{key}_bounds"]
        on_grid = fields[key] is not None and not fields[f"{key}_exact"]
        caveat = "it was not exact" if upper - lower <= TOLERANCE and fields[key] is None else None
        capped = fields.get(f"{key}_capped", False)
        return cls(lower, upper, fields[f"{key}_method"], on_grid=on_grid, capped=capped, caveat=caveat)

    def fields(self, key: str) -> dict[str, Any]:
        return {
            key: self.number,
            f"{key}_exact": self.exact,
            f"{key}_bounds": [self.lower, max(self.lower, self.upper)],
            f"{key}_method": ", ".join(filter(None, [self.method, self.scope])),
            f"{key}_capped": self.capped,
        }

    def columns(self, key: str) -> dict[str, Any]:
        """`fields`, with one value in each, for a row of a table."""
        row = self.fields(key)
        row[f"{key}_lower"], row[f"{key}_upper"] = row.pop(f"{key}_bounds")
        return row

    def _repr_html_(self) -> str:
        cells = {"score": self, "method": self.method}
        cells |= {} if self.baseline is None else {"mean of random play": f"{self.baseline:.4g}"}
        summary = html_table("", list(cells), [list(cells.values())])
        return summary if self.transcript is None else summary + self.transcript._repr_html_()

    def __repr__(self) -> str:
        baseline = "" if self.baseline is None else f"; random play gives about {self.baseline:.4g}"
        calls = f"; {self.calls:,} calls" if self.calls else ""
        return f"<Grade {self}, by {self.method}{baseline}{calls}>"

    def __str__(self) -> str:
        return f"{self._text()}, {self.scope}" if self.scope else self._text()

    def _text(self) -> str:
        if self.exact:
            advice = "; `mistake_bound` covers every horizon" * self.may_go_on
            return f"{self.lower:.7g}" + f" (capped by the horizon{advice})" * self.capped
        if self.on_grid:
            return f"{self.lower:.7g} ({self.method})"
        reason = "the learner is random" if self.of_random_learner else self.caveat
        note = f"bounds; {reason}" if reason else "bounds"
        bounds = f"{self.bounds_text} ({note})"
        if self.interval is None:
            return bounds
        return f"{bounds}; estimated mean on one sequence {self.estimate:.4g} (95% interval {outward(*self.interval)})"
