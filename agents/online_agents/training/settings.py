"""What one run of training is asked to do."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from online_games import Game, InputError
from online_games.interface.games import GAMES, limits

GENERALISTS = ("generalist", "generalist-learner", "order-generalist")  # they draw their own games
_LEAST_BUDGET = 1  # an attack then only plays a few games


def is_standard(game: Game) -> bool:
    """Whether the game is a built-in one with its usual score and feedback, which the specialised methods assume."""
    return game.kind in GAMES.built_in and game.has_own_score and not game.hides_feedback


@dataclass
class Settings:
    """The arguments of `train`. None stands for the training method's own default."""

    role: str  # "adversary", "learner", or one of GENERALISTS
    game: Game | None = None
    opponent: Any = None
    seed: int = 0
    steps: int | None = None
    network: str | None = None
    observation: str | None = None
    start: Any = None  # an agent, or where one is stored
    budget: int | None = None
    search: bool = True
    out: Path | None = None
    overwrite: bool = False
    resume: bool = False
    tensorboard: bool = False
    progress: bool = False

    def __post_init__(self) -> None:
        self.seed = limits.whole_number("seed", self.seed, 0, 2**32 - 1)
        self.steps = None if self.steps is None else limits.whole_number("steps", self.steps)
        self.budget = self.budget if self.search else _LEAST_BUDGET
        self.out = None if self.out is None else Path(self.out)
        if self.out is None and (self.resume or self.tensorboard):
            raise InputError("resuming and TensorBoard logs need a directory: pass `out` (--out)")
        if self.start is not None and (self.resume or self.role != "adversary"):
            raise InputError("`start` (--start) is for a new run of an adversary")
        if self.resume and self.overwrite:
            raise InputError("pass either resume or overwrite, not both")

    def command_line(self) -> str | None:
        """The command that repeats the run, if there is one. A resumed run restarts its random streams."""
        if self.game is not None and not (self.game.kind in GAMES.built_in and self.game.has_known_score):
            return None
        flags = {} if self.game is None else self.game.settings()
        if self.resume or not isinstance(self.opponent, str | None) or flags.get("hypotheses", "").startswith("table:"):
            return None
        if not isinstance(self.start, str | Path | None):
            return None
        for name in ("opponent", "network", "observation", "start", "steps", "seed"):
            flags[name] = getattr(self, name)
        flags["budget"] = self.budget if self.search else None
        words = ["online-games", "train", self.role]
        for name, value in flags.items():
            if value is not None:
                words += ["--" + name.removeprefix("n_"), *[str(value)] * (value is not True)]
        return shlex.join(words if self.search else [*words, "--no-search"])
