"""The players that a user offers to `compare`, made and named."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from online_agents.grading.entries import Name
from online_games.interface.games import Game, InputError, Learner
from online_games.interface.players import make_player


def named_players(players: Any, game: Game, role: str) -> dict[str, Any]:
    if isinstance(players, Mapping):
        return {str(name): make_player(player, game, role) for name, player in players.items()}
    named: dict[str, Any] = {}
    for player in players if _is_several(players) else [players]:
        made = make_player(player, game, role)
        named[made.name if made.name not in named else f"{made.name} ({len(named) + 1})"] = made
    return named


def named_learners(learners: Any, game: Game) -> dict[Name, Learner]:
    """In a mapping, a list under one name holds the seeds of one learner."""
    if not isinstance(learners, Mapping):
        return {Name(name): made for name, made in named_players(learners, game, "learner").items()}
    offered = []
    for name, learner in learners.items():
        if not (isinstance(learner, list | tuple) and _is_several(learner)):
            offered.append((Name(str(name)), learner))
        elif not learner:
            raise InputError(f"the list of seeds under {name!r} is empty")
        else:
            offered += [(Name(str(name), number), seed) for number, seed in enumerate(learner)]
    names = Counter([*map(str, learners), *(str(key) for key, _ in offered if key.seed is not None)])
    for name in (name for name, count in names.items() if count > 1):
        raise InputError(f"two learners would be named {name!r}; rename one")
    return {key: make_player(learner, game, "learner") for key, learner in offered}


def rival_among(learners: Mapping[Name, Learner], versus: Any) -> Name | None:
    """The learner that `versus` names, if it names one of those compared."""
    if not isinstance(versus, str):
        return None
    seeds = [key for key in learners if versus in (str(key), key.learner)]
    if len(seeds) > 1:
        raise InputError(
            f"{versus!r} has {len(seeds)} seeds, and a gap is to one learner; name one, as {str(seeds[0])!r}"
        )
    return next(iter(seeds), None)


def _is_several(players: Any) -> bool:
    """An ensemble of River's is a list of its members, and is one player all the same."""
    is_player = any(hasattr(players, method) for method in ("learn_one", "predict", "as_player"))
    return isinstance(players, Iterable) and not (isinstance(players, str) or is_player)
