"""The one loop of `train` and `harden`: search the network as it stands, keep the best, and train on what was found."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

from online_games.interface.files import progress_bar

Network = TypeVar("Network")
Schedule = tuple[float, float]  # the first value and the last, joined geometrically


def scheduled(schedule: Schedule, progress: float) -> float:
    return schedule[0] * (schedule[1] / schedule[0]) ** progress


class Trainer(ABC, Generic[Network]):
    """What the loop alternates."""

    unit = "steps"  # of `spent`

    @property
    @abstractmethod
    def spent(self) -> int:
        """How much of the run has passed."""

    @abstractmethod
    def snapshot(self) -> Network:
        """The network as it stands, which further training leaves alone."""

    @abstractmethod
    def measure(self, network: Network, /) -> float:
        """Searches or plays, and returns the learning curve's next point."""

    @abstractmethod
    def replaces(self, measure: float, best: float) -> bool: ...

    @abstractmethod
    def is_done(self, best: float) -> bool: ...

    @abstractmethod
    def advance(self, most: int, /) -> None:
        """Trains until the next measurement, in a run of this length."""

    @abstractmethod
    def describe(self, best: float) -> str:
        """For the progress bar."""


class Loop(Generic[Network]):
    """Whatever ends it, `best` holds the best measure so far and its network."""

    def __init__(self, trainer: Trainer[Network]) -> None:
        self._trainer = trainer
        self.curve: list[tuple[int, float]] = []
        self.best: tuple[float, Network] | None = None

    def measure(self) -> None:
        network = self._trainer.snapshot()
        measure = self._trainer.measure(network)
        if self.best is None or self._trainer.replaces(measure, self.best[0]):
            self.best = measure, network
        self.curve.append((self._trainer.spent, measure))

    def run(self, most: int, progress: bool, after_measure: Callable[[], None] = lambda: None) -> None:
        """Goes on from a first `measure`."""
        trainer = self._trainer
        with progress_bar(total=most, initial=trainer.spent, unit=f" {trainer.unit}", wanted=progress) as bar:
            while self.best is not None:
                bar.set_description(trainer.describe(self.best[0]), refresh=False)
                bar.update(min(trainer.spent, most) - bar.n)
                after_measure()
                if trainer.spent >= most or trainer.is_done(self.best[0]):
                    return
                trainer.advance(most)
                self.measure()
