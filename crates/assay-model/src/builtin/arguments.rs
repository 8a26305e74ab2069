//! Checks on `with` that several built-ins share.

use std::collections::HashSet;

use assay_sql::{ColumnError, find_column};
use bigdecimal::BigDecimal;
use chrono::format::StrftimeItems;
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

use crate::value::exact_number;
use crate::yaml::{Documents, NodeId};
use crate::{ColumnType, Diagnostic, Literal};

/// One check's `with`, and the project around it.
pub(crate) struct Arguments<'a> {
    pub documents: &'a mut Documents,
    pub node: NodeId,
    pub tables: &'a [String],
    /// Patterns that are known to compile, as large projects repeat a few.
    pub good_patterns: &'a mut HashSet<String>,
    /// The tables that the arguments turned out to name.
    pub references: Vec<String>,
}

/// A bound as something to compare. Numbers and times never compare with each other.
#[derive(PartialEq, PartialOrd)]
enum Bound {
    Number(BigDecimal),
    Time(NaiveDateTime),
}

impl Arguments<'_> {
    fn report(&mut self, key: &str, diagnostic: Diagnostic) {
        self.documents.report(self.documents.value_or_parent(self.node, key), diagnostic);
    }

    pub fn invalid(&mut self, key: &str, message: String) {
        self.report(key, Diagnostic::error("invalid-value", message));
    }

    pub fn not_empty<T>(&mut self, key: &str, list: &[T]) {
        if list.is_empty() && self.documents.is_sound(self.node) {
            self.invalid(key, format!("`{key}` is empty"));
        }
    }

    /// Gives `name` the project's own spelling.
    pub fn table(&mut self, name: &mut String) {
        match find_table(self.tables, name) {
            Ok(exact) => {
                name.clone_from(exact);
                self.references.push(exact.clone());
            }
            Err(diagnostic) => self.report("table", diagnostic),
        }
    }

    pub fn values(&mut self, values: &mut Vec<Literal>) {
        if values.iter().any(|value| matches!(value, Literal::List(_))) {
            self.invalid("values", "`values` holds a list inside the list".to_owned());
        }
        if values.contains(&Literal::Null) {
            values.retain(|value| *value != Literal::Null);
            let warning = Diagnostic::warning("null-in-list", "null in `values` is ignored, as a NULL gets no verdict")
                .with_help("quote it to list the word; `nulls: fail` fails rows without a value");
            self.report("values", warning);
        }
        self.not_empty("values", values);
    }

    pub fn pattern(&mut self, pattern: &str) {
        if self.good_patterns.contains(pattern) {
            return;
        }
        match regex::Regex::new(pattern) {
            Ok(_) => drop(self.good_patterns.insert(pattern.to_owned())),
            Err(error) => {
                // The lines before the last draw the pattern, which the excerpt shows already.
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                self.report("pattern", Diagnostic::error("invalid-pattern", format!("invalid pattern: {cause}")));
            }
        }
    }

    pub fn time_format(&mut self, column_type: Option<ColumnType>, format: Option<&str>) {
        if let Some(diagnostic) = format.and_then(|format| time_format_mistake(column_type, format)) {
            self.report("format", diagnostic);
        }
    }

    pub fn counts(&mut self, min: Option<u64>, max: Option<u64>) {
        self.range(min.map(|min| Bound::Number(min.into())), max.map(|max| Bound::Number(max.into())));
    }

    /// Also turns a quoted number into a number.
    pub fn bounds(&mut self, min: &mut Option<Literal>, max: &mut Option<Literal>) {
        let (low, high) = (self.bound("min", min), self.bound("max", max));
        if low.is_some() == min.is_some() && high.is_some() == max.is_some() {
            self.range(low, high);
        }
    }

    fn bound(&mut self, key: &str, literal: &mut Option<Literal>) -> Option<Bound> {
        let literal = literal.as_mut()?;
        if let Literal::Number(text) | Literal::Text(text) = literal {
            if let Some(number) = exact_number(text) {
                *literal = Literal::Number(text.clone());
                return Some(Bound::Number(number));
            }
            if let Some(time) = iso_time(text) {
                return Some(Bound::Time(time));
            }
        }
        let message = format!("`{key}` is {literal}, which is neither a number nor an ISO date or timestamp");
        let help = "write a number as 1234.5, a date as 2026-01-31, and a timestamp as 2026-01-31T09:30:00Z";
        self.report(key, Diagnostic::error("invalid-value", message).with_help(help));
        None
    }

    fn range(&mut self, min: Option<Bound>, max: Option<Bound>) {
        match (min, max) {
            (None, None) if self.documents.is_sound(self.node) => {
                self.report("min", Diagnostic::error("missing-key", "this rule needs `min`, `max` or both"));
            }
            (Some(Bound::Number(_)), Some(Bound::Time(_))) | (Some(Bound::Time(_)), Some(Bound::Number(_))) => {
                self.invalid("max", "one of `min` and `max` is a number, and the other a date".to_owned());
            }
            (Some(min), Some(max)) if min > max => {
                self.report("min", Diagnostic::error("empty-range", "`min` is above `max`, so nothing could pass"));
            }
            _ => {}
        }
    }
}

fn iso_time(text: &str) -> Option<NaiveDateTime> {
    let zoned = DateTime::parse_from_rfc3339(text).map(|time| time.naive_utc());
    let date = NaiveDate::parse_from_str(text, "%Y-%m-%d").map(|date| date.and_time(NaiveTime::MIN));
    let plain = |format| NaiveDateTime::parse_from_str(&text.replacen(' ', "T", 1), format);
    let time = zoned.or(date).or_else(|_| plain("%Y-%m-%dT%H:%M:%S%.f")).or_else(|_| plain("%Y-%m-%dT%H:%M"));
    // chrono would read `01-02-03` as a day of the year 1.
    time.ok().filter(|_| text.find('-') == Some(4))
}

/// The project's spelling of a table's name. Tables are found by the same rule as columns.
pub(crate) fn find_table<'a>(tables: &'a [String], name: &str) -> Result<&'a String, Diagnostic> {
    find_column(tables, name).map(|place| &tables[place]).map_err(|error| {
        let diagnostic = Diagnostic::error("unknown-table", format!("the project has no table `{name}`"));
        match error {
            ColumnError::Missing { .. } => diagnostic.suggest(name, tables.iter().map(String::as_str)),
            ColumnError::Ambiguous { candidates, .. } => {
                diagnostic.with_help(format!("did you mean `{}`?", candidates.join("` or `")))
            }
        }
    })
}

/// What is wrong with giving `format` to a column of `column_type`.
pub(crate) fn time_format_mistake(column_type: Option<ColumnType>, format: &str) -> Option<Diagnostic> {
    let mistake = |message: String| Diagnostic::error("invalid-format", message);
    if !matches!(column_type, Some(ColumnType::Date | ColumnType::Timestamp)) {
        return Some(mistake("`format` needs `type: date` or `type: timestamp`".to_owned()));
    }
    (!format.contains('%') || StrftimeItems::new(format).parse().is_err()).then(|| {
        mistake(format!("`{format}` is not a strftime format"))
            .with_help("31/01/2026 09:30:00 is \"%d/%m/%Y %H:%M:%S\"")
    })
}
