"""`train`: picks the recipe and the regimen for a seat, and runs them."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from online_agents import store
from online_agents.training.generalist import Generalist
from online_agents.training.isolation import ONE_RUN_AT_A_TIME, isolated
from online_agents.training.methods import Attack, Defence, Regimen, searchable_levels
from online_agents.training.recipes import GENERALIST, NETWORK_NAMES, network_misfit, recipe_for, self_play_recipe
from online_agents.training.runs import Run, Session, command_line
from online_agents.training.self_play import SelfPlay
from online_games.classification.game import ClassificationGame
from online_games.core import limits
from online_games.core.encoding import OBSERVATIONS, ROLES
from online_games.core.errors import InputError
from online_games.core.game import Game, one_of
from online_games.core.players import AnyGame
from online_games.core.specs import split_spec
from online_games.core.storage import PathLike


def train(
    game: AnyGame,
    role: str,
    opponent: Any = None,
    *,
    seed: int = 0,
    out: PathLike | None = None,
    steps: int | None = None,
    network: str | None = None,
    self_play: bool = False,
    budget: int | None = None,
    overwrite: bool = False,
    resume: bool = False,
    tensorboard: bool = False,
    progress: bool = False,
) -> Run:
    """Train with PPO until the optimum or `steps` is reached, and return the best agent with its grade.

    An adversary faces `opponent`, or the env's default. A learner faces `opponent`, or else its own best response; in
    a game too large to search, or with `self_play`, a pool of trained attackers.
    """
    if not isinstance(game, Game):
        raise InputError(f"expected a ClassificationGame or an ExpertsGame; got {game!r}")
    recipe = recipe_for(game, one_of("role", role, ROLES))
    if network is not None:
        recipe = dataclasses.replace(recipe, network=one_of("network", network, NETWORK_NAMES))
    if reason := network_misfit(recipe.network, game, role):
        raise InputError(reason)
    if self_play and (role != "learner" or opponent is not None):
        raise InputError("self-play trains a learner, and takes no opponent")

    if overwrite and out is not None and _is_saved_in(opponent, Path(out)):
        raise InputError(f"{out} holds the opponent, which overwriting it would destroy; choose another directory")

    def regimen() -> tuple[str, Regimen]:
        """The regimen, after the name under which it is stored."""
        if role == "adversary":
            return "attack", Attack(game, opponent, recipe, seed, budget)
        if not self_play and (levels := searchable_levels(game, recipe.network)):
            return "defence", Defence(game, opponent, recipe, seed, budget, levels)
        return "selfplay", SelfPlay(
            game, opponent, dataclasses.replace(self_play_recipe(game), network=recipe.network), seed, budget
        )

    flags = {"opponent": opponent, "network": network, "self_play": self_play, "steps": steps, "seed": seed}
    command = command_line(role, game, flags)
    return _run(regimen, game, command, seed, out, steps, overwrite, resume, tensorboard, progress)


def _is_saved_in(player: Any, directory: Path) -> bool:
    name, source = split_spec(player) if isinstance(player, str) else ("", "")
    return name == "trained" and Path(source).resolve() == directory.resolve()


def train_generalist(
    *,
    seed: int = 0,
    out: PathLike | None = None,
    steps: int | None = None,
    observation: str = "pairs",
    overwrite: bool = False,
    resume: bool = False,
    tensorboard: bool = False,
    progress: bool = False,
) -> Run:
    """Train one adversary on many classes. Its score is the number of 100 unseen classes on which it forces Ldim."""
    one_of("observation", observation, OBSERVATIONS)
    command = command_line("generalist", None, {"observation": observation, "steps": steps, "seed": seed})
    options = seed, out, steps, overwrite, resume, tensorboard, progress
    return _run(
        lambda: ("generalist", Generalist(GENERALIST, seed, observation)), ClassificationGame(), command, *options
    )


def _run(
    make_regimen: Callable[[], tuple[str, Regimen]],
    game: AnyGame,
    command: str | None,
    seed: int,
    out: PathLike | None,
    steps: int | None,
    overwrite: bool,
    resume: bool,
    tensorboard: bool,
    progress: bool,
) -> Run:
    seed = limits.whole_number("seed", seed, 0, 2**32 - 1)
    steps = None if steps is None else limits.whole_number("steps", steps)
    directory = None if out is None else Path(out)
    if directory is None and (resume or tensorboard):
        raise InputError("resuming and TensorBoard logs need a directory: pass `out` (--out)")
    if resume and overwrite:
        raise InputError("pass either resume or overwrite, not both")
    if directory is not None and resume:
        with store.description(directory) as saved:
            steps = steps or saved["most_steps"]
    elif directory is not None:
        store.claim(directory, overwrite)
    with ONE_RUN_AT_A_TIME, isolated():
        regimen_name, regimen = make_regimen()
        recipe, encoding = regimen.trainee.recipe, regimen.trainee.env.seat.encoding
        settings = {"role": encoding.role, "observation": encoding.observation, "network": recipe.network}
        settings |= {"regimen": regimen_name, "seed": seed, "most_steps": steps or recipe.steps}
        # A resumed run restarts its random streams, so no single command repeats it.
        session = Session(regimen, game, settings | {"command": None if resume else command}, directory)
        if resume:
            session.resume()
        return session.run(progress, tensorboard)
