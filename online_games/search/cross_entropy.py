"""Cross-entropy search over fixed sequences of actions: the baseline that a learned attacker has to beat."""

from typing import Any

import numpy as np
from gymnasium import spaces
from tqdm import trange

from online_games.core.arrays import Array
from online_games.core.encoding import Encoding
from online_games.core.players import AnyGame, Learner, Rng
from online_games.core.transcript import Transcript
from online_games.envs.seat import make_seat
from online_games.matches import play

_POPULATION, _ELITE_SHARE, _GENERATIONS, _SMOOTHING = 256, 0.1, 40, 0.5
_MOST_CELLS = 2 * 10**8  # observed in all; a larger game gets fewer generations, and then a smaller population
_REAL_POINT_CELLS = 2000  # what a step in exact arithmetic costs, in cells
_REAL_ENTRIES = np.linspace(-1, 1, 9, dtype=np.float32)


def cross_entropy_search(game: AnyGame, learner: Learner, rng: Rng) -> Transcript:
    """Each entry of each round's action has its own categorical law, which moves towards the best sequences."""
    encoding = Encoding(game, "adversary")
    space = encoding.actions.space
    entries: Array = np.arange(space.n if isinstance(space, spaces.Discrete) else 2)
    entries = _REAL_ENTRIES if game.is_real else entries
    rows = 0 if game.is_real or game.kind == "experts" else len(game.hypotheses)  # a learner may weigh every one
    cost = game.horizon * (_REAL_POINT_CELLS if game.is_real else max(encoding.view.size, rows))
    population = int(np.clip(_MOST_CELLS // 16 // cost, 1, _POPULATION))
    generations = int(np.clip(_MOST_CELLS // (cost * population), 1, _GENERATIONS))

    seat = make_seat(game, "adversary", learner, population)
    laws = np.full((game.horizon, *space.shape, len(entries)), 1 / len(entries))
    best_score, best = -np.inf, np.zeros(0)
    for _ in trange(generations, desc=f"Searching sequences against {learner.name}", leave=False, delay=2):
        seat.reset(rng)
        choices = np.empty((population, *laws.shape[:-1]), np.int32)
        for round, law in enumerate(laws):
            choices[:, round] = (law.cumsum(axis=-1)[..., :-1] < rng.random((population, *space.shape, 1))).sum(axis=-1)
            seat.step(entries[choices[:, round]], rng)
        ranking = np.argsort(-seat.scores, kind="stable")
        if seat.scores[ranking[0]] > best_score:
            best_score, best = seat.scores[ranking[0]], entries[choices[ranking[0]]]
        elite = choices[ranking[: max(1, int(population * _ELITE_SHARE))]]
        laws += _SMOOTHING * ((elite[..., None] == np.arange(len(entries))).mean(axis=0) - laws)

    def follow(observations: Array) -> Any:
        return best[encoding.view.rounds(observations)]

    follow.__name__ = "cross-entropy search"
    return play(game, learner, follow)
