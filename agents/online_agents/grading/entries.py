"""What a comparison holds about one learner."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from online_agents.grading.episodes import Episodes, Mean
from online_games.interface.games import Grade


class Slip(NamedTuple):
    """The first round in which the learner lets the adversary end above what the position was worth."""

    round: int  # from 1
    position: str
    value_given_up: float


@dataclass(frozen=True)
class Entry:
    name: str
    grade: Grade
    distance: Grade
    slip: Slip | None
    episodes: dict[str, Episodes]  # by adversary
    conservative: bool = False  # whether the rounds that it got right are hidden from it

    @property
    def means(self) -> dict[str, Mean]:
        return {adversary: played.mean for adversary, played in self.episodes.items()}

    def to_dict(self, episodes: int) -> dict[str, Any]:
        return {
            "name": self.name,
            "conservative": self.conservative,
            **self.grade.fields("worst_case"),
            **self.distance.fields("distance"),
            "attacks": dict(self.grade.beside),
            "means": {name: mean._asdict() for name, mean in self.means.items()},
            "episodes": episodes,
            "first_slip": self.slip and self.slip._asdict(),
            "hardest": self.grade.transcript and self.grade.transcript.to_dict(),
        }
