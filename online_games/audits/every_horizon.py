"""`mistake_bound`: a learner's worst case over every horizon."""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NoReturn, cast

import numpy as np

from online_games.adapters.conservative import Conservative
from online_games.adapters.players import make_player
from online_games.adapters.policies.players import PolicyLearner
from online_games.attacks.grades import attack_learner
from online_games.classification.rules import FiniteGame
from online_games.classification.search.targets import TargetGraphs
from online_games.core import limits
from online_games.core.baselines.replay import replay_of_moves
from online_games.core.budget import apart, work_of
from online_games.core.errors import BudgetExceeded, InputError, OutOfWork, Refusal
from online_games.core.game import Game, Moves
from online_games.core.game_checks import require_game
from online_games.core.match import record
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.records.grades import Grade
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Instances, Rng, Round, State
from online_games.core.wrappers.base import InOwnGame
from online_games.search.attempt import Attempt, attempting
from online_games.search.exact.graph import PositionGraph
from online_games.search.exact.paths import best_path, gaining_loop
from online_games.search.guards import SecretRandomness
from online_games.search.retries import with_retry

_FIRST_DEPTH, _FIRST_WORK = 8, 100_000  # a search goes twice as deep, or has four times the work, each time
_ATTACK_HORIZON, _REPEATS = 200, 4  # of a first attack; and of a loop, to confirm it
_READS_THE_CLOCK = (
    "this learner reads the clock, so in a game of another length it would be another learner. A policy reads it in "
    "its observation. Use `worst_case` for one horizon, or `conservative(learner)`"
)
# Children and gains [nodes, moves], as `best_path` takes them; the points and the labels of given moves; and whether
# the graph holds every state that it stands for.
Graph = tuple[Array, Array, Callable[[Array], tuple[Any, Array]], bool]


@dataclass(frozen=True, repr=False)
class MistakeBound(Grade):
    """A grade over every horizon. Its `score` or its `upper` bound may be `math.inf`.

    Attributes:
        loop: If the score is infinite, the round of the transcript, from 0, at which the part that repeats begins.
            That part forces a mistake, and leaves the learner as it found it.
    """

    loop: int | None = None

    def __post_init__(self) -> None:
        """No horizon caps it."""

    def _text(self) -> str:
        if self.loop is None or self.transcript is None or not self.exact:
            return super()._text()
        return f"infinite: rounds {self.loop + 1} to {len(self.transcript)} can be repeated for ever"


class _NoClock(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands in for the round's number. The mixin sends every operator to `__array_ufunc__`."""

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise Refusal(_READS_THE_CLOCK)

    __index__ = __float__ = __bool__ = __hash__ = __repr__ = __array__ = __array_ufunc__ = _refuse


class _Timeless(InOwnGame, built_in=True):
    """Its learner is refused if it reads the round."""

    def _hold(self, members: tuple[Learner, ...]) -> None:
        super()._hold(members)
        self.ignores_round, self.is_conservative = True, self.learner.is_conservative

    def act(self, game: Game, state: State, instances: Instances, memory: Any, rng: Rng) -> tuple[Array, Any]:
        return self.learner.act(self._game, self._shown(state), instances, memory, rng)

    def remember(self, game: Game, state: State, played: Round, memory: Any) -> Any:
        return self.learner.remember(self._game, self._shown(state), played, memory)

    def _shown(self, state: State) -> State:
        return State(0 if self.learner.ignores_round else cast(int, _NoClock()), state.position)


def mistake_bound(game: Game, learner: Any, budget: int | None = None) -> MistakeBound:
    """The most mistakes that a deterministic learner can be made to make at any horizon: Littlestone's M(H).

    The game needs a finite class, pure mode and a limit on the noise. The result is a proved number; or `math.inf`,
    with a `loop` that forces mistakes for ever; or, past the work `budget`, a pair of bounds. A conservative
    policy is followed for as many mistakes as the game has rounds, which is all that its observation can show.
    """
    require_game(game)
    if not (isinstance(game, FiniteGame) and game.has_mistake_bound):
        raise InputError(
            "`mistake_bound` needs a finite class in pure mode, with a limit on the noise, with full feedback and with "
            f"mistakes as the score; got {game}"
        )
    player, work = make_player(learner, game, "learner"), work_of(budget)
    if _observes_the_clock(player):
        raise Refusal(_READS_THE_CLOCK)
    if isinstance(player, Conservative) and _observes_the_clock(player.learner):
        return _within_its_game(game, player, work)
    upper = _guarantee(game, player)
    found = with_retry(lambda each: _bound(game, each, upper, work), game, _Timeless(player, game))
    return replace(found, upper=upper, caveat=caveat) if (caveat := player.caveat(game)) else found


def _observes_the_clock(learner: Learner) -> bool:
    """`_NoClock` cannot catch a policy, whose observation gets its clock from a compiled loop."""
    return isinstance(learner, PolicyLearner) and not learner.ignores_round


def _within_its_game(game: FiniteGame, learner: Conservative, work: int) -> MistakeBound:
    """A conservative policy's observation has room for one mistake a round, and says nothing of any more.

    If it cannot be made to err in every round, no longer game forces more, since only its mistakes move it.
    """
    found = attack_learner(game, learner, work)
    if found.of_random_learner:
        raise SecretRandomness(learner)
    upper = found.upper if found.upper < game.horizon else math.inf
    return MistakeBound(found.lower, upper, found.method, found.transcript, caveat=found.caveat, scope=found.scope)


def _guarantee(game: FiniteGame, learner: Learner) -> float:
    """A built-in learner's, if the horizon has no part in it."""
    horizons = (limits.HORIZON, limits.HORIZON // 2) if learner.ignores_round else ()
    bounds = {learner.guarantee(game.replace(horizon=horizon)) for horizon in horizons}
    return bounds.pop() if len(bounds) == 1 else math.inf


def _bound(game: FiniteGame, learner: Learner, upper: float, work: int) -> MistakeBound:
    best = MistakeBound(0, upper, "no game was played", scope=learner.scope)

    def raised(played: Transcript | None, method: str) -> MistakeBound:
        is_better = played is not None and (played.score > best.lower or best.transcript is None)
        return replace(best, lower=played.score, transcript=played, method=method) if played and is_better else best

    with (
        contextlib.suppress(BudgetExceeded),
        attempting(game.replace(horizon=limits.HORIZON), learner, work) as attempt,
    ):
        by_targets = not (learner.reads_position or game.noise)
        method = "search of one target at a time" if by_targets else "search of every state"
        for children, gains, sequence, is_last in (_of_targets if by_targets else _of_positions)(attempt):
            attempt.require_no_draws()
            if (loop := gaining_loop(children, gains)) is not None:
                played = _confirmed(game, learner, *sequence(np.concatenate(loop)), len(loop[0]))
                return MistakeBound(math.inf, math.inf, method, played, scope=learner.scope, loop=len(loop[0]))
            path = best_path(children, gains, len(children), attempt.budget)
            if path.gain > best.lower:
                best = raised(_confirmed(game, learner, *sequence(path.moves)), method)
                if best.lower != path.gain:
                    raise SecretRandomness(learner)
            if not path.is_best:
                raise OutOfWork
            if is_last or best.exact:
                return replace(best, upper=best.lower, method=method)
    found = attack_learner(game.replace(horizon=max(game.horizon, _ATTACK_HORIZON)), learner, work // 4 + 1)
    if found.of_random_learner:
        raise SecretRandomness(learner)
    return raised(found.transcript and found.transcript[: int(found.transcript.scores.argmax()) + 1], found.method)


def _of_targets(attempt: Attempt) -> Iterator[Graph]:
    """Each hypothesis's graph, ever deeper, so that one with endless states hides no other's loop."""
    game = cast(FiniteGame, attempt.game)
    graphs, depth = TargetGraphs(game, attempt), _FIRST_DEPTH
    open_targets = list(game.hypotheses.table.astype(np.int64))
    while True:
        targets, open_targets = open_targets, []
        for labels in targets:
            children, gains, is_closed = graphs.of(labels, depth)
            open_targets += [] if is_closed else [labels]
            is_last = labels is targets[-1] and not open_targets
            yield children, gains, lambda points, labels=labels: (points, labels[points]), is_last  # type: ignore[misc]
        depth *= 2


def _of_positions(attempt: Attempt) -> Iterator[Graph]:
    """The graph of all positions, each time that it has grown much."""
    work, due = attempt.budget, _FIRST_WORK
    moves = cast(Moves, attempt.game.moves(2, work))
    graph, blocks = PositionGraph(moves, attempt.guarded, work), []
    graph.follows_only_gains = attempt.learner.is_conservative
    for children, gains in graph.expansions():
        blocks.append((children, gains))
        if work.spent > due:
            due *= 4
            yield *graph.as_paths(*map(np.concatenate, zip(*blocks, strict=True))), moves.sequence, False
    yield *graph.as_paths(*map(np.concatenate, zip(*blocks, strict=True))), moves.sequence, graph.is_closed


def _confirmed(game: FiniteGame, learner: Learner, points: Array, labels: Array, loop: int | None = None) -> Transcript:
    """The game of a fresh model on these moves. It must predict alike each time that the `loop` is repeated."""
    length = len(points)
    rounds = np.concatenate([np.arange(length), *[np.arange(length if loop is None else loop, length)] * _REPEATS])
    game = game.replace(horizon=max(game.horizon, len(rounds)))
    replay = replay_of_moves(game, points[rounds], labels[rounds])
    replay.spec = "best response"
    with apart():
        played = record(game, learner, replay, np.random.default_rng(0))
    is_repeated = (played.predictions == played.predictions[rounds]).all() and (played.labels == labels[rounds]).all()
    if not (is_repeated and (loop is None or played.rounds.gains[loop:length].any())):
        raise SecretRandomness(learner)
    return played[:length]
