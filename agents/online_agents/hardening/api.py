"""`harden`, and what it returns."""

import contextlib
import copy
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn

from online_agents.hardening.learner import ModuleLearner
from online_agents.hardening.methods import LeastRegret, SafePredictions
from online_agents.training.isolation import ONE_RUN_AT_A_TIME, isolated
from online_agents.training.loop import Loop
from online_games import BudgetExceeded, ExpertsGame, Game, InputError, Learner, attack, mistake_bound, play
from online_games.interface.files import sigterm_as_ctrl_c
from online_games.interface.games import Budget, Grade, limits, require_game
from online_games.interface.players import Conservative
from online_games.interface.search import game_value, require_littlestone_game
from online_games.interface.spaces import Encoding

_TRAINING_SHARE = 0.85  # of the seconds; the rest is for the grade
_QUICK_GRADE = 2_000_000


@dataclass(frozen=True, repr=False)
class Hardened:
    """What `harden` returns.

    Attributes:
        module: A trained copy of your module, in evaluation mode.
        learner: The same, as a player.
        grade: Its worst case. That of a conservative learner holds for every horizon.
        curve: The seconds and the result of each search: the share of the questions on which the network was unsafe,
            or with experts the highest regret found. Neither is a bound.
        proved: Whether its worst case is proved to be the game's value.
    """

    module: nn.Module
    learner: Learner
    grade: Grade
    curve: list[tuple[int, float]]
    proved: bool

    def __repr__(self) -> str:
        return f"<Hardened {self.learner.name}: worst case {self.grade}{', which is optimal' * self.proved}>"


def harden(
    game: Game,
    module: nn.Module,
    observation: str = "sequence",
    conservative: bool = False,
    seconds: float = 180,
    seed: int = 0,
    *,
    progress: bool = True,
) -> Hardened:
    """Trains a copy of a torch module on its own counterexamples, until it is proved optimal or the time runs out.

    Ctrl-C ends the training, and the best network so far is graded and returned.

    Args:
        game: Classification on a finite class in pure mode without noise, or the experts game in mixed or sampled mode.
        module: It maps a batch of observations to the logit of label 1, as [batch] or [batch, 1]; or to a logit for
            each expert.
        observation: The name of the learner's observation that it reads.
        conservative: In classification, show it only its mistakes. The proof then holds for every horizon, and the
            game needs more rounds than the class's Littlestone dimension.
        seconds: A limit by the clock.
        progress: Show a progress bar, on a terminal or in a notebook.
    """
    _check(game, module, conservative, seconds)
    seed, is_interrupted = limits.whole_number("seed", seed, 0), False
    encoding, rng = Encoding(game, "learner", observation), np.random.default_rng(seed)
    with sigterm_as_ctrl_c(), ONE_RUN_AT_A_TIME, isolated(), Budget(seconds) as whole:
        torch.manual_seed(seed)
        trained = ModuleLearner(copy.deepcopy(module).cpu().float(), encoding)
        trained.try_out()
        method = SafePredictions(trained, rng, conservative) if game.asks_questions else LeastRegret(trained, rng)
        loop = Loop(method)
        try:
            with contextlib.suppress(BudgetExceeded), whole.part(_TRAINING_SHARE):
                loop.measure()
                loop.run(max(1, int(_TRAINING_SHARE * seconds)), progress)
        except KeyboardInterrupt:
            is_interrupted = True
        network, left = method.snapshot() if loop.best is None else loop.best[1], whole.seconds_left
    learner = ModuleLearner(network, encoding, conservative)
    player = Conservative(learner) if conservative else learner
    proved = method.is_proved and not is_interrupted  # Ctrl-C may have come before the loop kept that network
    grade = _proof(game, player) if proved else _grade(game, player, 2 if is_interrupted else max(2, left), seed)
    return Hardened(network, player, replace(grade, interrupted=is_interrupted), loop.curve, proved)


def _check(game: Game, module: nn.Module, conservative: bool, seconds: float | None) -> None:
    require_game(game)
    if seconds is None:
        raise InputError("`harden` needs a limit in seconds, since a network may never become optimal")
    if not isinstance(module, nn.Module) or not any(each.requires_grad for each in module.parameters()):
        raise InputError(f"`harden` needs a torch module with parameters to train; got {module!r:.200}")
    if not isinstance(game, ExpertsGame):
        value = game_value(require_littlestone_game(game, "harden"))
        if conservative and value.lower >= game.horizon:
            raise InputError(f"a conservative network needs a horizon above the Littlestone dimension; got {game}")
    elif conservative or game.mode == "pure" or game.switches or game.hides_feedback or not game.has_own_score:
        raise InputError(
            "with experts, `harden` needs mixed or sampled mode, the usual regret and full feedback, and no learner is "
            f"conservative; got {game}"
        )


def _proof(game: Game, learner: Learner) -> Grade:
    """The search has shown that no sequence forces more than the value, and a shattered tree forces that on anyone."""
    scope = "at every horizon" if learner.is_conservative else None
    return replace(Grade.of(play(game, learner, "tree"), "a search that found no unsafe prediction"), scope=scope)


def _grade(game: Game, learner: Learner, seconds: float, seed: int) -> Grade:
    if learner.is_conservative:
        return replace(mistake_bound(game, learner, _QUICK_GRADE), scope="at every horizon")
    return attack(game, learner, seed=seed, seconds=seconds)
