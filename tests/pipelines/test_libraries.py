"""Each example on the real library. It must learn: a score near the optimum, never beyond it."""

import re

import pytest

from catalogue import ROOT, blocks, check_pipeline_example, python


def test_the_language_model_gets_the_grades_that_the_guide_shows(tmp_path):
    """The last digits of its weights depend on the processor."""
    printed = python(ROOT / "examples" / "pipelines" / "language_model.py", cwd=tmp_path).stdout
    (shown,) = blocks(ROOT / "docs" / "language-models.md", "output")
    rows = [re.findall(r"^(?:SmolLM2|soa|mwu) .*", text, re.MULTILINE) for text in (printed, shown)]
    assert len(rows[1]) == 4
    for row, expected in zip(*rows, strict=True):
        numbers = [list(map(float, re.findall(r"\d+\.?\d*", line))) for line in (row, expected)]
        assert numbers[0] == pytest.approx(numbers[1], abs=0.01), printed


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
