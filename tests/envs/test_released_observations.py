"""Stored agents read these observations, so their numbers never change.

The golden figures were made by running this file as a script, with the release 1ba190b on the path. Each is a
weighted sum of one observation. A digest would not do, since some entries differ in their last bits between processors.
"""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import online_games  # noqa: F401 (registers the ids)

GOLDEN = Path(__file__).parents[1] / "golden" / "observations.json"
ROUNDS = 12
THREE_CLASSES = np.random.RandomState(0).normal(size=(30, 4)), np.arange(30) % 3


def facing(hypotheses, observation="rivals", opponent="perceptron", **rules):
    return "ClassificationAdversary", dict(hypotheses=hypotheses, observation=observation, opponent=opponent, **rules)


CASES = {
    "rivals": facing("conjunctions:5"),
    "rivals, with noise": facing("disjunctions:3", opponent="winnow", noise=1),
    "rivals, of probabilities": facing("conjunctions:3", opponent="mwu", mode="mixed"),
    "rivals, of more hypotheses than count as near": facing("conjunctions:6"),
    "rivals, of a sample of the hypotheses": facing("conjunctions:7"),
    "rivals, of projected features": facing("random:20,40"),
    "rivals, of a sample of the points": facing("random:6,2100", opponent="consistent"),
    "opponent": facing("conjunctions:3", "opponent"),
    "sides": ("ClassificationLearner", {"hypotheses": "unions:9", "observation": "sides", "opponent": "random"}),
    "history": ("ClassificationLearner", {"hypotheses": "intervals:9", "observation": "history", "opponent": "random"}),
    "sequence": ("ClassificationLearner", {"observation": "sequence", "opponent": "random"}),
    "sequence, of losses": ("ExpertsLearner", {"mode": "pure", "observation": "sequence", "opponent": "bernoulli"}),
    "paths": ("ExpertsLearner", {"mode": "pure", "switches": 2, "observation": "paths", "opponent": "bernoulli"}),
    "order, opponent": ("OrderAdversary", {"data": "blobs:40", "observation": "opponent", "opponent": "perceptron"}),
    "order, opponent, with a window": (
        "OrderAdversary",
        {"data": THREE_CLASSES, "window": 8, "observation": "opponent", "opponent": "perceptron"},
    ),
    "order, adversary": ("OrderAdversary", {"data": "blobs:40", "opponent": "perceptron"}),
    "order, learner": ("OrderLearner", {"data": "blobs:40"}),
}


def weighted_sums(name, arguments):
    env = gymnasium.make(f"OnlineGames/{name}-v0", **arguments, **({} if "data" in arguments else {"horizon": ROUNDS}))
    rng, seen = np.random.RandomState(0), [env.reset(seed=0)[0]]
    seen += [env.step(rng.randint(env.action_space.n))[0] for _ in range(ROUNDS)]
    return (np.array(seen, float) @ rng.uniform(-1, 1, len(seen[0]))).round(6).tolist()


@pytest.mark.parametrize("case", CASES)
def test_an_observation_is_that_of_the_release(case):
    assert weighted_sums(*CASES[case]) == pytest.approx(json.loads(GOLDEN.read_text())[case], abs=1e-4)


if __name__ == "__main__":
    lines = (f"{json.dumps(case)}: {weighted_sums(*CASES[case])}" for case in CASES)
    print("{\n" + ",\n".join(lines) + "\n}")
