"""The clock of one attack: its deadline if it has one, its progress bar, and whether the user has stopped it."""

import math
import numbers
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from online_games.core.errors import InputError
from online_games.core.io.progress import progress_bar

_QUIET_SECONDS = 1


class Timer:
    """Without `seconds` it never says that time is up, so that a counted budget stays repeatable."""

    def __init__(self, seconds: float | None, task: str | None = None) -> None:
        """It shows a progress bar only if it has a `task`."""
        if seconds is not None and (
            isinstance(seconds, bool) or not isinstance(seconds, numbers.Real) or not 0 < seconds < math.inf
        ):
            raise InputError(f"seconds must be a number above 0; got {seconds!r}")
        self.seconds, self.is_interrupted, self._best = seconds, False, -math.inf
        self._began, self._total = time.monotonic(), seconds
        self._end = self._deadline = self._began + (seconds or math.inf)
        self.units_planned, self._units = 1.0, 0.0  # the bar shows these where there is no deadline
        shape = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
        self._bar = progress_bar(wanted=bool(task), desc=task, total=100, bar_format=shape, delay=_QUIET_SECONDS)

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def is_up(self) -> bool:
        return self.is_interrupted or time.monotonic() > self._deadline

    @contextmanager
    def share(self, fraction: float, overtime: float = 0) -> Iterator[None]:
        """Gives a stage this much of all the seconds, as far as they are left, and `overtime` seconds more."""
        before = self._deadline
        if self.seconds is not None:
            now = time.monotonic()
            self._deadline = max(now, min(self._end, now + fraction * self.seconds)) + overtime
        try:
            yield
        finally:
            self._deadline = before

    @contextmanager
    def part(self, fraction: float) -> Iterator[None]:
        """Gives a whole attack this much of the seconds that are left, to share among its stages."""
        before = self.seconds, self._end, self._deadline
        if self.seconds is not None:
            self.seconds = max(1e-3, fraction * self.seconds_left)
            self._end = self._deadline = time.monotonic() + self.seconds
        try:
            yield
        finally:
            self.seconds, self._end, self._deadline = before

    def advance(self, units: float) -> None:
        if not self._bar.disable:
            self._units += units
            done = (time.monotonic() - self._began) / self._total if self._total else self._units / self.units_planned
            self._bar.update(min(99, 100 * done) - self._bar.n)

    def show_best(self, score: float) -> None:
        self._best = max(self._best, score)
        self._bar.set_postfix_str(f"best {self._best:.6g}", refresh=False)

    def close(self) -> None:
        self._bar.close()


_current: ContextVar[Timer | None] = ContextVar("timer", default=None)


def current_timer() -> Timer | None:
    return _current.get()


@contextmanager
def timing(timer: Timer) -> Iterator[Timer]:
    token = _current.set(timer)
    try:
        yield timer
    finally:
        _current.reset(token)
        timer.close()
