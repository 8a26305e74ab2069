"""Times Assay beside its peers, once it has seen that they give the same answers."""

import argparse
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import extremes
import flights
import postgres
import scaling
import server
import tpch
from timing import Bench

WORKLOADS: dict[str, Callable[[Bench], None]] = {
    **{shape: partial(tpch.shape, name=shape) for shape in ("dense", "scattered", "csv")},
    "flights": flights.run,
    "postgres": postgres.run,
    "growth": tpch.growth,
    "recording": tpch.recording,
    "split": tpch.split,
    "half-bad": tpch.half_bad,
    "spill": partial(scaling.spill, scale="1", limit="256MB"),
    "spill-large": partial(scaling.spill, scale="10", limit="2GB"),
    "cluster": scaling.cluster,
    "cluster-split": scaling.cluster_split,
    "many-checks": extremes.many_checks,
    "wide": extremes.wide,
    "tiny": extremes.tiny,
    "server": server.run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)}; by default, all")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(unknown)}")
    bench = Bench(Path(os.environ["ASSAY"]), Path(os.environ["ASSAY_BENCH"]), arguments.runs)
    for workload in arguments.workloads or WORKLOADS:
        WORKLOADS[workload](bench)
