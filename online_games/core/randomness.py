"""The global generators that users' code may draw from."""

import random
import sys
from typing import Any

import numpy as np


def generator_states() -> tuple[Any, ...]:
    """Two results are equal only if nothing drew from the generators of Python, NumPy or torch in between."""
    of_numpy = [part.tobytes() if isinstance(part, np.ndarray) else part for part in np.random.get_state()]
    torch = sys.modules.get("torch")
    return random.getstate(), of_numpy, torch and torch.get_rng_state().numpy().tobytes()
