"""The count of the predictions that are asked of a user's model, and the limit on them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from online_games.core import limits
from online_games.core.errors import OutOfWork


class OutOfCalls(OutOfWork):
    """Ends a search before a call that would pass the limit."""


class CallCount:
    def __init__(self, limit: int | None) -> None:
        self.limit = None if limit is None else limits.whole_number("max_calls", limit)
        self.used, self._end = 0, float(self.limit or math.inf)
        self.reserved: dict[int, int] = {}  # for each learner, what the confirmation of its witness will take

    @property
    def left(self) -> float:
        return min(self._end, (self.limit or math.inf) - sum(self.reserved.values())) - self.used

    def reserve(self, owner: int, calls: int) -> None:
        if (more := calls - self.reserved.get(owner, 0)) > 0:
            if self.used + sum(self.reserved.values()) + more > (self.limit or math.inf):
                raise OutOfCalls
            self.reserved[owner] = calls

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Gives a stage this much of the calls that are left."""
        before = self._end
        self._end = min(before, self.used + fraction * self.left)
        try:
            yield
        finally:
            self._end = before


_current: ContextVar[CallCount | None] = ContextVar("calls", default=None)


def current_calls() -> CallCount | None:
    return _current.get()


@contextmanager
def counting_calls(limit: int | None) -> Iterator[CallCount]:
    token = _current.set(count := CallCount(limit))
    try:
        yield count
    finally:
        _current.reset(token)


def count_calls(predictions: int) -> None:
    """An adapter calls this just before it asks the user's model."""
    if (count := _current.get()) is not None:
        if count.limit is not None and predictions > count.left:
            raise OutOfCalls
        count.used += predictions
