//! The operators that every kind of condition shares.

use std::convert::Infallible;
use std::fmt;

/// An operator with one operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Eq,
    NotEq,
    Lt,
    LtEq,
    Gt,
    GtEq,
}

/// An operator and its operands, waiting for a value on the left.
#[derive(Debug, Clone, PartialEq)]
pub enum Comparison<T> {
    /// `> 5` and the like.
    Compare(Operator, T),
    /// `between A and B`, which excludes both ends, or its opposite.
    Between { low: T, high: T, negated: bool },
    /// `in [A, …]`, or its opposite.
    In { values: Vec<T>, negated: bool },
}

impl<T> Comparison<T> {
    /// The operands, from left to right.
    pub fn operands(&self) -> Vec<&T> {
        match self {
            Self::Compare(_, operand) => vec![operand],
            Self::Between { low, high, .. } => vec![low, high],
            Self::In { values, .. } => values.iter().collect(),
        }
    }

    /// The same operator over converted operands, or the first failure to convert one.
    pub fn try_map<'a, U, E>(&'a self, mut convert: impl FnMut(&'a T) -> Result<U, E>) -> Result<Comparison<U>, E> {
        Ok(match self {
            Self::Compare(operator, operand) => Comparison::Compare(*operator, convert(operand)?),
            Self::Between { low, high, negated } => {
                Comparison::Between { low: convert(low)?, high: convert(high)?, negated: *negated }
            }
            Self::In { values, negated } => {
                Comparison::In { values: values.iter().map(convert).collect::<Result<_, _>>()?, negated: *negated }
            }
        })
    }

    /// The same operator over converted operands.
    pub fn map<'a, U>(&'a self, mut convert: impl FnMut(&'a T) -> U) -> Comparison<U> {
        let Ok(converted) = self.try_map(|operand| Ok::<_, Infallible>(convert(operand)));
        converted
    }
}

impl<T: PartialOrd> Comparison<T> {
    /// Whether `value` meets it.
    pub fn holds(&self, value: &T) -> bool {
        match self {
            Self::Compare(Operator::Eq, operand) => value == operand,
            Self::Compare(Operator::NotEq, operand) => value != operand,
            Self::Compare(Operator::Lt, operand) => value < operand,
            Self::Compare(Operator::LtEq, operand) => value <= operand,
            Self::Compare(Operator::Gt, operand) => value > operand,
            Self::Compare(Operator::GtEq, operand) => value >= operand,
            Self::Between { low, high, negated: false } => low < value && value < high,
            Self::Between { low, high, negated: true } => value <= low || high <= value,
            Self::In { values, negated } => values.contains(value) != *negated,
        }
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Eq => "=",
            Self::NotEq => "!=",
            Self::Lt => "<",
            Self::LtEq => "<=",
            Self::Gt => ">",
            Self::GtEq => ">=",
        })
    }
}

impl<T: fmt::Display> fmt::Display for Comparison<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let not = |negated: &bool| if *negated { "not " } else { "" };
        match self {
            Self::Compare(operator, operand) => write!(f, "{operator} {operand}"),
            Self::Between { low, high, negated } => write!(f, "{}between {low} and {high}", not(negated)),
            Self::In { values, negated } => {
                let values: Vec<String> = values.iter().map(T::to_string).collect();
                write!(f, "{}in [{}]", not(negated), values.join(", "))
            }
        }
    }
}
