"""Any player as a policy with Stable-Baselines3's `predict`."""

import copy
from typing import Any, NamedTuple, cast

import numpy as np
from gymnasium import spaces

from online_games import Game, InputError, OrderGame, make_player
from online_games.interface.envs import Seat
from online_games.interface.games import Array, Match, OpponentAware
from online_games.interface.players import normalisers


class _Move(NamedTuple):
    """The policy's last move in one batch of games."""

    episode: int
    match: Match  # the policy's own copy of the games, which holds the player's memory
    actions: Array


class BaselinePolicy:
    """Reads the positions from the env itself. `predict` only checks that its observations are the env's latest."""

    def __init__(self, player: Any, env: Any, seed: int | None) -> None:
        seat = _seats(env)[0]
        self.observation_space, self.action_space = seat.encoding.observation_space, seat.encoding.actions.space
        self._offered, self._env = player, env
        self._game = seat.game_of(0)
        self._player = make_player(player, self._game, seat.role)
        # Not the stream of an env with the same seed, or a player's coins would foretell the env's draws.
        self._rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(1,)))
        self._last: dict[int, _Move] = {}  # by the first sub-env of the batch

    def as_player(self, game: Game, role: str) -> Any:
        return make_player(self._offered, game, role)

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> tuple[Array, None]:
        seats = _seats(self._env)
        self._check_latest(observation, seats)
        shape = (sum(seat.size for seat in seats), *seats[0].encoding.actions.shape)
        actions, first = np.zeros(shape, self.action_space.dtype), 0
        for seat in seats:
            for rows, batch in seat.batches() if seat.running else ():
                actions[first + rows] = self._actions(first + rows[0], seat.episode, batch)
            first += seat.size
        return actions if np.ndim(observation) == 2 else actions[0], None

    def _check_latest(self, observation: Any, seats: list[Any]) -> None:
        if any(seat.observations is None for seat in seats):
            raise InputError("the env that `baseline_policy` was given has not been reset. Make a policy for each env")
        latest = np.concatenate([seat.observations for seat in seats])
        for normaliser in normalisers(self._env):
            latest = normaliser.normalize_obs(latest)
        if not np.array_equal(np.atleast_2d(observation), latest):
            raise InputError(
                "these are not the latest observations of the env that `baseline_policy` was given. Make a policy for "
                "each env, and remove any frame stack or observation wrapper other than VecNormalize"
            )

    def _actions(self, key: int, episode: int, seat: Seat) -> Array:
        """The actions in one batch of games. The player moves once a round, however often it is asked."""
        last, now = self._last.get(key), seat.match
        rounds_since = now.state.round - last.match.state.round if last and last.episode == episode else None
        if last and rounds_since == 0:
            return last.actions
        if last and rounds_since == 1:  # the env may have been given other actions than ours
            match, played = last.match, seat.last_round
            match.ask(played.instances)
            match.predict(played.predictions)
            match.answer(played.outcomes, None, played.draws)
        else:
            match = self._joined(seat)
        self._last[key] = _Move(episode, match, self._move(match, seat))
        return self._last[key].actions

    def _joined(self, seat: Seat) -> Match:
        """A copy of the seat's games, with the player in that seat."""
        game, now = seat.game, seat.match
        player: Any = self._player if game == self._game else self.as_player(game, seat.role)
        if seat.role == "learner":
            match = Match.start(game, seat.size, player, None, self._rng)
        else:
            # An action gives the outcome relative to a prediction that is not yet made, so the learner is asked for it.
            chooses_outcomes = game.asks_questions and not isinstance(game, OrderGame)
            learner = now.learner if chooses_outcomes or isinstance(player, OpponentAware) else None
            match = Match.start(game, seat.size, learner, player, self._rng)
        if now.state.round:
            memory = match.learner_memory if seat.role == "learner" else match.adversary_memory
            has_memory = not isinstance(memory, tuple) or len(memory) > 0 or isinstance(player, OpponentAware)
            if has_memory and not player.can_start_midway:
                raise InputError(f"{player.name} has memory, so it must see every round, in order")
            if seat.role == "adversary" and match.learner is not None:
                match.learner_memory = copy.deepcopy(now.learner_memory)
        match.state, match.score_memory = now.state, None  # the env keeps the score
        return match

    def _move(self, match: Match, seat: Seat) -> Array:
        now, actions = seat.match, cast(Any, seat.encoding.actions)
        if seat.role == "learner":
            match.ask(now.instances)
            match.play_up_to_outcomes(self._rng)
            return actions.encode(match.predictions)
        if now.predictions is not None:  # in a game without questions, the learner has moved already
            match.play_up_to_outcomes(self._rng)
            match.predict(now.predictions)
        outcomes = match.play_up_to_outcomes(self._rng)
        return actions.encode(match.state, match.instances, match.predictions, outcomes)


def _seats(env: Any) -> list[Any]:
    """The env's seats: one for a single or a native vector env, and otherwise one for each sub-env."""
    holder = env if hasattr(env, "env_method") else env.unwrapped
    seats = list(holder.get_attr("seat")) if hasattr(holder, "get_attr") else [holder.seat]
    return seats[:1] if seats[0].size > 1 else seats


def baseline_policy(player: Any, env: Any, seed: int | None = 0) -> BaselinePolicy:
    """The player as a policy for this env, which may be single, a Gymnasium vector env or an SB3 VecEnv.

    The policy reads the games from the env, so give `predict` that env's latest observations, and no stored ones.
    """
    policy = BaselinePolicy(player, env, seed)
    own, given = policy.action_space, getattr(env, "single_action_space", env.action_space)
    only_clips = isinstance(given, spaces.Box) and not np.isfinite(given.high).any()
    if given != own and not only_clips:
        raise InputError(f"a baseline acts in {own}, and this env takes {given}; remove its action wrapper")
    return policy
