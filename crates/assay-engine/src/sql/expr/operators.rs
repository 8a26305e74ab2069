//! Operators that compute a value.

use assay_io::convert::Number;
use assay_sql::sqlparser::ast::{BinaryOperator, UnaryOperator};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{Operator, binary_expr};

use super::{folded, to_boolean, to_integer};
use crate::error::Result;
use crate::sql::functions::{numbers, patterns, spans};
use crate::sql::syntax::unsupported;
use crate::values::arithmetic::{Operation, calculate};
use crate::values::conversion::{OnBad, to_number};
use crate::values::{Kind, TEXT, Term};

pub(super) fn comparison(operator: &BinaryOperator) -> Option<Operator> {
    Some(match operator {
        BinaryOperator::Eq => Operator::Eq,
        BinaryOperator::NotEq => Operator::NotEq,
        BinaryOperator::Lt => Operator::Lt,
        BinaryOperator::LtEq => Operator::LtEq,
        BinaryOperator::Gt => Operator::Gt,
        BinaryOperator::GtEq => Operator::GtEq,
        _ => return None,
    })
}

pub(super) fn binary(left: &Term, operator: &BinaryOperator, right: &Term) -> Result<Term> {
    use BinaryOperator::*;
    let bitwise = |operator| {
        let (left, right) = (to_integer(left)?, to_integer(right)?);
        Ok(Term::new(binary_expr(left.expr, operator, right.expr), left.data_type))
    };
    let test = match operator {
        Plus => return arithmetic(left, Operation::Add, right),
        Minus => return arithmetic(left, Operation::Subtract, right),
        Multiply => return arithmetic(left, Operation::Multiply, right),
        Divide => return arithmetic(left, Operation::Divide, right),
        Modulo => return arithmetic(left, Operation::Remainder, right),
        StringConcat => return Ok(concatenate(left, right)),
        BitwiseAnd => return bitwise(Operator::BitwiseAnd),
        BitwiseOr => return bitwise(Operator::BitwiseOr),
        BitwiseXor => return bitwise(Operator::BitwiseXor),
        PGBitwiseShiftLeft => return numbers::shift(left, Operation::Multiply, right),
        PGBitwiseShiftRight => return numbers::shift(left, Operation::Divide, right),
        PGRegexMatch | PGRegexNotMatch => patterns::is_found(left, right, "")?,
        PGRegexIMatch | PGRegexNotIMatch => patterns::is_found(left, right, "i")?,
        PGLikeMatch | PGNotLikeMatch => patterns::like(left, right, None, false)?,
        PGILikeMatch | PGNotILikeMatch => patterns::like(left, right, None, true)?,
        other => return Err(unsupported(format_args!("the operator `{other}`"))),
    };
    let negated = matches!(operator, PGRegexNotMatch | PGRegexNotIMatch | PGNotLikeMatch | PGNotILikeMatch);
    Ok(Term::boolean(if negated { !test } else { test }))
}

pub(super) fn unary(operator: UnaryOperator, value: &Term) -> Result<Term> {
    match (operator, value.literal_number()) {
        (UnaryOperator::Not, _) => Ok(Term::boolean(!to_boolean(value)?)),
        (UnaryOperator::Plus, _) if value.kind() == Kind::Span => Ok(value.clone()),
        (UnaryOperator::Plus, _) => to_number(value, OnBad::Error),
        (UnaryOperator::Minus, Some(Number::Exact { digits, scale })) => {
            Ok(Term::of_number(Number::Exact { digits: -digits, scale }))
        }
        (UnaryOperator::Minus, _) => arithmetic(value, Operation::Multiply, &Term::constant((-1i64).into())),
        (other, _) => Err(unsupported(format_args!("the operator `{other}`"))),
    }
}

/// A number that is added to a timestamp counts days.
pub(in crate::sql) fn arithmetic(left: &Term, operation: Operation, right: &Term) -> Result<Term> {
    use Operation::*;
    match (left.kind(), operation, right.kind()) {
        (Kind::Null, ..) | (.., Kind::Null) => Ok(Term::constant(ScalarValue::Null)),
        (Kind::Span, Divide | DivideWhole, Kind::Span) => {
            calculate(&spans::length(left), Divide, &spans::length(right))
        }
        (Kind::Span, Multiply, _) => spans::times(left, right),
        (_, Multiply, Kind::Span) => spans::times(right, left),
        (Kind::Span, Divide | DivideWhole, _) => spans::of_length(&calculate(&spans::length(left), Divide, right)?),
        (Kind::Span, Add | Subtract, Kind::Span) if left.data_type != right.data_type => {
            spans::of_length(&calculate(&spans::length(left), operation, &spans::length(right))?)
        }
        (Kind::Timestamp, Add | Subtract, kind) if kind.is_number() => {
            calculate(left, operation, &folded(spans::days(right)?))
        }
        (Kind::Date, Add | Subtract, Kind::Decimal) => calculate(left, operation, &to_integer(right)?),
        (Kind::Date, Add, Kind::Text) => calculate(left, operation, &to_integer(right)?),
        _ => calculate(left, operation, right),
    }
}

/// NULL if either is.
pub(in crate::sql) fn concatenate(left: &Term, right: &Term) -> Term {
    Term::new(binary_expr(left.text().expr, Operator::StringConcat, right.text().expr), TEXT)
}
