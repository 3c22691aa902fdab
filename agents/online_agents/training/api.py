"""`train`: picks the method for a seat, and runs it."""

import dataclasses
from typing import Any

from online_agents import store
from online_agents.agent import Agent
from online_agents.networks.policies import NETWORKS
from online_agents.training.adversaries.against_learner import AdversaryTraining
from online_agents.training.adversaries.expert_iteration import ExpertIteration
from online_agents.training.adversaries.generalist import Generalist
from online_agents.training.adversaries.on_average import MeanTraining
from online_agents.training.isolation import ONE_RUN_AT_A_TIME, isolated
from online_agents.training.learners.best_response import BestResponseTraining
from online_agents.training.learners.descent import WorstCaseDescent
from online_agents.training.learners.generalist import GeneralistLearner
from online_agents.training.learners.hardest_sequences import HardestSequenceTraining
from online_agents.training.learners.imitation import ImitationTraining
from online_agents.training.learners.potential import PotentialTraining
from online_agents.training.method import Method
from online_agents.training.orders.fitting import OrderFitting
from online_agents.training.orders.generalist import OrderGeneralist
from online_agents.training.runs import Run, Session
from online_agents.training.settings import Settings, is_standard
from online_agents.training.sources import check_opponent_is_elsewhere, starting_agent
from online_games import Game, InputError
from online_games.interface.files import sigterm_as_ctrl_c, storage
from online_games.interface.games import ROLES, one_of, require_game

# A new run takes the first method that serves its settings.
METHODS: tuple[type[Method], ...] = (
    Generalist,
    GeneralistLearner,
    OrderGeneralist,
    MeanTraining,
    WorstCaseDescent,
    OrderFitting,
    ExpertIteration,
    AdversaryTraining,
    PotentialTraining,
    BestResponseTraining,
    ImitationTraining,
    HardestSequenceTraining,
)
_FOR_ANY_GAME = (MeanTraining, WorstCaseDescent, AdversaryTraining, HardestSequenceTraining)


def train(
    game: Game,
    role: str,
    opponent: Any = None,
    *,
    seed: int = 0,
    out: storage.PathLike | None = None,
    steps: int | None = None,
    network: str | None = None,
    observation: str | None = None,
    start: Agent | storage.PathLike | None = None,
    budget: int | None = None,
    search: bool = True,
    overwrite: bool = False,
    resume: bool = False,
    tensorboard: bool = False,
    progress: bool = False,
) -> Run:
    """Train until the optimum or `steps` is reached, and return the best agent with its grade.

    Args:
        game: The game to play. One with your own rules or score is trained by plain PPO.
        role: "adversary" or "learner".
        opponent: Any player. By default an adversary faces the environment's default learner, and a learner faces the
            searches that grade it.
        seed: Repeats a run on one machine.
        out: A directory to save the run in, which then plays as `trained:DIR`.
        steps: The most rounds to train on. The default depends on the game.
        network: The name of a network, in place of the seat's default.
        observation: The name of an observation, in place of the seat's default.
        start: An adversary whose network and weights the run begins with: an agent, its directory or `trained:DIR`.
        budget: The work allowed to each solver that grades the run. A search that teaches an adversary gets triple.
        search: False cuts that work to the least there is, when you want only the agent. Grades are then brackets,
            and an adversary learns from its own episodes alone.
        overwrite: Replace a run that is already in `out`.
        resume: Go on with the run in `out`.
        tensorboard: Write TensorBoard logs under `out`.
        progress: Show a progress bar, on a terminal or in a notebook.
    """
    require_game(game)
    one_of("role", role, ROLES)
    return run_training(Settings(**locals()))


def train_generalist(
    *,
    seed: int = 0,
    out: storage.PathLike | None = None,
    steps: int | None = None,
    observation: str = "pairs",
    overwrite: bool = False,
    resume: bool = False,
    tensorboard: bool = False,
    progress: bool = False,
) -> Run:
    """Train one adversary on many classes. Its score is the number of 100 unseen classes on which it forces Ldim.

    The arguments mean what they do for `train`.
    """
    return run_training(Settings("generalist", **locals()))


def train_generalist_learner(
    *,
    seed: int = 0,
    out: storage.PathLike | None = None,
    steps: int | None = None,
    overwrite: bool = False,
    resume: bool = False,
    tensorboard: bool = False,
    progress: bool = False,
) -> Run:
    """Train one conservative learner on many classes.

    Its score is the number of 200 unseen classes on which its exact worst case is Ldim. The arguments mean what they do
    for `train`.
    """
    return run_training(Settings("generalist-learner", **locals()))


def run_training(settings: Settings) -> Run:
    if settings.network is not None:
        one_of("network", settings.network, NETWORKS)
    methods = METHODS if settings.game is None or is_standard(settings.game) else _FOR_ANY_GAME
    if settings.out is not None and settings.resume:
        with store.description(settings.out) as saved:
            name = one_of("training method", saved["regimen"], [method.name for method in METHODS])
            methods = tuple(method for method in methods if method.name == name)
            settings = dataclasses.replace(
                settings,
                steps=settings.steps or saved["most_steps"],
                network=settings.network or one_of("network", saved["network"], NETWORKS),
                observation=settings.observation or saved["observation"],
            )
    elif settings.out is not None:
        store.claim(settings.out, settings.overwrite)
    with sigterm_as_ctrl_c(), ONE_RUN_AT_A_TIME, isolated():
        check_opponent_is_elsewhere(settings)
        if (start := starting_agent(settings)) is None:
            return Session(_first_that_serves(methods, settings), settings).run()
        settings = dataclasses.replace(settings, network=start.network, observation=start.observation)
        method = _first_that_serves(methods, settings)
        method.trainee.start_from(start)
        return Session(method, settings).run()


def _first_that_serves(methods: tuple[type[Method], ...], settings: Settings) -> Method:
    for method in methods:
        if (ready := method.for_settings(settings)) is not None:
            return ready
    raise InputError(f"cannot resume {settings.out}: it was trained by a method that does not serve these settings")
