"""The order of a round. Matches between players and replays of recorded moves both go through it."""

from collections.abc import Iterator

from online_games.core.errors import Refusal
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Instances, Memory, Rng, Round, State

ASK, PREDICT, ANSWER = range(3)


def require_no_chance(game: Game) -> None:
    """Stops whatever would take one game's score, or the score of expected losses, for a mean over the draws."""
    if game.has_chance:
        raise Refusal(
            f"in this game ({game}) an expected score is a mean over the learner's draws, which one sequence of "
            "rounds does not show; use `worst_case`, `attack` or `check`"
        )


class Referee:
    """A batch of games under way, to which the caller gives every move."""

    def __init__(self, game: Game, state: State) -> None:
        self.game, self.state, self.stage = game, state, ASK
        self.instances: Instances = None  # this round's, once they are asked
        self.predictions: Array | None = None
        self.score_memory: Memory | None = None  # None where the gains are those that the rules give

    def start_score(self) -> None:
        if self.game.score is not self.game.step_score:
            self.score_memory = tuple(self.game.score.start(self.game, len(self)))

    def __len__(self) -> int:
        return len(self.state.position)

    @property
    def is_over(self) -> bool:
        return self.state.round >= self.game.horizon

    def ask(self, instances: Instances) -> None:
        self.instances, self.stage = self.game.admit(self.state, instances), PREDICT

    def predict(self, predictions: Array) -> None:
        self.predictions, self.stage = predictions, ANSWER

    def finish(self, outcomes: Array, rng: Rng | None, draws: Array | None, rival: Array | None) -> Round:
        """Ends the round. Given a generator, sampled mode draws the action now, after the adversary has moved."""
        game, before, predictions = self.game, self.state, self.predictions
        assert predictions is not None
        if game.mode == "sampled" and rng is not None:
            draws = game.draw(predictions, rng)
        elif game.mode == "sampled" and draws is None:
            require_no_chance(game)
        after, played = game.step(before, self.instances, predictions, outcomes, draws)
        self._tell(played, rng)
        self.state, self.stage, self.instances, self.predictions = after, ASK, None, None
        if self.score_memory is not None:
            played, self.score_memory = game.rescored(before, played._replace(rival=rival), self.score_memory)
        return played

    def _tell(self, played: Round, rng: Rng | None) -> None:
        """A hook for `Match`, whose players must hear of the round before the state moves on."""


def replayed_rounds(
    game: Game,
    instances: Instances,
    predictions: Array,
    outcomes: Array,
    draws: Array | None,
    rival: Array | None = None,
) -> Iterator[tuple[State, Round]]:
    """Each round of one recorded game, with the state that it led to."""
    referee = Referee(game, game.start())
    referee.start_score()
    for round in range(len(outcomes)):
        asked, drawn, rivals = (None if each is None else each[round : round + 1] for each in (instances, draws, rival))
        referee.ask(asked)
        referee.predict(predictions[round : round + 1])
        played = referee.finish(outcomes[round : round + 1], None, drawn, rivals)
        yield referee.state, played


def final_state(game: Game, rounds: Round | None) -> State:
    state = game.start()
    for state, _ in replayed_rounds(game, *rounds[:4], rounds.rival) if rounds else ():  # noqa: B007 (only the last is wanted)
        pass
    return state
