"""Calls for joblib's workers, which outlive one batch and keep the import path that they started with."""

import os
import pickle
import sys
from collections.abc import Callable
from typing import Any

import cloudpickle


def delayed_with_path(function: Callable[..., Any], *arguments: Any) -> Any:
    """The arguments are unpickled only once the worker can import what this process can."""
    import joblib

    return joblib.delayed(_call)(list(map(os.path.abspath, sys.path)), cloudpickle.dumps((function, arguments)))


def _call(path: list[str], call: bytes) -> Any:
    sys.path[:0] = [entry for entry in path if entry not in sys.path]
    function, arguments = pickle.loads(call)
    return function(*arguments)
