//! Random rules, each with its verdicts worked out the slow and obvious way.

use std::collections::HashMap;

use fastrand::Rng;

use crate::data::{COLUMNS, Row, WORDS};

const K: usize = 0;
const J: usize = 1;
const N: usize = 2;
const M: usize = 3;
const D: usize = 4;
const T: usize = 5;

pub const CUSTOM_RULES: &str = "
  arithmetic: {sql: '{{d}} * 2 > {{n}} + {{m}} / 4'}
  left_join: {sql: '{{n}} <= r.m LEFT JOIN ref r ON r.k = {{k}}'}
  inner_join: {sql: 'r.t IS NOT NULL OR {{n}} > 3 JOIN ref r ON r.k = {{k}} AND r.j = {{j}}'}
  subquery: {sql: '{{k}} NOT IN (SELECT k FROM ref WHERE n > 10)'}
  by_group: {level: row, merge_on: [j], sql: 'SELECT j, max(n) - min(n) > 20 AS condition FROM {{input_view}} GROUP BY j'}
  culprits: {merge_on: [k], violations: 'SELECT k FROM {{input_view}} WHERE n < m - 15'}
";
pub const KINDS: usize = 19;

/// The start of a check, and for each of `rows` whether it fails.
pub fn rule(kind: usize, rng: &mut Rng, rows: &[Row], reference: &[Row]) -> (String, Vec<Option<bool>>) {
    let each = |verdict: &dyn Fn(&Row) -> Option<bool>| rows.iter().map(verdict).collect();
    let key: &[usize] = rng.choice([&[K][..], &[K, J], &[J, T, N]]).unwrap();
    let names = key.iter().map(|&column| COLUMNS[column]).collect::<Vec<_>>().join(", ");
    let (min, max) = (rng.i64(-5..8), rng.i64(8..25));
    let outside = |value: i64, count: i64| value < min * count || value > max * count;
    let word = |row: &Row| Some(WORDS[row[T]? as usize]);
    let partners = |columns: &'static [usize]| {
        let groups = groups(reference, columns);
        move |row: &Row| groups.get(&pick(row, columns)).filter(|_| is_whole(row, columns)).cloned().unwrap_or_default()
    };
    let (rule, with, verdicts) = match kind {
        0 => ("not_null", "column: k".to_owned(), each(&|row| Some(row[K].is_none()))),
        1 => ("not_blank", "column: t".to_owned(), each(&|row| Some(word(row).is_none_or(|word| word == " ")))),
        2 => ("in_range", format!("column: d, min: {min}, max: {max}"), each(&|row| Some(outside(row[D]?, 100)))),
        3 => ("in_range", format!("column: m, min: {min}, max: {max}.5"), each(&|row| Some(outside(row[M]?, 1)))),
        4 => (
            "in_list",
            "column: t, values: [red, süß]".to_owned(),
            each(&|row| Some(!["red", "süß"].contains(&word(row)?))),
        ),
        5 => (
            "length",
            "column: t, min: 2, max: 3".to_owned(),
            each(&|row| Some(!(2..=3).contains(&word(row)?.chars().count()))),
        ),
        6 => ("not_matches", "column: t, pattern: 'e.$'".to_owned(), each(&|row| Some([0, 1, 4].contains(&row[T]?)))),
        7 => ("compare", "column: d, op: '<', other: m".to_owned(), each(&|row| Some(row[D]? >= row[M]? * 100))),
        8 => {
            let copies = groups(rows, key);
            (
                "unique",
                format!("columns: [{names}]"),
                each(&|row| is_whole(row, key).then(|| copies[&pick(row, key)].len() > 1)),
            )
        }
        9 => {
            let partners = partners(key);
            (
                "foreign_key",
                format!("columns: [{names}], table: ref"),
                each(&|row| is_whole(row, key).then(|| partners(row).is_empty())),
            )
        }
        10 => {
            let verdict = |(group, rows): (_, Vec<Row>)| {
                let values: Vec<_> = rows.iter().filter_map(|row| row[D]).collect();
                (group, (!values.is_empty()).then(|| outside(values.iter().sum(), values.len() as i64 * 100)))
            };
            let verdicts: HashMap<_, _> = groups(rows, key).into_iter().map(verdict).collect();
            let with = format!("column: d, function: avg, min: {min}, max: {max}, group_by: [{names}]");
            ("aggregate", with, each(&|row| verdicts[&pick(row, key)]))
        }
        11 => {
            let mut order = Vec::from_iter(0..rows.len());
            order.sort_by_key(|&place| (rows[place][J], rows[place][M].is_none(), rows[place][M]));
            let mut verdicts = vec![None; rows.len()];
            for (rank, &place) in order.iter().enumerate() {
                let window =
                    order[rank.saturating_sub(2)..=rank].iter().filter(|&&other| rows[other][J] == rows[place][J]);
                verdicts[place] =
                    window.filter_map(|&other| rows[other][N]).reduce(|a, b| a + b).map(|sum| outside(sum, 1));
            }
            (
                "rolling",
                format!("column: n, function: sum, order_by: [m], rows: 3, group_by: [j], min: {min}, max: {max}"),
                verdicts,
            )
        }
        12 => {
            let (ours, theirs) = (groups(rows, &[K, J]), groups(reference, &[K, J]));
            let fails =
                |row: &Row| Some(ours[&pick(row, &[K, J])].len() > theirs.get(&pick(row, &[K, J])).map_or(0, Vec::len));
            (
                "dataset_match",
                format!("table: ref, {}", if rng.bool() { "key: [k], columns: [j]" } else { "columns: [k, j]" }),
                each(&fails),
            )
        }
        13 => ("arithmetic", String::new(), each(&|row| Some(row[D]? * 2 <= row[N]? * 100 + row[M]? * 25))),
        14 => {
            let partners = partners(&[K]);
            (
                "left_join",
                String::new(),
                each(&|row| worst(partners(row).iter().map(|partner| Some(row[N]? > partner[M]?)))),
            )
        }
        15 => {
            let partners = partners(&[K, J]);
            let fails = |row: &Row, partner: &Row| if partner[T].is_some() { Some(false) } else { Some(row[N]? <= 3) };
            ("inner_join", String::new(), each(&|row| worst(partners(row).iter().map(|partner| fails(row, partner)))))
        }
        16 => {
            let listed = groups(&Vec::from_iter(reference.iter().copied().filter(|row| row[N] > Some(10))), &[K]);
            let fails = |row: &Row| match listed.contains_key(&vec![row[K]]) {
                _ if listed.is_empty() => Some(false),
                is_listed => {
                    (row[K].is_some() && (is_listed || !listed.contains_key(&vec![None]))).then_some(is_listed)
                }
            };
            ("subquery", String::new(), each(&fails))
        }
        17 => {
            let spread = |rows: &[Row]| {
                Some(rows.iter().filter_map(|row| row[N]).max()? - rows.iter().filter_map(|row| row[N]).min()?)
            };
            let verdicts: HashMap<_, _> = groups(rows, &[J])
                .into_iter()
                .map(|(group, rows)| (group, spread(&rows).map(|spread| spread > 20)))
                .collect();
            ("by_group", String::new(), each(&|row| verdicts[&pick(row, &[J])]))
        }
        _ => {
            let is_culprit = |row: &Row| row[N].zip(row[M]).is_some_and(|(n, m)| n < m - 15);
            let culprits = groups(&Vec::from_iter(rows.iter().copied().filter(is_culprit)), &[K]);
            ("culprits", String::new(), each(&|row| Some(culprits.contains_key(&pick(row, &[K])))))
        }
    };
    (format!("rule: {rule}, with: {{{with}}}"), verdicts)
}

/// A filter, or none, with whether it keeps a row.
pub fn filter(rng: &mut Rng) -> (Option<&'static str>, fn(&Row) -> bool) {
    match rng.u8(..6) {
        0 => (Some("n > 2"), |row| row[N] > Some(2)),
        1 => (Some("t <> 'red' OR m IS NULL"), |row| row[T] > Some(0) || row[M].is_none()),
        _ => (None, |_| true),
    }
}

fn pick(row: &Row, columns: &[usize]) -> Vec<Option<i64>> {
    columns.iter().map(|&column| row[column]).collect()
}

fn is_whole(row: &Row, columns: &[usize]) -> bool {
    columns.iter().all(|&column| row[column].is_some())
}

fn groups(rows: &[Row], columns: &[usize]) -> HashMap<Vec<Option<i64>>, Vec<Row>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    rows.iter().for_each(|row| groups.entry(pick(row, columns)).or_default().push(*row));
    groups
}

/// Failed is worse than unknown, which is worse than passed. No pairing at all is unknown.
fn worst(verdicts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    verdicts.max_by_key(|verdict| verdict.map_or(1, |fails| 2 * u8::from(fails)))?
}
