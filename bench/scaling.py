"""The scattered shape under a memory limit, and on a cluster of two workers."""

import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from timing import Bench, failed_counts, measure, require_agreement, show
from tpch import DESTINATIONS, data, variant

NO_LIMIT = "1TB"
UNITS = {"B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9}
TASK = re.compile(r"(.+) in [\d.]+ s, and sent ([\d.]+) (\w+)")


def spill(bench: Bench, scale: str, limit: str) -> None:
    folder = data(bench, "scattered", scale)
    timings = bench.race({size: bench.command(folder, "--memory-limit", size) for size in (NO_LIMIT, limit)})
    require_agreement({size: timing.output["tables"] for size, timing in timings.items()})
    show(f"spill, scale {scale}", timings, f"{timings[limit].seconds / timings[NO_LIMIT].seconds:.2f} times as long")


@contextmanager
def started(bench: Bench, log: Path, *arguments: str) -> Iterator[int]:
    """A process of the cluster, once it has said that it is ready. It gives its id."""
    with log.open("w") as output, subprocess.Popen([bench.assay, "cluster", *arguments], stdout=output) as process:
        try:
            while not log.read_text().endswith("\n") and process.poll() is None:
                time.sleep(0.05)
            yield process.pid
        finally:
            process.terminate()


@contextmanager
def two_workers(bench: Bench) -> Iterator[tuple[str, list[int]]]:
    """A cluster's address and its workers' ids. At the end, it prints what they sent."""
    with ExitStack() as stack:
        logs = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(started(bench, logs / "scheduler", "scheduler"))
        address = (logs / "scheduler").read_text().split()[-1]
        flags = ["worker", "--scheduler", address, "--memory-limit", "1GB"]
        yield address, [stack.enter_context(started(bench, logs / f"worker{n}", *flags)) for n in range(2)]
        sent: Counter[str] = Counter()
        for log in logs.glob("worker*"):
            for task, number, unit in TASK.findall(log.read_text()):
                sent[task] += round(float(number) * UNITS[unit])
        for task, total in sent.most_common():
            print(f"  tasks that {task} sent {total / 1e6:,.3f} MB", flush=True)


def counter(process: int, file: str, name: str) -> int:
    return int(Path(f"/proc/{process}/{file}").read_text().split(f"{name}:")[1].split()[0])


def cpu_seconds(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def cluster(bench: Bench) -> None:
    """The driver's small limit has the larger lookups shuffled, as those of a large table would be."""
    folder = data(bench, "scattered")
    before, idle = counter(os.getpid(), "io", "rchar"), os.times()
    local = measure(bench.command(folder, "--memory-limit", NO_LIMIT))
    # A process's count takes in those of the children that it has waited for.
    scanned = counter(os.getpid(), "io", "rchar") - before
    busy = sum(os.times()[2:4]) - sum(idle[2:4])
    with two_workers(bench) as (address, workers):
        shared = measure(bench.command(folder, "--cluster", address, "--memory-limit", "256MB"))
        require_agreement({"here": failed_counts(local), "cluster": failed_counts(shared)})
        show("cluster", {"one process": local, "two workers": shared}, "the same counts")
        print(f"  one process took {busy:.1f} CPU seconds, and read {scanned / 1e6:,.0f} MB")
        for worker in workers:
            read, peak = counter(worker, "io", "rchar") / 1e6, counter(worker, "status", "VmHWM") / 1024
            print(f"  a worker took {cpu_seconds(worker):.1f} CPU seconds and {peak:,.0f} MiB, and read {read:,.0f} MB")


def cluster_split(bench: Bench) -> None:
    """The workers write good rows, bad rows and violations."""
    project = variant(bench, "split", "checks:", DESTINATIONS)
    command = bench.command(project, "--violations", str(project.parent / "out/violations.parquet"), verb="run")
    local = measure(command)
    with two_workers(bench) as (address, _):
        shared = measure([*command, "--cluster", address])
        require_agreement({"here": local.output["tables"], "cluster": shared.output["tables"]})
        written = sum(file.stat().st_size for file in (project.parent / "out").glob("*.parquet"))
        show("cluster-split", {"one process": local, "two workers": shared}, f"{written / 1e6:,.0f} MB written")
