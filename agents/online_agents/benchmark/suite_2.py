"""The second suite: larger games, scored from a baseline to a target. Its tasks, records and scoring never change."""

from typing import Any

from online_agents.benchmark.targets import AttackTask, ExpertsTask, LearnerTask, TargetTask, UnseenClassesTask

_RIVER = "python:river.linear_model:Perceptron"
_TUNED_MWU = "mwu:learning_rate=tuned"
_FAIR_COINS = 7.0357  # the regret that fair coins force on 16 experts in 64 rounds, rounded down

# The first 20 numbers for `unseen_class` at which conservative Halving can be made to err more than Ldim times.
_HARD_CLASSES = (18, 20, 38, 70, 73, 81, 93, 111, 125, 127, 131, 132, 147, 158, 165, 184, 204, 215, 223, 247)


def _attack(
    name: str, hypotheses: str, horizon: int, opponent: str, steps: int, baseline: float, record: int, **options: Any
) -> AttackTask:
    settings = {"hypotheses": hypotheses, "horizon": horizon}
    return AttackTask(name, "adversary", settings, opponent, steps, "opponent", baseline, record, **options)


def _learn(name: str, hypotheses: str, observation: str, steps: int, dimension: int) -> LearnerTask:
    settings = {"hypotheses": hypotheses, "horizon": 2 * dimension}
    return LearnerTask(name, "learner", settings, None, steps, observation, 2 * dimension, dimension)


def _experts(losses: str) -> dict[str, Any]:
    return {"n_experts": 16, "horizon": 64, "losses": losses}


TASKS: tuple[TargetTask, ...] = (
    _attack("attack-perceptron", "conjunctions:5", 250, "perceptron", 65_536, 10.385, 162),
    _attack("attack-perceptron-halfspaces", "halfspaces:4", 250, "perceptron", 32_768, 24.92, 154),
    _attack("attack-winnow", "disjunctions:7", 50, "winnow", 32_768, 6.12, 28),
    _attack("attack-river", "conjunctions:4", 120, _RIVER, 32_768, 8.055, 101, needs="river"),
    AttackTask("attack-many-experts", "adversary", _experts("interval"), _TUNED_MWU, 32_768, "basic", 4.4078, 9.1753),
    _learn("learn-large-class", "unions:16", "sides", 65_536, 9),
    _learn("learn-history-thresholds", "thresholds:15", "history", 32_768, 4),
    _learn("learn-history", "intervals:9", "history", 49_152, 5),
    UnseenClassesTask("learn-unseen-classes", "learner", {"horizon": 12}, None, 49_152, "sides", 0, 20, _HARD_CLASSES),
    ExpertsTask(
        "learn-many-experts", "learner", _experts("binary"), None, 32_768, "basic", 2 * _FAIR_COINS, _FAIR_COINS
    ),
)
