"""Many checks, many columns, and few rows."""

import json
import subprocess
import sys
from pathlib import Path

from timing import Bench, show


def table(bench: Bench, name: str, query: str) -> Path:
    """Writes it in a process of its own, as a child's peak memory starts from its parent's."""
    path = bench.data / "extremes" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        copy = f"SET enable_progress_bar = false; COPY ({query}) TO '{path}'"
        subprocess.run([sys.executable, "-c", "import duckdb, sys; duckdb.execute(sys.argv[1])", copy], check=True)
    return path


def numbers(columns: int, rows: int) -> str:
    values = ", ".join(f"(hash(range, {n}) % 1000000)::BIGINT AS c{n}" for n in range(columns))
    return f"SELECT {values} FROM range({rows})"


def project(source: Path, name: str, checks: list[dict[str, object]], rules: dict[str, object] | None = None) -> Path:
    path = source.with_name(f"{name}.yaml")
    tables = {"main": {"source": source.name, "checks": checks}}
    path.write_text(json.dumps({"version": 1, "tables": tables, "rules": rules or {}}))
    return path


def in_range(column: int, least: int) -> dict[str, object]:
    return {"rule": "in_range", "with": {"column": f"c{column}", "min": least, "max": 1_000_000}, "gate": "warn"}


def many_checks(bench: Bench) -> None:
    source = table(bench, "fifty.parquet", numbers(50, 2_000_000))
    # The cheapest check that still decodes its column.
    decode: list[dict[str, object]] = [{"rule": "not_null", "each": [f"c{n}" for n in range(50)]}]
    ranges = [in_range(n, least) for n in range(50) for least in range(4)]
    projects = {"decoding 50 columns": project(source, "decode", decode), "200 checks": project(source, "many", ranges)}
    timings = bench.race({name: bench.command(path) for name, path in projects.items()})
    decoding, checking = (timing.seconds for timing in timings.values())
    show("many-checks", timings, f"{checking / decoding:.2f} times as long as decoding")


def wide(bench: Bench) -> None:
    source = table(bench, "thousand.parquet", numbers(1000, 100))
    custom: list[dict[str, object]] = [{"rule": "small", "each": [f"c{n}" for n in range(1000)]}]
    projects = {
        "1,000 built-in checks": project(source, "wide", [in_range(n, 0) for n in range(1000)]),
        "1,000 SQL checks": project(source, "wide-sql", custom, {"small": {"sql": "{{value}} * 2 < 2000000"}}),
    }
    show("wide", bench.race({name: bench.command(path) for name, path in projects.items()}), "1,000 columns, 100 rows")


def tiny(bench: Bench) -> None:
    source = table(bench, "ten.csv", numbers(3, 10))
    checks: list[dict[str, object]] = [
        in_range(0, 0),
        {"rule": "unique", "with": {"columns": ["c1"]}},
        {"rule": "aggregate", "with": {"column": "c2", "function": "avg", "min": 0}},
        {"rule": "ordered"},
    ]
    path = project(source, "tiny", checks, {"ordered": {"sql": "{{c0}} < {{c1}}", "gate": "warn"}})
    timings = bench.race({"no history": bench.command(path), "history": bench.command(path, history=True)})
    show("tiny", timings, "four checks on ten rows")
