"""Keeps training apart from the caller's global settings, which Stable-Baselines3 both reads and changes."""

import contextlib
import random
import threading
from collections.abc import Iterator

import numpy as np
import torch

# Stable-Baselines3 draws from the global generators, so two runs at once would take each other's numbers.
ONE_RUN_AT_A_TIME = threading.RLock()


@contextlib.contextmanager
def isolated() -> Iterator[None]:
    """Torch works in float32 on one thread. Afterwards its settings and the global generators are as they were.

    These networks are too small to gain from more threads, and results then do not depend on the number of cores.
    """
    with contextlib.ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        restore.callback(torch.set_rng_state, torch.get_rng_state())
        restore.callback(torch.set_num_threads, torch.get_num_threads())
        restore.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_num_threads(1)
        torch.set_default_dtype(torch.float32)
        yield
