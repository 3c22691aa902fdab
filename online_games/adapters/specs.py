"""Makes the player that a spec names, such as "soa", "replay:PATH" or "python:module:name"."""

import importlib
import operator
import os
import sys
from importlib import metadata
from typing import Any

from online_games.adapters.conservative import conservative
from online_games.adapters.replay import is_transcript_file, replay, split_replay_options
from online_games.classification.rules import ClassificationGame
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.errors import InputError, unknown
from online_games.core.game import Game
from online_games.core.io.specs import split_spec
from online_games.core.players import other_role
from online_games.experts.rules import ExpertsGame
from online_games.orders.rules import OrderGame

ENTRY_POINTS = "online_games.players"


def from_spec(spec: str, game: Game, role: str) -> Any:
    """A built-in player, or whatever another package's entry point returns for (options, game, role)."""
    name, options = split_spec(spec)
    baselines = baselines_of(game, role)
    if name in baselines.makers:
        return baselines.make(spec)
    if name == "replay" and role == "adversary":
        if isinstance(game, OrderGame) and options and not is_transcript_file(options):
            raise InputError(
                f"an order is replayed from a transcript's .json file, and not from {options}. To play a table's rows "
                "as they stand, make it the game's data (--data), and use the adversary file-order"
            )
        path, read_options = split_replay_options(options)
        return replay(path, getattr(game, "hypotheses", None), read_options)
    if name == "python":
        return imported_player(options)
    if name == "conservative":
        if not options:
            raise InputError("conservative needs a learner: write it as conservative:SPEC, as in conservative:halving")
        return conservative(options)
    if reason := _why_not_offered(name, game, role):
        raise does_not_fit(name, game, role, reason)
    plugins = metadata.entry_points(group=ENTRY_POINTS)
    if name not in plugins.names:
        replays = ["replay"] if role == "adversary" else []
        raise unknown(role, name, [*baselines.fitting(), *replays, *sorted(plugins.names), "python:module:name"])
    return plugins[name].load()(options, game, role)


def _why_not_offered(name: str, game: Game, role: str) -> str | None:
    """Why the name does not fit, if it is that of a built-in player of another game or of the other role."""
    informed = game.with_full_feedback() if game.hides_feedback else None
    if informed is not None and name in baselines_of(informed, role).makers:
        return "it needs full feedback" + " without delay" * (game.delay > 0)
    if name in baselines_of(ExpertsGame(feedback="bandit"), role).makers.keys() - {"bernoulli", "comb"}:
        return 'it needs the experts game with feedback="bandit"'
    games = ClassificationGame("thresholds:1"), ClassificationGame("real-thresholds", 1), ExpertsGame(), OrderGame()
    for other in games:
        if name in baselines_of(other, role).makers:
            return game.why_not(type(other))
        if name == "replay" or name in baselines_of(other, other_role(role)).makers:
            return f"it plays as the {other_role(role)}"
    return None


def does_not_fit(name: str, game: Game, role: str, reason: str) -> InputError:
    others = ", ".join(baselines_of(game, role).fitting())
    return InputError(f"{name} cannot be the {role} in this game ({game}): {reason}. These can: {others}")


def imported_player(options: str) -> Any:
    """What `python:module:name` names. The working directory is put on the import path."""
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
