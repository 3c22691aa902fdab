"""Whether users' code has drawn random numbers. Asking twice would miss a learner that does so seldom."""

import pickle
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from online_games.core.inspection.entropy import Unseeded, Uses, noting_entropy
from online_games.core.inspection.reachable import is_torch, reachable


def generator_states() -> tuple[Any, ...]:
    """Two results are equal only if nothing drew from the generators of Python, NumPy or torch in between."""
    of_numpy = [part.tobytes() if isinstance(part, np.ndarray) else part for part in np.random.get_state()]
    torch = sys.modules.get("torch")
    return random.getstate(), of_numpy, torch and torch.get_rng_state().numpy().tobytes()


def generator_state(item: Any) -> object | None:
    """A random generator's state, or None for any other object and for `Unseeded`, which reports its own draws."""
    if isinstance(item, Unseeded):
        return None
    if isinstance(item, random.SystemRandom):
        return object()  # the system's generator has no state, and so never repeats
    if isinstance(item, random.Random):
        return item.getstate()
    if isinstance(item, np.random.RandomState | np.random.Generator | np.random.BitGenerator):
        return pickle.dumps(item)
    return item.get_state().numpy().tobytes() if is_torch(item, "Generator") else None


class DrawWatch:
    """Watches the global generators, any others that the user's code can reach, and the system's entropy."""

    def __init__(self, users_code: Iterable[object], entropy: Uses) -> None:
        self._entropy = entropy
        self._generators = [item for _, item in reachable(users_code) if generator_state(item) is not None]
        self._has_drawn, self._states = False, self._read()

    @property
    def has_drawn(self) -> bool:
        self._has_drawn = self._has_drawn or any(
            now != then for now, then in zip(self._read(), self._states, strict=True) if then is not None
        )
        return self._has_drawn

    def forgive(self, has_drawn: bool) -> None:
        self._has_drawn, self._states = has_drawn, self._read()

    def _read(self) -> list[object]:
        return [self._entropy.count, *generator_states(), *map(generator_state, self._generators)]


_watches: ContextVar[tuple[DrawWatch, ...]] = ContextVar("watches", default=())


@contextmanager
def watching_draws(users_code: Iterable[object]) -> Iterator[DrawWatch]:
    with noting_entropy() as entropy:
        token = _watches.set((*_watches.get(), watch := DrawWatch(users_code, entropy)))
        try:
            yield watch
        finally:
            _watches.reset(token)


@contextmanager
def unwatched() -> Iterator[None]:
    """Hides draws that are not the learner's play, such as an opponent's, or a network's first weights."""
    before = [(watch, watch.has_drawn) for watch in _watches.get()]
    try:
        yield
    finally:
        for watch, has_drawn in before:
            watch.forgive(has_drawn)
