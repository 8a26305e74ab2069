import assay
import polars as pl


def tidy(orders: pl.DataFrame) -> pl.DataFrame:
    return orders.drop_nulls().unique()


def test_tidy_orders_have_a_key() -> None:
    checks = [{"rule": rule, "each": ["order_id"]} for rule in ("not_null", "unique")]
    orders = tidy(pl.DataFrame({"order_id": [1, 1, 2, None]}))
    assay.check({"tables": {"orders": {"checks": checks}}}, tables={"orders": orders}).raise_if_blocked()
