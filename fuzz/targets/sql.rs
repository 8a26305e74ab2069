//! Any text is a template or an error that can be shown, and a template binds to nothing but the columns there are.
//!
//! The first byte picks the kind of SQL, the second its dialect, and the third what the slots are bound to.

#![no_main]

use assay_sql::{Binding, Dialect, INPUT_VIEW, Literal, QueryLevel, Shape, SqlError, TableNames, Template};

const COLUMNS: [&str; 5] = ["id", "total", "Name", "unit price", "a\"b.c"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, dialect, binding, text @ ..] = input else { return };
    let Ok(text) = str::from_utf8(text) else { return };
    let dialect = [Dialect::Standard, Dialect::Spark, Dialect::Tsql][usize::from(dialect % 3)];
    let merge_on = ["id".to_owned()];
    let template = match kind % 7 {
        0 => Template::filter(text, dialect),
        1 => Template::rule(text, dialect, &[], None, &[]),
        2 => Template::rule(text, dialect, &[], Some(QueryLevel::Row), &merge_on),
        3 => Template::rule(text, dialect, &[], Some(QueryLevel::Dataset), &[]),
        4 => Template::violations(text, dialect, &merge_on),
        5 => Template::custom_sql(text, Shape::Cell),
        _ => Template::custom_sql(text, Shape::GoodRows),
    };
    if let Err(SqlError { span: Some(span), .. }) = template.and_then(|template| bind(&template, *binding)) {
        assert!(text.get(span).is_some());
    }
});

fn bind(template: &Template, choice: u8) -> Result<(), SqlError> {
    let tables = TableNames {
        monitored: "orders".to_owned(),
        project: ["orders", "customers", "shop.master.products"].map(String::from).to_vec(),
        aliases: [("ref".to_owned(), "customers".to_owned())].into(),
    };
    let slots = template.slots().iter().zip(usize::from(choice)..).map(|(slot, place)| {
        let binding = match place % 8 {
            5 => Binding::Value(Literal::Text("it's -- {{text}}".to_owned())),
            6 => Binding::Value(Literal::Number("-1.5".to_owned())),
            7 => Binding::Value(Literal::List(vec![Literal::Null, Literal::Boolean(true)])),
            column => Binding::Column(COLUMNS[column].to_owned()),
        };
        (slot.clone(), binding)
    });
    let declared = template.tables(&tables)?;
    let bound = template.bind(&slots.collect(), &tables, &|_| Ok(COLUMNS.map(String::from).to_vec()))?;
    for (table, columns) in &bound.reads {
        assert!(table == INPUT_VIEW || declared.contains(table), "{table} is read but not declared");
        assert!(columns.iter().all(|column| *column < COLUMNS.len()));
    }
    Ok(())
}
