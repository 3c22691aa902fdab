"""Tables, games and transcripts as plain text."""

import io
import sys
import unicodedata
from collections.abc import Iterable

from online_games.core.game import Game
from online_games.core.records.notation import notation_of
from online_games.core.records.replays import final_state
from online_games.core.records.transcript import Transcript, text_columns


def printable(text: object) -> str:
    """Users' names with their control characters spelled out, so that they cannot drive a terminal or break an SVG."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp") else char
        for char in str(text)
    )


def table_text(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """Never wrapped or cut, since that would break numbers. Cells are text, not markup."""
    from rich.console import Console  # not at the top, since every env imports this module
    from rich.table import Table
    from rich.text import Text

    table, text = Table(box=None, show_header=False, pad_edge=False), io.StringIO()
    for row in (header, *rows):
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(file=text, width=sys.maxsize, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def transcript_text(transcript: Transcript) -> str:
    columns = text_columns(transcript)
    return table_text(columns, zip(*columns.values(), strict=True))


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
