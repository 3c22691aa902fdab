"""The error for a user's function that was trained on another observation than the one that it is shown."""

import contextlib
import re

from online_games.core.errors import InputError, Refusal
from online_games.core.spaces.encoding import Encoding
from online_games.core.spaces.observations import observers_of

HOW_TO_DECLARE = (
    "To say which observation a function reads, set `function.observation_space` to the `observation_space` of an env "
    "of this game with that `observation`, or to a vector env's `single_observation_space`"
)
# NumPy, torch, JAX, Keras and scikit-learn have no error type for a wrong shape, so the message is matched.
_ABOUT_SHAPES = re.compile(r"shape|size|dimension|broadcast|\d features", re.IGNORECASE)


def refuse_if_wrong_shape(name: str, encoding: Encoding, error: Exception) -> None:
    """Explains a shape error in the first round. No sequence can have caused it, so it is no `LearnerFailed`."""
    if isinstance(error, InputError) or not _ABOUT_SHAPES.search(str(error)):
        return
    others = []
    for observation, make in observers_of(encoding.game, encoding.role).items():
        with contextlib.suppress(InputError):
            others += [] if observation == encoding.observation else [f'"{observation}" ({make().size:,})']
    if others:
        raise Refusal(
            f'{name} cannot read the "{encoding.observation}" observation, which has {encoding.observer.size:,} '
            f"numbers: {type(error).__name__}: {error}. The others are {', '.join(others)}. {HOW_TO_DECLARE}"
        ) from error
