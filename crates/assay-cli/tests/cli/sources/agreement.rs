//! One data set gives the same report from every source.

use assay_testing::{mariadb, postgres, python as drivers, s3};
use serde_json::{Value, json};

use super::{project, python, report, set_tables};
use crate::support::Folder;

const ROWS: usize = 400;
const COLUMNS: &str = "id bigint, customer integer, status varchar(10), total decimal(8,2), weight double precision, \
    paid boolean, day date, seen timestamp(6) NULL, note text";

fn orders() -> Vec<Vec<Option<String>>> {
    let mut random = fastrand::Rng::with_seed(9);
    let row = |place: usize| {
        let values = [
            (place - usize::from(place % 97 == 96)).to_string(),
            random.u32(1..=22).to_string(),
            ["open", "paid", "Paid", "paid ", "test", "007"][random.usize(..6)].into(),
            format!("{}.{:02}", random.i32(-20..500), random.u32(..100)),
            (f64::from(random.u32(1..800)) / 8.0).to_string(),
            random.bool().to_string(),
            format!("2026-03-{:02}", random.u32(1..=28)),
            format!("2026-03-{:02} 23:59:59.{:06}", random.u32(1..=28), random.u32(1..1_000_000)),
            ["ann@example.com", "naïve 🙂", "a, b", "it's"][random.usize(..4)].into(),
        ];
        values.into_iter().enumerate().map(|(column, it)| (column == 0 || random.u32(..12) > 0).then_some(it)).collect()
    };
    (0..ROWS).map(row).collect()
}

fn tables(orders: &Value, customers: &Value) -> Value {
    let checks = json!([
        {"rule": "unique", "with": {"columns": ["id"]}},
        {"rule": "not_null", "each": ["customer", "total", "seen", "note"]},
        {"rule": "foreign_key", "with": {"columns": ["customer"], "table": "customers", "references": ["id"]}},
        {"rule": "in_list", "with": {"column": "status", "values": ["open", "paid"]}},
        {"rule": "in_range", "with": {"column": "total", "min": 0.06, "max": 450}},
        {"rule": "in_range", "with": {"column": "weight", "max": 90.125}, "filter": "paid"},
        {"rule": "in_range", "with": {"column": "seen", "max": "2026-03-20T23:59:59.5Z"}},
        {"rule": "compare", "with": {"column": "day", "op": "<=", "other": "seen"}},
        {"rule": "has_format", "with": {"column": "note", "format": "email"}},
        {"rule": "length", "with": {"column": "note", "min": 5, "max": 7}},
        {"rule": "aggregate", "with": {"column": "total", "function": "sum", "max": 1}},
    ]);
    json!({
        "orders": {"source": orders, "key": ["id"], "filter": "status <> 'test' OR status IS NULL", "checks": checks},
        "customers": {"source": customers},
    })
}

/// The report, without where its rows lie.
fn verdicts(folder: &Folder, orders: &Value, customers: &Value) -> Value {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|key, _| !["sources", "file", "row"].contains(&key.as_str()));
                fields.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    set_tables(folder, tables(orders, customers));
    let mut table = report(folder, "check", 1)["tables"][0].take();
    strip(&mut table);
    table
}

#[test]
fn one_data_set_gives_the_same_report_from_every_source() {
    let (folder, orders) = (project(json!({})), orders());
    let mut csv = csv::Writer::from_writer(b"id,customer,status,total,weight,paid,day,seen,note\n".to_vec());
    orders.iter().for_each(|row| csv.write_record(row.iter().map(|it| it.as_deref().unwrap_or(""))).unwrap());
    folder.write("orders.csv", csv.into_inner().unwrap());
    let literal = |value: &Option<String>| match value.as_deref() {
        None => "NULL".into(),
        Some(flag @ ("true" | "false")) => flag.into(),
        Some(text) => format!("'{}'", text.replace('\'', "''")),
    };
    let values = orders.iter().map(|row| format!("({})", Vec::from_iter(row.iter().map(literal)).join(",")));
    let script = format!(
        "CREATE TABLE orders ({COLUMNS}); INSERT INTO orders VALUES {}; \
         CREATE TABLE customers (id integer); INSERT INTO customers VALUES {};",
        Vec::from_iter(values).join(","),
        Vec::from_iter((1..=20).map(|id| format!("({id})"))).join(",")
    );
    folder.write("shop.sql", &script);
    let (postgres, maria, lake) = (postgres::new_database(), mariadb::new_database(), s3::new_folder());
    postgres::sql(&postgres, &script);
    mariadb::sql(&maria, &format!("SET time_zone = '+00:00'; {script}"));
    python(
        &folder,
        &format!(
            "
script = open('shop.sql').read()
sqlite3.connect('shop.db').executescript(script.replace('decimal(8,2)', 'numeric'))
shop = duckdb.connect('shop.duckdb', config={{'storage_compatibility_version': 'v1.0.0'}})
shop.execute(script)
for name in 'orders', 'customers':
    rows = shop.table(name).to_arrow_table()
    pa.parquet.write_table(rows, name + '.parquet')
    for place in 'delta', '{lake}/delta':
        write_deltalake(f'{{place}}/{{name}}', rows)
"
        ),
    );
    for name in ["orders", "customers"] {
        s3::put(&format!("{lake}/{name}.parquet"), std::fs::read(folder.path(&format!("{name}.parquet"))).unwrap());
    }
    let (adbc, duckdb) = (drivers::postgres_driver(), drivers::duckdb_driver());
    let duckdb_options = json!({"entrypoint": "duckdb_adbc_init", "path": "shop.duckdb", "access_mode": "read_only"});
    let everywhere = |name: &str| {
        [
            json!(format!("{name}.parquet")),
            json!({"url": postgres, "table": name}),
            json!({"url": postgres, "query": format!("SELECT * FROM {name}; ")}),
            json!({"url": maria, "table": name}),
            json!({"url": maria, "query": format!("SELECT * FROM {name} -- all")}),
            json!(format!("{lake}/{name}.parquet")),
            json!(format!("delta/{name}")),
            json!(format!("{lake}/delta/{name}")),
            json!({"driver": adbc, "url": postgres, "table": name}),
            json!({"driver": duckdb, "options": duckdb_options, "table": name}),
        ]
    };
    let (orders, mut customers) = (everywhere("orders"), everywhere("customers"));
    let expected = verdicts(&folder, &orders[0], &customers[0]);
    assert_eq!(expected["rows"]["staged"], ROWS);
    assert!(expected["checks"].as_array().unwrap().iter().all(|check| check["status"] == "fail"), "{expected}");
    // Each is checked against a reference of another kind.
    customers.rotate_left(3);
    for (orders, customers) in orders.iter().zip(&customers) {
        assert_eq!(verdicts(&folder, orders, customers), expected, "{orders} against {customers}");
    }

    // These keep values as text or as floats, so their examples are spelled otherwise.
    s3::put(&format!("{lake}/orders.csv"), std::fs::read(folder.path("orders.csv")).unwrap());
    let figures = |table: &Value| {
        let checks = table["checks"].as_array().unwrap().iter();
        let checks =
            checks.map(|it| json!([it["status"], it["evaluated"], it["failed"], it["unknown"], it["observed"]]));
        json!([table["rows"], table["score"], Vec::from_iter(checks)])
    };
    let sqlite = |name| json!({"url": "sqlite:shop.db", "table": name});
    for orders in [json!("orders.csv"), json!(format!("{lake}/orders.csv")), sqlite("orders")] {
        assert_eq!(figures(&verdicts(&folder, &orders, &sqlite("customers"))), figures(&expected), "{orders}");
    }
}
