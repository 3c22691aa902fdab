"""Draws docs/img/exp3-adversary.png from the directory of an adversary that was trained against Exp3 on two arms."""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import online_agents
import online_games as og
from online_games.display.style import BLUE, GREY, RED, save_figure, styled

GAMES = 200


def paint(axes, played, title):
    rounds = np.arange(len(played))
    told = np.zeros_like(played.losses)
    told[rounds, played.draws] = (played.losses / played.weights)[rounds, played.draws]
    first = int(played.losses[:20].sum(axis=0).argmax())  # the arm that is punished first
    order = [first, 1 - first]
    above, middle, below = axes
    above.imshow(played.losses[:, order].T, cmap="Greys", vmin=0, vmax=1.4, aspect="auto", interpolation="nearest")
    above.set(title=f"{title}: regret {played.score:g}", yticks=[0, 1], yticklabels=["A loses", "B loses"])
    for table, label, colour in ((played.losses, "the truth", GREY), (told, "Exp3's estimate", RED)):
        middle.plot((table[:, order] @ [1, -1]).cumsum(), color=colour, label=label)
    middle.set(ylabel="A's loss less B's")
    below.plot(played.weights[:, first], color=BLUE)
    below.set(ylabel="chance of A", xlabel="round", ylim=(0, 1))


agent = online_agents.load_agent(sys.argv[1])
games = sorted((og.play(agent.game, "exp3", agent, seed) for seed in range(GAMES)), key=lambda played: played.score)
with styled():
    figure = Figure((8.4, 4.6), layout="constrained")
    panels = figure.subplots(3, 2, sharex=True, sharey="row", height_ratios=(1, 4, 2))
    paint(panels[:, 0], games[GAMES // 4], "a game at the lower quartile")
    paint(panels[:, 1], games[GAMES * 9 // 10], "a game at the highest tenth")
    panels[1, 0].legend()
save_figure(figure, Path(__file__).parent.parent / "docs" / "img" / "exp3-adversary.png")
