"""Redraws the pictures in docs/img."""

from pathlib import Path

import gymnasium
from matplotlib.figure import Figure
from matplotlib.image import imsave

import online_agents
import online_games as og
from online_games.display.style import save_figure, styled

IMAGES = Path(__file__).parent.parent / "docs" / "img"
SCENES = {
    "ClassificationAdversary": ("greedy", 3, {}),
    "ExpertsLearner": ("mwu", 16, {"opponent": "bernoulli"}),
}

for name, (player, rounds, arguments) in SCENES.items():
    env = gymnasium.make(f"OnlineGames/{name}-v0", render_mode="rgb_array", **arguments)
    policy, (observation, _) = online_agents.baseline_policy(player, env), env.reset(seed=0)
    for _ in range(rounds):
        observation, *_ = env.step(policy.predict(observation)[0])
    imsave(IMAGES / f"{name}.png", env.render())

og.draw(og.attack(og.ClassificationGame("conjunctions:6", 400), "perceptron").transcript, IMAGES / "witness.png")
og.draw(og.shattered_tree("intervals:6"), IMAGES / "tree.png", "intervals:6")
og.draw(og.attack(og.OrderGame("blobs:200"), "perceptron", 500_000).transcript, IMAGES / "order.png")
grown = og.growth(
    lambda n: og.ClassificationGame(f"conjunctions:{n}", 400), "perceptron", range(1, 7), lambda n: 4 * n * n
)
grown.plot(IMAGES / "growth.png")

experts = {"trained learner": "trained:experts-learner", "tuned mwu": "mwu:learning_rate=tuned", "mwu": "mwu"}
panels = {
    og.ClassificationGame("intervals:11"): {"trained learner": "trained:intervals-learner", "soa": "soa"}
    | {"halving": "halving", "consistent": "consistent"},
    og.ExpertsGame(3, 20): experts | {"regret-matching": "regret-matching"},
}
with styled():
    figure = Figure((10, 2.9), layout="constrained")
    for axes, (game, learners) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        online_agents.compare(game, learners, []).plot(kind="grades", ax=axes)
save_figure(figure, IMAGES / "learners.png")
