"""Runs each day of nycflights13 as a load, and lists what `assay drift` flags: drift.py ASSAY FOLDER."""

import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
from suggestions_data import flights

PROJECT = """
version: 1
tables:
  flights:
    source: day.parquet
    checks: [{rule: not_null, with: {column: dep_time}, gate: warn}]
"""

if __name__ == "__main__":
    assay = sys.argv[1]
    with tempfile.TemporaryDirectory(dir=sys.argv[2]) as name:
        folder = Path(name)
        flights(folder)
        (folder / "assay.yaml").write_text(PROJECT)
        rows = f"read_csv('{folder}/flights.csv', nullstr = 'NA')"
        duckdb.execute(f"CREATE TABLE flights AS SELECT make_date(year, month, day) AS day, dep_time FROM {rows}")
        for (day,) in duckdb.execute("SELECT DISTINCT day FROM flights ORDER BY day").fetchall():
            duckdb.execute(f"COPY (FROM flights WHERE day = '{day}') TO '{folder}/day.parquet'")
            subprocess.run([assay, "check", folder, "--now", str(day)], check=True, stdout=subprocess.DEVNULL)
        subprocess.run([assay, "drift", folder, "--runs", "365"], check=True)
