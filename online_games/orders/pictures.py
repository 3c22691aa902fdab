"""The picture of an order so far."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from online_games.core.records.summaries import score_text
from online_games.core.records.transcript import Transcript
from online_games.display.panels import MOST_COLUMNS, Panels, by_round, thinned
from online_games.display.style import BLUE, GREY, RED, short
from online_games.orders.rules import OrderGame

_MOST_CLASSES_NAMED = 8


def paint_order(game: OrderGame, figure: Figure, transcript: Transcript | None, axes: Panels = ()) -> None:
    above, below = axes or _laid_out(figure, game, transcript)
    _paint_scores(above, game, transcript)
    _paint_classes(below, game, transcript)


def _laid_out(figure: Figure, game: OrderGame, transcript: Transcript | None) -> Panels:
    learner = f"{short(transcript.learner, 30)} on " if transcript and transcript.learner else ""
    figure.suptitle(f"{learner}{short(game, 80)}: round {len(transcript or ())}")
    margins = {"left": 0.14, "right": 0.97, "top": 0.87, "bottom": 0.1, "hspace": 0.3}
    return list(figure.subplots(2, sharex=True, height_ratios=(5, 2), gridspec_kw=margins))


def _paint_scores(axes: Axes, game: OrderGame, transcript: Transcript | None) -> None:
    scores = np.append(0, transcript.scores if transcript else [])
    axes.plot(scores, color=RED, label=f"this order: {score_text(scores[-1], 3)}", zorder=3)
    if transcript and transcript.shuffles is not None:
        rounds = np.append(thinned(len(transcript), MOST_COLUMNS), len(transcript))
        least, mean, most = np.pad(transcript.shuffles, ((0, 0), (1, 0)))[:, rounds]
        axes.plot(rounds, mean, color=BLUE, label=f"mean of shuffles: {score_text(mean[-1], 1)}")
        name = f"range of shuffles: {score_text(least[-1], 1)} to {score_text(most[-1], 1)}"
        axes.fill_between(rounds, least, most, color=BLUE, alpha=0.2, linewidth=0, label=name)
    axes.set(ylabel=f"{game.score.name} so far", ylim=(min(0, 1.1 * scores.min()), max(1, axes.get_ylim()[1])))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)  # above, since a curve can pass anywhere


def _paint_classes(axes: Axes, game: OrderGame, transcript: Transcript | None) -> None:
    if transcript:
        shown = thinned(len(transcript), MOST_COLUMNS)
        is_wrong = game.learner_loss(transcript.rounds.take(shown)) >= 0.5
        for rounds, colour, shift in ((shown[~is_wrong], GREY, 0.15), (shown[is_wrong], RED, -0.15)):
            axes.plot(rounds + 1, transcript.outcomes[rounds] + shift, "|", color=colour, markersize=5)
    by_round(axes, game, transcript)
    named = thinned(game.n_outcomes, _MOST_CLASSES_NAMED)
    axes.set_yticks(named, [short(game.data.classes[label], 16) for label in named])
    axes.set(xlim=(0, game.horizon + 0.5), ylim=(game.n_outcomes - 0.5, -0.5))
    axes.set_title(f"{short(game.data.label_name, 30)} of the row shown: red where the learner was wrong")
