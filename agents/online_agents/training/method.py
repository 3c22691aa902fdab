"""What the training loop needs: a network under training, and a method that improves and grades it."""

from abc import abstractmethod
from typing import ClassVar

import torch
from stable_baselines3.common.logger import Logger

from online_agents.agent import Agent
from online_agents.networks.rivals import without_exceptions
from online_agents.training.loop import Trainer
from online_agents.training.settings import Settings
from online_games import InputError, Transcript
from online_games.interface.games import ROUNDING, TOLERANCE, Grade
from online_games.interface.spaces import Encoding


class Trainee:
    """A network in one seat, with its optimizer."""

    def __init__(self, encoding: Encoding, network: str, module: torch.nn.Module, optimizer: torch.optim.Optimizer):
        self.encoding, self.network, self.module, self.optimizer = encoding, network, module, optimizer
        self.steps = 0  # the rounds trained on so far

    def frozen(self, name: str = "agent") -> Agent:
        return Agent(self.encoding, self.network, self.module.state_dict(), name)

    def start_from(self, agent: Agent) -> None:
        """Copies the agent's weights, but not its exploration noise, whose size depends on the game."""
        weights = {key: tensor for key, tensor in without_exceptions(agent.weights).items() if key != "log_std"}
        self.module.load_state_dict(self.module.state_dict() | weights)

    def sb3_zip(self, agent: Agent) -> bytes | None:
        """Stable-Baselines3's own file with the agent's weights, if one of its models is being trained."""
        return None

    def log_to(self, logger: Logger) -> None:
        return

    def checkpoint(self) -> dict[str, torch.Tensor]:
        """The weights and the optimizer's moments, as plain tensors."""
        moments = self.optimizer.state_dict()["state"]
        tensors = {f"adam/{number}/{key}": value for number, state in moments.items() for key, value in state.items()}
        tensors |= {f"weights/{key}": value for key, value in self.module.state_dict().items()}
        return {key: tensor.detach().clone() for key, tensor in tensors.items()}

    def restore(self, checkpoint: dict[str, torch.Tensor], steps: int) -> None:
        weights: dict[str, torch.Tensor] = {}
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for key, tensor in checkpoint.items():
            part, _, name = key.partition("/")
            if part == "weights":
                weights[name] = tensor
            else:
                number, _, moment = name.partition("/")
                moments.setdefault(int(number), {})[moment] = tensor.clone()
        if not weights or any(not tensor.isfinite().all() for tensor in checkpoint.values()):
            raise InputError("its checkpoint is damaged")
        try:
            self.module.load_state_dict(without_exceptions(weights))
        except RuntimeError:
            raise InputError("its checkpoint does not match its game and its network") from None
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})
        self.steps = steps


class Method(Trainer[Agent]):
    """Whom an agent trains against, how it is updated, and how it is graded along the way."""

    name: ClassVar[str]  # stored with a run, so that it resumes by the same method; never change one
    trainee: Trainee
    opponent: str  # for reports
    optimum: Grade
    default_steps: int
    # A measure that is a lower bound or a small sample may look good by luck. It then neither picks the agent nor ends
    # the run, and the latest agent is kept.
    measure_is_rough: ClassVar[bool] = False
    stops_at_optimum: ClassVar[bool] = True
    off_grid: Transcript | None = None  # a sequence that may be harder than the last grade's, which is over 0/1 losses

    @classmethod
    @abstractmethod
    def for_settings(cls, settings: Settings) -> "Method | None":
        """The method, ready to train, or None if it does not serve these settings."""

    @property
    def spent(self) -> int:
        return self.trainee.steps

    def snapshot(self) -> Agent:
        return self.trainee.frozen()

    def is_done(self, best: float) -> bool:
        return self.stops_at_optimum and self.is_optimal(best)

    def describe(self, best: float) -> str:
        return f"agent {best:.4g}, optimum {self.optimum}"

    @abstractmethod
    def grade(self, agent: Agent) -> Grade:
        """The figures to report."""

    def quick_grade(self, agent: Agent) -> Grade:
        """A cheaper grade, for saves during the run and on Ctrl-C."""
        return self.grade(agent)

    def hardest(self, grade: Grade) -> Transcript | None:
        """The hardest sequence that any method has found, given the grade just made."""
        return hardest_of(grade.transcript, self.off_grid)

    def recall(self, hardest: Transcript) -> None:
        """Take up the hardest sequence that a resumed run had saved."""

    def replaces(self, measure: float, best: float) -> bool:
        gain = measure - best if self.trainee.encoding.role == "adversary" else best - measure
        return self.measure_is_rough or gain > TOLERANCE

    def is_optimal(self, measure: float) -> bool:
        if self.trainee.encoding.role == "learner":
            return not self.measure_is_rough and measure <= self.optimum.lower + ROUNDING
        return measure >= (self.optimum.lower if self.optimum.on_grid else self.optimum.upper) - ROUNDING


class GeneralistMethod(Method):
    """Trains on many games, and is scored on held-out ones."""

    def quick_grade(self, agent: Agent) -> Grade:
        return Grade(0, self.optimum.upper, "the held-out games are scored only at the end")


def hardest_of(*transcripts: Transcript | None) -> Transcript | None:
    """The transcript with the highest score, and the first one in a tie."""
    return max((found for found in transcripts if found is not None), key=lambda found: found.score, default=None)
