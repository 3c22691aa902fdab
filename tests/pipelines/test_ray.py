"""RLlib, and the benchmark and an attack on a cluster. Ray stays on loopback: see examples/pipelines/local_ray.py."""

import json

import gymnasium

from catalogue import ROOT, check_pipeline_example, python

ON_A_CLUSTER = f"""
import subprocess, sys
sys.path.insert(0, {str(ROOT / "examples" / "pipelines")!r})
import local_ray

with local_ray.running(num_cpus=2) as address:
    assert address.startswith("127.0.0.1:")
    subprocess.run([sys.executable, *sys.argv[1:], "--out", "cluster", "--ray", address], check=True)
    import ray

    assert len(ray._private.state.jobs()) == 2  # this one and the benchmark's

    import joblib
    from ray.util.joblib import register_ray
    import online_games as og

    class OwnScore(og.Mistakes):
        pass

    def attack():
        return og.attack(og.ExpertsGame(8, 30).with_score(OwnScore()), "mwu", 200_000, jobs=2)

    register_ray()
    with joblib.parallel_config(backend="ray"):
        found = attack()
    assert len(ray._private.state.actors()) == 2  # the same two served both turns of the search
    with joblib.parallel_config(backend="sequential"):
        assert found.transcript == attack().transcript
"""


def test_this_environment_has_the_oldest_supported_gymnasium():
    assert gymnasium.__version__ == "1.2.2"


def test_rllib_in_one_seat(tmp_path):
    assert "remote env runners: 2" in check_pipeline_example("rllib_one_seat", tmp_path)


def test_rllib_in_both_seats(tmp_path):
    check_pipeline_example("rllib_both_seats", tmp_path)


def test_a_cluster_gives_the_local_results(tmp_path):
    command = "-m online_agents benchmark --task learn-experts --task attack-mwu --seeds 2 --steps 3000"
    python(*command.split(), "--out", "local", cwd=tmp_path)
    python("-c", ON_A_CLUSTER, *command.split(), cwd=tmp_path)
    local, cluster = (json.loads((tmp_path / name / "benchmark.json").read_text()) for name in ("local", "cluster"))
    assert cluster == local
    assert len(set(local["tasks"][0]["raw_scores"])) == 2
