"""What a comparison holds about one learner."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from online_agents.grading.episodes import Episodes, Mean
from online_games.interface.games import Grade

GAP_KEYS = ("gap", "reverse_gap")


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
    conservative: bool = False  # whether the rounds that it got right are hidden from it
    gaps: tuple[Grade, ...] = ()  # its gap over the rival and the rival's over it, unless it has no rival

    @property
    def name(self) -> str:
        return str(self.key)

    @property
    def means(self) -> dict[str, Mean]:
        return {adversary: played.mean for adversary, played in self.episodes.items()}

    @property
    def grades(self) -> dict[str, Grade]:
        return {"worst_case": self.grade, "distance": self.distance, **dict(zip(GAP_KEYS, self.gaps, strict=False))}

    def to_dict(self, episodes: int) -> dict[str, Any]:
        fields: dict[str, Any] = {"name": self.name, **self.key._asdict(), "conservative": self.conservative}
        for key, grade in self.grades.items():
            fields |= grade.fields(key)
        for key, gap in zip(GAP_KEYS, self.gaps, strict=False):
            fields[f"{key}_sequence"] = gap.transcript and gap.transcript.to_dict()
        return fields | {
            "attacks": dict(self.grade.beside),
            "means": {name: mean._asdict() for name, mean in self.means.items()},
            "episodes": episodes,
            "first_slip": self.slip and self.slip._asdict(),
            "hardest": self.grade.transcript and self.grade.transcript.to_dict(),
        }
