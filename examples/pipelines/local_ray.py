"""Ray on loopback only. Import this before Ray, which reads one of these settings as it is imported."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

if "ray" in sys.modules:
    raise ImportError("import local_ray before ray")

os.environ |= {
    # Despite its name it applies on Linux too. Without it Ray swaps 127.0.0.1 for the address that routes to 8.8.8.8.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",  # `ray start` reports even that the statistics are off
}


@contextlib.contextmanager
def running(num_cpus):
    import ray

    # Even with statistics off, Ray asks cloud metadata servers where it is, unless its home holds a cluster config.
    # Ray keeps the cluster's token in that home too, so clients must be started inside this block.
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, HOME=home):
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        ray.init(
            address="local",
            _node_ip_address="127.0.0.1",
            include_dashboard=False,
            num_cpus=num_cpus,
            num_gpus=0,
            resources={"TPU": 0},  # a TPU, once found, is looked up on a metadata server
            object_store_memory=200 * 2**20,
        )
        try:
            yield ray.get_runtime_context().gcs_address
        finally:
            ray.shutdown()
