"""Online binary classification. Importing it registers the parts in which it differs from a plain game."""

from online_games.classification.actions import (
    LabelActions,
    PointActions,
    ProbabilityActions,
    RealPointActions,
    RealTurns,
)
from online_games.classification.display.notation import FiniteNotation, RealNotation
from online_games.classification.observations.names import finite_observers, real_observers
from online_games.classification.players import baselines
from online_games.classification.players.adversaries import ExampleReplay
from online_games.classification.pools import widest_class
from online_games.classification.rules import ClassificationGame, FiniteGame, RealGame
from online_games.classification.search.questions import points_in_order
from online_games.classification.values import solved, values_to_come
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.baselines.replay import replay_in
from online_games.core.records.notation import notation_of
from online_games.core.spaces.actions import adversary_actions, learner_actions
from online_games.core.spaces.observations import observers_of
from online_games.core.spaces.padding import widened
from online_games.core.spaces.turns import adversary_turns
from online_games.search.blackbox.first_mistakes import question_order
from online_games.search.exact.values import position_values, solve
from online_games.search.plain_beams import guide_for

notation_of.register(FiniteGame, FiniteNotation)
notation_of.register(RealGame, RealNotation)
baselines_of.register(
    FiniteGame,
    lambda game, role: (baselines.finite_learners if role == "learner" else baselines.finite_adversaries)(game),
)
baselines_of.register(
    RealGame, lambda game, role: (baselines.real_learners if role == "learner" else baselines.real_adversaries)(game)
)
replay_in.register(
    ClassificationGame, lambda game, played: ExampleReplay(played.instances, played.labels, game.hypotheses)
)

observers_of.register(FiniteGame, finite_observers)
observers_of.register(RealGame, real_observers)
learner_actions.register(
    ClassificationGame, lambda game: (LabelActions if game.mode == "pure" else ProbabilityActions)(game)
)
adversary_actions.register(FiniteGame, PointActions)
adversary_actions.register(RealGame, RealPointActions)
adversary_turns.register(RealGame, RealTurns)
widened.register(FiniteGame, lambda game, padding: game.replace(hypotheses=widest_class(padding)))

solve.register(FiniteGame, solved)
position_values.register(FiniteGame, values_to_come)
guide_for.register(RealGame, lambda game, rng, width, length: None)
question_order.register(FiniteGame, points_in_order)
