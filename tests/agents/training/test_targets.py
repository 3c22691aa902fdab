"""One seed of the quicker training targets. `make results` runs every target on every seed."""

import pytest

from catalogue import ROOT
from targets import TABLES

TARGETS = [target for table in TABLES.values() for target in table]


@pytest.mark.slow
@pytest.mark.parametrize("target", [target for target in TARGETS if target.quick], ids=lambda target: target.arguments)
def test_training_reaches_its_target(target):
    run = target.train(seed=1)
    assert target.is_met_by(run), run["score_bounds"]


def test_the_results_page_has_a_row_for_every_target():
    page = (ROOT / "docs" / "results.md").read_text()
    assert [target.arguments for target in TARGETS if f"| `{target.arguments}` | {target.goal} |" not in page] == []
