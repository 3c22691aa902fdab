"""Games and scores that users write, against the naive search over every history."""

import functools
import itertools
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test
from pytest import approx
from stable_baselines3 import PPO

import online_games as og
from catalogue import ROOT, python
from multiclass import Staircase
from online_agents import GradeCallback, compare, load_agent, make_vec_env, train

SEEDS = range(8)


class Tables(og.Game):
    """A random machine, with forbidden instances, forbidden outcomes and fractional losses."""

    n_instances, n_actions, n_outcomes = 2, 3, 3

    def __init__(self, seed=0, horizon=3, mode="pure"):
        rng, self.horizon, self.mode = np.random.default_rng(seed), horizon, mode
        self.asks, self.gives = rng.random((4, 2)) < 0.6, rng.random((4, 2, 3)) < 0.6
        self.asks[:, 1] |= ~self.asks[:, 0]
        self.gives[..., 2] |= ~self.gives.any(axis=2)
        self.costs, self.next = rng.integers(5, size=(2, 3, 3)) / 4, rng.integers(4, size=(4, 2, 3))

    def first_position(self):
        return np.zeros(1, int)

    def legal_instances(self, positions):
        return self.asks[positions[:, 0]]

    def legal_outcomes(self, positions, instances):
        return self.gives[positions[:, 0], instances]

    def action_losses(self, instances, outcomes):
        return self.costs[instances, outcomes]

    def advance(self, positions, instances, outcomes):
        return self.next[positions[:, 0], instances, outcomes][:, None]

    def observe(self, positions):
        return positions / 3

    def histories(self, history=(), at=0):
        """Every legal game, as (position, instance, outcome) for each round."""
        if len(history) == self.horizon:
            yield history
            return
        for x, y in zip(*np.nonzero(self.gives[at] & self.asks[at, :, None]), strict=True):
            yield from self.histories((*history, (at, x, y)), self.next[at, x, y])


class LateLoss(og.Score):
    """Gains in the first round are paid back threefold in the last, so that no first part of a game proves anything."""

    def start(self, game, size):
        return (np.zeros(size),)

    def update(self, game, state, played, memory):
        loss = game.learner_loss(played)
        first = loss if state.round == 0 else memory[0]
        return 2 * loss - 3 * first * (state.round == game.horizon - 1) - 0.5, (first,)

    def bounds(self, game, rounds):
        return -3 - rounds / 2, 1.5 * rounds


def least_loss(losses, switches):
    paths = itertools.product(range(len(losses[0])), repeat=len(losses))
    allowed = (path for path in paths if np.count_nonzero(np.diff(path)) <= switches)
    return min(sum(row[i] for row, i in zip(losses, path, strict=True)) for path in allowed)


SCORES = [
    (og.Mistakes(), lambda own, losses: sum(own)),
    (og.Regret(), lambda own, losses: sum(own) - least_loss(losses, 0)),
    (og.Regret(1), lambda own, losses: sum(own) - least_loss(losses, 1)),
    (LateLoss(), lambda own, losses: 2 * sum(own) - 3 * own[0] - len(own) / 2),
]


@pytest.mark.parametrize(("points", "value", "plurality"), [(3, 2, 2), (4, 3, 3), (5, 3, 4), (8, 4, 4), (11, 5, 6)])
def test_the_staircases_known_values(points, value, plurality):
    game = Staircase(points)
    found = og.worst_case(game, "plurality")
    assert (og.minimax_value(game), found.score, found.exact) == (value, plurality, True)


@pytest.mark.parametrize(("score", "naive"), SCORES)
@pytest.mark.parametrize("seed", SEEDS)
def test_worst_cases_are_those_over_every_history(seed, score, naive):
    game = Tables(seed).with_score(score)
    learner = og.simple_learner(lambda position: (position.array[0] + position.instance) % 3)
    truth = max(
        naive([game.costs[x, y, (at + x) % 3] for at, x, y in history], [game.costs[x, y] for _, x, y in history])
        for history in game.histories()
    )
    found = og.worst_case(game, learner)
    assert found.exact and found.score == approx(truth) == og.play(game, learner, found.transcript).score
    for budget in (1, 3000):
        found = og.attack(game, learner, budget)
        assert found.lower - 1e-9 <= truth <= found.upper + 1e-9


@pytest.mark.parametrize(("score", "naive"), SCORES)
@pytest.mark.parametrize("learner", ["conservative:halving", "soa", "perceptron"])
def test_a_shortcut_is_skipped_for_a_score_that_it_does_not_fit(score, naive, learner):
    plain = og.ClassificationGame("thresholds:2", 3)
    table, scores = plain.hypotheses.table, []
    for row, points in itertools.product(table, itertools.product(range(2), repeat=3)):
        played = og.play(plain, learner, og.replay([[x, int(row[x])] for x in points], plain.hypotheses))
        scores.append(naive(played.rounds.gains, [table[:, x] != row[x] for x in points]))
    assert og.worst_case(plain.with_score(score), learner).score == approx(max(scores))


@pytest.mark.parametrize("game", [og.ExpertsGame(3, 9), og.ClassificationGame("intervals:4", 9, "sampled", "any")])
def test_the_compiled_regret_is_the_scores_own(game):
    played = og.play(game, "mwu", "mixture", 3)
    assert og.play(og.Game.with_score(game, og.Regret()), "mwu", "mixture", 3).scores == approx(played.scores)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_value_is_that_of_plain_minimax(seed):
    game = Tables(seed)

    @functools.cache
    def value(at, left):
        later = {(x, y): value(game.next[at, x, y], left - 1) if left > 1 else 0 for x in range(2) for y in range(3)}
        return max(
            min(max(game.costs[x, y, a] + later[x, y] for y in np.flatnonzero(game.gives[at, x])) for a in range(3))
            for x in np.flatnonzero(game.asks[at])
        )

    assert og.minimax_value(game) == approx(value(0, 3))
    assert og.minimax_value(game.replace(mode="sampled")) <= value(0, 3) + 1e-9


def test_the_mixed_value_of_two_experts_is_covers():
    class TwoExperts(Tables):
        n_instances, n_actions, n_outcomes, score = 1, 2, 2, og.Regret()
        legal_instances, legal_outcomes = og.Game.legal_instances, og.Game.legal_outcomes

        def action_losses(self, instances, outcomes):
            return np.eye(2)[outcomes]

    assert og.minimax_value(TwoExperts(horizon=10, mode="mixed")) == approx(1.230469, abs=1e-6)


@pytest.mark.parametrize("mode", ["pure", "mixed", "sampled"])
@pytest.mark.parametrize("seat", ["Learner", "Adversary"])
def test_both_seats_pass_the_checker_and_pay_the_score(seat, mode):
    game = Tables(1, 4, mode).with_score(LateLoss())
    env = gymnasium.make(f"OnlineGames/{seat}-v0", game=game, render_mode="rgb_array")
    check_env(env.unwrapped, skip_render_check=True)
    env.reset(seed=0)
    steps = [env.step(env.action_space.sample()) for _ in range(4)]
    own = [
        game.costs[info["instance"], info["outcome"]]
        @ (np.eye(3)[info["draw"]] if mode == "sampled" else info["weights"])
        for *_, info in steps
    ]
    assert sum(step[1] for step in steps) * (1 if seat == "Adversary" else -1) == approx(SCORES[3][1](own, None))
    assert pickle.loads(pickle.dumps(env)).render().shape[2] == 3


def test_every_kind_of_env_takes_the_game_or_its_name():
    vector = gymnasium.make_vec("OnlineGames/Adversary-v0", 3, game="Staircase", points=4, opponent="plurality")
    vector.reset(seed=0)
    masks = vector.step(np.array([0, 4, 11]))[4]["action_mask"]
    assert masks[0].tolist() == [1, 0, 0] + [1, 1, 0] * 3  # point 0 now has label 1
    assert make_vec_env("OnlineGames/Learner-v0", 2, game=Staircase()).reset().shape == (2, 22)
    with pytest.warns(UserWarning):
        api_test(og.envs.aec_env(Staircase()), 50)


@pytest.mark.parametrize("mode", ["pure", "sampled"])
def test_a_transcript_is_stored_with_its_game_and_its_score(mode, tmp_path):
    played = og.play(Tables(2, 5, mode).with_score(og.Regret(1)), "constant", "random")
    played.save(tmp_path / "game.json")
    og.draw(played, tmp_path / "game.png")
    assert og.Transcript.load(tmp_path / "game.json") == played and len(played.to_frame()) == 5
    (tmp_path / "other.json").write_text((tmp_path / "game.json").read_text().replace('"Tables"', '"os.system"'))
    with pytest.raises(og.InputError, match="Import the module"):
        og.Transcript.load(tmp_path / "other.json")


def test_learners_are_compared_in_a_users_game():
    players = compare(Staircase(5), episodes=2).to_dict()["players"]
    assert [(player["name"], player["worst_case"], player["distance"]) for player in players] == [
        ("plurality", 4, 1),
        ("constant", 8, 5),
    ]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"n_actions": None}, "n_actions"),
        ({"advance": og.Game.advance}, "must define `advance`"),
        ({"advance": lambda self, positions, *moves: positions + 0.5}, "its type"),
        ({"action_losses": lambda self, x, y: 2 + self.costs[x, y]}, "losses of"),
        ({"legal_outcomes": lambda self, positions, x: np.zeros((len(x), 3))}, "a True in every row"),
        ({"score": type("Boastful", (LateLoss,), {"bounds": lambda *_: (0, 0.1)})()}, "within its bounds"),
    ],
)
def test_a_slip_in_the_rules_is_named(members, message):
    with pytest.raises(og.InputError, match=message):
        og.attack(type("Slip", (Tables,), members)(), "constant")


@pytest.mark.slow
def test_the_example_trains_an_adversary(tmp_path):
    assert len((ROOT / "examples" / "multiclass.py").read_text().splitlines()) <= 100
    assert "PPO forces 4 mistakes" in python(ROOT / "examples" / "multiclass.py", cwd=tmp_path).stdout


@pytest.mark.parametrize("role", ["learner", "adversary"])
@pytest.mark.parametrize(
    "game",
    [
        Tables(1).with_score(LateLoss()),
        pytest.param(Staircase(3, 4, "sampled"), marks=pytest.mark.slow),
        pytest.param(og.ExpertsGame(2, 4).with_score(og.Regret(1)), marks=pytest.mark.slow),
        pytest.param(og.ClassificationGame("thresholds:3").with_score(LateLoss()), marks=pytest.mark.slow),
    ],
    ids=["tables", "staircase", "experts", "thresholds"],
)
def test_train_reports_the_users_own_score(game, role, tmp_path):
    train(game, role, steps=1, out=tmp_path, budget=200_000)
    run = train(game, role, steps=1000, out=tmp_path, budget=200_000, resume=True)
    agent, report = load_agent(tmp_path), run.to_dict()
    assert agent.game == game and report["command"] is None
    if role == "learner":
        assert run.transcript.score >= og.worst_case(game, agent).score - 1e-4
        assert run.transcript.score == approx(og.play(game.in_expectation(), agent, run.transcript).score, abs=1e-4)
    else:
        assert run.score == approx(og.play(game.in_expectation(), report["opponent"], agent).score)


def test_a_run_resumes_only_with_its_own_score(tmp_path):
    train(Tables().with_score(og.Regret()), "adversary", steps=1, out=tmp_path)
    with pytest.raises(og.InputError, match="cannot resume: its scoring"):
        train(Tables(), "adversary", out=tmp_path, resume=True)


def test_the_bounds_against_a_random_learner_are_the_scores_own():
    game, coin = Tables(1).with_score(LateLoss()), og.simple_learner(lambda position: position.rng.integers(3))
    report = train(game, "adversary", coin, steps=1).to_dict()
    assert (*report["score_bounds"], report["optimum_bounds"][1]) == (-4.5, 4.5, 4.5)


def test_the_callback_attacks_a_learner_in_a_users_game():
    game = Staircase(3, 4)
    model = PPO("MlpPolicy", make_vec_env("OnlineGames/Learner-v0", 2, game=game), n_steps=32, seed=0)
    model.learn(64, callback := GradeCallback(game, refresh_opponent=True))
    assert callback.history[-1].score == og.worst_case(game, model).score
