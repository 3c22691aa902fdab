"""How the rounds of the experts game are written down."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.records.notation import InfoField, Notation, first_row, numbers_text
from online_games.core.records.summaries import MOST_ROWS, Summary, score_text
from online_games.core.rounds import Round, State
from online_games.experts.rules import ExpertsGame
from online_games.experts.shifting import best_path


class ExpertsNotation(Notation[ExpertsGame]):
    prediction_key, outcome_key = "weights", "losses"

    def arrays(self, rounds: Round) -> dict[str, Array]:
        return {"weights": rounds.predictions, "losses": rounds.outcomes}

    def witness(self, rounds: Round) -> Array:
        return best_path(rounds.outcomes, self.game.switches)

    def target(self, rounds: Round) -> list[str]:
        path = self.witness(rounds)
        starts = _starts(path)
        stages = [f"{path[start]} from round {start + 1}" if start else str(path[0]) for start in starts[:MOST_ROWS]]
        who = ", then ".join(stages) + ", …" * (len(starts) > MOST_ROWS)
        lost = score_text(rounds.outcomes[np.arange(len(path)), path].sum(), 4)
        noun = "arm" if self.game.feedback == "bandit" else "expert"
        best = f"The best path follows {noun}" if self.game.switches else f"The best {noun} is"
        return [
            f"{best} {who}. It loses {lost}, and the learner {score_text(self.game.learner_loss(rounds).sum(), 4)}."
        ]

    def summary(self, rounds: Round) -> Summary:
        """The losses in each stretch between the best path's switches, or in each quarter of a game that has none."""
        path = self.witness(rounds)
        starts = _starts(path) if path.min() < path.max() else np.arange(4) * len(path) // 4
        ends, best = np.append(starts[1:], len(path)), rounds.outcomes[np.arange(len(path)), path]
        lost, charged = np.add.reduceat(best, starts), np.add.reduceat(self.game.learner_loss(rounds), starts)
        shown = np.sort(np.argsort(lost - charged, kind="stable")[:MOST_ROWS])
        lines = [f"Of its {len(starts)} stretches, those below cost the learner most."] * (len(shown) < len(starts))
        columns = {"rounds": [f"{starts[i] + 1} to {ends[i]}" for i in shown]}
        columns["expert"] = list(map(str, path[starts[shown]]))
        columns["its loss"] = [score_text(total, 4) for total in lost[shown]]
        return Summary(lines, columns | {"learner's loss": [score_text(total, 4) for total in charged[shown]]})

    def info_fields(self) -> list[InfoField]:
        weights = InfoField("weights", "predictions", read_one=first_row)
        return [weights, InfoField("losses", "outcomes", read_one=first_row)]

    def no_round(self, size: int) -> Round:
        zeros = np.zeros((size, self.game.n_experts))
        return Round(None, zeros, zeros, np.full(size, -1, np.int64), None, np.zeros(size))

    def position_text(self, state: State) -> str:
        return f"lags behind the best expert: {numbers_text(state.position[0])}"


def _starts(path: Array) -> Array:
    return np.flatnonzero(np.diff(path, prepend=-1))
