"""The flights checks in other tools, which print each check's failed rows: flights_peers.py PEER FOLDER.

Each tool gets the fastest engine that it supports in one process, and reads only the columns that it needs.
"""

import contextlib
import json
import os
import sys
from collections.abc import Mapping
from typing import Any

from flights_checks import COLUMNS, KEY, LINKS, ORIGINS, RANGES, REQUIRED, TAIL_NUMBER


def soda() -> list[int]:
    import duckdb
    from soda_core.common.yaml import ContractYamlSource
    from soda_core.contracts.contract_verification import ContractVerificationSession
    from soda_duckdb import DuckDBDataSource

    database = duckdb.connect()
    for table in ["flights", *(table for _, table, _ in LINKS)]:
        database.execute(f"CREATE VIEW {table} AS FROM '{table}.parquet'")
    tests: list[tuple[str, str, Mapping[str, object]]] = [
        *((name, "missing", {}) for name in REQUIRED),
        *((name, "invalid", {"valid_min": low, "valid_max": high}) for name, low, high in RANGES),
        ("origin", "invalid", {"valid_values": ORIGINS}),
        ("tailnum", "invalid", {"valid_format": {"name": "tail number", "regex": TAIL_NUMBER}}),
        *(
            (name, "invalid", {"valid_reference_data": {"dataset": f"local/main/{table}", "column": theirs}})
            for name, table, theirs in LINKS
        ),
    ]
    by_column: dict[str, list[object]] = {}
    for place, (name, kind, settings) in enumerate(tests):
        by_column.setdefault(name, []).append({kind: {**settings, "name": str(place), "qualifier": f"q{place}"}})
    contract = {
        "dataset": "local/main/flights",
        "columns": [{"name": name, "checks": checks} for name, checks in by_column.items()],
        "checks": [{"duplicate": {"columns": KEY, "name": str(len(tests))}}],
    }
    session = ContractVerificationSession.execute(
        contract_yaml_sources=[ContractYamlSource.from_str(json.dumps(contract))],
        data_source_impls=[DuckDBDataSource.from_existing_cursor(database, name="local")],
    )
    results = sorted(session.contract_verification_results[0].check_results, key=lambda result: int(result.check.name))
    return [int(result.threshold_value) for result in results]


def great_expectations() -> list[int]:
    import great_expectations as gx
    import pandas as pd
    from great_expectations import expectations as expect

    def among(name: str, values: Any) -> Any:
        return expect.ExpectColumnValuesToBeInSet(column=name, value_set=list(values))

    tests = [
        *(expect.ExpectColumnValuesToNotBeNull(column=name) for name in REQUIRED),
        *(expect.ExpectColumnValuesToBeBetween(column=name, min_value=a, max_value=b) for name, a, b in RANGES),
        among("origin", ORIGINS),
        expect.ExpectColumnValuesToMatchRegex(column="tailnum", regex=TAIL_NUMBER),
        *(among(name, pd.read_parquet(f"{table}.parquet")[theirs]) for name, table, theirs in LINKS),
        expect.ExpectCompoundColumnsToBeUnique(column_list=KEY),
    ]
    for place, test in enumerate(tests):
        test.meta = {"place": place}
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    batches = context.data_sources.add_pandas("local").add_dataframe_asset("flights")
    frame = pd.read_parquet("flights.parquet", columns=COLUMNS)
    batch = batches.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})
    results = batch.validate(gx.ExpectationSuite(name="flights", expectations=tests), result_format="BASIC").results
    results = sorted(results, key=lambda result: result.expectation_config.meta["place"])
    return [int(result.result["unexpected_count"]) for result in results]


def pandera() -> list[int]:
    import pandera.polars as pa
    import polars as pl

    tests = [
        *((name, pa.Check.in_range(low, high)) for name, low, high in RANGES),
        ("origin", pa.Check.isin(ORIGINS)),
        ("tailnum", pa.Check.str_matches(TAIL_NUMBER)),
        *(
            (name, pa.Check.isin(pl.read_parquet(f"{table}.parquet")[theirs].to_list()))
            for name, table, theirs in LINKS
        ),
    ]
    checks: dict[str, list[Any]] = {name: [] for name in COLUMNS}
    for place, (name, check) in enumerate(tests):
        check.error = str(place)
        checks[name].append(check)
    columns = {name: pa.Column(checks=checks[name], nullable=name not in REQUIRED) for name in COLUMNS}
    try:
        pa.DataFrameSchema(columns, unique=KEY).validate(pl.read_parquet("flights.parquet", columns=COLUMNS), lazy=True)
        return []
    except pa.errors.SchemaErrors as errors:
        counts = errors.failure_cases.group_by("check", "column").len().rows()

    def count(check: str, column: str | None = None) -> int:
        return sum(
            rows for its_check, its_column, rows in counts if its_check == check and column in (None, its_column)
        )

    nulls = [count("not_nullable", name) for name in REQUIRED]
    return [*nulls, *(count(str(place)) for place in range(len(tests))), count("multiple_fields_uniqueness")]


def pointblank() -> list[int]:
    import pointblank as pb
    import polars as pl

    plan = pb.Validate(pl.read_parquet("flights.parquet", columns=COLUMNS)).col_vals_not_null(REQUIRED)
    for name, low, high in RANGES:
        plan = plan.col_vals_between(name, low, high, na_pass=True)
    plan = plan.col_vals_in_set("origin", [*ORIGINS, None]).col_vals_regex("tailnum", TAIL_NUMBER, na_pass=True)
    for name, table, theirs in LINKS:
        plan = plan.col_vals_in_set(name, [*pl.read_parquet(f"{table}.parquet")[theirs], None])
    judged = plan.rows_distinct(KEY).interrogate(collect_extracts=False, collect_tbl_checked=False)
    return [int(rows) for rows in judged.n_failed().values()]


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    peers = {"soda": soda, "great-expectations": great_expectations, "pandera": pandera, "pointblank": pointblank}
    with contextlib.redirect_stdout(sys.stderr):
        failed = peers[sys.argv[1]]()
    print(json.dumps(failed))
