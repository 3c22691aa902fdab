"""The one scheduler. A plan lists searches, each with its share of the budget and the condition under which it runs."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from online_games.core.budget import current_budget
from online_games.core.players import Learner
from online_games.search.attempt import kept_at_interrupt
from online_games.search.guards import UnsearchableMemory

# A step is called with what it improves, such as an `Attack`, and its work. Every `Search` and `Plan` is a step.
Step = Callable[[Any, float], object]
Condition = Callable[[Any, Learner], bool]  # of the game and the learner
_LEAST_SHARE_OF_TIME = 1 / 10
JUST_TO_BEGIN = 1e-3  # the overtime of a plan whose own stages say what must run when the time is up


def always(game: Any, learner: Learner) -> bool:
    return True


def never(attack: Any) -> bool:
    return False


class Stage(NamedTuple):
    """A step of a plan. It gets its `share` of the seconds and calls that are left; the last stage gets them all.

    Its work is twice its share of the plan's, and at most all of it. No stage takes work from another, so a larger
    budget runs a longer part of each, and never finds less.
    """

    step: Step
    share: float = 1 / 2
    applies: Condition = always
    least: float = 1  # work
    most: float = math.inf
    overtime: float = 0  # seconds, for a stage that must run even when the time is up

    def work(self, of_plan: float) -> int:
        return round(min(self.most, max(self.least, min(1, 2 * self.share) * of_plan)))


class Plan:
    def __init__(self, is_done: Callable[[Any], bool], *stages: Stage) -> None:
        self.is_done, self.stages = is_done, stages

    def __call__(self, attack: Any, work: float) -> None:
        for place, stage in enumerate(self.stages):
            if self.is_done(attack) or current_budget().whole.is_interrupted:
                return
            with kept_at_interrupt():
                if stage.applies(attack.game, attack.learner):
                    has_next = any(later.applies(attack.game, attack.learner) for later in self.stages[place + 1 :])
                    _run(stage, attack, work, max(stage.share, _LEAST_SHARE_OF_TIME) if has_next else 1)


def _run(stage: Stage, attack: Any, work: float, share: float) -> None:
    with current_budget().part(share, overtime=stage.overtime) as part:
        try:
            if stage.overtime or not part.is_up:
                stage.step(attack, stage.work(work))
        except UnsearchableMemory as refusal:
            attack.obstacle = refusal
