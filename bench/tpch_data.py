"""Writes TPC-H with faults in about 1% of lineitem's rows: tpch_data.py FOLDER SCALE SHAPE.

The shapes are dense (integer keys in order), scattered (text keys, shuffled rows) and csv (dense, lineitem as CSV).
"""

import subprocess
import sys
from pathlib import Path

import duckdb

TABLES = ["lineitem", "orders", "part", "partsupp", "supplier"]
FAULTS = {
    "l_orderkey": "CASE f WHEN 0 THEN NULL WHEN 1 THEN l_orderkey + 8 ELSE l_orderkey END",
    "l_partkey": "CASE f WHEN 2 THEN NULL WHEN 3 THEN l_partkey + 1 ELSE l_partkey END",
    "l_suppkey": "CASE f WHEN 4 THEN -l_suppkey ELSE l_suppkey END",
    "l_linenumber": "CASE f WHEN 5 THEN 1 ELSE l_linenumber END",
    "l_quantity": "CASE f WHEN 6 THEN -l_quantity ELSE l_quantity END",
    "l_discount": "CASE f WHEN 7 THEN 0.11::DECIMAL(15,2) ELSE l_discount END",
    "l_shipmode": "CASE f WHEN 8 THEN 'DRONE' ELSE l_shipmode END",
    "l_shipinstruct": "CASE f WHEN 9 THEN lower(l_shipinstruct) ELSE l_shipinstruct END",
    "l_comment": "CASE f WHEN 10 THEN 'süß' ELSE l_comment END",
    "l_shipdate": "l_shipdate + CASE f WHEN 11 THEN NULL WHEN 12 THEN 60 WHEN 13 THEN -200 ELSE 0 END",
}


def write(db: duckdb.DuckDBPyConnection, folder: Path, shape: str) -> None:
    folder.mkdir(exist_ok=True)
    project = Path(__file__).with_name("tpch.yaml").read_text()
    for table in TABLES:
        query, suffix = f"FROM {table}", "parquet"
        if shape == "scattered":
            columns = [row[0] for row in db.sql(f"DESCRIBE {table}").fetchall()]
            keys = [c for c in columns if c.endswith(("orderkey", "partkey", "suppkey"))]
            texts = ", ".join(f"left(md5({k}::VARCHAR), 20) AS {k}" for k in keys)
            query = f"SELECT * REPLACE ({texts}) FROM {table} ORDER BY hash({', '.join(columns)})"
        if shape == "csv" and table == "lineitem":
            suffix = "csv"
            money = ["l_quantity", "l_extendedprice", "l_discount", "l_tax"]
            types = ", ".join(f'{c}: {{type: "decimal(15,2)"}}' for c in money)
            project = project.replace("lineitem.parquet", f"lineitem.csv\n    columns: {{{types}}}")
        db.execute(f"COPY ({query}) TO '{folder / table}.{suffix}'")
    (folder / "assay.yaml").write_text(project)


def main(folder: str, scale: str, shape: str) -> None:
    raw = Path(folder) / "raw"
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([generator, "parquet", "-s", scale, "--tables", ",".join(TABLES), "--output-dir", raw], check=True)
    db = duckdb.connect()
    for table in TABLES[1:]:
        db.execute(f"CREATE VIEW {table} AS FROM '{raw / table}.parquet'")
    faults = ", ".join(f"{sql} AS {column}" for column, sql in FAULTS.items())
    db.execute(
        f"CREATE VIEW lineitem AS SELECT * EXCLUDE (f) REPLACE ({faults}) FROM "
        f"(SELECT *, (l_orderkey * 7919 + l_linenumber * 104729) % 1409 AS f FROM '{raw}/lineitem.parquet')"
    )
    write(db, Path(folder) / shape, shape)


if __name__ == "__main__":
    main(*sys.argv[1:])
