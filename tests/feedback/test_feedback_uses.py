"""Partial and late feedback together with the other features: limits, callbacks, reports and own games."""

import io

import gymnasium
import pytest
from stable_baselines3 import PPO

import naive_feedback as naive
import online_agents
import online_games as og

BANDIT = og.ExpertsGame(2, 4, losses="binary", feedback="bandit")
SMALL = "--experts 2 --horizon 4 --losses binary --feedback bandit"
BUDGET = 200_000


def gradings(game):
    callback = online_agents.GradeCallback(game, budget=BUDGET)
    env = online_agents.make_vec_env("OnlineGames/Learner-v0", 2, 0, game=game)
    model = PPO("MlpPolicy", env, n_steps=8, batch_size=16, n_epochs=1, seed=0).learn(16, callback=callback)
    return model, callback.history


@pytest.mark.slow
def test_the_callback_logs_a_mean_and_never_one_game():
    model, history = gradings(BANDIT)
    assert history[-1].score == history[-1].upper == pytest.approx(og.worst_case(BANDIT, model).score)
    assert "adaptive" in history[-1].method
    large = gradings(BANDIT.replace(horizon=30, oblivious=True))[1][-1]
    assert large.score > 10 and not large.exact and "estimate" in large.method and "oblivious" in large.method


def test_growth_does_not_take_the_best_loss_from_one_game():
    with pytest.raises(og.InputError, match="depends on the draws"):
        og.growth(BANDIT, "exp3", [4], lambda rounds, best: 1 + best, budget=BUDGET)
    assert og.growth(BANDIT.replace(oblivious=True), "exp3", [4], lambda rounds, best: 1 + best, budget=BUDGET).grades


def test_a_limit_on_the_calls():
    game = BANDIT.replace(horizon=10)
    told = og.stateful_learner([0], lambda seen: int(sum(seen)) % 2, lambda seen, arm, loss: seen.append(loss))
    found = og.attack(game, told, BUDGET, max_calls=500)
    assert found.score >= 5 and found.calls <= 500
    even = og.stateful_learner([0], lambda model: [0.5, 0.5], lambda model, arm, loss: None)
    assert og.attack(game.replace(horizon=30), even, BUDGET, max_calls=500).score == 15
    for calls in (3, 20, 60):
        assert og.check(game, even, 4, budget=BUDGET, max_calls=calls).calls <= calls


def test_an_error_holds_a_game_with_the_same_feedback():
    def update(losses, arm, loss):
        losses[0] += loss + 0 // (2 - int(losses[0]))

    breaking = og.stateful_learner([0], lambda losses: 0, update)
    for search in (og.attack, lambda game, learner, budget: og.check(game, learner, 9, budget)):
        with pytest.raises(og.LearnerFailed) as failure:
            search(BANDIT, breaking, BUDGET)
        assert failure.value.transcript.game == BANDIT
    with pytest.raises(og.BudgetExceeded) as exceeded:
        og.worst_case(game := BANDIT.replace(horizon=40), "ucb1", budget=1000)
    assert exceeded.value.transcript.game == game


def test_the_index_of_the_opponent_is_told_only_at_the_end():
    tables = [og.fixed_sequence([losses] * 4) for losses in ([0, 1], [1, 0])]
    envs = gymnasium.make_vec("OnlineGames/Learner-v0", 8, game=BANDIT, opponent=tables)
    infos = [envs.reset(seed=0)[1], *(envs.step(envs.action_space.sample())[4] for _ in range(4))]
    assert [set(info["opponent_index"]) for info in infos] == [{-1}] * 4 + [{0, 1}]


def test_a_learner_of_an_own_game_may_name_its_action():
    game = naive.Signalled(0, 4, "sampled", delay=1)
    found = og.worst_case(game, og.simple_learner(lambda position: position.instance))
    assert found.score == pytest.approx(naive.worst_case(game, lambda heard, instance: instance))


def test_an_oblivious_adversary_has_no_pure_game():
    with pytest.raises(og.InputError, match="shows the adversary each action"):
        og.attack(naive.Signalled(0, 4, "pure", oblivious=True), "constant")


class Undelayed(naive.Tabled):
    def __init__(self):
        super().__init__(3, 4, "pure")


def test_a_delay_that_the_constructor_does_not_take(tmp_path):
    delayed = Undelayed().replace(delay=2)
    assert delayed != Undelayed() and og.minimax_value(delayed) == naive.pure_value(naive.Tabled(3, 4, "pure", 2))
    og.play(delayed, "constant", "random").save(tmp_path / "game.json")
    assert og.Transcript.load(tmp_path / "game.json").game == delayed


def test_an_adaptive_witness_needs_the_draws():
    with pytest.raises(og.InputError, match="adapts to the learner's draws"):
        og.play(BANDIT.replace(oblivious=True), "exp3", og.worst_case(BANDIT, "exp3").adversary)


def test_a_prompt_states_the_feedback():
    def prompts_of(game, reply):
        asked = []
        og.play(
            game,
            og.text_learner(lambda prompts: asked.extend(prompts) or [reply]),
            list(game.baselines("adversary"))[1],
        )
        return asked

    delayed = prompts_of(og.ExpertsGame(2, 3, delay=2), "0.5, 0.5")[-1]
    assert "after 2 more rounds" in delayed and "in round 3?" in delayed and "told nothing yet" in delayed
    one_sided = prompts_of(og.ClassificationGame("thresholds:3", 3, feedback="one-sided"), "0")[-1]
    assert "only when your prediction is 1" in one_sided and "had label" not in one_sided


def test_check_uses_a_guarantee_only_against_its_own_adversary(cli):
    game = BANDIT.replace(horizon=50)
    proved = og.check(game.replace(oblivious=True), "exp3", 12, budget=BUDGET)
    assert proved.status == "proved" and "in expectation" in str(proved) and proved.to_dict()["is_of_mean"]
    assert og.check(game, "exp3", 12, budget=BUDGET).status == "open"
    assert "To play it again" not in cli(f"check {SMALL} --learner exp3 --bound 1.2", 1)


def test_reports_say_that_a_game_is_only_a_sample(cli):
    compared = online_agents.compare(BANDIT, ["exp3"], [], budget=BUDGET)
    assert "This is one game" in str(compared) and "The best arm" in str(compared)
    assert "one game" in compared.plot(kind="rounds").axes[0].get_title()
    assert "This is one game" in cli(f"train learner {SMALL} --steps 100 --budget {BUDGET} --out run")


def test_an_oblivious_person_is_shown_no_running_score(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1 0\n" * 4))
    assert "so far" not in cli(f"play --as adversary {SMALL} --oblivious")
