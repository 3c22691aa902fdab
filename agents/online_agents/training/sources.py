"""Loads the agent that a run starts from, and stops a run from overwriting that agent or its opponent."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np
import torch

from online_agents import store
from online_agents.agent import Agent
from online_agents.contents import parts
from online_agents.training.settings import Settings
from online_games import InputError, Transcript, make_player
from online_games.interface.games import Replay, other_role


def starting_agent(settings: Settings) -> Agent | None:
    agent = settings.start
    if agent is None or settings.game is None:
        return None
    if isinstance(agent, str | Path):
        agent = store.load_agent(str(agent).removeprefix("trained:"))
    if not isinstance(agent, Agent) or agent.role != settings.role:
        raise InputError(f"start must be a trained {settings.role} or its directory; got {agent!r:.80}")
    if settings.out is not None and _names_a_file_of(settings.out, agent.name):
        raise InputError(f"{settings.out} holds the agent to start from; choose another directory, or resume it")
    for part in ("network", "observation"):
        if getattr(settings, part) not in (None, own := getattr(agent, part)):
            raise InputError(f"the {part} of {agent.name} is {own!r}, so the run's cannot be another")
    return agent.for_game(settings.game)


def check_opponent_is_elsewhere(settings: Settings) -> None:
    out, opponent = settings.out, settings.opponent
    if out is None or opponent is None or settings.game is None:
        return
    is_here = _names_a_file_of(out, opponent if isinstance(opponent, str) else getattr(opponent, "spec", None))
    if not is_here and settings.overwrite and out.is_dir():
        is_here = _holds_a_part_of(out, make_player(opponent, settings.game, other_role(settings.role)))
    if is_here:
        raise InputError(
            f"{out} holds the opponent, which this run would replace; choose another directory, or give the opponent "
            "as the spec of a copy that lies elsewhere"
        )


def _names_a_file_of(out: Path, spec: object) -> bool:
    file = store.file_of(spec) if isinstance(spec, str) else None
    return file is not None and any(store.is_same_file(file, out / name) for name in (store.DESCRIPTION, store.HARDEST))


def _holds_a_part_of(out: Path, player: Any) -> bool:
    """Whether `out` stores an agent or a sequence inside the player: by file name if it has one, else by value."""
    weights = hardest = None
    with contextlib.suppress(InputError), store.description(out) as fields:
        weights = store.read_tensors(out, fields["weights"])
    with contextlib.suppress(InputError):
        hardest = Transcript.load(out / store.HARDEST).rounds
    for part in parts(player):
        if isinstance(part, Agent | Replay) and (file := store.file_of(part.name)) and file.exists():
            is_here = _names_a_file_of(out, part.name)
        elif isinstance(part, Agent | torch.nn.Module) and weights:
            own = part.weights if isinstance(part, Agent) else part.state_dict()
            is_here = all(key in own and np.array_equal(own[key].cpu(), tensor) for key, tensor in weights.items())
        elif isinstance(part, Replay | Transcript) and hardest:
            moves: Any = part.rounds if isinstance(part, Transcript) else part
            is_here = all(np.array_equal(getattr(moves, k), getattr(hardest, k)) for k in ("instances", "outcomes"))
        else:
            continue
        if is_here:
            return True
    return False
