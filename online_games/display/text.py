"""A game under way, as plain text."""

from online_games.core.game import Game
from online_games.core.io.text import printable, table_text
from online_games.core.records.notation import notation_of
from online_games.core.records.transcript import Transcript, text_columns
from online_games.core.referee import final_state


def rounds_text(transcript: Transcript) -> str:
    columns = text_columns(transcript)
    return table_text(columns, zip(*columns.values(), strict=True))


def game_text(game: Game, transcript: Transcript | None) -> str:
    rounds = [rounds_text(transcript)] if transcript else []
    position = notation_of(game).position_text(final_state(game, transcript.rounds if transcript else None))
    return "\n".join([printable(game), *rounds, position, ""])
