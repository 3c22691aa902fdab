"""Reads and writes a trained agent's directory, which docs/formats.md describes.

Tensors are named by their content and written before `agent.json`, so a kill at any moment leaves a whole agent.
"""

import contextlib
import hashlib
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from online_games import Game, InputError
from online_games.interface.files import split_spec, storage
from online_games.interface.games import game_fields, limits, require_extra, stored_game, unknown
from online_games.interface.players import split_replay_options
from online_games.interface.spaces import Encoding

if TYPE_CHECKING:
    from online_agents.agent import Agent

FORMAT_VERSION = 4
SHIPPED = Path(__file__).with_name("shipped")
DESCRIPTION, HARDEST = "agent.json", "hardest.json"
_COUNTS = {"seed": (0, 2**32 - 1), "steps": (0, 2**63), "most_steps": (1, None)}
_TEXTS = ("role", "observation", "network", "weights", "checkpoint", "regimen", "opponent")
_TENSOR_FILE = re.compile(r"(weights|checkpoint)-[0-9a-f]{16}\.safetensors")


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{DESCRIPTION}"))


@contextlib.contextmanager
def description(directory: Path) -> Iterator[dict[str, Any]]:
    """A context that yields the fields of `agent.json`, once they are checked."""
    with storage.reading_document(directory / DESCRIPTION, "agent", FORMAT_VERSION) as fields:
        _check_fields(fields)
        yield _migrated(fields)


def _migrated(fields: dict[str, Any]) -> dict[str, Any]:
    """Fills in what old formats lack: the kind of game in 1 and 2, and whether the opponent was fixed in 1."""
    is_fixed = fields.get("opponent") not in ("best response", "self-play")
    fields = {"game_kind": stored_game(fields).kind, "fixed_opponent": is_fixed} | fields
    if fields.get("regimen") == "selfplay":  # such a run goes on by the method that replaced self-play
        fields["regimen"] = "hardest-sequences"
        fields |= {} if fields["fixed_opponent"] else {"opponent": "the hardest sequences found"}
    return fields


def fixed_opponent(fields: dict[str, Any]) -> str | None:
    """The spec of the opponent that a stored run was given, or None if its method supplied its own."""
    if fields["fixed_opponent"] and not fields.get("opponent_is_spec", True):
        raise InputError("this run's opponent was a Python object; resume it from Python, with that object")
    return fields["opponent"] if fields["fixed_opponent"] else None


def is_number(value: object) -> bool:
    """Whether a value read from JSON is a finite number."""
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _check_fields(fields: dict[str, Any]) -> None:
    """Checks the fields that are present. A missing one is reported by the code that needs it."""
    for key, (least, most) in _COUNTS.items():
        if key in fields:
            limits.whole_number(key, fields[key], least, most)
    for key in _TEXTS:
        if not isinstance(fields.get(key, ""), str):
            raise InputError(f"{key} must be text; got {fields[key]!r:.80}")
    for key in ("score", "optimum"):
        if fields.get(key) is not None and not is_number(fields[key]):
            raise InputError(f"{key} must be a finite number or null; got {fields[key]!r:.80}")
    curve = fields.get("curve", [])
    if not isinstance(curve, list):
        raise InputError(f"curve must be a list of [steps, score]; got {curve!r:.80}")
    for point in curve:
        if not (isinstance(point, list) and len(point) == 2 and is_number(point[1])):
            raise InputError(f"each point of the curve must be [steps, score]; got {point!r:.80}")
        limits.whole_number("the steps of a point of the curve", point[0], *_COUNTS["steps"])
    if not isinstance(fields["game"], dict):
        raise InputError(f"game must be a table of settings; got {fields['game']!r:.80}")
    Encoding(stored_game(fields), fields["role"], fields["observation"])


def load_agent(source: storage.PathLike) -> "Agent":
    """The agent in a directory that `train` wrote, or a shipped one by name. No pickled code is run."""
    require_extra("rl", "stable_baselines3")
    from online_agents.agent import Agent
    from online_agents.networks.policies import NETWORKS

    directory = Path(source)
    if not (directory / DESCRIPTION).exists():
        if str(source) not in shipped_names():
            choices = unknown("shipped agent", str(source), shipped_names())
            raise InputError(f"there is no {directory / DESCRIPTION}, and it is an {choices}")
        directory = SHIPPED / directory
    with description(directory) as fields:
        encoding = Encoding(stored_game(fields), fields["role"], fields["observation"])
        if fields["network"] not in NETWORKS:
            raise unknown("network", fields["network"], NETWORKS)
        try:
            return Agent(encoding, fields["network"], read_tensors(directory, fields["weights"]), f"trained:{source}")
        except RuntimeError:
            raise InputError("its weights do not match its game and its network") from None


def load_player(options: str, game: Game, role: str) -> "Agent":
    """The entry point behind `trained:DIR`."""
    if not options:
        raise InputError(f"write it as trained:DIR, or name a shipped agent: {', '.join(shipped_names())}")
    return load_agent(options)


def read_tensors(directory: Path, name: str) -> dict[str, Any]:
    import safetensors.torch

    if not _TENSOR_FILE.fullmatch(name):
        raise InputError(f"{name!r} is not the name of a tensor file")
    limits.check_file(directory / name, limits.STORED_FILE_BYTES)
    content = (directory / name).read_bytes()
    if _digest(content) not in name:
        raise InputError(f"{name} is truncated, damaged or from another run")
    return safetensors.torch.load(content)


def save_agent(directory: Path, agent: "Agent", training: dict[str, Any], checkpoint: dict[str, Any] | None) -> None:
    import safetensors.torch

    files = {}
    for part, tensors in (("weights", agent.weights), ("checkpoint", checkpoint)):
        if tensors is not None:
            content = safetensors.torch.save({key: tensor.contiguous() for key, tensor in tensors.items()})
            if len(content) > limits.STORED_FILE_BYTES:
                raise InputError(f"this network is past the limit of {limits.STORED_FILE_BYTES // 2**20} MiB")
            files[part] = f"{part}-{_digest(content)}.safetensors"
            storage.write_whole(directory / files[part], content)
    seat = {**game_fields(agent.game), "role": agent.role, "observation": agent.observation}
    fields = {**seat, "network": agent.network, **files, **training}
    storage.write_document(directory / DESCRIPTION, storage.stamped("agent", FORMAT_VERSION, fields))
    for path in directory.iterdir():
        if _TENSOR_FILE.fullmatch(path.name) and path.name not in files.values():
            path.unlink()


def claim(directory: Path, overwrite: bool) -> None:
    """Refuses a file, or a directory that is not empty unless it may be overwritten."""
    if directory.is_file():
        raise InputError(f"{directory} is a file, not a directory")
    if not overwrite and directory.is_dir() and any(directory.iterdir()):
        raise InputError(f"{directory} is not empty; choose another directory, or pass `overwrite` (--overwrite)")


def file_of(spec: str) -> Path | None:
    """The file that a player's spec reads, if it names one."""
    name, options = split_spec(spec)
    if name == "conservative":
        return file_of(options)
    if name == "replay" and options:
        return Path(split_replay_options(options)[0])
    return Path(options, DESCRIPTION) if name == "trained" else None


def is_same_file(first: Path, second: Path) -> bool:
    """Whether two paths name one file, which need not exist yet."""
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
