"""Prediction with expert advice. Importing it registers the parts in which it differs from a plain game."""

from online_games.core.baselines.catalogue import baselines_of
from online_games.core.baselines.replay import replay_in
from online_games.core.records.notation import notation_of
from online_games.core.spaces.actions import adversary_actions
from online_games.core.spaces.observations import observers_of
from online_games.core.spaces.signals import told_observers
from online_games.core.spaces.turns import OneTurn, adversary_turns
from online_games.experts.actions import LossActions
from online_games.experts.arm_observations import arm_observers
from online_games.experts.notation import ExpertsNotation
from online_games.experts.observations import experts_observers
from online_games.experts.players.adversaries import LossReplay
from online_games.experts.players.baselines import experts_adversaries, experts_learners
from online_games.experts.rules import ExpertsGame
from online_games.experts.searches import loss_guide
from online_games.experts.values import regrets_to_come, solved
from online_games.search.exact.values import position_values, solve
from online_games.search.plain_beams import guide_for

notation_of.register(ExpertsGame, ExpertsNotation)
baselines_of.register(
    ExpertsGame, lambda game, role: (experts_learners if role == "learner" else experts_adversaries)(game)
)
replay_in.register(ExpertsGame, lambda game, played: LossReplay(played.losses))

observers_of.register(
    ExpertsGame, lambda game, role: (arm_observers if game.feedback == "bandit" else experts_observers)(game, role)
)
told_observers.register(ExpertsGame, lambda game: observers_of(game, "learner"))
adversary_actions.register(ExpertsGame, LossActions)
adversary_turns.register(ExpertsGame, OneTurn)

solve.register(ExpertsGame, solved)
position_values.register(
    ExpertsGame, lambda game, state, levels, budget: regrets_to_come(game, state, levels - 1, budget)
)
guide_for.register(ExpertsGame, lambda game, rng, width, length: loss_guide(game, rng, length))
