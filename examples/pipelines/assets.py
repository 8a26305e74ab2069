import assay
import dagster
import polars as pl


@dagster.asset
def clean_orders() -> dagster.MaterializeResult[None]:
    report = assay.run("shop", keep_rows=False)
    report.raise_if_blocked()
    return dagster.MaterializeResult(metadata={"score": report.table("orders").score, "run": report.run_id})


@dagster.asset(deps=[clean_orders])
def takings() -> float:
    return float(pl.read_parquet("shop/out/orders.parquet")["total"].sum())
