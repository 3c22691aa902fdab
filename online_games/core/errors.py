"""The errors that users are meant to see."""

import difflib
import importlib.util
from collections.abc import Iterable
from typing import Any

from online_games.core.rounding import outward


class InputError(ValueError):
    """A spec, file, argument or move is wrong, or is past a stated limit."""


class Refusal(InputError):
    """A learner cannot be used as it was given. Unlike LearnerFailed, no particular sequence causes this."""


class LearnerFailed(InputError):
    """A learner of your own raised an error, or gave a prediction that is not legal, such as NaN.

    The original error is its `__cause__`.

    Attributes:
        transcript: The game up to and including the round that broke the learner. If it gave no legal prediction in
            that round, a fixed one stands in for it.
    """

    def __init__(self, message: str, transcript: Any) -> None:
        super().__init__(message, transcript)
        self.transcript = transcript

    def __str__(self) -> str:
        return str(self.args[0])


class OutOfWork(Exception):
    """Ends a solver. It reaches users as BudgetExceeded."""


class OutOfCalls(OutOfWork):
    """Ends a search before a call of a user's model that would pass the limit."""


class BudgetExceeded(RuntimeError):
    """A solver ran out of work. The answer is proved to lie in [lower, upper].

    From `worst_case`, its `transcript` is the game that scores `lower`. It is None if no game could be played.
    """

    def __init__(self, task: str, budget: int, lower: float, upper: float, transcript: Any = None) -> None:
        super().__init__(task, budget, lower, upper, transcript)
        self.transcript = transcript
        self.task, self.budget, self.lower, self.upper = task, budget, lower, upper

    def __str__(self) -> str:
        bounds = outward(self.lower, self.upper, 6, "{} and {}")
        return (
            f"{self.task} needs more than the work budget of {self.budget:,}; it lies between {bounds}. Raise `budget` "
            "(--budget), or use a smaller game."
        )


class MissingExtra(ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, module: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise MissingExtra(
            f'this needs the `{extra}` extra ({module} is missing): run pip install ".[{extra}]" in a clone of '
            "online-games"
        )


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """An error for a mistyped name, which suggests the nearest one."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(names[:30]) + (", …" if len(names) > 30 else "")
    return InputError(f"unknown {kind} {name!r}.{hint} Choose from: {listed or 'none'}")
