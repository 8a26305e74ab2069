"""Measures what `assay init` suggests on three data sets: suggestions.py ASSAY FOLDER.

Links are held to the model-labelled lists below. For false alarms, the checks are made from some
of the rows and run on the others: a random half, and then the later half.
"""

import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import yaml
from suggestions_data import flights, lahman, tpch


@dataclass
class DataSet:
    name: str
    make: Callable[[Path], None]
    # `table(columns) -> table(columns)`, in lower case, with the columns sorted.
    links: set[str]
    # The tables that are split, each with what puts its rows in order of time. The others are whole on both sides.
    growing: dict[str, str]
    # Where the later half starts.
    middle: str
    # What the random half is drawn by, if not by that column: an order keeps its lines, and a flight its weather.
    unit: str | None = None


WITH_PLAYERS = """allstar_full appearances awards_managers awards_players awards_share_managers awards_share_players
    batting batting_post college_playing fielding fielding_of fielding_ofsplit fielding_post hall_of_fame managers
    managers_half pitching pitching_post salaries""".split()  # noqa: SIM905
WITH_TEAMS = """allstar_full appearances batting batting_post fielding fielding_ofsplit fielding_post managers
    managers_half pitching pitching_post salaries teams_half""".split()  # noqa: SIM905

DATA_SETS = [
    DataSet(
        "TPC-H",
        tpch,
        {
            "customer(c_nationkey) -> nation(n_nationkey)",
            "lineitem(l_orderkey) -> orders(o_orderkey)",
            "lineitem(l_partkey) -> part(p_partkey)",
            "lineitem(l_partkey,l_suppkey) -> partsupp(ps_partkey,ps_suppkey)",
            "lineitem(l_suppkey) -> supplier(s_suppkey)",
            "nation(n_regionkey) -> region(r_regionkey)",
            "orders(o_custkey) -> customer(c_custkey)",
            "partsupp(ps_partkey) -> part(p_partkey)",
            "partsupp(ps_suppkey) -> supplier(s_suppkey)",
            "supplier(s_nationkey) -> nation(n_nationkey)",
        },
        {"orders": "o_orderkey", "lineitem": "l_orderkey"},
        "300000",
    ),
    DataSet(
        "nycflights13",
        flights,
        {
            "flights(carrier) -> airlines(carrier)",
            "flights(dest) -> airports(faa)",
            "flights(origin) -> airports(faa)",
            "flights(origin,time_hour) -> weather(origin,time_hour)",
            "flights(tailnum) -> planes(tailnum)",
            "weather(origin) -> airports(faa)",
        },
        {"flights": "time_hour", "weather": "time_hour"},
        "'2013-07'",
    ),
    DataSet(
        "Lahman",
        lahman,
        {
            *(f"{table}(playerid) -> people(playerid)" for table in WITH_PLAYERS),
            *(f"{table}(teamid,yearid) -> teams(teamid,yearid)" for table in WITH_TEAMS),
            "college_playing(schoolid) -> schools(schoolid)",
            "home_games(parkkey) -> parks(parkkey)",
            "home_games(teamkey,yearkey) -> teams(teamid,yearid)",
            "series_post(teamidloser,yearid) -> teams(teamid,yearid)",
            "series_post(teamidwinner,yearid) -> teams(teamid,yearid)",
            "teams(franchid) -> teams_franchises(franchid)",
        },
        dict.fromkeys(["Appearances", "Batting", "Fielding", "Managers", "Pitching", "Salaries"], "yearID"),
        "1995",
        "playerID",
    ),
]


def init(assay: str, folder: Path) -> None:
    (folder / "assay.yaml").unlink(missing_ok=True)
    subprocess.run([assay, "init", folder], check=True, stdout=subprocess.DEVNULL)


def statuses(assay: str, folder: Path) -> dict[tuple[str, str], str]:
    report = subprocess.run([assay, "check", folder, "--no-history", "--format", "json"], stdout=subprocess.PIPE)
    tables = json.loads(report.stdout)["tables"]
    return {(table["name"], check["name"]): check["status"] for table in tables for check in table["checks"]}


def links(folder: Path) -> set[str]:
    tables = yaml.safe_load((folder / "assay.yaml").read_text())["tables"]
    keys = [
        (name, it["with"]) for name, table in tables.items() for it in table["checks"] if it["rule"] == "foreign_key"
    ]
    return {f"{side(name, key['columns'])} -> {side(key['table'], key['references'])}" for name, key in keys}


def side(table: str, columns: list[str]) -> str:
    return f"{table}({','.join(sorted(columns))})".lower()


def split(data: DataSet, whole: Path, by_time: bool) -> tuple[Path, Path]:
    halves = whole.with_name("seen"), whole.with_name("unseen")
    for half, sign in zip(halves, ["", "NOT"], strict=True):
        shutil.rmtree(half, ignore_errors=True)
        shutil.copytree(whole, half)
        for table, column in data.growing.items():
            [file] = whole.glob(f"{table}.*")
            rows = f"read_csv('{file}', all_varchar = true)" if file.suffix == ".csv" else f"'{file}'"
            is_seen = f"{column} < {data.middle}" if by_time else f"hash({data.unit or column}) % 2 = 0"
            duckdb.execute(f"COPY (FROM {rows} WHERE {sign} ({is_seen})) TO '{half / file.name}'")
    return halves


def measure(assay: str, data: DataSet, folder: Path) -> None:
    whole = folder / data.name / "whole"
    if not whole.exists():
        whole.mkdir(parents=True)
        data.make(whole)
    started = time.monotonic()
    init(assay, whole)
    seconds, found, own = time.monotonic() - started, links(whole), Counter(statuses(assay, whole).values())
    print(f"\n{data.name}: {own.total()} checks in {seconds:.1f} s; on the same data {dict(own)}")
    print(f"  listed links found: {len(found & data.links)} of {len(data.links)}")
    print(f"  missed: {sorted(data.links - found)}\n  not listed: {sorted(found - data.links)}")
    halved = {table.lower() for table in data.growing}
    for by_time in [False, True]:
        seen, unseen = split(data, whole, by_time)
        init(assay, seen)
        shutil.copy(seen / "assay.yaml", unseen)
        tried = {check: status for check, status in statuses(assay, unseen).items() if check[0] in halved}
        alarms = [f"{table}.{name}" for (table, name), status in tried.items() if status != "pass"]
        print(f"  alarms on {'the later' if by_time else 'a random'} half: {len(alarms)} of {len(tried)} {alarms}")


if __name__ == "__main__":
    for data_set in DATA_SETS:
        if data_set.name in sys.argv[3:] or not sys.argv[3:]:
            measure(sys.argv[1], data_set, Path(sys.argv[2]).resolve())
