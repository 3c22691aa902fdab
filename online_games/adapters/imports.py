"""The spec `python:module:name`, which imports a user's own player."""

import copy
import importlib
import inspect
import operator
import os
import sys
from typing import Any

from online_games.core.errors import InputError
from online_games.core.players import Player
from online_games.core.specs import split_spec


def imported_player(options: str) -> Any:
    """The object with that name, or what it returns if it is a class or a function of no arguments."""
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
        found = operator.attrgetter(name)(module)
    except AttributeError as error:
        raise InputError(f"python:{options}: {error}") from None
    found = found() if _makes_a_player(found) else found
    return copy.copy(found) if isinstance(found, Player) and found.built_in else found  # it is about to be renamed


def _makes_a_player(found: Any) -> bool:
    if not callable(found) or (not isinstance(found, type) and hasattr(found, "predict")):
        return False
    try:
        signature = inspect.signature(found)
        signature.bind()
    except (TypeError, ValueError):
        return False
    # A torch module, or another policy that takes `*args`, binds to no arguments too.
    takes_anything = any(parameter.kind is parameter.VAR_POSITIONAL for parameter in signature.parameters.values())
    return isinstance(found, type) or not takes_anything


def imports_code(spec: str) -> bool:
    """Whether making this player would import a module. A spec that comes from a stored file never may."""
    name, options = split_spec(spec)
    while name == "conservative":
        name, options = split_spec(options)
    return name == "python"
