"""Games and transcripts as plain text."""

import unicodedata

from online_games.core.game import Game
from online_games.core.transcript import Transcript, final_state

_MOST_ROUNDS = 40


def printable(text: object) -> str:
    """Users' names with their control characters spelled out, so that they cannot drive a terminal or break an SVG."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp") else char
        for char in str(text)
    )


def score_text(score: float, digits: int) -> str:
    return f"{round(score, digits) + 0.0:g}"  # adding zero turns -0 into 0


def transcript_text(transcript: Transcript) -> str:
    """A row for each round. A long game shows its first and last rounds."""
    game, scores, length = transcript.game, transcript.scores, len(transcript)
    half = _MOST_ROUNDS // 2
    shown = range(length) if length <= _MOST_ROUNDS else [*range(half), *range(length - half, length)]
    columns = {"round": [str(t + 1) for t in shown]}
    columns |= game.notation().text_columns(transcript, shown)
    if transcript.draws is not None:
        columns["draw"] = [str(transcript.draws[t]) for t in shown]
    columns[game.score_name] = [score_text(scores[t], 4) for t in shown]
    padded = [[cell.ljust(max(map(len, [name, *cells]))) for cell in (name, *cells)] for name, cells in columns.items()]
    lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
    if length > _MOST_ROUNDS:
        lines.insert(1 + half, "…")
    return "\n".join(lines)


def game_text(game: Game, transcript: Transcript | None) -> str:
    rounds = [transcript_text(transcript)] if transcript else []
    return "\n".join([printable(game), *rounds, game.notation().position_text(final_state(game, transcript))]) + "\n"
