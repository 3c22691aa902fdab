"""What limits a search: counted work, seconds, and calls of a user's model, whichever ends first."""

import copy
import math
import numbers
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from online_games.core import limits
from online_games.core.errors import BudgetExceeded, InputError, OutOfCalls, OutOfWork
from online_games.core.io.text import progress_bar

BYTES_PER_UNIT = 32
UNLIMITED = 10**15
_QUIET_SECONDS, _WORK_PER_LOOK = 1, 2000  # before a progress bar appears, and between two looks at the clock
_current: ContextVar["Budget | None"] = ContextVar("budget", default=None)


class Budget:
    """A whole budget, or a part of one. Inside its `with` block, the function `charge` spends from this budget.

    Work is counted in units of about a microsecond, or 32 bytes kept, and never depends on the clock. Only a part that
    was given `work` counts it and is stopped by the clock, so that what lies between searches always runs to its end.
    """

    def __init__(self, seconds: float | None = None, calls: int | None = None, task: str | None = None) -> None:
        """A progress bar is shown only if there is a `task` to name it."""
        is_number = isinstance(seconds, numbers.Real) and not isinstance(seconds, bool)
        if seconds is not None and not (is_number and 0 < seconds < math.inf):
            raise InputError(f"seconds must be a number above 0; got {seconds!r}")
        self.work, self.spent, self._is_timed = math.inf, 0.0, False
        self._began, self._last_call = time.monotonic(), math.inf
        self._deadline = self._began + (seconds or math.inf)
        # The attributes below are shared: a part reads and writes them through `whole`.
        self.whole, self.seconds, self.is_interrupted = self, seconds, False
        self.max_calls, self.calls = None if calls is None else limits.whole_number("max_calls", calls), 0
        self.reserved: dict[int, int] = {}  # for each learner, the calls that it will take to confirm its sequence
        self.keeps_the_best = False  # if so, Ctrl-C ends the searches and is not raised
        self.planned_work, self.best_score = 1.0, -math.inf  # for the progress bar
        self._task, self._all_spent = task, 0.0
        self._bar: Any = None

    def part(self, share: float = 1, work: float | None = None, overtime: float = 0) -> "Budget":
        """A budget with this share of the seconds and of the calls that are left, and `overtime` seconds more."""
        part, now = copy.copy(self), time.monotonic()
        part.work, part.spent, part._is_timed = math.inf if work is None else work, 0.0, work is not None
        if self._deadline < math.inf:
            end = min(self._deadline, now + share * (self._deadline - now))
            part._deadline = max(now, end) + overtime if overtime else end
        if self.whole.max_calls is not None and share < 1:
            part._last_call = self.whole.calls + share * self.calls_left
        return part

    def charge(self, work: float = 0, calls: int = 0) -> None:
        """The one place that stops a search. An adapter charges its `calls` just before it asks the user's model."""
        self.expect(work)
        whole = self.whole
        if calls and whole.max_calls is not None and calls > self.calls_left:
            raise OutOfCalls
        self.spent += work
        whole.calls += calls
        if whole._task is not None:
            whole.show_progress(work)

    def expect(self, work: float) -> None:
        """Gives up now on work that is known not to fit."""
        if work > self.work - self.spent or (self._is_timed and self.is_up):
            raise OutOfWork

    def reserve(self, owner: int, calls: int) -> None:
        """Keeps calls back from every part, so that the learner `owner` can still confirm its sequence."""
        whole = self.whole
        if (more := calls - whole.reserved.get(owner, 0)) > 0:
            if whole.calls + sum(whole.reserved.values()) + more > (whole.max_calls or math.inf):
                raise OutOfCalls
            whole.reserved[owner] = calls

    @property
    def calls_left(self) -> float:
        whole = self.whole
        return min(self._last_call, (whole.max_calls or math.inf) - sum(whole.reserved.values())) - whole.calls

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def is_up(self) -> bool:
        """Whether the deadline has passed, or the user has pressed Ctrl-C."""
        return self.whole.is_interrupted or (self._deadline < math.inf and time.monotonic() > self._deadline)

    def show_progress(self, work: float) -> None:
        looks, self._all_spent = self._all_spent // _WORK_PER_LOOK, self._all_spent + work
        is_due = self._task is not None and (self._all_spent // _WORK_PER_LOOK > looks or not work)
        if is_due and (seconds := time.monotonic() - self._began) > _QUIET_SECONDS:
            if self._bar is None:
                shape = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
                self._bar = progress_bar(desc=self._task, total=100, bar_format=shape)
            if not self._bar.disable:
                done = seconds / self.seconds if self.seconds else self._all_spent / self.planned_work
                self._bar.set_postfix_str(f"best {self.best_score:.6g}" * (self.best_score > -math.inf), refresh=False)
                self._bar.update(min(99, 100 * done) - self._bar.n)

    def __getstate__(self) -> dict[str, Any]:
        """A solved player keeps its budget, and may be sent to an env in another process."""
        return vars(self) | {"_token": None, "_bar": None}

    def __enter__(self) -> "Budget":
        self._token = _current.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        _current.reset(self._token)
        if self.whole is self and self._bar is not None:
            self._bar.close()


def current_budget() -> Budget:
    """The budget of the innermost `with` block, or else one without limits."""
    return _current.get() or Budget()


def charge(work: float = 0, calls: int = 0) -> None:
    if (budget := _current.get()) is not None:
        budget.charge(work, calls)


def apart(work: float = UNLIMITED) -> Budget:
    """A budget for work that no search pays for and that the clock does not stop, such as the replay of a sequence."""
    part = current_budget().part(work=work, overtime=math.inf)
    part._is_timed = False
    return part


def work_of(budget: int | None) -> int:
    """The work that a user's `budget` argument allows."""
    return limits.DEFAULT_BUDGET if budget is None else limits.whole_number("budget", budget)


@contextmanager
def working(task: str, budget: int | None, bounds: Callable[[], tuple[float, float]]) -> Iterator[Budget]:
    """The budget of a solver. A solver that runs inside a search, as SOA's does, spends from that search's work."""
    outer = _current.get()
    if outer is not None and outer.work < math.inf:
        yield outer
        return
    work = work_of(budget)
    whole = outer.part() if outer else Budget(task=f"Solving {task}; work budget used")
    whole.planned_work = work
    try:
        with whole, whole.part(work=work) as part:
            yield part
    except OutOfWork:
        raise BudgetExceeded(task, work, *bounds()) from None
