"""Games and transcripts as plain text."""

import unicodedata

from online_games.core.game import Game
from online_games.core.notation import notation_of
from online_games.core.replays import final_state
from online_games.core.transcript import Transcript, text_columns


def printable(text: object) -> str:
    """Users' names with their control characters spelled out, so that they cannot drive a terminal or break an SVG."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp") else char
        for char in str(text)
    )


def transcript_text(transcript: Transcript) -> str:
    columns = [(name, *cells) for name, cells in text_columns(transcript).items()]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def game_text(game: Game, transcript: Transcript | None) -> str:
    rounds = [transcript_text(transcript)] if transcript else []
    return (
        "\n".join(
            [
                printable(game),
                *rounds,
                notation_of(game).position_text(final_state(game, transcript.rounds if transcript else None)),
            ]
        )
        + "\n"
    )
