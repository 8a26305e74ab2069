//! Numbers, arithmetic, and the functions of `last(k)`.

use super::Parser;
use super::token::Kind;
use crate::error::Result;
use crate::limits::MAX_HISTORY;
use crate::{Arithmetic, DqdlError, Expression, Summary};

const OPERATIONS: [(&str, Arithmetic); 4] =
    [("+", Arithmetic::Add), ("-", Arithmetic::Subtract), ("*", Arithmetic::Multiply), ("/", Arithmetic::Divide)];
const FUNCTIONS: [&str; 9] = ["avg", "median", "min", "max", "sum", "std", "index", "abs", "last"];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        let start = self.place;
        let first = self.term()?;
        let mut rest = Vec::new();
        while let Some((_, operation)) = OPERATIONS.iter().find(|(symbol, _)| self.accept(symbol)) {
            rest.push((*operation, self.term()?));
        }
        let is_additive =
            |(operation, _): &(Arithmetic, _)| matches!(operation, Arithmetic::Add | Arithmetic::Subtract);
        if !rest.iter().skip_while(|step| !is_additive(step)).all(is_additive) {
            let message = "DQDL applies `+ - * /` from left to right, so `*` and `/` do not come first here";
            let warning = DqdlError::new("dqdl-left-to-right", &self.span_from(start), message);
            self.warnings.push(warning.help("`2 + 3 * 4` is 20; add parentheses to say which order you mean"));
        }
        Ok(if rest.is_empty() { first } else { Expression::Chain(Box::new(first), rest) })
    }

    /// The digits of a number and the `-` that touches them, if that comes next.
    pub(super) fn signed_number(&mut self) -> Option<String> {
        let is_negative = self.peek().is("-") && self.peek().span.end == self.ahead(1).span.start;
        let sign = usize::from(is_negative);
        (self.ahead(sign).kind == Kind::Number).then(|| (0..=sign).map(|_| self.advance().text).collect())
    }

    fn term(&mut self) -> Result<Expression> {
        let token = self.peek();
        if let Some(digits) = self.signed_number() {
            return match digits.parse::<f64>() {
                Ok(value) if value.is_finite() => Ok(Expression::Literal(value, digits)),
                _ => Err(DqdlError::invalid(&token.span, "this number is too large for a 64-bit float")),
            };
        }
        if token.is("(") {
            return self.parenthesized(Self::expression);
        }
        if token.kind == Kind::Word && self.ahead(1).is("(") {
            return self.call();
        }
        let error = self.expected("a value");
        Err(match token.kind {
            Kind::Word if token.text.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
                error.help("a number is digits with an optional fraction, such as `0.5`; a space comes before its unit")
            }
            Kind::Word => {
                error.help("strings take double quotes").suggest(token.text, ["NULL", "EMPTY", "WHITESPACES_ONLY"])
            }
            _ => error,
        })
    }

    fn call(&mut self) -> Result<Expression> {
        let start = self.place;
        let name = self.peek();
        if name.is("last") {
            return match self.last()? {
                1 => Ok(Expression::History(Summary::Index(0), 1)),
                count => {
                    Err(DqdlError::invalid(&self.span_from(start), format!("`last({count})` is a list, not a number"))
                        .help(format!("make a number of it, such as `avg(last({count}))`")))
                }
            };
        }
        let summary = match self.advance().text {
            "abs" => return Ok(Expression::Abs(Box::new(self.parenthesized(Self::expression)?))),
            "index" => return self.parenthesized(Self::index),
            "avg" => Summary::Avg,
            "median" => Summary::Median,
            "min" => Summary::Min,
            "max" => Summary::Max,
            "sum" => Summary::Sum,
            "std" => Summary::Std,
            _ => {
                return Err(DqdlError::invalid(
                    &name.span,
                    format!("{} is not a function of numbers", name.describe()),
                )
                .help(format!("the functions are {}", FUNCTIONS.join(", "))));
            }
        };
        Ok(Expression::History(summary, self.parenthesized(Self::last)?))
    }

    fn index(&mut self) -> Result<Expression> {
        let count = self.last()?;
        self.expect(",")?;
        let span = &self.peek().span;
        let place = self.whole_number(0)?;
        if place >= count {
            let message =
                format!("`last({count})` never has a value at place {place}, so this condition is never judged");
            self.warnings.push(DqdlError::new("dqdl-never-judged", span, message).help("places count from 0"));
        }
        Ok(Expression::History(Summary::Index(place), count))
    }

    /// `last(k)`, giving k.
    fn last(&mut self) -> Result<usize> {
        if !self.accept("last") {
            return Err(self.expected("`last(k)`"));
        }
        self.parenthesized(|parser| if parser.peek().is(")") { Ok(1) } else { parser.whole_number(1) })
    }

    fn whole_number(&mut self, least: usize) -> Result<usize> {
        match self.peek().text.parse() {
            Ok(number) if (least..=MAX_HISTORY).contains(&number) => {
                self.advance();
                Ok(number)
            }
            _ => Err(self.expected(&format!("a whole number from {least} to {MAX_HISTORY}"))),
        }
    }
}
