"""Models are played as they were trained, or refused with advice."""

import copy
import functools
import pickle

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from pytest import approx
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import DQN, PPO, SAC
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import SubprocVecEnv, VecCheckNan, VecFrameStack, VecMonitor, VecNormalize

import online_games as og
from learner_rules import worst_over_histories
from online_agents import ExpertPolicy, PointPolicy, baseline_policy, compare, make_vec_env, networks
from online_agents.agent import Agent
from online_agents.networks.policies import NETWORKS
from online_games.core.spaces.encoding import Encoding
from online_games.core.spaces.layout import Layout, layout_of
from online_games.core.spaces.observations import observers_of

LEARNER, ADVERSARY = "OnlineGames/ExpertsLearner-v0", "OnlineGames/ExpertsAdversary-v0"
LABELLER, CLASSIFIER = "OnlineGames/ClassificationAdversary-v0", "OnlineGames/ClassificationLearner-v0"
GAME = og.ExpertsGame(2, 4, losses="binary")
SMALL = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "seed": 0}


def native(**settings):
    return make_vec_env(LEARNER, 2, 0, **GAME.settings() | settings)


def single():
    return gymnasium.make(LEARNER, **GAME.settings())


def lively(env, algorithm=PPO):
    """A model whose actions depend strongly on its inputs."""
    if algorithm in (DQN, SAC):
        return algorithm("MlpPolicy", env, buffer_size=100, seed=0, policy_kwargs={"net_arch": [8]}).learn(16)
    model = algorithm("MlpLstmPolicy" if algorithm is RecurrentPPO else "MlpPolicy", env, **SMALL).learn(16)
    torch.nn.init.normal_(model.policy.action_net.weight, std=0.3)
    return model


def regret(player, game=GAME):
    return og.play(game, player, og.replay(np.array([[1, 0], [0, 1], [0, 1], [1, 0]]))).score


def regret_in_its_env(model):
    env = model.get_env()
    model.get_vec_normalize_env().training = False
    env.env_method("set_opponent", og.replay(np.array([[1, 0], [0, 1], [0, 1], [1, 0]])))
    return -evaluate_policy(model, env, 1)[0]


@pytest.mark.parametrize("algorithm", [PPO, RecurrentPPO, SAC])
@pytest.mark.parametrize("options", [{}, {"clip_obs": 0.5}, {"norm_obs": False}], ids=str)
def test_a_live_model_scores_as_in_its_own_env(algorithm, options):
    model = lively(VecCheckNan(VecNormalize(VecMonitor(native()), **options)), algorithm)
    truth = regret_in_its_env(model)
    for player in (model, model.predict, functools.partial(model.predict, deterministic=True)):
        assert regret(player) == approx(truth, abs=1e-5)


@pytest.mark.parametrize(("algorithm", "mode"), [(PPO, "mixed"), (SAC, "mixed"), (DQN, "pure")])
def test_a_loaded_model_must_bring_its_statistics(algorithm, mode, tmp_path):
    game, zipped, stats = GAME.replace(mode=mode), tmp_path / "model.zip", tmp_path / "stats.pkl"
    model = lively(VecNormalize(native(mode=mode)), algorithm)
    model.save(zipped)
    model.get_vec_normalize_env().save(stats)
    for env in (None, VecNormalize(native(mode=mode))):
        with pytest.raises(og.InputError, match=r"VecNormalize\.load"):
            regret(algorithm.load(zipped, env), game)
    assert regret(algorithm.load(zipped, VecNormalize.load(stats, native(mode=mode))), game) == regret(model, game)
    for env in (native(mode=mode), VecNormalize(native(mode=mode), norm_obs=False)):
        (model := lively(env, algorithm)).save(zipped)
        assert regret(algorithm.load(zipped), game) == regret(model, game)


def test_what_cannot_be_known_is_not_graded_as_exact_until_the_user_says(tmp_path):
    class Halved(gymnasium.Wrapper):
        def step(self, action):
            return super().step(action / 2)

    (model := lively(VecNormalize(native()))).save(tmp_path / "ppo.zip")
    lively(VecNormalize(native()), SAC).save(tmp_path / "sac.zip")
    for player, message in [
        (model.policy, "bare policy"),
        (PPO.load(tmp_path / "ppo.zip", native()), "was trained under VecNormalize"),
        (SAC.load(tmp_path / "sac.zip", native()), "may have been trained under VecNormalize"),
        (lively(Halved(single())), "Halved"),
    ]:
        with pytest.warns(UserWarning, match=message):
            grades = [og.worst_case(GAME, player), og.attack(GAME, player)]
            row = compare(GAME, [player], ["cover"], episodes=2).to_dict()["players"][0]
        assert all(not grade.exact and grade.upper == 4 and message in str(grade) for grade in grades)
        assert row["worst_case"] is None and not row["worst_case_exact"]
        player.reads_raw_observations = True
        assert og.worst_case(GAME, player).exact


def test_a_users_masks_hold_in_play_and_in_the_search():
    def by_parity(env):
        seat = env.unwrapped.seat
        return np.arange(2) == (seat.state.round + seat.pending[0]) % 2

    game = og.ClassificationGame("thresholds:3", 4)
    env = ActionMasker(gymnasium.make(CLASSIFIER, **game.settings()), by_parity)
    model = MaskablePPO("MlpPolicy", env, **SMALL)
    played = og.play(game, model, "contrarian")
    assert played.predictions.tolist() == ((np.arange(4) + played.instances) % 2).tolist()
    truth = worst_over_histories(game, lambda history, point: (len(history) + point) % 2)
    assert og.worst_case(game, model).score == truth
    with pytest.raises(og.InputError, match="action masks belong"):
        og.play(game.replace(horizon=5), model, "contrarian")


@pytest.mark.parametrize("argmax", [lambda outputs: outputs.argmax(1), lambda outputs: outputs.numpy().argmax(1)])
def test_a_tie_goes_as_it_does_for_one_row(argmax):
    def halving_unless_rounded(seen):
        share = torch.tensor(seen[:, -4])
        return argmax(torch.stack([1 - share, share + 1e-7 * (len(seen) > 1)], dim=1))

    game = og.ClassificationGame("intervals:5")
    found = og.worst_case(game, halving_unless_rounded)
    assert (found.score, found.exact) == (4, True)  # with ties to 1 it would be 3


@pytest.mark.parametrize("name", [name for name in NETWORKS if name not in ("experts", "potential", "softmax")])
def test_our_networks_answer_a_batch_as_they_answer_its_rows(name):
    """The networks that are left out give weights, and choose no action."""
    games = {"rows": og.OrderGame("blobs:12"), "arms": og.ExpertsGame(3, 8, losses="binary", feedback="bandit")}
    game, network = games.get(name, og.ClassificationGame("unions:6")), NETWORKS[name]
    seats = [
        Encoding(game, role, observer) for role in ("learner", "adversary") for observer in observers_of(game, role)
    ]
    seat = next(seat for seat in seats if network.reads(seat.layout))
    env = make_vec_env(f"OnlineGames/{seat.role.title()}-v0", 50, 0, observation=seat.observation, game=game)
    torch.manual_seed(0)
    agent = Agent(seat, name, PPO(network.policy, env, **SMALL).policy.state_dict())
    seen, _ = env.reset(), env.action_space.seed(0)
    for _ in range(3):
        assert agent.predict(seen)[0].tolist() == [agent.predict(row)[0].tolist() for row in seen]
        seen = env.step(np.array([env.action_space.sample() for _ in seen]))[0]
    exact_ties = Agent(seat, name, {key: 0 * weights for key, weights in agent.weights.items()})
    assert exact_ties.predict(seen)[0].tolist() == [exact_ties.predict(row)[0].tolist() for row in seen]


@pytest.mark.parametrize(
    "make_env",
    [
        lambda: VecFrameStack(native(), 2),
        lambda: wrappers.NormalizeObservation(single()),
        lambda: wrappers.TransformObservation(single(), lambda seen: 2 * seen - 1, single().observation_space),
        lambda: wrappers.RescaleAction(single(), np.float32(0), np.float32(1)),
    ],
)
def test_other_wrappers_are_refused_live_and_loaded(make_env, tmp_path):
    (model := lively(make_env())).save(tmp_path / "model.zip")
    for player in (model, PPO.load(tmp_path / "model.zip")):
        with pytest.raises(og.InputError, match="pass a function"):
            regret(player)


def test_an_opponent_is_frozen_with_its_class_and_its_statistics():
    class Mirrored(PPO):
        def predict(self, *arguments, **options):
            actions, state = super().predict(*arguments, **options)
            return actions[..., ::-1], state

    model = lively(VecNormalize(native()), Mirrored)
    env = gymnasium.make(ADVERSARY, opponent=model, **GAME.settings()).unwrapped

    def total(env):
        env.reset()
        return sum(env.step(losses)[1] for losses in np.array([[1, 0], [0, 1], [0, 1], [1, 0]]))

    before = regret(model)
    model.learn(64)
    assert total(env) == total(copy.deepcopy(env)) == approx(before)
    assert regret(model) != approx(before)


def test_an_env_with_a_frozen_opponent_can_be_pickled():
    model = PPO("MlpPolicy", VecNormalize(native()), learning_rate=lambda left: left / 100, **SMALL).learn(16)
    env = make_vec_env(ADVERSARY, 1, opponent=model, **GAME.settings())
    assert (pickle.loads(pickle.dumps(env.seat)).reset(np.random.default_rng()) == env.reset()).all()


@pytest.mark.slow
def test_a_model_can_be_graded_after_its_workers_are_closed():
    make = functools.partial(gymnasium.make, f"online_games:{LEARNER}", **GAME.settings())
    model = lively(VecNormalize(SubprocVecEnv([make], "spawn")))
    before = regret(model)
    model.env.close()
    assert regret(model) == before


def forwarders(model):
    class Keywords:
        def predict(self, seen, **kw):
            return model.predict(seen, **kw)

    class Positions:
        def predict(self, *arguments):
            return model.predict(*arguments)

    class PositionalOnly:
        def predict(self, seen, state, deterministic, /):
            return model.predict(seen, state, deterministic=deterministic)

    class OddNames:
        def predict(self, x, hidden=None, dones=None, greedy=False):
            return model.predict(x, hidden, dones, greedy)

    class Decided:
        def predict(self, seen, **kw):
            return model.predict(seen, deterministic=True, **kw)

    return [Keywords(), Positions(), PositionalOnly(), OddNames(), Decided()]


@pytest.mark.parametrize(("algorithm", "mode"), [(PPO, "pure"), (RecurrentPPO, "mixed")])
def test_any_signature_gets_what_it_can_take(algorithm, mode):
    game, model = GAME.replace(mode=mode), lively(native(mode=mode), algorithm)
    assert [og.worst_case(game, player).score for player in forwarders(model)] == [og.worst_case(game, model).score] * 5


def test_masks_pass_through_variable_keywords():
    model = MaskablePPO("MlpPolicy", make_vec_env(LABELLER, 2), **SMALL)
    with torch.no_grad():  # it wants only to confirm at point 0, which is masked once that is settled
        model.policy.action_net.bias[0] = 100
    assert og.play(og.ClassificationGame(), "soa", forwarders(model)[0]).instances[1:].any()


def weights_for(seen):
    return np.stack([seen[:, 1], 1 - seen[:, 1]], axis=1)


def test_actions_may_come_in_any_plain_form():
    class ActionsOnly:
        def predict(self, seen):
            return weights_for(seen)

    players = [
        ActionsOnly(),
        lambda seen: (weights_for(seen), None),
        lambda seen: tuple(weights_for(seen)),
        lambda seen: torch.tensor(weights_for(seen), requires_grad=True),
    ]
    assert [og.worst_case(GAME, player).score for player in players] == [og.worst_case(GAME, weights_for).score] * 4


@pytest.mark.parametrize(
    ("pack", "unpack"),
    [
        (lambda total: total, lambda state: state),
        (lambda total: np.stack([total, total], axis=1), lambda state: state[:, 0]),
        (lambda total: [total[None, :, None]], lambda state: state[0][0, :, 0]),
        (lambda total: torch.tensor(total[None]), lambda state: state.numpy()[0]),
    ],
)
def test_a_state_may_have_its_batch_on_any_axis(pack, unpack):
    class Summing:
        def predict(self, seen, state=None):
            total = seen[:, 1] + (0 if state is None else unpack(state))
            return np.stack([total, 1 - total], axis=1), pack(total)

    sequences = (np.arange(256)[:, None] >> np.arange(8) & 1).reshape(256, 4, 2)
    totals = np.cumsum(sequences, axis=1)
    before = totals - sequences
    first = np.cumsum(before[:, :, 1] - before.min(axis=2), axis=1).clip(max=4) / 4
    paid = (first * sequences[:, :, 0] + (1 - first) * sequences[:, :, 1]).sum(axis=1)
    assert og.worst_case(GAME, Summing()).score == approx((paid - totals[:, -1].min(axis=1)).max())


def test_what_cannot_be_played_says_what_to_do():
    class Needy:
        def predict(self, seen, temperature): ...

    class Nested:
        def predict(self, seen, state=None):
            return weights_for(seen), {"hidden": seen}

    for player, advice in [
        (torch.nn.Linear(4, 2), "pass a function"),
        (lambda seen: (weights_for(seen), seen), "return the actions alone"),
        (Needy(), "temperature"),
        (Nested(), "flat tuple"),
    ]:
        with pytest.raises(og.InputError, match=advice):
            regret(player)


def test_a_baseline_plays_the_same_under_normalisation_or_refuses():
    env = VecNormalize(VecNormalize(VecMonitor(native(opponent="cover")), clip_obs=0.1))
    assert -evaluate_policy(baseline_policy("mwu", env), env, 4)[0] == approx(og.play(GAME, "mwu", "cover").score, 1e-5)
    stacked, scaled = VecFrameStack(native(), 2), wrappers.NormalizeObservation(single())
    with pytest.raises(og.InputError, match="has not been reset"):
        baseline_policy("mwu", native()).predict(env.reset())
    for made_for, seen in [(env.venv, env.reset()), (stacked, stacked.reset()), (scaled, scaled.reset()[0])]:
        with pytest.raises(og.InputError, match=r"[Rr]emove any"):
            baseline_policy("mwu", made_for).predict(seen)
    with pytest.raises(og.InputError, match="action wrapper"):
        baseline_policy("mwu", wrappers.RescaleAction(single(), np.float32(0), np.float32(1)))


@pytest.mark.parametrize(
    ("policy", "make_env", "options", "advice"),
    [
        (ExpertPolicy, lambda: VecNormalize(native()), {}, "norm_obs=False"),
        (PointPolicy, lambda: VecNormalize(make_vec_env(LABELLER, 2)), {}, "norm_obs=False"),
        (ExpertPolicy, native, {"use_sde": True}, "use_sde"),
        (PointPolicy, lambda: VecFrameStack(make_vec_env(CLASSIFIER, 2), 2), {}, "frame stack"),
        (PointPolicy, lambda: make_vec_env(CLASSIFIER, 2, hypotheses="thresholds:2", noise=1), {}, "does not fit"),
        (PointPolicy, lambda: native(n_experts=4, mode="pure"), {}, "does not fit"),
    ],
)
def test_our_networks_refuse_what_they_cannot_read(policy, make_env, options, advice):
    with pytest.raises(og.InputError, match=advice):
        PPO(policy, make_env(), **SMALL, **options).learn(16)


def test_a_layout_goes_wherever_its_space_goes():
    space = gymnasium.make(LABELLER, hypotheses="thresholds:3", observation="pairs").observation_space
    assert type(space) is gymnasium.spaces.Box and space == gymnasium.spaces.Box(0, 1, space.shape)
    for twin in (copy.deepcopy(space), pickle.loads(pickle.dumps(space))):
        assert layout_of(twin) == Layout("votes", "adversary", "pairs", 3)


def test_a_model_of_another_layout_with_equal_spaces_is_refused():
    model = PPO("MlpPolicy", make_vec_env(CLASSIFIER, 2, hypotheses="thresholds:2"), **SMALL)
    with pytest.raises(og.InputError, match="it reads the learner's 'basic' observation of votes"):
        og.worst_case(og.ClassificationGame("real-thresholds", 3), model)


@pytest.mark.parametrize("observation", ["basic", "pairs"])
@pytest.mark.parametrize("policy", ["MlpPolicy", PointPolicy])
def test_adversaries_saved_without_a_layout_load_and_play(policy, observation, tmp_path):
    game = og.ClassificationGame("intervals:4")
    model = PPO(policy, make_vec_env(LABELLER, 2, observation=observation, **game.settings()), **SMALL)
    played = og.play(game, "soa", model)
    del model.observation_space.layout  # as the first release saved it
    model.policy_class = networks.PointPolicy if policy is PointPolicy else model.policy_class
    model.save(tmp_path / "model.zip")
    assert (og.play(game, "soa", PPO.load(tmp_path / "model.zip")).instances == played.instances).all()
