//! The names under which metrics are kept. Stored histories hold them, so a change here makes `last(k)` start again.

use sha2::{Digest, Sha256};

use crate::{
    Aggregate, ColumnPair, MatchMeasure, Measure, Metric, RowTest, Sql, Statistic, Structure, ValueCondition,
    ValueMeasure, ValueTest,
};

/// Longer names end in a digest, since a long list would otherwise be stored again with every run.
const LONGEST: usize = 240;

pub(super) fn named(type_name: &str, measure: Measure) -> Metric {
    let mut name = [vec![type_name.to_owned()], words(&measure)].concat().join(" ");
    if name.len() > LONGEST {
        let digest = hex::encode(&Sha256::digest(&name)[..16]);
        name.truncate(name.floor_char_boundary(LONGEST - digest.len()));
        name = format!("{name}… {digest}");
    }
    Metric { name, measure }
}

fn words(measure: &Measure) -> Vec<String> {
    match measure {
        Measure::Values { measure, filter } => {
            let filter = filter.iter().map(|filter| format!("where {}", sql(filter)));
            of_values(measure).into_iter().chain(filter).collect()
        }
        Measure::Structure(Structure::ColumnCount) => Vec::new(),
        Measure::Structure(Structure::ColumnExists(column)) => vec![quote(column)],
        Measure::Structure(Structure::NamesMatch(pattern)) => vec![quote(pattern.source())],
        Measure::SqlCell(query) => vec![sql(query)],
        Measure::SqlRows(query) => vec![sql(query), "rows".to_owned()],
        Measure::Match { reference, measure } => {
            let lists = match measure {
                MatchMeasure::Keys(key) => vec![pairs(key)],
                MatchMeasure::RowsByKey { key, columns } => {
                    std::iter::once(key).chain(columns).map(|list| pairs(list)).collect()
                }
                MatchMeasure::WholeRows | MatchMeasure::RowCount | MatchMeasure::Schema => Vec::new(),
            };
            [vec![quote(&reference.name)], lists].concat()
        }
        Measure::AggregateRatio(first, second) => vec![aggregate(first), aggregate(second)],
    }
}

fn of_values(measure: &ValueMeasure) -> Vec<String> {
    match measure {
        ValueMeasure::RowCount => Vec::new(),
        ValueMeasure::Share(column, test) => std::iter::once(quote(column)).chain(row_test(test)).collect(),
        ValueMeasure::Keys(columns, _) => columns.iter().map(|column| quote(column)).collect(),
        ValueMeasure::Correlation(first, second) => vec![quote(first), quote(second)],
        ValueMeasure::DistinctValues(column)
        | ValueMeasure::Entropy(column)
        | ValueMeasure::Statistic(column, _)
        | ValueMeasure::Extreme(column, ..) => vec![quote(column)],
    }
}

/// The share of rows that pass depends on the test, so two tests of one column are two metrics.
fn row_test(test: &RowTest) -> Option<String> {
    Some(match test {
        RowTest::Complete => return None,
        RowTest::Value(condition) => value_test(condition),
        RowTest::Length(length) => length.to_string(),
        RowTest::Casts { to, negated } => format!("{} \"{to}\"", if *negated { "!=" } else { "=" }),
        RowTest::Age(age) => format!("{age} seconds"),
    })
}

fn value_test(condition: &ValueCondition) -> String {
    let not = |negated: bool| if negated { "not " } else { "" };
    let test = match &condition.test {
        ValueTest::Always(passes) => return format!("{} NULL", if *passes { "!=" } else { "=" }),
        ValueTest::Number(comparison) => comparison.to_string(),
        ValueTest::Date(dates) => dates.0.to_string(),
        ValueTest::Text(set) => {
            let white_space = set.white_space.then(|| "WHITESPACES_ONLY".to_owned());
            let listed: Vec<String> = set.values.iter().map(|value| quote(value)).chain(white_space).collect();
            format!("{}in [{}]", not(set.negated), listed.join(", "))
        }
        ValueTest::Matches { pattern, negated } => format!("{}matches {}", not(*negated), quote(pattern.source())),
    };
    if condition.null_passes { test + " or NULL" } else { test }
}

fn pairs(pairs: &[ColumnPair]) -> String {
    let pair = |ColumnPair { ours, theirs }: &ColumnPair| {
        if ours == theirs { ours.clone() } else { format!("{ours}->{theirs}") }
    };
    quote(&pairs.iter().map(pair).collect::<Vec<_>>().join(","))
}

fn aggregate(side: &Aggregate) -> String {
    let function = if side.statistic == Statistic::Sum { "sum" } else { "avg" };
    quote(&match &side.reference {
        Some(reference) => format!("{function}({}.{})", reference.name, side.column),
        None => format!("{function}(`{}`)", side.column),
    })
}

/// Outside its quotes, a run of white space counts as one space, so that laying SQL out anew keeps its history.
fn sql(sql: &Sql) -> String {
    let mut squeezed = String::new();
    let mut open = None;
    let mut escaped = false;
    for character in sql.template.text().trim().chars() {
        match open {
            None if character.is_whitespace() && squeezed.ends_with(' ') => continue,
            None if character.is_whitespace() => {
                squeezed.push(' ');
                continue;
            }
            None if matches!(character, '\'' | '"' | '`') => open = Some(character),
            Some(quote) if quote == character && !escaped => open = None,
            _ => {}
        }
        escaped = character == '\\' && !escaped;
        squeezed.push(character);
    }
    quote(&squeezed)
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
