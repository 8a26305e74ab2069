"""The server's list and dashboard routes, with 1,000 tables, 20,000 checks and 100,000 runs."""

import http.client
import json
import shutil
import sqlite3
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from timing import Bench

TABLES, COLUMNS, RUNS, RULES, CALLS = 1000, 20, 100, 50, 100
NAMES = [f"shop.schema{number % 10}.table{number}" for number in range(TABLES)]
ROUTES = [
    *("overview", "overview/tables", "tables", "rules", "rules/rule1/uses", "reviews", "tags", "jobs"),
    *("drift", "upkeep"),
    *("runs", "runs?gate=blocked", "runs?offset=5000"),
    *(f"tables/{NAMES[7]}{rest}" for rest in ("", "/checks", "/standing", "/history", "/history/checks")),
]


class Client:
    def __init__(self, address: str) -> None:
        self.connection = http.client.HTTPConnection(address)
        self.headers = {"Content-Type": "application/json", "X-Assay-Request": "1"}

    def call(self, route: str, body: object = None) -> Any:
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        self.connection.request(method, f"/api/v1/{route}", text, self.headers)
        response = self.connection.getresponse()
        if cookie := response.getheader("Set-Cookie"):
            self.headers["Cookie"] = cookie.partition(";")[0]
        answer = json.loads(response.read())
        assert response.status == 200, (route, answer)
        return answer

    def p95(self, route: str) -> float:
        times = []
        for _ in range(CALLS):
            start = time.perf_counter()
            self.call(route)
            times.append((time.perf_counter() - start) * 1000)
        return statistics.quantiles(times, n=20)[-1]


def run(bench: Bench) -> None:
    folder = bench.data / "server"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    write_project(folder)
    for name in NAMES[:2]:
        subprocess.run(bench.command(folder, "--table", name, history=True), stdout=subprocess.DEVNULL)
    copy_runs(folder / ".assay/history.sqlite")

    start, command = time.perf_counter(), [str(bench.assay), "serve", str(folder), "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            link = next(line for line in server.stdout or () if "/setup#" in line)
            print(f"server: imported and ready in {time.perf_counter() - start:.1f} s")
            time_routes(*link.strip().removeprefix("http://").split("/setup#"))
        finally:
            server.terminate()


def time_routes(address: str, link: str) -> None:
    admin, viewer, password = Client(address), Client(address), "a long password"
    admin.call("auth/setup", {"token": link, "name": "admin", "password": password})
    admin.call("users", {"name": "viewer", "role": "viewer", "password": password})
    for schema in range(5, 10):
        admin.call("grants", {"user": "viewer", "pattern": f"shop.schema{schema}.*"})
    viewer.call("auth/sign-in", {"name": "viewer", "password": password})
    assert admin.call("runs")["total"] == TABLES * RUNS == 2 * viewer.call("runs")["total"]
    assert sum(group["checks"] for group in admin.call("overview")["by_severity"]) == TABLES * COLUMNS
    for route in ("drift", "upkeep"):
        start = time.perf_counter()
        admin.call(route)
        print(f"  the first call of {route} took {time.perf_counter() - start:.1f} s")
    print(f"  {'p95, in ms':48} admin  viewer of half")
    for route in ROUTES:
        print(f"  {route:48} {admin.p95(route):5.1f}  {viewer.p95(route):6.1f}", flush=True)


def write_project(folder: Path) -> None:
    """Every other table has a bad row."""
    columns = [f"c{column}" for column in range(COLUMNS)]
    for name, value in (("good", "1"), ("bad", "-1")):
        (folder / f"{name}.csv").write_text(f"{','.join(columns)}\n{','.join([value] * COLUMNS)}\n")
    tables = {
        name: {
            "source": "bad.csv" if number % 2 else "good.csv",
            "checks": [{"rule": f"rule{(number + at) % RULES}", "with": {"n": it}} for at, it in enumerate(columns)],
        }
        for number, name in enumerate(NAMES)
    }
    rules = {f"rule{number}": {"sql": "{{n}} > 0", "owner": f"team{number % 7}"} for number in range(RULES)}
    (folder / "assay.yaml").write_text(json.dumps({"version": 1, "tables": tables, "rules": rules}))


def copy_runs(store: Path) -> None:
    """Two real runs, one open and one blocked, are copied to every table and each of the last hundred days."""
    database = sqlite3.connect(store)
    database.execute("CREATE TEMP TABLE copies (new, original, table_name, new_id, time)")
    now, day = int(time.time() * 1e6), 86_400_000_000
    copies = [(ago, number, name) for ago in reversed(range(RUNS)) for number, name in enumerate(NAMES)]
    database.executemany(
        "INSERT INTO copies VALUES (?, ?, ?, ?, ?)",
        [(at, 1 + number % 2, name, f"copy-{at}", now - ago * day) for at, (ago, number, name) in enumerate(copies, 3)],
    )
    report = "json_set(report, '$.run_id', new_id, '$.tables[0].name', table_name)"
    changed = {
        "runs": {"number": "new", "id": "new_id", "started_at": "time"},
        "reports": {"run": "new", "report": report},
        "run_tables": {"run": "new", "name": "table_name", "started_at": "time"},
        "run_checks": {"run": "new"},
    }
    for table, values in changed.items():
        columns, key = [row[1] for row in database.execute(f"PRAGMA table_info({table})")], next(iter(values))
        chosen = ", ".join(values.get(column, column) for column in columns)
        database.execute(f"INSERT INTO {table} SELECT {chosen} FROM copies CROSS JOIN {table} ON {key} = original")
        database.execute(f"DELETE FROM {table} WHERE {key} < 3")
    database.executemany("INSERT OR IGNORE INTO table_news (name) VALUES (?)", [(name,) for name in NAMES])
    database.commit()
    database.close()
