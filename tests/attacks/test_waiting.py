"""What lets a user wait for an attack: seconds, jobs, a start, a progress bar and Ctrl-C."""

import io
import itertools
import sys

import numpy as np
import pytest
from river import linear_model

import online_games as og
from online_games.core import budget as timing
from order_models import blobs, mistakes

GAMES = {
    "order": (og.OrderGame(blobs(50)), "perceptron"),
    "class": (og.ClassificationGame("conjunctions:5", horizon=150), "perceptron"),
    "experts": (og.ExpertsGame(8, 30), "mwu"),
    "real": (og.ClassificationGame("real-halfspaces:3", horizon=30), "perceptron"),
}


@pytest.fixture
def ticks(monkeypatch):
    """A clock that moves four milliseconds each time that it is read."""
    counter = itertools.count()
    monkeypatch.setattr(timing, "time", type("Clock", (), {"monotonic": lambda: next(counter) / 250}))
    return counter


@pytest.mark.parametrize("name", GAMES)
def test_an_attack_ends_with_its_seconds_and_gives_a_sequence(name, ticks):
    game, learner = GAMES[name]
    found = og.attack(game, learner, seconds=2)
    assert next(ticks) / 250 < 2 + 2.5
    assert found.score == pytest.approx(og.play(game, learner, found.transcript).score)
    assert found.score >= found.baseline


def test_a_pair_gets_a_sequence_and_keeps_its_start_however_few_the_seconds():
    game = og.ClassificationGame("thresholds:15", 12)
    strong = og.attack(game, "perceptron", 100_000, versus="soa")
    assert og.attack(game, "perceptron", seconds=1e-9, versus="soa").transcript is not None
    assert og.attack(game, "perceptron", seconds=1e-9, versus="soa", start=strong).score == strong.score


def test_a_random_learner_gets_an_estimate_however_few_the_seconds():
    guesser = og.simple_learner(lambda position: int(position.rng.integers(2)))
    assert og.attack(og.OrderGame(blobs(10)), guesser, seconds=1e-9).runs >= 2


@pytest.mark.parametrize("seconds", [0, -1, np.nan, np.inf, "5", True])
def test_seconds_must_be_a_positive_number(seconds):
    with pytest.raises(og.InputError, match="seconds"):
        og.attack(*GAMES["order"], seconds=seconds)


@pytest.mark.parametrize("name", ["class", "experts"])
def test_an_attack_is_never_below_its_start(name, tmp_path):
    game, learner = GAMES[name]
    found = [og.attack(game, learner, 1, seed) for seed in range(3)]
    weakest, strongest = np.argsort([each.score for each in found])[[0, -1]].tolist()
    assert found[weakest].score < found[strongest].score
    found[strongest].transcript.save(tmp_path / "start.json")
    for start in (found[strongest], tmp_path / "start.json"):
        assert og.attack(game, learner, 1, weakest, start=start).score >= found[strongest].score - 1e-9


def test_a_model_that_is_too_slow_for_its_seconds_is_never_below_its_start():
    game = og.ClassificationGame("singletons:12", 12)
    model = og.simple_learner(lambda position: int(position.version_space[:, position.instance].any()))
    strong = og.attack(game, model, max_calls=100)
    assert og.attack(game, model, seconds=1e-9, start=strong).score == strong.score == 11


def test_row_numbers_or_a_grade_start_an_order():
    game, learner = GAMES["order"]
    strong = og.attack(game, learner, 400_000)
    for start in (strong, strong.transcript.instances.tolist()):
        assert og.attack(game, learner, 1, start=start).score == strong.score
    assert og.attack(game, learner, 1).score < strong.score


class StopsAfter(linear_model.PAClassifier):
    def learn_one(self, x, y):
        if next(TIMES, None) == 0:
            raise KeyboardInterrupt
        return super().learn_one(x, y)


TIMES = iter(())


def test_ctrl_c_keeps_the_best_so_far(monkeypatch):
    x, y = blobs(40)
    monkeypatch.setattr(sys.modules[__name__], "TIMES", itertools.count(3000, -1))
    found = og.attack(og.OrderGame((x, y)), StopsAfter(), seconds=600)
    assert found.interrupted
    assert found.score == mistakes(linear_model.PAClassifier(), x, y, found.transcript.instances) > found.baseline


def test_a_bar_shows_only_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(timing, "_QUIET_SECONDS", 0)
    og.attack(*GAMES["order"], 50_000)
    assert capsys.readouterr().err == ""
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda self: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    og.attack(*GAMES["order"], 50_000)
    assert "Attacking" in terminal.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_jobs_repeat_and_give_a_sequence_that_replays(name):
    game, learner = GAMES[name]
    first, second = (og.attack(game, learner, 500_000, jobs=2) for _ in range(2))
    assert first.transcript == second.transcript
    assert first.score == pytest.approx(og.play(game, learner, first.transcript).score)
    assert first.score >= first.baseline


@pytest.mark.slow
def test_jobs_tune_on_a_users_model():
    x, y = blobs(60, 1)
    found = og.attack(og.OrderGame((x, y)), lambda: linear_model.PAClassifier(), 1_000_000, jobs=2)
    assert found.score == mistakes(linear_model.PAClassifier(), x, y, found.transcript.instances)
    assert found.score > found.beside["a greedy rule"]


@pytest.mark.slow
def test_jobs_import_a_module_that_was_not_on_the_path_when_their_workers_began(tmp_path, monkeypatch):
    game = og.OrderGame(blobs(30))
    og.attack(game, "perceptron", 50_000, jobs=2)
    (tmp_path / "late.py").write_text("from river.linear_model import PAClassifier\n\nclass Late(PAClassifier): pass\n")
    monkeypatch.syspath_prepend(tmp_path)
    found = og.attack(game, "python:late:Late", 50_000, jobs=2)
    assert found.score == og.play(game, linear_model.PAClassifier, found.transcript).score


@pytest.fixture
def wait(monkeypatch):
    """A clock that moves only when the learner says so, so that no result depends on the machine."""
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    return lambda seconds=0: now.__setitem__(0, now[0] + seconds) or now[0]


@pytest.mark.parametrize("delay", [0.0008, 0.005, 0.05])
@pytest.mark.parametrize("kind", ["asking", "teaching", "function", "policy"])
def test_seconds_hold_however_slow_the_learner_is(kind, delay, wait):
    def predict(seen, x):
        return wait(delay * (kind == "asking") + 1e-5) and seen.get(x[0], 0)

    def update(seen, x, y):
        seen[x[0]] = wait(delay * (kind == "teaching")) and y

    def vote(position):
        return wait(delay) and position.version_space[:, position.instance].mean() > 0.3

    learner = {
        "function": og.simple_learner(vote),
        "policy": lambda seen: wait(delay * len(seen)) and (seen[:, -4] > 0.3).astype(int),
    }.get(kind, og.stateful_learner(dict, predict, update))
    game = og.ClassificationGame("intervals:30", 10)
    assert og.attack(game, learner, 200_000, seconds=2).score >= 6
    assert (took := wait()) < 2.6
    assert og.check(game, learner, 9.5, 200_000, seconds=2).transcript is not None
    assert wait() - took < 2.6


def test_rounding_that_depends_on_the_batch_is_no_randomness_under_a_deadline():
    def weigh(observations):
        weight = 0.5 + 1e-9 * len(observations)
        return np.tile([weight, 1 - weight], (len(observations), 1))

    found = og.attack(og.ExpertsGame(2, 4, losses="binary"), weigh, seconds=60)
    assert found.exact and found.score == pytest.approx(2)
