"""Games, transcripts and trees as plain text."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from online_games.core.arrays import Array, unpack
from online_games.core.game import State
from online_games.core.players import AnyGame
from online_games.core.transcript import Transcript, steps

_MOST_ROUNDS, _MOST_NUMBERS, _MOST_NAMES, _MOST_TREE_LEVELS = 40, 12, 5, 5


def printable(text: object) -> str:
    """Users' names with their control characters spelled out, so that they cannot drive a terminal or break an SVG."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp") else char
        for char in str(text)
    )


def score_name(game: AnyGame) -> str:
    return "regret" if game.kind == "experts" or game.noise == "any" else "mistakes"


def score_text(score: float, digits: int) -> str:
    return f"{round(score, digits) + 0.0:g}"  # adding zero turns -0 into 0


def numbers_text(values: Array) -> str:
    shown = " ".join(f"{value:.2f}" for value in values[:_MOST_NUMBERS])
    return shown + " …" * (len(values) > _MOST_NUMBERS)


def final_state(game: AnyGame, transcript: Transcript | None) -> State:
    state = game.start()
    for state, _ in steps(transcript) if transcript else ():  # noqa: B007 (only the last is wanted)
        pass
    return state


def survivors(game: AnyGame, state: State) -> Array:
    """bool [hypotheses]: those within the adversary's promise or, in the agnostic game, the best so far."""
    if game.noise == "any":
        return state.position[0] == 0
    return unpack(game.ledger.alive(state.position), len(game.hypotheses))[0]


def position_text(game: AnyGame, state: State) -> str:
    if game.kind == "experts":
        return f"gaps to the best expert: {numbers_text(state.position[0])}"
    if game.is_real:
        gaps = getattr(state.position[0], "gaps", ())
        disputed = ", ".join(f"({float(low):.6g}, {float(high):.6g})" for low, high in gaps)
        return f"in dispute: {disputed}" if disputed else f"examples so far: {state.round}"
    rows = np.flatnonzero(survivors(game, state))
    names = ", ".join(printable(game.hypotheses.hypothesis_name(row)) for row in rows[:_MOST_NAMES])
    verb = "lead" if game.noise == "any" else "left"
    return f"{len(rows)} of {len(game.hypotheses)} hypotheses {verb}: {names}{', …' * (len(rows) > _MOST_NAMES)}"


def transcript_text(transcript: Transcript) -> str:
    """A row for each round. A long game shows its first and last rounds."""
    game, scores, length = transcript.game, transcript.scores, len(transcript)
    half = _MOST_ROUNDS // 2
    shown = range(length) if length <= _MOST_ROUNDS else [*range(half), *range(length - half, length)]
    columns = {"round": [str(t + 1) for t in shown]}
    if game.kind == "experts":
        columns["weights"] = [numbers_text(transcript.weights[t]) for t in shown]
        columns["losses"] = [numbers_text(transcript.losses[t]) for t in shown]
    else:
        columns["point"] = [printable(game.hypotheses.point_name(transcript.instances[t])) for t in shown]
        columns["prediction"] = [f"{p:.3g}" for p in transcript.predictions[list(shown)]]
        columns["label"] = [str(transcript.labels[t]) for t in shown]
    if transcript.draws is not None:
        columns["draw"] = [str(transcript.draws[t]) for t in shown]
    columns[score_name(game)] = [score_text(scores[t], 4) for t in shown]
    padded = [[cell.ljust(max(map(len, [name, *cells]))) for cell in (name, *cells)] for name, cells in columns.items()]
    lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
    if length > _MOST_ROUNDS:
        lines.insert(1 + half, "…")
    return "\n".join(lines)


def game_text(game: AnyGame, transcript: Transcript | None) -> str:
    rounds = [transcript_text(transcript)] if transcript else []
    return "\n".join([printable(game), *rounds, position_text(game, final_state(game, transcript))]) + "\n"


def tree_text(tree: Any, hypotheses: Any) -> str:
    """Each point, above what is asked after label 0 and after label 1."""
    levels = min(tree.depth, _MOST_TREE_LEVELS)

    def lines(path: Sequence[int], indent: str) -> Iterator[str]:
        for label, branch, stem in ((0, "├─", "│    "), (1, "└─", "     ")) if len(path) + 1 < levels else ():
            yield f"{indent}{branch}{label}→ {printable(hypotheses.point_name(tree.point((*path, label))))}"
            yield from lines((*path, label), indent + stem)

    if not levels:
        return "(the empty tree)"
    cut = [f"(the first {levels} of {tree.depth} levels)"] if levels < tree.depth else []
    return "\n".join([printable(hypotheses.point_name(tree.point())), *lines((), ""), *cut])
