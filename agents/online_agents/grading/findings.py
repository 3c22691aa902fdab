"""The data of a comparison, from which its tables, frames and plots are made."""

from collections.abc import Sequence
from dataclasses import dataclass

from online_agents.grading.entries import Entry
from online_games import Game
from online_games.interface.games import Grade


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
