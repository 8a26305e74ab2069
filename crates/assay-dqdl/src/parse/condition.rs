//! Conditions as written, before their operands are known to be of one kind.

use super::Parser;
use super::token::Kind;
use crate::error::Result;
use crate::quoted::Quoted;
use crate::value::{Duration, Unit};
use crate::{Comparison, DqdlError, Expression, Operator, Span};

const OPERATORS: [(&str, Operator); 6] = [
    ("=", Operator::Eq),
    ("!=", Operator::NotEq),
    ("<", Operator::Lt),
    ("<=", Operator::LtEq),
    (">", Operator::Gt),
    (">=", Operator::GtEq),
];
const UNITS: [(&str, Unit); 3] = [("minutes", Unit::Minutes), ("hours", Unit::Hours), ("days", Unit::Days)];

pub(crate) struct Condition {
    pub predicate: Predicate,
    pub span: Span,
}

pub(crate) enum Predicate {
    Comparison(Comparison<(Operand, Span)>),
    Matches { pattern: Quoted, negated: bool },
}

pub(crate) enum Operand {
    Number(Expression),
    Duration(Duration),
    /// `now()`, perhaps moved.
    Now(Option<Duration>),
    String(Quoted),
    Null,
    Empty,
    WhiteSpace,
}

impl Parser<'_> {
    pub(super) fn at_condition(&self) -> bool {
        let words = ["between", "in", "not", "matches"];
        OPERATORS.iter().map(|(symbol, _)| *symbol).chain(words).any(|start| self.peek().is(start))
    }

    pub(super) fn condition(&mut self) -> Result<Condition> {
        let start = self.place;
        let negated = self.accept("not");
        let predicate = if self.accept("matches") {
            Predicate::Matches { pattern: self.string("a pattern in quotes")?, negated }
        } else {
            Predicate::Comparison(self.comparison(negated)?)
        };
        Ok(Condition { predicate, span: self.span_from(start) })
    }

    fn comparison(&mut self, negated: bool) -> Result<Comparison<(Operand, Span)>> {
        if self.accept("between") {
            let low = self.operand()?;
            self.expect("and")?;
            return Ok(Comparison::Between { low, high: self.operand()?, negated });
        }
        if self.accept("in") {
            let next = self.peek();
            let values = if next.kind == Kind::Variable {
                self.list_variable()?.into_iter().map(|string| (Operand::String(string), next.span.clone())).collect()
            } else {
                self.list(["[", "]"], Self::operand)?
            };
            return Ok(Comparison::In { values, negated });
        }
        if negated {
            return Err(self.expected("`between`, `in` or `matches` after `not`"));
        }
        let Some((_, operator)) = OPERATORS.iter().find(|(symbol, _)| self.accept(symbol)) else {
            return Err(self.expected("a condition, such as `>= 0.9`"));
        };
        Ok(Comparison::Compare(*operator, self.operand()?))
    }

    fn operand(&mut self) -> Result<(Operand, Span)> {
        let start = self.place;
        let token = self.peek();
        let operand = if self.accept("null") {
            Operand::Null
        } else if self.accept("empty") {
            Operand::Empty
        } else if self.accept("whitespaces_only") {
            Operand::WhiteSpace
        } else if matches!(token.kind, Kind::String | Kind::Variable) {
            Operand::String(self.string("a string")?)
        } else if token.is("now") {
            self.now()?;
            if self.peek().is("-") || self.peek().is("+") {
                let message = "a date that is counted from `now()` needs parentheses";
                return Err(DqdlError::syntax(&self.peek().span, message).help("write `(now() - 3 days)`"));
            }
            Operand::Now(None)
        } else if token.is("(") && self.ahead(1).is("now") {
            Operand::Now(Some(self.parenthesized(Self::shift_from_now)?))
        } else if UNITS.iter().any(|(word, _)| self.ahead(1).is(word)) {
            Operand::Duration(self.duration()?)
        } else {
            let number = self.expression()?;
            self.refuse_other_units()?;
            Operand::Number(number)
        };
        Ok((operand, self.span_from(start)))
    }

    fn now(&mut self) -> Result<()> {
        ["now", "(", ")"].into_iter().try_for_each(|part| self.expect(part))
    }

    fn shift_from_now(&mut self) -> Result<Duration> {
        self.now()?;
        let back = self.accept("-");
        if !back && !self.accept("+") {
            return Err(self.expected("`-` or `+` and a duration"));
        }
        let Duration { count, unit } = self.duration()?;
        Ok(Duration { count: if back { -count } else { count }, unit })
    }

    fn duration(&mut self) -> Result<Duration> {
        let Ok(count) = self.peek().text.parse::<u32>() else {
            return Err(self.expected(&format!("a whole number up to {}", u32::MAX)));
        };
        self.advance();
        match UNITS.iter().find(|(word, _)| self.accept(word)) {
            Some((_, unit)) => Ok(Duration { count: count.into(), unit: *unit }),
            None => Err(self.expected("`minutes`, `hours` or `days`")),
        }
    }

    fn refuse_other_units(&self) -> Result<()> {
        let error = |help| Err(self.expected("the end of the number").help(help));
        match self.peek().text.to_ascii_lowercase().trim_end_matches('s') {
            "b" | "kb" | "mb" | "gb" | "tb" => error("sizes serve only `FileSize`, which runs only inside AWS"),
            "second" | "minute" | "hour" | "day" | "week" | "month" | "year" => {
                error("a duration is a whole number and `minutes`, `hours` or `days`, always plural")
            }
            _ => Ok(()),
        }
    }
}
