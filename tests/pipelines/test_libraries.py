"""Each example on the real library. It must learn: a score near the optimum, never beyond it."""

import pytest

from catalogue import check_pipeline_example


@pytest.mark.parametrize(
    "name",
    [
        "sb3_ppo",
        "sb3_dqn",
        "sb3_sac",
        "sb3_maskable_ppo",
        "sb3_recurrent_ppo",
        "zoo_ppo",
        "torchrl_ppo",
        "tianshou_dqn",
        "minari_datasets",
    ],
)
def test_example(name, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    check_pipeline_example(name, tmp_path)
