//! Seeded random input.

use std::ops::ControlFlow;

use assay_sql::sqlparser::ast::{Expr, Value, visit_expressions};
use assay_sql::{Binding, Dialect, Literal, Template, function_names};
use fastrand::Rng;

use crate::support::*;

const DIALECTS: [Dialect; 3] = [Dialect::Standard, Dialect::Spark, Dialect::Tsql];

const SEEDS: &[&str] = &[
    "{{price}} = p . price AND sku LIKE 'a%' ESCAPE '!' LEFT JOIN shop.master.products p USING ( sku )",
    "id IN ( {{codes}} ) OR NOT EXISTS ( SELECT * FROM lines l WHERE l . id = {{key}} ORDER BY 1 LIMIT 1 )",
    "CASE WHEN CAST ( sku AS int ) > {{cap}} THEN substring ( sku , 1 ) ELSE trim ( sku ) END IS DISTINCT FROM 'é'",
    "WITH w ( a ) AS ( SELECT id FROM {{input_view}} UNION VALUES ( 1 ) ) SELECT a , count ( * ) > 1 AS condition FROM w GROUP BY a HAVING condition",
    "SELECT o . * , sum ( qty ) OVER w > 1 AS condition FROM {{input_view}} o NATURAL FULL JOIN lines WINDOW w AS ( ORDER BY id )",
];
const NOISE: &[&str] = &[
    "'", "\"", "`", "[", "]", "{{", "}}", ";", "--", "/*", "\\", "\n", "\0", "𝄞", "::", "TOP", "CONVERT", "LATERAL",
    "ANTI",
];

#[test]
fn no_text_panics() {
    let mut rng = Rng::with_seed(1);
    let words: Vec<_> = SEEDS.iter().flat_map(|seed| seed.split(' ')).chain(NOISE.iter().copied()).collect();
    let mut bound = 0;
    for _ in 0..6_000 {
        let mut sql: Vec<_> = SEEDS[rng.usize(..SEEDS.len())].split(' ').collect();
        for _ in 0..rng.usize(1..3) {
            let start = rng.usize(..sql.len());
            sql.splice(start..start + rng.usize(..2), (0..rng.usize(..2)).map(|_| words[rng.usize(..words.len())]));
        }
        let merge_on = if matches!(sql[0], "WITH" | "SELECT") { strings(&["key"]) } else { Vec::new() };
        let sql = sql.join(" ");
        match Template::rule(&sql, DIALECTS[rng.usize(..3)], &[], None, &merge_on).and_then(|template| bind(&template))
        {
            Ok(_) => bound += 1,
            Err(error) => assert!(error.span.is_none_or(|span| sql.get(span).is_some()), "{sql}"),
        }
    }
    assert!(bound > 600, "only {bound} texts got through binding");
}

#[test]
fn every_function_binds_with_some_number_of_arguments() {
    for dialect in DIALECTS {
        for name in function_names(dialect) {
            let outcomes =
                ["'yyyy'", "'day'"].iter().flat_map(|arg| (0..5).map(move |count| vec![*arg; count])).map(|args| {
                    let sql = format!("(SELECT {name}({})) IS NULL", args.join(", "));
                    Template::rule(&sql, dialect, &[], None, &[])
                        .and_then(|template| bind(&template))
                        .err()
                        .map(|error| error.code)
                });
            let outcomes: Vec<_> = outcomes.collect();
            assert!(
                (outcomes.contains(&None) || outcomes.contains(&Some("missing-window")))
                    && !outcomes.contains(&Some("internal")),
                "{dialect:?} {name}: {outcomes:?}"
            );
        }
    }
}

#[test]
fn bound_values_and_names_stay_values_and_names() {
    let mut rng = Rng::with_seed(2);
    let pieces: Vec<_> =
        NOISE.iter().copied().chain([" OR 1=1", "{{value}}", "{{input_view}}", "$1", ".", "x"]).collect();
    for _ in 0..1_000 {
        let mut random_text = || (0..rng.usize(1..5)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>();
        let (name, text) = (random_text(), random_text());
        let slots = [("column", Binding::Column(name.clone())), ("value", Binding::Value(Literal::Text(text.clone())))];
        let slots = slots.into_iter().map(|(slot, binding)| (slot.to_owned(), binding)).collect();
        let template = Template::rule("nvl({{column}}, {{value}})", DIALECTS[rng.usize(..3)], &[], None, &[]).unwrap();
        let bound = template.bind(&slots, &tables(), &|_| Ok(vec![name.clone()])).unwrap();

        let mut terms = Vec::new();
        let _ = visit_expressions(&bound.query, |expr| {
            terms.push(expr.clone());
            ControlFlow::<()>::Continue(())
        });
        let [Expr::Function(_), Expr::CompoundIdentifier(column), Expr::Value(value)] = &terms[..] else {
            panic!("{name:?} and {text:?} gave {terms:?}");
        };
        assert_eq!((&column[1].value, &value.value), (&name, &Value::SingleQuotedString(text)));
    }
}
