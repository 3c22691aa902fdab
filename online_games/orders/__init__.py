"""Orders of labelled data. Importing it registers the parts in which it differs from a plain game."""

from collections.abc import Callable
from functools import partial

from online_games.core.baselines.catalogue import Baselines, baselines_of
from online_games.core.baselines.replay import replay_in
from online_games.core.records.notation import notation_of
from online_games.core.spaces.actions import adversary_actions
from online_games.core.spaces.observations import Observer, observers_of
from online_games.core.spaces.turns import OneTurn, adversary_turns
from online_games.orders.adversaries import ByClass, FileOrder, Greedy, OrderReplay, Shuffle
from online_games.orders.learners import Majority, MulticlassPerceptron
from online_games.orders.notation import OrderNotation
from online_games.orders.reactions import ReactionObserver
from online_games.orders.rules import OrderGame
from online_games.orders.spaces import RowObserver, SlotActions, SlotObserver
from online_games.search.plain_beams import guide_for


@baselines_of.register
def _baselines(game: OrderGame, role: str) -> Baselines:
    if role == "learner":
        return Baselines(game, {"perceptron": MulticlassPerceptron, "majority": Majority}, "perceptron", "perceptron")
    makers = {"file-order": FileOrder, "random": Shuffle, "by-class": ByClass, "greedy": Greedy}
    return Baselines(game, makers, "random", adviser="random", only_on_request=("greedy",))


@observers_of.register
def _observers(game: OrderGame, role: str) -> dict[str, Callable[[], Observer]]:
    if role == "learner":
        return {"basic": partial(RowObserver, game)}
    return {"basic": partial(SlotObserver, game), "opponent": partial(ReactionObserver, game)}


replay_in.register(OrderGame, OrderReplay)
notation_of.register(OrderGame, OrderNotation)
adversary_actions.register(OrderGame, SlotActions)
adversary_turns.register(OrderGame, OneTurn)

guide_for.register(OrderGame, lambda game, rng, width, length: None)
