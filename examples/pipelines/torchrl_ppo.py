"""TorchRL PPO as the learner, on the native vector env."""

import gymnasium
import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import online_games as og

ENV_ID = "online_games:OnlineGames/ClassificationLearner-v0"

torch.set_num_threads(1)
torch.manual_seed(0)
games = gymnasium.make_vec(ENV_ID, 128, hypotheses="thresholds:7", autoreset_mode="SameStep")  # not the default mode
env = GymWrapper(games, categorical_action_encoding=True)
env.set_seed(0)

size = games.single_observation_space.shape[0]
network = MLP(size, 2, num_cells=[64, 64])
logits = TensorDictModule(network, ["observation"], ["logits"])
actor = ProbabilisticActor(logits, ["logits"], distribution_class=torch.distributions.Categorical, return_log_prob=True)
critic = ValueOperator(MLP(size, 1, num_cells=[64, 64]), ["observation"])
advantage, loss = GAE(gamma=1, lmbda=0.9, value_network=critic), ClipPPOLoss(actor, critic)
optimizer = torch.optim.Adam(loss.parameters(), 3e-3)

for batch in Collector(env, actor, frames_per_batch=1536, total_frames=40 * 1536):
    with torch.no_grad():
        advantage(batch)
    for _ in range(10):
        optimizer.zero_grad()
        loss(batch.reshape(-1)).select("loss_objective", "loss_critic", "loss_entropy").sum(reduce=True).backward()
        optimizer.step()

game = og.ClassificationGame("thresholds:7")
worst = og.worst_case(game, lambda observations: network(torch.as_tensor(observations)).argmax(-1).numpy())
print(f"worst case {worst.score:g}, optimum {og.minimax_value(game):g}")
