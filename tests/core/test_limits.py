import numpy as np
import pytest

import online_games as og
from catalogue import python

REFUSALS = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30, 2 * 2**30))
import gymnasium, online_games as og

with open("huge.csv", "wb") as file:
    file.truncate(2**33)
for attempt in {attempts}:
    try:
        eval(attempt)
    except (og.InputError, og.BudgetExceeded) as error:
        print(error)
"""


def refusals(attempts, directory):
    return python("-c", REFUSALS.format(attempts=attempts), cwd=directory).stdout.splitlines()


@pytest.mark.slow
def test_oversized_input_is_refused_under_two_gigabytes(tmp_path):
    specs = (
        "parities:64 all:99999999999 intervals:1000000000 unions:99999,k=99999 random:99999,99999 halfspaces:9 huge.csv"
    )
    attempts = [
        *(f"og.hypothesis_class({spec!r})" for spec in specs.split()),
        "og.replay('huge.csv')",
        "og.Transcript.load('huge.csv')",
        "og.ExpertsGame(10**9)",
        "og.ExpertsGame(2, 10**12)",
        "og.ClassificationGame('real-thresholds', 10**9)",
        "og.ClassificationGame(noise=10**9)",
        "gymnasium.make_vec('OnlineGames/ExpertsLearner-v0', 10**9)",
        "og.play(og.ExpertsGame(10**5, 10**6), 'mwu', 'cover')",
        "og.minimax_value(og.ExpertsGame(50, 1000))",
        "og.worst_case(og.ExpertsGame(10**5, 10**7), 'mwu')",
        "og.worst_case(og.ExpertsGame(), 'mwu', loss_levels=10**6)",
    ]
    messages = refusals(attempts, tmp_path)
    assert len(messages) == len(attempts)
    assert all("limit of" in message or "limited to" in message or "work budget of" in message for message in messages)


@pytest.mark.slow
@pytest.mark.parametrize(
    "attempt",
    [
        "og.littlestone_dimension('random:50000,200,0.2')",
        "og.vc_dimension('random:50000,200,0.2')",
        "og.worst_case(og.ClassificationGame('intervals:60'), lambda seen: (seen[:, -4] > 0.5).astype(int))",
        "og.worst_case(og.ClassificationGame('intervals:60', 100), 'consistent')",
        "og.worst_case(og.ExpertsGame(4, 20), 'adahedge')",
        "og.minimax_value(og.ClassificationGame('intervals:30', 40, 'mixed', 'any'))",
        "og.minimax_value(og.ClassificationGame('thresholds:9', 10**7, 'mixed'))",
    ],
)
def test_an_unsolvable_search_is_refused_under_two_gigabytes(attempt, tmp_path):
    (message,) = refusals([attempt], tmp_path)
    assert "work budget of" in message and "lies between" in message


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["mwu", "mwu:learning_rate=50"])
def test_a_million_rounds_of_mwu_give_no_nan(learner):
    transcript = og.play(og.ExpertsGame(3, 10**6), learner, og.replay(np.tile([0, 1, 0.5], (10**6, 1))))
    assert np.isfinite(transcript.weights).all() and 0 < transcript.score <= (2e6 * np.log(3)) ** 0.5


@pytest.mark.parametrize("size", [0, -1, 2.5, float("nan"), "3", True])
def test_sizes_must_be_whole_and_positive(size):
    for build in (og.ExpertsGame, lambda size: og.ClassificationGame(horizon=size)):
        with pytest.raises(og.InputError, match="whole number"):
            build(size)


INTERRUPTS = """
import signal
import numpy as np
from online_games.core.numeric.index import RowIndex

rows, index = np.arange(200_000, dtype=np.uint64).reshape(-1, 4), RowIndex(4)
index.find(rows[index.add(rows)[1]])
signal.signal(signal.SIGALRM, signal.default_int_handler)
for _ in range(20):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.002)
        while True:
            index.{method}(rows)
    except KeyboardInterrupt:
        print(index.size)
"""


@pytest.mark.parametrize("method", ["add", "find"])
def test_ctrl_c_inside_compiled_code_is_a_keyboard_interrupt(method):
    assert python("-c", INTERRUPTS.format(method=method)).stdout.split() == ["50000"] * 20
