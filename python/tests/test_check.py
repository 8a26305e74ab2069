import json
import pickle
import subprocess
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import assay
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

ORDERS = {"id": [1, 2, 3, 4], "customer": [1, 9, None, 2], "email": ["a@x.org", "b@x.org", "c@x.org", "nobody"]}
PROJECT = {
    "defaults": {"gate": "reject"},
    "tables": {
        "orders": {
            "key": ["id"],
            "columns": {"email": {"sensitive": True}},
            "checks": [
                {"rule": "foreign_key", "with": {"columns": ["customer"], "table": "customers", "references": ["id"]}},
                {"rule": "has_format", "with": {"column": "email", "format": "email"}},
            ],
        },
        "customers": {},
    },
}
MAKERS = {
    "pyarrow": pa.table,
    "polars": pl.DataFrame,
    "pandas": pd.DataFrame,
    "pandas, filtered": lambda columns: pd.DataFrame(columns).set_axis([7, 3, 8, 1][: len(columns["id"])]),
    "duckdb": lambda columns: duckdb.from_arrow(pa.table(columns)),
    "a stream of chunks": lambda columns: pa.table(columns).to_reader(max_chunksize=1),
}


def one_check(rule, arguments, rows, **options):
    project = {"tables": {"t": {"checks": [{"rule": rule, "with": arguments}]}}}
    return assay.check(project, tables={"t": rows}, **options)


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_every_kind_of_frame_gives_the_same_rows_back(make):
    report = assay.check(PROJECT, tables={"orders": make(ORDERS), "customers": make({"id": [1, 2]})})
    orders = report.tables[0]
    assert [(check.failed, check.unknown) for check in orders.checks] == [(1, 1), (1, 0)]
    assert orders.rows == assay.RowCounts(staged=4, filtered=0, accepted=2, rejected=2)
    assert orders.accepted().to_polars().to_dict(as_series=False) == {
        name: cells[::2] for name, cells in ORDERS.items()
    }
    rejected = orders.rejected().to_arrow()
    assert (rejected["_assay_row"].to_pylist(), rejected["email"].to_pylist()) == ([2, 4], ["***", "***"])
    assert orders.rejected(mask_sensitive=False).to_pandas()["email"].tolist() == ["b@x.org", "nobody"]
    assert pa.table(report.violations())["row"].to_pylist() == [2, 4]
    assert "nobody" not in str(report) + report.to_html() + json.dumps(report.to_dict())
    assert not Path(".assay").exists()


def test_rows_are_not_copied():
    table = pa.table({"id": range(1000)})
    accepted = one_check("not_null", {"column": "id"}, table).tables[0].accepted().to_arrow()
    assert accepted["id"].chunk(0).buffers()[1].address == table["id"].chunk(0).buffers()[1].address


def test_the_report_has_every_field_of_the_commands_json():
    def assert_mirrors(record, document):
        if is_dataclass(record):
            assert set(document) <= {field.name for field in fields(record)}
            for name, value in document.items():
                assert_mirrors(getattr(record, name), value)
        elif isinstance(record, tuple):
            for item, value in zip(record, document, strict=True):
                assert_mirrors(item, value)
        elif not isinstance(record, datetime):
            assert record == document

    printed = subprocess.run(["assay", "check", "examples/shop", "--format", "json"], capture_output=True, check=True)
    report = assay.check(Path("examples/shop/assay.yaml"))
    assert_mirrors(report, {**json.loads(printed.stdout), "run_id": report.run_id})


def test_a_frame_takes_the_place_of_a_file_and_is_published():
    customers = pl.read_csv("examples/shop/data/customers.csv").filter(pl.col("id") != 1)
    before = assay.check("examples/shop").table("orders").check("known_customer").failed
    report = assay.run("examples/shop", tables={"customers": customers})
    assert report.table("orders").check("known_customer").failed > before
    assert report.gate == "blocked" or pl.read_parquet("examples/shop/out/orders.parquet").height > 0

    project = {"tables": {"t": {"checks": [{"rule": "unique", "each": ["id"]}], "publish": {"to": "t.parquet"}}}}
    assay.run(project, tables={"t": customers}).raise_if_blocked()
    assert pl.read_parquet("t.parquet").equals(customers)


def test_a_blocked_report_is_false_and_raises():
    report = one_check("not_null", {"column": "customer"}, pa.table(ORDERS))
    assert (bool(report), report.exit_code) == (False, 1)
    with pytest.raises(assay.Blocked, match=r"t: not_null\(customer\) failed") as raised:
        report.raise_if_blocked()
    assert pickle.loads(pickle.dumps(raised.value)).report == report


def test_a_check_that_could_not_run_accepts_no_rows():
    report = one_check("not_null", {"column": "missing"}, pa.table(ORDERS))
    assert (report.exit_code, report.tables[0].checks[0].missing_column) == (3, "missing")
    with pytest.raises(assay.Error):
        report.tables[0].accepted()


def test_pythons_values_keep_their_meaning():
    amounts = pa.table({"n": [Decimal("0.100000000000000000001"), Decimal("0.1")]})
    assert one_check("in_range", {"column": "n", "max": Decimal("0.1")}, amounts).tables[0].checks[0].failed == 1
    days = pa.table({"d": [date(2026, 1, 1), date(2026, 1, 3)]})
    assert one_check("in_range", {"column": "d", "min": date(2026, 1, 2)}, days).tables[0].checks[0].failed == 1
    assert one_check("not_in_future", {"column": "d"}, days, now=datetime(2026, 1, 2)).tables[0].checks[0].failed == 1
    assert one_check("row_count", {"min": 1}, pl.DataFrame({"n": []})).exit_code == 1
    assert one_check("not_null", {"column": "n"}, pl.DataFrame({"n": [None]})).tables[0].checks[0].failed == 1


def test_mistakes_say_what_is_wrong():
    with pytest.raises(assay.Invalid) as raised:
        one_check("not_nul", {"column": "id"}, pa.table(ORDERS))
    assert raised.value.diagnostics[0].help == "did you mean `not_null`?"
    with pytest.raises(assay.Invalid, match="did you mean `orders`"):
        assay.check("examples/shop", tables={"order": pa.table(ORDERS)})
    with pytest.raises(TypeError, match="collect"):
        one_check("not_null", {"column": "id"}, pl.LazyFrame(ORDERS))


def test_a_stream_that_breaks_half_way_is_no_short_table():
    def batches():
        yield pa.record_batch({"id": [1]})
        raise OSError("the connection was lost")

    stream = pa.RecordBatchReader.from_batches(pa.schema({"id": pa.int64()}), batches())
    with pytest.raises(assay.Error, match="the connection was lost"):
        one_check("not_null", {"column": "id"}, stream)


def test_a_notebook_shows_markup_as_text():
    shown = one_check("in_list", {"column": "c", "values": ["a"]}, pa.table({"c": ["<script>"]}))._repr_html_()
    assert shown.startswith("<iframe sandbox") and "&amp;lt;script&amp;gt;" in shown
