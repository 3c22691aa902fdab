"""The reasons for which a player does not fit a game."""

from online_games.core.players import AnyGame


def not_kind(game: AnyGame, kind: str) -> str | None:
    return None if game.kind == kind else f"it plays the {kind} game"


def not_finite(game: AnyGame) -> str | None:
    if game.is_real:
        return f"it needs a finite class, and the nearest is {game.hypotheses.nearest_finite}"
    return not_kind(game, "classification")


def not_real(game: AnyGame) -> str | None:
    return not_kind(game, "classification") or (None if game.is_real else "it needs a real-valued class")


def not_realizable(game: AnyGame) -> str | None:
    return not_kind(game, "classification") or ("it needs the realizable game, noise=0" if game.noise else None)


def not_randomized(game: AnyGame) -> str | None:
    return "it gives probabilities, so it needs mode mixed or sampled" if game.mode == "pure" else None
