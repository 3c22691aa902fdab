"""Notices when users' code takes a seed or random bytes from the operating system.

Python raises no audit event for that, so the four functions that do it are wrapped while a `noting_entropy` block is
open in any thread. The wrappers return what the originals do.
"""

import os
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from numpy.random import bit_generator

_NOT_THE_MODEL = sys.stdlib_module_names | {"online_games", "online_agents", "joblib"}
_urandom, _seed, _randbits = os.urandom, random.Random.seed, bit_generator.randbits  # type: ignore[attr-defined]


class Uses:
    """How often entropy has been used in one block."""

    count = 0


_open_blocks: ContextVar[tuple[Uses, ...]] = ContextVar("entropy", default=())
_lock, _in_all_threads = threading.Lock(), set[Uses]()


@contextmanager
def noting_entropy() -> Iterator[Uses]:
    token = _open_blocks.set((*_open_blocks.get(), uses := Uses()))
    with _lock:
        _in_all_threads.add(uses)
        _install(_noted_urandom, _noted_seed, _noted_randbits)
    try:
        yield uses
    finally:
        _open_blocks.reset(token)
        with _lock:
            _in_all_threads.remove(uses)
            if not _in_all_threads:
                _install(_urandom, _seed, _randbits)


def _install(urandom: Callable[..., Any], seed: Callable[..., Any], randbits: Callable[..., Any]) -> None:
    os.urandom = random._urandom = urandom  # type: ignore[attr-defined]
    random.Random.seed, bit_generator.randbits = seed, randbits  # type: ignore[attr-defined, method-assign]


class Unseeded(random.Random):
    """What a generator without a seed becomes. It counts only once it draws: River's `Gaussian` holds an idle one."""

    def random(self) -> float:
        _note(_open_blocks.get(), 1)
        return super().random()

    def getrandbits(self, k: int) -> int:
        _note(_open_blocks.get(), 1)
        return super().getrandbits(k)

    def seed(self, a: Any = None, version: int = 2) -> None:
        _seed(self, a, version)
        if a is not None:
            self.__class__ = random.Random  # type: ignore[assignment]

    def setstate(self, state: tuple[Any, ...]) -> None:
        self.__class__ = random.Random  # type: ignore[assignment]
        self.setstate(state)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unseeded, (self.getstate(),)


def _unseeded(state: tuple[Any, ...]) -> Unseeded:
    random.Random.setstate(generator := Unseeded(), state)
    return generator


class _NumpyEntropy(int):
    """A seed that NumPy took from the system. If it is freed within the call that took it, it no longer counts.

    That happens in `RandomState(0)`, which takes such a seed before it sets the one that was given.
    """

    blocks: tuple[Uses, ...] = ()
    taken_at: tuple[int, int] | None = None

    def __del__(self) -> None:
        if self.taken_at == _place(sys._getframe().f_back):
            _note(self.blocks, -1)

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)


def _noted_urandom(size: int, /) -> bytes:
    _note(_blocks_of_caller(), 1)
    return _urandom(size)


def _noted_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(self, a, version)
    if a is None and (blocks := _blocks_of_caller()):
        if type(self) is random.Random:
            self.__class__ = Unseeded
        else:
            _note(blocks, 1)


def _noted_randbits(bits: int) -> int:
    entropy = int.from_bytes(_urandom(-(-bits // 8)), "little") >> -bits % 8
    if blocks := _blocks_of_caller():
        entropy = _NumpyEntropy(entropy)
        entropy.blocks, entropy.taken_at = blocks, _place(sys._getframe(1))
        _note(blocks, 1)
    return entropy


def _blocks_of_caller() -> tuple[Uses, ...]:
    """The open blocks, or none if the caller only wants a temporary name, a UUID or a generator to unpickle."""
    frame: Any = sys._getframe(2)
    while (module := frame.f_globals.get("__name__", "")) in ("random", "secrets") and frame.f_back:
        frame = frame.f_back
    is_incidental = module.partition(".")[0] in _NOT_THE_MODEL or module == "numpy.random._pickle"
    return () if is_incidental else _open_blocks.get()


def _place(frame: Any) -> tuple[int, int]:
    return id(frame), frame.f_lasti if frame else -1


def _note(blocks: tuple[Uses, ...], count: int) -> None:
    for uses in blocks:
        uses.count += count
