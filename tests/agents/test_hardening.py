"""`harden`, whose proofs are held against searches that share none of its code."""

import pytest
import torch
from torch import nn

import online_agents
import online_games as og
from online_agents.hardening.methods import SafePredictions
from recurrent_learner import Network, as_learner

GAME = og.ClassificationGame("thresholds:3", 5)


def network(game=GAME):
    torch.manual_seed(0)
    return Network(game, 16)


def test_a_copy_is_trained_until_it_is_proved_optimal():
    given = network()
    run = online_agents.harden(GAME, given)
    assert run.proved and run.grade.exact and run.grade.score == 2 and run.curve[0][1] > 0 == run.curve[-1][1]
    assert (
        og.worst_case(GAME, as_learner(run.module, GAME)).score
        == 2
        < og.worst_case(GAME, as_learner(given, GAME)).score
    )
    with pytest.raises(og.InputError, match="trained on"):
        og.play(GAME.replace(horizon=9), run.learner, "random")


def test_a_conservative_proof_holds_at_any_horizon():
    game = og.ClassificationGame("intervals:4", 4)
    run = online_agents.harden(game, network(game), conservative=True)
    assert run.proved and "every horizon" in str(run.grade)
    assert og.mistake_bound(game, run.learner).score == og.worst_case(game.replace(horizon=40), run.learner).score == 3


def test_ctrl_c_keeps_the_best_so_far_and_proves_nothing(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(SafePredictions, "advance", interrupt)
    run = online_agents.harden(GAME, network())
    assert run.grade.interrupted and not run.proved and run.grade.lower > 2


def test_a_network_that_cannot_learn_is_not_called_optimal():
    run = online_agents.harden(GAME, nn.Sequential(nn.AdaptiveAvgPool1d(1), nn.Linear(1, 1)), seconds=2)
    assert not run.proved and run.grade.lower == og.play(GAME, run.learner, run.grade.transcript).score > 2


@pytest.mark.slow
def test_with_experts_it_comes_near_the_value():
    game = og.ExpertsGame(2, 4, losses="binary")
    run = online_agents.harden(game, network(game), seconds=20)
    assert not run.proved and 0.75 <= og.worst_case(game, as_learner(run.module, game)).score < 0.8
    assert run.grade.exact and run.grade.score < 0.8


@pytest.mark.parametrize(
    ("game", "module", "options", "reason"),
    [
        (GAME, nn.Linear(23, 2), {}, "logit of label 1"),
        (GAME, nn.Linear(3, 1), {}, r"shape \(batch, 23\)"),
        (GAME, nn.Linear(23, 1), {"seconds": None}, "limit in seconds"),
        (GAME, nn.ReLU(), {}, "parameters"),
        (GAME.replace(horizon=2), nn.Linear(11, 1), {"conservative": True}, "horizon above"),
        (GAME.replace(noise=1), nn.Linear(23, 1), {}, "without noise"),
        (og.ExpertsGame(2, 4, "pure"), nn.Linear(14, 2), {}, "mixed or sampled"),
    ],
)
def test_refusals(game, module, options, reason):
    with pytest.raises(og.InputError, match=reason):
        online_agents.harden(game, module, **options)


class Applying(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, values):
        return self.function(values)


@pytest.mark.parametrize("game", [GAME, og.ExpertsGame(2, 4, losses="binary")])
def test_a_module_that_mixes_the_rows_of_a_batch_is_refused(game):
    module = nn.Sequential(network(game), Applying(lambda logits: logits.cumsum(dim=0)))
    with pytest.raises(og.InputError, match="batch_first"):
        online_agents.harden(game, module, seconds=5)


@pytest.mark.parametrize("observation", ["basic", "history"])
def test_lazy_layers_batch_norm_dropout_and_squeeze(observation):
    layers = nn.LazyLinear(32), nn.BatchNorm1d(32), nn.ReLU(), nn.Dropout(0.1), nn.Linear(32, 1)
    run = online_agents.harden(GAME, nn.Sequential(*layers, Applying(torch.squeeze)), observation, conservative=True)
    assert run.proved and og.worst_case(GAME.replace(horizon=20), run.learner).score == 2


def test_batch_norm_with_a_single_example():
    game = og.ClassificationGame(og.hypothesis_class([[1]]), 1)
    module = nn.Sequential(nn.LazyLinear(4), nn.BatchNorm1d(4), nn.Linear(4, 1))
    nn.init.constant_(module[2].bias, -2)
    run = online_agents.harden(game, module, seconds=20)
    assert run.proved and run.grade.score == 0 < run.curve[0][1]
