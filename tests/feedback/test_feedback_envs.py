"""What each seat is told under partial and late feedback, in every API."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test
from river import linear_model
from stable_baselines3.common.evaluation import evaluate_policy

import naive_feedback as naive
import online_agents
import online_games as og

BANDIT = og.ExpertsGame(3, 6, feedback="bandit")
ONE_SIDED = og.ClassificationGame("intervals:4", 6, noise="any", feedback="one-sided")
GAMES = [
    BANDIT,
    BANDIT.replace(delay=2, oblivious=True, losses="binary"),
    og.ExpertsGame(3, 6, delay=2),
    og.ExpertsGame(3, 6, "sampled", switches=1, delay=9),
    ONE_SIDED,
    ONE_SIDED.replace(noise=0, mode="sampled", oblivious=True, delay=1),
    og.ClassificationGame("thresholds:4", 6, noise=1, delay=2),
    og.OrderGame("blobs:6", delay=2),
    naive.Signalled(0, 6, "sampled"),
    naive.Tabled(1, 6, "pure", delay=1),
]
every_game = pytest.mark.parametrize("game", GAMES, ids=str)


def env_of(game, role, **options):
    return gymnasium.make(f"OnlineGames/{role}-v0", game=game, **options).unwrapped


def episode(env, actions):
    """All that the env gives before its last step; and the return and the last `info`."""
    given, total = [(env.reset(seed=0), env.render())], 0
    for action in actions:
        given.append((env.step(action), env.render()))
        total += given[-1][0][1]
    return given[:-1], total, given[-1][0][4]


def hidden_pairs():
    """A game, the learner's actions, and two sequences that differ only in what it is not told before the end."""
    rng = np.random.default_rng(0)
    arms, losses, labels = rng.integers(3, size=6), rng.random((2, 6, 3)), rng.integers(2, size=6)
    pulls, points, said = np.eye(3, dtype=np.float32)[arms], rng.integers(4, size=6), np.array([1, 0, 0, 1, 0, 1])
    unpulled, late = np.where(pulls, losses[0], losses[1]), np.concatenate([losses[0, :3], losses[1, 3:]])
    yield BANDIT, pulls, og.fixed_sequence(losses[0]), og.fixed_sequence(unpulled)
    yield GAMES[2], pulls, og.fixed_sequence(losses[0]), og.fixed_sequence(late)
    first = og.fixed_sequence(labels, instances=points)
    yield ONE_SIDED, said, first, og.fixed_sequence(labels ^ (said == 0), instances=points)
    delayed = ONE_SIDED.replace(feedback="full", delay=2)
    yield delayed, said, first, og.fixed_sequence(labels ^ (np.arange(6) >= 3), instances=points)
    own = naive.Signalled(0, 6, "pure")
    own.forbidden[:], own.signals[:, 0] = 2, 0
    asked = points % 2
    yield (
        own,
        said,
        og.fixed_sequence(labels, instances=asked),
        og.fixed_sequence(labels ^ (said == 0), instances=asked),
    )


@pytest.mark.parametrize("observation", ["basic", "sequence"])
@pytest.mark.parametrize("case", list(hidden_pairs()), ids=lambda case: str(case[0]))
def test_hidden_outcomes_change_nothing_until_the_last_step(case, observation):
    game, actions, *sequences = case
    mode = "rgb_array" if game is BANDIT and observation == "basic" else "ansi"
    envs = [env_of(game, "Learner", opponent=each, observation=observation, render_mode=mode) for each in sequences]
    (first, total, info), (second, other_total, other_info) = (episode(env, actions) for env in envs)
    np.testing.assert_equal(first, second)
    assert total != other_total and (total, other_total) == pytest.approx((-info["score"], -other_info["score"]))
    assert info["score"] == pytest.approx(
        og.play(game, lambda seen: actions[[round(6 - 6 * seen[0, -2])]], sequences[0]).score
    )
    assert len({step[0][0].tobytes()[:-8] for step in first}) > 1


@every_game
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_api_accepts_both_seats(game):
    for role in ("Learner", "Adversary"):
        check_env(env_of(game, role), skip_render_check=True)
        envs = gymnasium.make_vec(f"OnlineGames/{role}-v0", 3, game=game)
        envs.reset(seed=0)
        steps = [envs.step(envs.action_space.sample()) for _ in range(game.horizon)]
        assert abs(sum(step[1] for step in steps)) == pytest.approx(abs(steps[-1][4]["score"]))
    api_test(og.envs.aec_env(game), num_cycles=10)


@every_game
def test_every_baseline_plays_is_stored_and_is_drawn(game, tmp_path):
    for name in game.baselines("learner") or ["constant"]:
        for adversary in game.baselines("adversary") or ["random"]:
            played = og.play(game, name, adversary)
    played.save(tmp_path / "game.json")
    assert og.Transcript.load(tmp_path / "game.json") == played
    assert og.draw(played).axes


@pytest.mark.parametrize(("game", "learner"), [(GAMES[2], "mwu"), (GAMES[6], "binomial-weights"), (BANDIT, "ucb1")])
def test_a_baseline_scores_in_the_env_as_in_play(game, learner):
    played = og.play(game, learner, list(game.baselines("adversary"))[1])
    env = online_agents.make_vec_env("OnlineGames/Learner-v0", 2, 0, game=game, opponent=played)
    assert evaluate_policy(online_agents.baseline_policy(learner, env), env, 2)[0] == pytest.approx(
        -played.score, abs=1e-5
    )


def test_a_list_of_classes_hides_labels_too():
    settings = {"classes": ["thresholds:3", "intervals:4"], "horizon": 5, "feedback": "one-sided"}
    envs = gymnasium.make_vec("OnlineGames/ClassificationLearner-v0", 4, **settings)
    envs.reset(seed=0)
    _, rewards, _, _, info = envs.step(np.zeros(4, int))
    assert not rewards.any() and "label" not in info and (info["signal"] == -1).all()


def test_a_bandit_adversary_sees_nothing_of_the_round_and_an_oblivious_one_nothing_at_all():
    peeking = og.simple_adversary(lambda position: position.weights)
    assert (og.play(BANDIT, "thompson", peeking).losses == 1 / 3).all()
    for game, rounds_alike in ((BANDIT, 1), (BANDIT.replace(oblivious=True), 7)):
        seen = []
        for arm in (0, 1):
            env = env_of(game, "Adversary", opponent=og.simple_learner(lambda position, arm=arm: arm))
            seen.append([env.reset(seed=0)[0], *(env.step(np.array([1, 0, 0.5], np.float32))[0] for _ in range(6))])
        assert (np.array(seen[0]) == seen[1]).all(axis=1).sum() == rounds_alike


def test_the_bandit_adversary_moves_first_in_pettingzoo():
    env = og.envs.aec_env(BANDIT)
    env.reset(seed=0)
    assert env.agent_selection == "adversary_0"
    env.step(np.array([1, 0, 0.5], np.float32))
    env.step(np.array([0, 0, 1], np.float32))
    assert env.rewards == {"learner_0": -0.5, "adversary_0": 0.5} and "losses" not in env.infos["learner_0"]


def test_a_model_learns_each_label_when_a_plain_loop_would():
    data = og.labelled_data("blobs:30")
    model, mistakes = linear_model.Perceptron(), 0
    rows = list(zip(data.rows, (data.labels == 1).tolist(), strict=True))
    for round, (x, y) in enumerate(rows):
        mistakes += model.predict_one(x) != y
        if round >= 4:
            model.learn_one(*rows[round - 4])
    assert og.play(og.OrderGame(data, delay=4), linear_model.Perceptron(), "file-order").score == mistakes


def test_a_one_sided_model_is_taught_only_after_predicting_1():
    model = og.stateful_learner([], lambda taught, x: x[1] or len(taught) > 1, lambda taught, x, y: taught.append(y))
    sequence = og.fixed_sequence([1] * 6, instances=[0, 0, 1, 0, 1, 0])
    game = ONE_SIDED.replace(hypotheses=og.hypothesis_class(np.eye(2, dtype=int)))
    assert og.play(game, model, sequence).predictions.tolist() == [0, 0, 1, 0, 1, 1]


@pytest.mark.parametrize(
    "read",
    [lambda rows: rows[0], lambda rows: rows[:, 0], np.asarray, lambda rows: rows + 1, lambda rows: rows.sum(), list],
)
def test_a_learner_that_reads_a_hidden_position_is_refused(read):
    class Peeking(og.Learner):
        def act(self, game, state, instances, memory, rng):
            read(state.position)
            return np.zeros(len(state.position), int), memory

    for learner in (Peeking(), og.simple_learner(lambda position: position.array[0] % 2)):
        with pytest.raises(og.InputError, match="reads the position"):
            og.play(naive.Signalled(0, 3, "pure"), learner, "random")


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: og.ExpertsGame(mode="mixed", feedback="bandit"), "depends on its action"),
        (lambda: og.ExpertsGame(mode="pure", feedback="bandit"), "shows the adversary the arm"),
        (lambda: og.ExpertsGame(feedback="one-sided"), "bandit"),
        (lambda: og.ExpertsGame(oblivious=True), "gains nothing by adapting"),
        (lambda: og.ExpertsGame(delay=-1), "whole number"),
        (lambda: og.ClassificationGame("real-thresholds", 5, delay=1), "finite class"),
        (lambda: og.play(naive.Signalled(0, 3, "mixed"), "constant", "random"), "depends on its action"),
        (lambda: og.play(BANDIT, "mwu", "comb"), "needs full feedback"),
        (lambda: og.play(GAMES[2], "minimax", "comb"), "without delay"),
        (lambda: og.play(og.ExpertsGame(), "exp3", "comb"), 'feedback="bandit"'),
        (lambda: og.attack(GAMES[6], og.conservative("perceptron")), "each mistake at once"),
        (lambda: og.attack(BANDIT, "exp3", versus="ucb1"), "its own draws"),
        (lambda: og.shrink(BANDIT, "exp3", og.play(BANDIT, "exp3", "comb")), "mean over the learner's draws"),
        (lambda: env_of(GAMES[5], "Adversary", observation="opponent"), "may not see"),
        (lambda: online_agents.train(BANDIT.replace(horizon=50), "learner"), "too large"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_reason(make, reason):
    with pytest.raises(og.InputError, match=reason):
        make()
