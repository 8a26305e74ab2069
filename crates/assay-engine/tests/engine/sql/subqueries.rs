//! Subqueries and joins on random tables, against nested loops.

use assay_engine::Plan;
use assay_model::Status;
use fastrand::Rng;
use serde_json::json;

use crate::support::Marked;

type Value = Option<i64>;
type Truth = Option<bool>;

#[derive(Debug, Clone, Copy)]
struct Row {
    k: Value,
    v: Value,
}

/// Which reference rows belong to a monitored one.
type Link = (&'static str, fn(Row, Row) -> bool);

const LINKS: &[Link] = &[
    ("r.k = {{k}}", |ours, theirs| ours.k.is_some() && ours.k == theirs.k),
    ("{{k}} + 1 = r.k AND r.v > 0", |ours, theirs| {
        ours.k.is_some_and(|k| Some(k + 1) == theirs.k) && theirs.v > Some(0)
    }),
    ("r.k < {{k}}", |ours, theirs| theirs.k.is_some() && theirs.k < ours.k),
    ("r.k IS NOT DISTINCT FROM {{k}}", |ours, theirs| ours.k == theirs.k),
    ("r.k > 2", |_, theirs| theirs.k > Some(2)),
];

/// A test of our value against theirs, in which `FROM` stands for their rows.
type Test = (&'static str, fn(Value, &[Value]) -> Truth);

const TESTS: &[Test] = &[
    ("EXISTS (SELECT 1 FROM)", |_, theirs| Some(!theirs.is_empty())),
    ("EXISTS (SELECT count(*) FROM)", |_, _| Some(true)),
    ("{{v}} IN (SELECT r.v FROM)", |ours, theirs| any(ours, theirs, i64::eq)),
    ("{{v}} NOT IN (SELECT max(r.v) FROM)", |ours, theirs| Some(ours? != *theirs.iter().flatten().max()?)),
    ("{{v}} > ALL (SELECT r.v FROM)", |ours, theirs| any(ours, theirs, i64::le).map(|some| !some)),
    ("{{v}} <> ANY (SELECT r.v FROM)", |ours, theirs| any(ours, theirs, i64::ne)),
    ("{{v}} = (SELECT count(*) + 1 FROM)", |ours, theirs| Some(ours? == theirs.len() as i64 + 1)),
    ("{{v}} < (SELECT sum(r.v) FROM)", |ours, theirs| {
        Some(ours? < theirs.iter().flatten().copied().reduce(|a, b| a + b)?)
    }),
    ("{{v}} < (SELECT r.v FROM ORDER BY r.id DESC LIMIT 1)", |ours, theirs| Some(ours? < (*theirs.last()?)?)),
    ("(SELECT count(*) = 0 FROM HAVING count(*) < 2)", |_, theirs| (theirs.len() < 2).then_some(theirs.is_empty())),
];

fn any(ours: Value, theirs: &[Value], holds: fn(&i64, &i64) -> bool) -> Truth {
    let outcomes: Vec<Truth> = theirs.iter().map(|theirs| Some(holds(&ours?, &(*theirs)?))).collect();
    [Some(true), None].into_iter().find(|outcome| outcomes.contains(outcome)).unwrap_or(Some(false))
}

fn table(rng: &mut Rng) -> (Vec<Row>, String) {
    let (count, nulls) = (rng.usize(..12), rng.u8(..3));
    let mut value = || (rng.u8(..8) >= nulls).then(|| rng.i64(0..5));
    let rows: Vec<_> = (0..count).map(|_| Row { k: value(), v: value() }).collect();
    let cell = |value: Value| value.map(|value| value.to_string()).unwrap_or_default();
    let lines = rows.iter().enumerate().map(|(id, row)| format!("{id},{},{}\n", cell(row.k), cell(row.v)));
    let text = format!("id,k,v\n{}", lines.collect::<String>());
    (rows, text)
}

#[test]
fn both_plans_agree_with_nested_loops() {
    for seed in 0..4 {
        let rng = &mut Rng::with_seed(seed);
        let ((main, main_text), (reference, reference_text)) = (table(rng), table(rng));
        let (mut rules, mut valid) = (Vec::new(), Vec::<Vec<Truth>>::new());
        let mut expect = |links: fn(Row, Row) -> bool, test: fn(Value, &[Value]) -> Truth| {
            let theirs =
                |ours| Vec::from_iter(reference.iter().filter(|theirs| links(ours, **theirs)).map(|row| row.v));
            valid.push(main.iter().map(|&ours| test(ours.v, &theirs(ours))).collect());
        };
        for &(sql, test) in TESTS {
            let (link, links) = LINKS[rng.usize(..LINKS.len())];
            let sql = sql.replace("FROM", &format!("FROM ref r WHERE {link}"));
            let query = format!("SELECT id, NOT ({sql}) AS condition FROM {{{{input_view}}}}");
            rules.push(if rng.bool() {
                json!({"sql": sql})
            } else {
                json!({"level": "row", "merge_on": ["id"], "sql": query})
            });
            expect(links, test);
        }
        for &(link, links) in LINKS {
            rules.push(json!({"sql": format!("{{{{v}}}} >= r.v JOIN ref r ON {link}")}));
            expect(links, |ours, theirs| any(ours, theirs, i64::lt).filter(|_| !theirs.is_empty()).map(|some| !some));
        }

        for plan in [Plan::Tuned, Plan::Plain] {
            let judged = super::judge(&[("main", &main_text), ("ref", &reference_text)], &rules, plan);
            let marked = Marked::of(&judged.rows.unwrap(), rules.len());
            for (place, check) in judged.report.checks.iter().enumerate() {
                let context = format!("seed {seed}, {plan:?}: {}: {}", rules[place], check.message);
                let rows = |truth| Vec::from_iter((0..main.len()).filter(|&row| valid[place][row] == truth));
                assert_ne!(check.status, Status::Error, "{context}");
                assert_eq!(
                    [&marked.failed[place], &marked.unknown[place]],
                    [&rows(Some(false)), &rows(None)],
                    "{context}"
                );
            }
        }
    }
}
