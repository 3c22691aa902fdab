import gc
import json
import os
import sys

import pytest
from hypothesis import settings

os.environ |= {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1"}
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The installs take minutes. If they came last, one worker would finish them alone."""
    items.sort(key=lambda item: item.path.name != "test_install.py")


def pytest_collection_finish():
    """Otherwise each full garbage collection would walk through all the libraries that the tests have imported."""
    gc.freeze()


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs `online-games` in this process, in an empty directory. Returns its output, parsed if it is JSON."""
    import shlex

    from online_agents.cli import main

    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        monkeypatch.setattr(sys, "argv", ["online-games", *shlex.split(command)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert (stop.value.code or 0) == status, err
        return err if status else json.loads(out) if "--json" in command else out

    return run


@pytest.fixture(scope="session")
def trained_learner(tmp_path_factory):
    import online_agents
    import online_games as og

    directory = tmp_path_factory.mktemp("learner")
    online_agents.train(og.ClassificationGame("intervals:5"), "learner", out=directory)
    return directory


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "table.csv"

    return save
