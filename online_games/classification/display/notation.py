"""How classification rounds are written down."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from online_games.classification.rules import ClassificationGame, FiniteGame, RealGame
from online_games.core.io.text import printable
from online_games.core.numeric.arrays import Array, unpack
from online_games.core.records.notation import InfoField, Notation
from online_games.core.records.summaries import Summary, counted, mistakes_by
from online_games.core.referee import final_state
from online_games.core.rounds import Round, State
from online_games.hypotheses.line import LineClass
from online_games.hypotheses.real import exact_texts

_MOST_NAMES = 5
C = TypeVar("C", bound=ClassificationGame)


class _ExampleNotation(Notation[C]):
    prediction_key, outcome_key = "predictions", "labels"
    instance_field = InfoField("instance", "instances")

    def arrays(self, rounds: Round) -> dict[str, Array]:
        assert rounds.instances is not None
        predictions = rounds.predictions.astype(np.int64) if self.game.mode == "pure" else rounds.predictions
        return {"instances": rounds.instances, "predictions": predictions, "labels": rounds.outcomes}

    def info_fields(self) -> list[InfoField]:
        answers = InfoField("prediction", "predictions"), InfoField("label", "outcomes")
        return [self.instance_field, *answers, InfoField("overruled", "overruled")]

    def no_round(self, size: int) -> Round:
        none = np.full(size, -1, np.int64)
        return Round(none, none.astype(float), none, none, np.zeros(size, bool), np.zeros(size))

    def text_columns(self, rounds: Round, shown: Sequence[int]) -> dict[str, list[str]]:
        points, predictions, labels = (moves[list(shown)] for moves in self.arrays(rounds).values())
        return {
            "point": [printable(self.game.hypotheses.point_name(point)) for point in points],
            "prediction": [f"{prediction:.3g}" for prediction in predictions],
            "label": [str(label) for label in labels],
        }

    def summary(self, rounds: Round) -> Summary:
        points, groups = distinct_points(self.arrays(rounds)["instances"])
        ones, counts = np.bincount(groups, rounds.outcomes), np.bincount(groups)

        def describe(shown: Array) -> dict[str, list[str]]:
            names = [printable(self.game.hypotheses.point_name(points[group])) for group in groups[shown]]
            labels = ["0" if not ones[i] else "1" if ones[i] == counts[i] else "both" for i in groups[shown]]
            return {"point": names, "label": labels}

        return mistakes_by("point", groups, self.game.learner_loss(rounds), describe)


def distinct_points(instances: Array) -> tuple[list[Any], Array]:
    """The points that were asked, in their own order; and the place of each round's point among them."""
    points = sorted(set(asked := instances.tolist()))
    places = {point: place for place, point in enumerate(points)}
    return points, np.array([places[point] for point in asked])


class FiniteNotation(_ExampleNotation[FiniteGame]):
    def frame_columns(self, rounds: Round) -> dict[str, Array]:
        hypotheses, instances = self.game.hypotheses, self.arrays(rounds)["instances"]
        if hypotheses.numbers_points:
            return super().frame_columns(rounds)
        points, places = distinct_points(instances)
        names = np.array(list(map(hypotheses.point_name, points)))[places]
        return {"instance": instances, "point_name": names} | super().frame_columns(rounds)

    def feature_columns(self, rounds: Round) -> dict[str, Array]:
        hypotheses = self.game.hypotheses
        if not hypotheses.has_features:
            return {}
        return dict(zip(hypotheses.feature_names, hypotheses.features[rounds.instances].T, strict=True))

    def target(self, rounds: Round) -> list[str]:
        errors = self._errors(rounds)
        fewest, name = errors.min(), printable(self.game.hypotheses.hypothesis_name(int(errors.argmin())))
        if len(errors) == 1 and not fewest:  # labelled data, whose one hypothesis is just its labels
            return []
        text = f"The target is {name}, which " + (
            f"errs on {counted(fewest, 'label')}." if fewest else "fits every label."
        )
        others = int(np.count_nonzero(errors == fewest)) - 1
        return [text + {0: "", 1: " So does 1 other hypothesis."}.get(others, f" So do {others} other hypotheses.")]

    def witness(self, rounds: Round) -> int:
        return int(self._errors(rounds).argmin())

    def _errors(self, rounds: Round) -> Array:
        hypotheses, points, labels = self.game.hypotheses, self.arrays(rounds)["instances"], rounds.outcomes
        ones, zeros = (np.bincount(points[labels == label], minlength=hypotheses.n_points) for label in (1, 0))
        return np.asarray(np.einsum("hx,x->h", hypotheses.table, zeros - ones) + ones.sum())

    def position_parts(self) -> dict[str, Callable[[Array], object]]:
        table, positions = self.game.hypotheses.table, self.game.positions
        return {
            "version_space": lambda position: table[unpack(positions.alive(position), len(table))[0]],
            "errors": lambda position: positions.errors(position)[0].copy(),
        }

    def position_text(self, state: State) -> str:
        hypotheses, rows = self.game.hypotheses, np.flatnonzero(survivors(self.game, state))
        names = [printable(hypotheses.hypothesis_name(row)) for row in rows[:_MOST_NAMES]]
        if len(rows) > _MOST_NAMES:
            names.append("…")
        verb = "lead" if self.game.is_agnostic else "left"
        return f"{len(rows)} of {len(hypotheses)} hypotheses {verb}: {'; '.join(names)}"


def survivors(game: FiniteGame, state: State) -> Array:
    """bool [hypotheses]: those that the noise still allows or, in the agnostic game, the best so far."""
    if game.is_agnostic:
        return state.position[0] == 0
    return unpack(game.positions.alive(state.position), len(game.hypotheses))[0]


def _floats(points: Array) -> Array:
    return np.array(list(points), float)


def _first_point(points: Array) -> Array | float:
    return _floats(points)[0] if np.ndim(points[0]) else float(points[0])


class RealNotation(_ExampleNotation[RealGame]):
    instance_field = InfoField("instance", "instances", _floats, _first_point)

    def stored(self, rounds: Round) -> dict[str, Any]:
        points = [exact_texts(point) for point in self.arrays(rounds)["instances"]]
        witness = {name: exact_texts(part) for name, part in vars(self.witness(rounds)).items()}
        return super().stored(rounds) | {"instances": points, "witness": witness}

    def target(self, rounds: Round) -> list[str]:
        return [f"The target fits every label. Rounded, it is {self.witness(rounds)}."]

    def witness(self, rounds: Round) -> object:
        witness = final_state(self.game, rounds).position[0].witness
        if list(map(witness, self.arrays(rounds)["instances"])) != rounds.outcomes.tolist():
            raise ArithmeticError("the target disagrees with a label; this is a bug in online-games")
        return witness

    def position_parts(self) -> dict[str, Callable[[Array], object]]:
        return {"version_space": lambda position: position[0]}

    def no_round(self, size: int) -> Round:
        placeholders, hypotheses = super().no_round(size), self.game.hypotheses
        if isinstance(hypotheses, LineClass):
            return placeholders
        return placeholders._replace(instances=np.full((size, hypotheses.dimensions), -1))

    def position_text(self, state: State) -> str:
        gaps = getattr(state.position[0], "gaps", ())
        disputed = ", ".join(f"({float(low):.6g}, {float(high):.6g})" for low, high in gaps)
        return f"in dispute: {disputed}" if disputed else f"examples so far: {state.round}"
