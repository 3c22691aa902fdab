"""The four ids play exactly as they did in the first release.

The digests were made by running this file as a script with that release on the path. They hold every observation,
reward, flag and info of seeded playthroughs. Floats are rounded to 2⁻²⁰, since `exp` differs between processors.
"""

import hashlib
import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import online_games  # noqa: F401 (registers the ids)

DIGESTS = Path(__file__).parents[1] / "golden" / "env-playthroughs.json"
CASES = [
    *((f"{game}{role}", {}) for game in ("Classification", "Experts") for role in ("Learner", "Adversary")),
    *(("ClassificationLearner", {"opponent": name}) for name in ("greedy", "random", "contrarian")),
    ("ClassificationLearner", {"opponent": "tree", "hypotheses": "random:150,13,0.35"}),
    ("ClassificationLearner", {"mode": "sampled", "hypotheses": "intervals:20"}),
    ("ClassificationLearner", {"mode": "mixed", "noise": 1, "hypotheses": "thresholds:6"}),
    ("ClassificationLearner", {"hypotheses": "real-intervals", "horizon": 3}),
    ("ClassificationAdversary", {"opponent": "halving:tie=1", "observation": "pairs"}),
    ("ClassificationAdversary", {"hypotheses": "intervals:40"}),
    ("ClassificationAdversary", {"hypotheses": "unions:9", "opponent": "soa:tie=1", "mode": "sampled"}),
    ("ClassificationAdversary", {"hypotheses": "thresholds:6", "noise": 2}),
    ("ClassificationAdversary", {"hypotheses": "thresholds:6", "noise": "any", "mode": "mixed"}),
    *(("ExpertsLearner", {"opponent": name, "n_experts": 3}) for name in ("cover", "comb", "bernoulli")),
    ("ExpertsLearner", {"mode": "pure", "n_experts": 40}),
    ("ExpertsLearner", {"mode": "sampled", "losses": "binary", "n_experts": 7}),
    ("ExpertsAdversary", {"mode": "pure", "losses": "binary"}),
    ("ExpertsAdversary", {"opponent": "adahedge"}),
]


def described(value):
    if isinstance(value, dict):
        return {key: described(value[key]) for key in sorted(value)}
    if isinstance(value, tuple):
        return [described(part) for part in value]
    array = np.asarray(value)
    numbers = np.rint(array * 2.0**20) + 0.0 if array.dtype.kind == "f" else array
    return type(value).__name__, str(array.dtype), numbers.tolist()


def digest(name, arguments):
    results, name = [], f"OnlineGames/{name}-v0"
    for env in (
        gymnasium.make(name, **arguments),
        gymnasium.make_vec(name, 1, **arguments),
        gymnasium.make_vec(name, 37, **arguments),
    ):
        env.action_space.seed(0)
        results.append(env.reset(seed=1))
        for _ in range(45):
            results.append(env.step(env.action_space.sample()))
            if results[-1][2] is True:
                results.append(env.reset())
    return hashlib.sha256(repr(described(tuple(results))).encode()).hexdigest()[:16]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_seeded_playthrough_is_that_of_the_release(case):
    assert digest(*case) == json.loads(DIGESTS.read_text())[str(case)]


if __name__ == "__main__":
    print(json.dumps({str(case): digest(*case) for case in CASES}, indent=2))
