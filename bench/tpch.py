"""Twenty checks on six million rows of TPC-H, and variations on them."""

import shutil
import subprocess
from pathlib import Path

from timing import Bench, Timing, against_peers, failed_counts, require_agreement, script, show

CHECKS = 20

DESTINATIONS = "publish: {to: out/good.parquet}\n    quarantine: {to: out/bad.parquet}\n    checks:"


def data(bench: Bench, name: str, scale: str = "1") -> Path:
    folder = bench.data / f"tpch-{scale}"
    if not (folder / name / "assay.yaml").exists():
        subprocess.run(script("tpch_data.py", folder, scale, name), check=True)
    return folder / name


def variant(bench: Bench, name: str, old: str, new: str) -> Path:
    """A project over the dense data, with one change."""
    dense = data(bench, "dense")
    project = dense / f"{name}.yaml"
    project.write_text((dense / "assay.yaml").read_text().replace(old, new, 1))
    return project


def rejected(timing: Timing) -> int:
    return int(timing.output["tables"][0]["rows"]["rejected"])


def shape(bench: Bench, name: str) -> None:
    folder = data(bench, name)
    peers = {peer: script("tpch_peers.py", peer, folder) for peer in ("duckdb", "polars")}
    timings = bench.race({"assay": bench.command(folder), **peers})
    ours = {"failed": failed_counts(timings["assay"])[:CHECKS], "rejected": rejected(timings["assay"])}
    require_agreement({"assay": ours, **{peer: timings[peer].output for peer in peers}})
    show(name, timings, against_peers(timings))


def growth(bench: Bench) -> None:
    timings = bench.race({f"scale {scale}": bench.command(data(bench, "dense", scale)) for scale in ("0.1", "1", "10")})
    small, medium, large = (timing.seconds for timing in timings.values())
    show("growth", timings, f"ten times the rows take {medium / small:.1f}, then {large / medium:.1f} times as long")


def recording(bench: Bench) -> None:
    folder = data(bench, "dense")
    everything = bench.command(folder, "--violations", str(folder / "violations.parquet"), history=True)
    timings = bench.race({"nothing recorded": bench.command(folder), "history and violations": everything})
    bare, full = (timing.seconds for timing in timings.values())
    show("recording", timings, f"{full / bare:.2f} times as long")


def split(bench: Bench) -> None:
    project = variant(bench, "split", "checks:", DESTINATIONS)

    def start_afresh() -> None:
        shutil.rmtree(project.parent / "out", ignore_errors=True)
        (project.parent / "out").mkdir()

    peer = script("tpch_peers.py", "duckdb-split", project.parent)
    timings = bench.race({"assay": bench.command(project, verb="run"), "duckdb": peer}, before=start_afresh)
    require_agreement({"assay": rejected(timings["assay"]), "duckdb": timings["duckdb"].output["rejected"]})
    show("split", timings, against_peers(timings))


def half_bad(bench: Bench) -> None:
    project = variant(bench, "half-bad", "min: 1, max: 50", "min: 1, max: 25")
    recorded = bench.command(project, "--violations", str(project.parent / "violations.parquet"))
    timings = bench.race({"nothing recorded": bench.command(project), "every violation written": recorded})
    show("half-bad", timings, f"{rejected(timings['nothing recorded']):,} rows rejected")
