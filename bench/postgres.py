"""Ten million rows in a PostgreSQL server on loopback, checked, beside the time that it takes to copy them out."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from timing import Bench, Command, failed_counts, require_agreement, show

NOBODY = 65534

TABLES = """
CREATE TABLE customers AS SELECT n AS id FROM generate_series(1, 990000) n;
CREATE TABLE orders AS SELECT
    n::bigint AS id,
    1 + abs(hashint4(n) % 1000000) AS customer_id,
    (ARRAY['open', 'paid', 'shipped', 'returned', 'lost'])[1 + n % 5] AS status,
    (abs(hashint4(-n) % 100000) / 100.0 - 5)::numeric(12, 2) AS total,
    nullif(n % 50, 0) AS quantity,
    DATE '2020-01-01' + n % 2000 AS ordered_on,
    TIMESTAMPTZ '2020-01-01Z' + n * INTERVAL '17.3 seconds' AS updated_at,
    'user' || abs(hashint4(n) % 1000000) || CASE WHEN n % 1000 = 0 THEN '' ELSE '@example.com' END AS email
FROM generate_series(1, 10000000) n
"""

# Between them they read every column. Each has the rows that fail it, in SQL.
CHECKS = [
    ({"rule": "unique", "with": {"columns": ["id"]}}, "false"),
    (
        {"rule": "foreign_key", "with": {"columns": ["customer_id"], "table": "customers", "references": ["id"]}},
        "customer_id > 990000",
    ),
    (
        {"rule": "in_list", "with": {"column": "status", "values": ["open", "paid", "shipped", "returned"]}},
        "status = 'lost'",
    ),
    ({"rule": "in_range", "with": {"column": "total", "min": 0}}, "total < 0"),
    ({"rule": "not_null", "with": {"column": "quantity"}}, "quantity IS NULL"),
    (
        {"rule": "compare", "with": {"column": "ordered_on", "op": "<=", "other": "updated_at"}},
        "ordered_on > updated_at",
    ),
    ({"rule": "matches", "with": {"column": "email", "pattern": "^[^@]+@[^@]+$"}}, "email NOT LIKE '%@%'"),
]


@contextmanager
def server() -> Iterator[str]:
    """The URL of a new server, with its default settings."""
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    programs = Path(shutil.which("initdb") or shutil.which("initdb", path=debian) or "initdb").resolve().parent
    # PostgreSQL refuses to run as root.
    user = NOBODY if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, user or -1, -1)

        def call(program: str, *arguments: str) -> None:
            command: Command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-U", "bench", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        call("pg_ctl", "start", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k '' -c TimeZone=UTC")
        try:
            yield f"postgres://bench@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "stop", "-m", "immediate")


def psql(url: str, *statements: str) -> Command:
    return ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", url, *(f"--command={statement}" for statement in statements)]


def run(bench: Bench) -> None:
    with server() as url, tempfile.TemporaryDirectory() as folder:
        subprocess.run(psql(url, TABLES, "VACUUM (FREEZE, ANALYZE)", "CHECKPOINT"), check=True)
        tables = {
            "orders": {"source": {"url": url, "table": "orders"}, "checks": [check for check, _ in CHECKS]},
            "customers": {"source": {"url": url, "table": "customers"}},
        }
        Path(folder, "assay.yaml").write_text(json.dumps({"version": 1, "tables": tables}))
        timings = bench.race(
            {
                "assay": bench.command(Path(folder)),
                "COPY": psql(url, r"\copy orders TO '/dev/null'", "SELECT 1"),
                "binary COPY": psql(url, r"\copy orders TO '/dev/null' (FORMAT binary)", "SELECT 1"),
                "COPY in the server": psql(url, "COPY orders TO '/dev/null'", "SELECT 1"),
            }
        )
        counts = ", ".join(f"count(*) FILTER (WHERE {fails})" for _, fails in CHECKS)
        expected = json.loads(subprocess.check_output(psql(url, f"SELECT json_build_array({counts}) FROM orders")))
    require_agreement({"assay": failed_counts(timings["assay"]), "postgres": expected})
    show("postgres", timings, f"{timings['assay'].seconds / timings['COPY'].seconds:.2f} times as long as COPY")
