"""Times whole processes, in turns, so that a slow moment of the machine falls on all of them alike."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]

NO_TELEMETRY = {"SODA_CORE_TELEMETRY_ENABLED": "false", "GX_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1"}


@dataclass(frozen=True)
class Timing:
    seconds: float
    mebibytes: float
    output: Any

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mebibytes:,.0f} MiB"


@dataclass(frozen=True)
class Bench:
    assay: Path
    data: Path
    runs: int

    def command(self, folder: Path, *flags: str, verb: str = "check", history: bool = False) -> Command:
        return [self.assay, verb, folder, "--format", "json", *flags, *([] if history else ["--no-history"])]

    def race(self, commands: Mapping[str, Command], before: Callable[[], None] = lambda: None) -> dict[str, Timing]:
        """Each command's median time and peak memory, after one round that warms the file cache."""
        rounds = []
        for _ in range(self.runs + 1):
            before()
            rounds.append({name: measure(command) for name, command in commands.items()})
        return {
            name: Timing(
                statistics.median(timings[name].seconds for timings in rounds[1:]),
                max(timings[name].mebibytes for timings in rounds[1:]),
                rounds[-1][name].output,
            )
            for name in commands
        }


def script(name: str, *arguments: str | Path) -> Command:
    return [sys.executable, Path(__file__).with_name(name), *arguments]


def measure(command: Command) -> Timing:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | NO_TELEMETRY)
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) not in (0, 1) or not output:
        sys.exit(f"this failed: {' '.join(map(str, command))}")
    return Timing(seconds, usage.ru_maxrss / 1024, json.loads(output))


def failed_counts(timing: Timing) -> list[int]:
    """The failed rows of each check, from Assay's report."""
    return [check["failed"] for check in timing.output["tables"][0]["checks"]]


def require_agreement(answers: Mapping[str, object]) -> None:
    if len({json.dumps(answer) for answer in answers.values()}) > 1:
        sys.exit(f"the answers differ: {answers}")


def show(title: str, timings: Mapping[str, Timing], verdict: str) -> None:
    print(f"{title}: {verdict}")
    for name, timing in timings.items():
        print(f"  {name:28} {timing}", flush=True)


def against_peers(timings: Mapping[str, Timing]) -> str:
    seconds, peer = min((timing.seconds, name) for name, timing in timings.items() if name != "assay")
    return f"{seconds / timings['assay'].seconds:.2f} times as fast as {peer}"
