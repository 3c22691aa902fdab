"""Cross-entropy search over fixed sequences of actions: the baseline that a learned attacker has to beat."""

import numpy as np

from online_games.core.arrays import Array
from online_games.core.game import Game, Rng
from online_games.core.match import Match
from online_games.core.players import Learner
from online_games.core.transcript import Transcript

_POPULATION, _ELITE_SHARE, _GENERATIONS, _SMOOTHING = 256, 0.1, 40, 0.5
_MOST_CELLS = 2 * 10**8  # in all; a larger game gets fewer generations, and then a smaller population


def cross_entropy_search(game: Game, learner: Learner, rng: Rng) -> Transcript:
    """Each entry of each round's action has its own categorical law, which moves towards the best sequences."""
    actions, cost = game.adversary_actions(), game.horizon * game.width
    entries, shape = actions.choices, actions.shape
    population = int(np.clip(_MOST_CELLS // 16 // cost, 1, _POPULATION))
    generations = int(np.clip(_MOST_CELLS // (cost * population), 1, _GENERATIONS))
    laws = np.full((game.horizon, *shape, len(entries)), 1 / len(entries))
    best_score, best = -np.inf, np.zeros(0)

    def rounds(sequences: Array) -> list:
        match, played = Match.start(game, len(sequences), learner, None, rng), []
        for round in range(game.horizon):
            match.play_on(rng)
            played.append(actions.play(sequences[:, round], match, rng))
        return played

    for _ in range(generations):
        choices = np.empty((population, *laws.shape[:-1]), np.int32)
        for round, law in enumerate(laws):
            choices[:, round] = (law.cumsum(axis=-1)[..., :-1] < rng.random((population, *shape, 1))).sum(axis=-1)
        scores = np.sum([played.gains for played in rounds(entries[choices])], axis=0)
        ranking = np.argsort(-scores, kind="stable")
        if scores[ranking[0]] > best_score:
            best_score, best = scores[ranking[0]], entries[choices[ranking[0]]]
        elite = choices[ranking[: max(1, int(population * _ELITE_SHARE))]]
        laws += _SMOOTHING * ((elite[..., None] == np.arange(len(entries))).mean(axis=0) - laws)
    return Transcript.of(game, rounds(best[None]), learner.name, "cross-entropy search")
