"""The spec `python:module:name`, which imports a user's own player."""

import importlib
import operator
import os
import sys
from typing import Any

from online_games.core.errors import InputError
from online_games.core.io.specs import split_spec


def imported_player(options: str) -> Any:
    module_name, _, name = (part.strip() for part in options.partition(":"))
    if not all(part.isidentifier() for part in f"{module_name}.{name}".split(".")):
        raise InputError(f"write it as python:module:name, as in python:my_models:learner; got python:{options}")
    if os.getcwd() not in sys.path and "" not in sys.path:
        sys.path.insert(0, os.getcwd())
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError(f"python:{options}: {error}, in {os.getcwd()} or among the installed packages") from None
    try:
        return operator.attrgetter(name)(module)
    except AttributeError as error:
        raise InputError(f"python:{options}: {error}") from None


def imports_code(spec: str) -> bool:
    """Whether making this player would import a module. A spec that comes from a stored file never may."""
    name, options = split_spec(spec)
    while name == "conservative":
        name, options = split_spec(options)
    return name == "python"
