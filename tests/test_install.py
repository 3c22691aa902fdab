"""The package as users get it: in a new environment, away from the checkout."""

import json
import shutil
import subprocess

import pytest

from catalogue import IDS, ROOT, blocks, python

pytestmark = pytest.mark.slow
STEP_EVERY_ENV = """
import gymnasium, importlib.util, online_games
assert importlib.util.find_spec("torch") is None and "site-packages" in online_games.__file__
for name in [name for name in gymnasium.registry if name.startswith("OnlineGames/")]:
    env = gymnasium.make(name, render_mode="rgb_array")
    env.reset()
    env.step(env.action_space.sample())
    print(env.render().shape)
"""


def test_the_installed_package_runs_the_readme_and_the_demo(tmp_path):
    def run(program, *arguments, status=0):
        done = subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    clone = shutil.copytree(
        ROOT, tmp_path / "clone", ignore=shutil.ignore_patterns(".*", "__pycache__", "runs", "site")
    )
    python("-m", "venv", tmp_path / "venv")
    pip, interpreter, command = (tmp_path / "venv" / "bin" / name for name in ("pip", "python", "online-games"))
    for step in ("init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m test"):
        run("git", "-C", clone, *step.split())
    run(pip, "wheel", "--no-deps", "--wheel-dir", "dist", f"git+file://localhost{clone}")  # older pips want a host
    url = next((tmp_path / "dist").glob("*.whl")).as_uri()

    run(pip, "install", "--no-compile", f"online-games @ {url}")
    assert run(interpreter, "-c", STEP_EVERY_ENV).count("(480, 960, 3)") == len(IDS)
    assert json.loads(run(command, "solve", "--hypotheses", "intervals:11", "--json"))["value"] == 5
    readme = ROOT / "README.md"
    assert blocks(readme, "text")[1] in run(interpreter, "-c", blocks(readme, "python")[1])
    run(command, "compare", "--hypotheses", "intervals:5", "--out", "mistakes.csv", "--plot", "mistakes.png")
    assert all((tmp_path / name).exists() for name in ("game.html", "mistakes.csv", "mistakes.png"))
    assert "trained:generalist-learner" in run(command, "agents")
    for needs_extra in (
        "demo",
        "train learner --experts 2",
        "compare --experts 3 trained:experts-learner",
        "benchmark",
    ):
        assert 'pip install ".[rl]"' in run(command, *needs_extra.split(), status=1)

    run(pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", f"online-games[rl] @ {url}")
    demo = json.loads(run(command, "demo", "--json"))
    assert [each["score"] for each in demo["runs"]] == [5, 6, pytest.approx(4.378317, rel=0.03), 5]
    assert demo["bandit"]["interval"][0] > demo["bandit"]["beside"]["best fixed sequence"]
    assert [player["worst_case"] for player in demo["attack"]["players"]] == [37, 4]
    assert demo["order"]["score"] > 1.5 * max(demo["order"]["file_order"], demo["order"]["baseline"])
    assert (tmp_path / "runs" / "demo" / "order" / "rows.csv").exists()
    assert (tmp_path / "runs" / "demo" / "learning_curves.png").exists()
    assert "experts-learner" in run(command, "compare", "--experts", "3", "trained:experts-learner")
    shutil.rmtree(tmp_path / "venv")
