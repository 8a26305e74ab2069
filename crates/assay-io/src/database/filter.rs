//! The part of a table's filter that a database is sure to understand as we do.
//!
//! The whole filter is still applied to the rows that arrive, so a condition that is left out here only costs time.

use arrow::datatypes::DataType;
use assay_model::Service;
use assay_sql::sqlparser::ast::{BinaryOperator, DataType as SqlType, Expr, UnaryOperator, Value, ValueWithSpan};
use chrono::DateTime;

use super::Described;
use super::rows::Form;
use crate::convert::{MICROS_PER_DAY, normal_type, parse_date, parse_timestamp};
use crate::nested::KeptWhole;

/// MySQL keeps at most this many decimal places.
const MAX_LITERAL_DIGITS: usize = 30;
const MAX_DEPTH: usize = 64;

/// A condition that holds for every row for which `filter` does.
pub(super) fn translate(
    filter: &Expr,
    service: Service,
    columns: &[Described],
    declared: &KeptWhole,
) -> Option<String> {
    // SQLite compares by each value's own type.
    let translator = (service != Service::Sqlite).then_some(Translator { service, columns, declared })?;
    let (mut pending, mut conditions) = (vec![filter], Vec::new());
    while let Some(condition) = pending.pop() {
        match condition {
            Expr::Nested(inner) => pending.push(inner),
            Expr::BinaryOp { left, op: BinaryOperator::And, right } => pending.extend([&**right, &**left]),
            other => conditions.extend(translator.condition(other, MAX_DEPTH)),
        }
    }
    (!conditions.is_empty()).then(|| conditions.join(" AND "))
}

struct Translator<'a> {
    service: Service,
    columns: &'a [Described],
    declared: &'a KeptWhole,
}

impl Translator<'_> {
    /// SQL that is TRUE, FALSE and NULL for just the same rows.
    fn condition(&self, condition: &Expr, depth: usize) -> Option<String> {
        use BinaryOperator::{And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};
        let inner = |condition| self.condition(condition, depth.checked_sub(1)?);
        let not = |negated: &bool| if *negated { "NOT " } else { "" };
        let sql = match condition {
            Expr::Nested(condition) => return inner(condition),
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => format!("NOT {}", inner(expr)?),
            Expr::BinaryOp { left, op: op @ (And | Or), right } => format!("{} {op} {}", inner(left)?, inner(right)?),
            Expr::BinaryOp { left, op: op @ (Eq | NotEq | Lt | LtEq | Gt | GtEq), right } => {
                let column = self.column(left).or_else(|| self.column(right))?;
                let side =
                    |side| self.column(side).map_or_else(|| self.literal(side, column), |_| Some(self.value(column)));
                self.column(left).xor(self.column(right))?;
                format!("{} {op} {}", side(left)?, side(right)?)
            }
            Expr::Between { expr, negated, low, high } => {
                let column = self.column(expr)?;
                let (low, high) = (self.literal(low, column)?, self.literal(high, column)?);
                format!("{} {}BETWEEN {low} AND {high}", self.value(column), not(negated))
            }
            Expr::InList { expr, list, negated } if !list.is_empty() => {
                let column = self.column(expr)?;
                let list = list.iter().map(|item| self.literal(item, column)).collect::<Option<Vec<_>>>()?;
                // Some versions of MySQL compare a list of mixed numbers as floats.
                let tests: Vec<_> = list.iter().map(|item| format!("{} = {item}", self.value(column))).collect();
                match self.service {
                    Service::Postgres => format!("{} {}IN ({})", self.value(column), not(negated), list.join(", ")),
                    _ => format!("{}({})", not(negated), tests.join(" OR ")),
                }
            }
            Expr::IsNull(expr) => format!("{} IS NULL", self.column(expr)?.expression),
            Expr::IsNotNull(expr) => format!("{} IS NOT NULL", self.column(expr)?.expression),
            flag => self.column(flag).filter(|it| it.form.data_type() == DataType::Boolean)?.expression.clone(),
        };
        Some(format!("({sql})"))
    }

    /// No row may be left out on the strength of a value that fails its declared type, and only we can tell which do.
    fn column(&self, expr: &Expr) -> Option<&Described> {
        let Expr::CompoundIdentifier(parts) = expr else { return None };
        let name = &parts.last()?.value;
        self.columns.iter().find(|column| column.name == *name && !self.declared.has(name.trim()))
    }

    /// Text compares byte for byte, whatever the column's collation.
    fn value(&self, column: &Described) -> String {
        match (&column.form, self.service) {
            (Form::Text, Service::Postgres) => format!("{} COLLATE \"C\"", column.expression),
            (Form::Text, _) => format!("CAST(CONVERT({} USING utf8mb4) AS BINARY)", column.expression),
            _ => column.expression.clone(),
        }
    }

    /// A literal of the column's own kind, spelled anew.
    fn literal(&self, literal: &Expr, column: &Described) -> Option<String> {
        let (sign, value) = match literal {
            Expr::Value(value) => ("", &value.value),
            // `DATE '…'` and `TIMESTAMP '…'` are casts by now.
            Expr::Cast { expr, data_type, format: None, .. } if column.form.data_type().is_temporal() => {
                let Expr::Value(ValueWithSpan { value: Value::SingleQuotedString(text), .. }) = &**expr else {
                    return None;
                };
                let micros = match data_type {
                    SqlType::Date => i64::from(parse_date(text, None)?) * MICROS_PER_DAY,
                    SqlType::Timestamp(..) => parse_timestamp(text, None)?,
                    _ => return None,
                };
                return moment(micros, column);
            }
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => match &**expr {
                Expr::Value(value) if matches!(value.value, Value::Number(..)) => ("-", &value.value),
                _ => return None,
            },
            _ => return None,
        };
        match (normal_type(&column.form.data_type()), value) {
            (DataType::Int64 | DataType::Decimal128(..), Value::Number(digits, _)) => {
                let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
                (is_plain && digits.len() <= MAX_LITERAL_DIGITS).then(|| format!("{sign}{digits}"))
            }
            (DataType::Boolean, Value::Boolean(flag)) => Some(flag.to_string()),
            (DataType::Date32 | DataType::Timestamp(..), Value::SingleQuotedString(text)) => {
                moment(parse_timestamp(text, None)?, column)
            }
            // Every encoding that a server may have puts ASCII in the same order, and below all else.
            (_, Value::SingleQuotedString(text)) if column.form == Form::Text && text.is_ascii() => {
                match self.service {
                    Service::Postgres if text.contains('\0') => None,
                    Service::Postgres => Some(format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''"))),
                    _ => Some(format!("X'{}'", hex::encode(text))),
                }
            }
            _ => None,
        }
    }
}

/// The session's zone is UTC.
fn moment(micros: i64, column: &Described) -> Option<String> {
    let moment = DateTime::from_timestamp_micros(micros)?;
    match column.form.data_type() {
        DataType::Date32 => (micros % MICROS_PER_DAY == 0).then(|| moment.format("DATE '%Y-%m-%d'").to_string()),
        _ => Some(moment.format("TIMESTAMP '%Y-%m-%d %H:%M:%S%.6f'").to_string()),
    }
}
