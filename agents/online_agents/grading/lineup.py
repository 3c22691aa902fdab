"""Makes players of the learners and adversaries that `compare` is given, and names them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from online_agents.grading.findings import Name
from online_games import Adversary, Game, InputError, Learner, make_player
from online_games.interface.search import Allowance


@dataclass
class Contender:
    key: Name
    offered: Any  # as the user gave it
    learner: Learner
    calls: Allowance  # limited only for a user's model

    @property
    def is_limited(self) -> bool:
        return self.calls.limit is not None


def named_adversaries(adversaries: Any, game: Game) -> dict[str, Adversary]:
    if isinstance(adversaries, Mapping):
        return {str(name): make_player(player, game, "adversary") for name, player in adversaries.items()}
    made = [make_player(player, game, "adversary") for player in _listed(adversaries)]
    return dict(zip(_distinct([each.name for each in made]), made, strict=True))


def contenders(learners: Any, game: Game, max_calls: int | None) -> list[Contender]:
    """In a mapping, a list under one name holds the seeds of one learner."""
    if not isinstance(learners, Mapping):
        made = [_contender(None, learner, game, max_calls) for learner in _listed(learners)]
        for each, name in zip(made, _distinct([each.learner.name for each in made]), strict=True):
            each.key = Name(name)
        return made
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
    return [_contender(key, learner, game, max_calls) for key, learner in offered]


def rival_of(compared: Sequence[Contender], versus: Any, game: Game, max_calls: int | None) -> Contender:
    """The compared learner that `versus` names or is, or else a new contender made from `versus`."""
    is_text = isinstance(versus, str)
    named = [each for each in compared if is_text and versus in (str(each.key), each.key.learner)]
    if len(named) > 1:
        raise InputError(
            f"{versus!r} has {len(named)} seeds, and a gap is to one learner; name one, as {str(named[0].key)!r}"
        )
    same = [each for each in compared if each.offered is versus or (is_text and each.learner.spec == versus)]
    return next(iter(named or same), None) or _contender(None, versus, game, max_calls)


def _contender(key: Name | None, offered: Any, game: Game, max_calls: int | None) -> Contender:
    calls = Allowance(max_calls)
    with calls.spending(calls.left):
        learner = make_player(offered, game, "learner")
    return Contender(key or Name(learner.name), offered, learner, calls if learner.users_code else Allowance(None))


def _distinct(names: Sequence[str]) -> list[str]:
    return [f"{name} ({number + 1})" if name in names[:number] else name for number, name in enumerate(names)]


def _listed(players: Any) -> list[Any]:
    return list(players) if _is_several(players) else [players]


def _is_several(players: Any) -> bool:
    """Whether `players` is a collection of players. A River ensemble is a list of its members, but is one player."""
    is_player = any(hasattr(players, method) for method in ("learn_one", "predict", "as_player"))
    return isinstance(players, Iterable) and not (isinstance(players, str) or is_player)
