"""Adds to a grade the attacks that look inside a torch learner of the experts game. Imports torch only if needed.

`compare` and `train` add them where a grade is not exact. A beam search guided by its own potential attacks the
`potential` network. Gradient ascent on all the losses attacks any agent or SB3 model that torch can differentiate.
"""

import dataclasses
import sys

import numpy as np

from online_games import ExpertsGame, Game, Learner, Transcript
from online_games.interface.games import ROUNDING, Array, Grade, Replay, record
from online_games.interface.players import PolicyLearner


def attack_network(
    game: Game, learner: Learner, grade: Grade, budget: int | None, seed: int
) -> tuple[Grade, Transcript | None]:
    """The grade, raised by these attacks if the learner is a torch network, and the hardest game known.

    A grade that is the exact maximum over a grid of losses keeps its figure. The attacks' scores go in `beside`.
    """
    is_open = not grade.exact and not grade.of_random_learner and game.mode != "pure"
    if not (is_open and isinstance(learner, PolicyLearner) and "stable_baselines3" in sys.modules):
        return grade, grade.transcript
    # The attacks maximise the regret to one expert, and take the learner to see the true lags.
    if not isinstance(game, ExpertsGame) or game.switches or game.hides_feedback or game.has_chance:
        return grade, grade.transcript
    from online_agents.attacks.torch_learners import hard_sequences

    game, hardest = game.in_expectation(), grade.transcript
    known = None if hardest is None else hardest.losses
    for method, losses in hard_sequences(game, learner, known, budget, seed):
        # The attacks work on a copy of the learner's arithmetic, so only a replay through the rules counts.
        transcript = replayed(game, learner, losses, method)
        grade = dataclasses.replace(grade, beside={**grade.beside, method: transcript.score})
        if hardest is None or transcript.score > hardest.score + ROUNDING:
            hardest = transcript
            if transcript.score > grade.lower and not grade.on_grid:
                grade = dataclasses.replace(grade, lower=transcript.score, method=method, transcript=transcript)
    return grade, hardest


def replayed(game: ExpertsGame, learner: Learner, losses: Array, name: str) -> Transcript:
    adversary: Replay = Replay(None, losses)
    adversary.spec = name
    return record(game, learner, adversary, np.random.default_rng(0))
