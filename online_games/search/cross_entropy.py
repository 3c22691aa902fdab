"""Cross-entropy search over fixed sequences of actions, for games whose moves cannot be listed."""

import numpy as np

from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Round
from online_games.core.spaces.actions import adversary_actions
from online_games.search.attempt import Attempt, Search, round_cost

_POPULATION, _ELITE_SHARE, _GENERATIONS, _SMOOTHING = 256, 0.1, 40, 0.5
_GENERATION_CELLS = 2 * 10**6  # a larger game gets a smaller population
_METHOD = "cross-entropy search"


@Search
def cross_entropy(game: Game, attempt: Attempt) -> None:
    """Each entry of each round's action has its own categorical law, which moves towards the best sequences."""
    actions, rng = adversary_actions(game), np.random.default_rng(attempt.seed)
    entries, shape = actions.choices, actions.shape
    population = int(np.clip(_GENERATION_CELLS // (game.horizon * game.width), 1, _POPULATION))

    def rounds(sequences: Array) -> list[Round]:
        match, played = attempt.start(len(sequences)), []
        for round in range(game.horizon):
            attempt.budget.charge(round_cost(game, len(sequences)))
            match.play_on(rng)
            played.append(actions.play(sequences[:, round], match, rng))
        return played

    attempt.budget.expect(game.horizon * round_cost(game, population))
    laws = np.full((game.horizon, *shape, len(entries)), 1 / len(entries))
    for _ in range(_GENERATIONS):
        choices = np.empty((population, *laws.shape[:-1]), np.int32)
        for round, law in enumerate(laws):
            choices[:, round] = (law.cumsum(axis=-1)[..., :-1] < rng.random((population, *shape, 1))).sum(axis=-1)
        scores = np.sum([played.gains for played in rounds(entries[choices])], axis=0)
        ranking = np.argsort(-scores, kind="stable")
        if attempt.best.transcript is None or scores[ranking[0]] > attempt.best.lower:
            best = Transcript.of(game, rounds(entries[choices[ranking[:1]]])).rounds
            attempt.offer_sequence(best.instances, best.outcomes, best.gains.sum(), _METHOD)
        if attempt.best.exact:
            return
        elite = choices[ranking[: max(1, int(population * _ELITE_SHARE))]]
        laws += _SMOOTHING * ((elite[..., None] == np.arange(len(entries))).mean(axis=0) - laws)
