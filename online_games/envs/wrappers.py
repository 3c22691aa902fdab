"""A wrapper for libraries that want the action mask inside the observation."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from online_games.core.numeric.arrays import Array


class MaskInObservation(
    gymnasium.ObservationWrapper[dict[str, Array], Any, Array], gymnasium.utils.RecordConstructorArgs
):
    """Observations become {observation_key: …, mask_key: …}. The defaults suit TorchRL.

    RLlib wants "observations" and "action_mask"; tianshou wants "obs" and "mask".
    """

    def __init__(
        self, env: gymnasium.Env[Array, Any], observation_key: str = "observation", mask_key: str = "action_mask"
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, observation_key=observation_key, mask_key=mask_key)
        super().__init__(env)
        self._keys = observation_key, mask_key
        self._masks = env.get_wrapper_attr("action_masks")
        mask_space = spaces.Box(0, 1, self._masks().shape, np.int8)
        space: Any = spaces.Dict({observation_key: env.observation_space, mask_key: mask_space})
        self.observation_space = space

    def observation(self, observation: Array) -> dict[str, Array]:
        return dict(zip(self._keys, (observation, self._masks().astype(np.int8)), strict=True))
