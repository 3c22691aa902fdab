"""The data of a comparison, from which its tables, frames and plots are made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from online_agents.grading.episodes import Episodes, Mean
from online_games import Game, Transcript
from online_games.interface.games import Grade

GAP_KEYS = ("gap", "reverse_gap")


def estimate_fields(key: str, grade: Grade) -> dict[str, Any]:
    """A grade's estimate and interval, if it has them, under keys that cannot be taken for bounds."""
    if grade.interval is None:
        return {}
    name, (low, high) = "estimate" if key == "worst_case" else f"{key}_estimate", grade.interval
    return {name: grade.estimate, f"{name}_low": low, f"{name}_high": high, f"{name}_runs": grade.runs}


class Slip(NamedTuple):
    """The first round in which the learner lets the adversary end above what the position was worth."""

    round: int  # from 1
    position: str
    value_given_up: float


class Name(NamedTuple):
    """A learner's name and, if it is one of a list of seeds, its place in that list."""

    learner: str
    seed: int | None = None

    def __str__(self) -> str:
        return self.learner if self.seed is None else f"{self.learner}[{self.seed}]"


@dataclass(frozen=True)
class Entry:
    key: Name
    grade: Grade
    distance: Grade
    slip: Slip | None
    episodes: dict[str, Episodes]  # by adversary
    conservative: bool = False  # whether the learner is shown only its mistakes
    gaps: tuple[Grade, ...] = ()  # the learner's gap over the rival, then the reverse; empty without a rival
    calls: int | None = None  # the predictions that were asked of a user's model, under a limit

    @property
    def name(self) -> str:
        return str(self.key)

    @property
    def means(self) -> dict[str, Mean]:
        return {adversary: played.mean for adversary, played in self.episodes.items()}

    @property
    def grades(self) -> dict[str, Grade]:
        return {"worst_case": self.grade, "distance": self.distance, **dict(zip(GAP_KEYS, self.gaps, strict=False))}

    @property
    def sequences(self) -> dict[str, Transcript | None]:
        """The sequences behind the learner's estimate and its gaps."""
        estimated = {} if self.grade.estimate is None else {"estimate_sequence": self.grade.transcript}
        return estimated | {f"{key}_sequence": gap.transcript for key, gap in zip(GAP_KEYS, self.gaps, strict=False)}

    def to_dict(self, episodes: int) -> dict[str, Any]:
        fields: dict[str, Any] = {"name": self.name, **self.key._asdict(), "conservative": self.conservative}
        for key, grade in self.grades.items():
            fields |= grade.fields(key) | estimate_fields(key, grade)
        fields |= {key: sequence and sequence.to_dict() for key, sequence in self.sequences.items()}
        hardest = None if self.grade.of_random_learner else self.grade.transcript
        return fields | {
            "attacks": dict(self.grade.beside),
            "means": {name: mean._asdict() for name, mean in self.means.items()},
            "episodes": episodes,
            "first_slip": self.slip and self.slip._asdict(),
            "hardest": hardest and hardest.to_dict(),
            "calls": self.calls,
        }


@dataclass(frozen=True)
class Findings:
    game: Game
    value: Grade
    entries: Sequence[Entry]
    episodes: int
    seed: int
    versus: str | None = None  # the name of the rival, to which the gaps are measured
    max_calls: int | None = None
    versus_calls: int | None = None  # the calls of the rival, which may have no entry

    @property
    def has_seeds(self) -> bool:
        return any(entry.key.seed is not None for entry in self.entries)

    @property
    def has_estimates(self) -> bool:
        return any(entry.grade.estimate is not None for entry in self.entries)

    @property
    def adversaries(self) -> list[str]:
        return list(self.entries[0].episodes)
