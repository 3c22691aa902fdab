"""The work budget, and the progress bar of a long solve."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from online_games.core import limits
from online_games.core.budget.timing import current_timer
from online_games.core.errors import BudgetExceeded, OutOfWork
from online_games.core.io.progress import progress_bar

_QUIET_SECONDS = 2
BYTES_PER_UNIT = 32
UNLIMITED = 10**15


class Work:
    """Counts work in units of about a microsecond, or 32 bytes kept. The count never depends on the clock."""

    def __init__(self, task: str, budget: int, is_timed: bool = False) -> None:
        """If it `is_timed`, it ends with the time of the attack that it is part of."""
        self._timer, self._is_timed = current_timer(), is_timed
        self.task, self.budget, self.spent = task, budget, 0.0
        self._began = time.monotonic()
        self._bar: Any = None

    @property
    def seconds_left(self) -> float:
        return self._timer.seconds_left if self._is_timed and self._timer is not None else math.inf

    def expect(self, units: float) -> None:
        """Give up now on work that is known not to fit."""
        if units > self.budget - self.spent or (self._is_timed and self._timer is not None and self._timer.is_up):
            raise OutOfWork

    def spend(self, units: float) -> None:
        self.expect(units)
        self.spent += units
        if self._timer is not None:
            self._timer.advance(units)
        elif self._bar is not None:
            self._bar.update(int(self.spent) - self._bar.n)
        elif time.monotonic() - self._began > _QUIET_SECONDS:
            shape = "Solving {desc}: {percentage:.0f}% of the work budget [{elapsed}]"
            self._bar = progress_bar(desc=self.task, total=self.budget, initial=int(self.spent), bar_format=shape)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


_current: ContextVar[Work | None] = ContextVar("work", default=None)


@contextmanager
def working(task: str, budget: int | None, bounds: Callable[[], tuple[float, float]]) -> Iterator[Work]:
    """Run a solver. One that runs inside another, as SOA's does in a search, spends from the outer budget."""
    outer = _current.get()
    if outer is not None:
        yield outer
        return
    budget = limits.DEFAULT_BUDGET if budget is None else limits.whole_number("budget", budget)
    try:
        with apart(budget, task, is_timed=True) as work:
            yield work
    except OutOfWork:
        raise BudgetExceeded(task, work.budget, *bounds()) from None


@contextmanager
def apart(budget: int, task: str = "one game", is_timed: bool = False) -> Iterator[Work]:
    """Work with a budget of its own, even inside a solver."""
    work = Work(task, budget, is_timed)
    token = _current.set(work)
    try:
        yield work
    finally:
        _current.reset(token)
        work.close()


def charge(units: float) -> None:
    """Spend from the budget of the solver that is running, if there is one."""
    if (work := _current.get()) is not None:
        work.spend(units)
