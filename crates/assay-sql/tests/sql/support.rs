//! A small shop to bind against.

use assay_sql::{Binding, Bound, Dialect, Literal, QueryLevel, SqlError, TableNames, Template};
use indexmap::IndexMap;

pub fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.to_string()).collect()
}

pub fn tables() -> TableNames {
    TableNames {
        monitored: "orders".into(),
        project: strings(&["orders", "lines", "shop.master.products"]),
        aliases: [("ref".into(), "lines".into())].into(),
    }
}

pub fn columns(table: &str) -> Result<Vec<String>, String> {
    match table {
        "orders" => Ok(strings(&["id", "sku", "Unit Price", "parent"])),
        "lines" => Ok(strings(&["id", "order_id", "qty"])),
        "shop.master.products" => Ok(strings(&["sku", "price"])),
        other => Err(format!("`{other}` can't be read")),
    }
}

pub fn slots() -> IndexMap<String, Binding> {
    let codes = Literal::List(vec![Literal::Text("a".into()), Literal::Number("-2".into())]);
    IndexMap::from([
        ("key".into(), Binding::Column("id".into())),
        ("price".into(), Binding::Column("unit price".into())),
        ("cap".into(), Binding::Value(Literal::Number("0.10".into()))),
        ("codes".into(), Binding::Value(codes)),
        ("none".into(), Binding::Value(Literal::List(Vec::new()))),
    ])
}

pub fn bind(template: &Template) -> Result<Bound, SqlError> {
    template.tables(&tables())?;
    template.bind(&slots(), &tables(), &columns)
}

pub fn predicate(sql: &str) -> Result<Template, SqlError> {
    Template::rule(sql, Dialect::Standard, &[], None, &[])
}

pub fn row_query(sql: &str) -> Result<Template, SqlError> {
    Template::rule(sql, Dialect::Standard, &[], Some(QueryLevel::Row), &strings(&["key"]))
}

pub fn dataset_query(sql: &str) -> Result<Template, SqlError> {
    Template::rule(sql, Dialect::Standard, &[], Some(QueryLevel::Dataset), &[])
}

/// The bound SQL without its double quotes, which stand around every name.
pub fn bound_sql(template: Result<Template, SqlError>) -> String {
    bind(&template.unwrap()).unwrap().query.to_string().replace('"', "")
}

pub fn error(template: Result<Template, SqlError>) -> SqlError {
    template.and_then(|template| bind(&template)).expect_err("the SQL should be refused")
}
