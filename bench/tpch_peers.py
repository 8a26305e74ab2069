"""The checks of tpch.yaml, written by hand for a fast engine: tpch_peers.py duckdb|polars|duckdb-split FOLDER."""

import json
import os
import sys
from decimal import Decimal

MONEY = ["l_quantity", "l_extendedprice", "l_discount", "l_tax"]
MODES = ("AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK")
WORDS = "^[A-Z]+( [A-Z]+)*$"


def joined(lineitem: str) -> tuple[list[str], str]:
    """Each check's failing condition, and the FROM clause that they are about."""
    failures = [f"{c} IS NULL" for c in ("l_orderkey", "l_partkey", "l_suppkey", "l_shipdate")] + [
        "l_quantity NOT BETWEEN 1 AND 50",
        "l_discount NOT BETWEEN 0 AND 0.10",
        "l_tax NOT BETWEEN 0 AND 0.08",
        "l_returnflag NOT IN ('A', 'N', 'R')",
        f"l_shipmode NOT IN {MODES}",
        f"NOT regexp_matches(l_shipinstruct, '{WORDS}')",
        "length(l_comment) NOT BETWEEN 10 AND 44",
        "l_shipdate > l_receiptdate",
        "d_key IS NOT NULL",
        "l_orderkey IS NOT NULL AND o_orderkey IS NULL",
        "l_partkey IS NOT NULL AND l_suppkey IS NOT NULL AND ps_partkey IS NULL",
        "l_suppkey IS NOT NULL AND s_suppkey IS NULL",
        "l_extendedprice <> l_quantity * p_retailprice",
        "l_shipdate <= o_orderdate",
        "g_flag IS NOT NULL",
    ]
    twice = f"SELECT l_orderkey AS d_key, l_linenumber AS d_line FROM {lineitem} GROUP BY 1, 2 HAVING count(*) > 1"
    odd = f"SELECT l_returnflag AS g_flag FROM {lineitem} GROUP BY 1 HAVING avg(l_quantity) NOT BETWEEN 20 AND 30"
    tables = f"""{lineitem} l
        LEFT JOIN ({twice}) d ON d_key = l_orderkey AND d_line = l_linenumber
        LEFT JOIN ({odd}) g ON g_flag = l_returnflag
        LEFT JOIN 'orders.parquet' o ON o_orderkey = l_orderkey
        LEFT JOIN 'partsupp.parquet' ps ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey
        LEFT JOIN 'supplier.parquet' s ON s_suppkey = l_suppkey
        LEFT JOIN 'part.parquet' p ON p_partkey = l_partkey"""
    return failures, tables


def with_duckdb(csv: bool) -> tuple[int, ...]:
    import duckdb

    failures, tables = joined("lines" if csv else "'lineitem.parquet'")
    types = dict.fromkeys(MONEY, "DECIMAL(15,2)")
    parse_once = f"WITH lines AS (FROM read_csv('lineitem.csv', types = {types}))" if csv else ""
    flags = ", ".join(f"({failure}) AS f{i}" for i, failure in enumerate(failures))
    counts = ", ".join(f"count(*) FILTER (WHERE f{i})" for i in range(len(failures)))
    rejected = " OR ".join(f"f{i}" for i in range(len(failures)))
    totals = f"{counts}, CAST(count(*) < 1 AS INT), count(*) FILTER (WHERE {rejected})"
    duckdb.execute("SET enable_progress_bar = false")
    return tuple(duckdb.sql(f"{parse_once} SELECT {totals} FROM (SELECT {flags} FROM {tables})").fetchall()[0])


def split_with_duckdb(_csv: bool) -> tuple[int, ...]:
    """Writes good and bad rows to a file each, in one pass. It keeps no order and names no broken check."""
    import duckdb

    failures, tables = joined("'lineitem.parquet'")
    rows = f"SELECT l.*, coalesce({' OR '.join(failures)}, false) AS rejected FROM {tables}"
    duckdb.execute("SET enable_progress_bar = false; SET preserve_insertion_order = false")
    duckdb.execute(f"COPY ({rows}) TO 'out/duckdb' (FORMAT parquet, PARTITION_BY rejected, OVERWRITE)")
    return tuple(duckdb.sql("SELECT count(*) FROM 'out/duckdb/rejected=true/*.parquet'").fetchall()[0])


def with_polars(csv: bool) -> tuple[int, ...]:
    import polars as pl

    c = pl.col
    types = {k: pl.Decimal(15, 2) for k in MONEY} | {"l_shipdate": pl.Date, "l_receiptdate": pl.Date}
    rows = pl.scan_csv("lineitem.csv", schema_overrides=types) if csv else pl.scan_parquet("lineitem.parquet")
    key = ["l_orderkey", "l_linenumber"]
    twice = rows.group_by(key).len("twice").filter(c("twice") > 1)
    odd = rows.group_by("l_returnflag").agg(odd=~c("l_quantity").mean().is_between(20, 30))
    rows = rows.join(twice, on=key, how="left").join(odd, on="l_returnflag", how="left")
    for table, left, right in [
        ("orders", ["l_orderkey"], ["o_orderkey"]),
        ("partsupp", ["l_partkey", "l_suppkey"], ["ps_partkey", "ps_suppkey"]),
        ("supplier", ["l_suppkey"], ["s_suppkey"]),
        ("part", ["l_partkey"], ["p_partkey"]),
    ]:
        reference = pl.scan_parquet(f"{table}.parquet").with_columns(pl.lit(True).alias(table))
        rows = rows.join(reference, left_on=left, right_on=right, how="left")
    failures = [c(k).is_null() for k in ("l_orderkey", "l_partkey", "l_suppkey", "l_shipdate")] + [
        ~c("l_quantity").is_between(1, 50),
        ~c("l_discount").is_between(0, Decimal("0.10")),
        ~c("l_tax").is_between(0, Decimal("0.08")),
        ~c("l_returnflag").is_in(["A", "N", "R"]),
        ~c("l_shipmode").is_in(list(MODES)),
        ~c("l_shipinstruct").str.contains(WORDS),
        ~c("l_comment").str.len_chars().is_between(10, 44),
        c("l_shipdate") > c("l_receiptdate"),
        c("twice").is_not_null(),
        c("l_orderkey").is_not_null() & c("orders").is_null(),
        c("l_partkey").is_not_null() & c("l_suppkey").is_not_null() & c("partsupp").is_null(),
        c("l_suppkey").is_not_null() & c("supplier").is_null(),
        c("l_extendedprice") != c("l_quantity") * c("p_retailprice"),
        c("l_shipdate") <= c("o_orderdate"),
        c("odd"),
    ]
    flags = rows.select(f.alias(f"f{i}") for i, f in enumerate(failures))
    totals = flags.select(pl.all().sum(), empty=(pl.len() < 1).cast(int), rejected=pl.any_horizontal(pl.all()).sum())
    return tuple(totals.collect(engine="streaming").row(0))


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    peer = {"duckdb": with_duckdb, "polars": with_polars, "duckdb-split": split_with_duckdb}[sys.argv[1]]
    *failed, rejected = peer(os.path.exists("lineitem.csv"))
    print(json.dumps({"failed": failed, "rejected": rejected}))
