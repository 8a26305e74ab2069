//! Number conditions: arithmetic, and functions of a metric's history.

use crate::{Comparison, Operator};

/// A condition on a metric.
pub type NumberCondition = Comparison<Expression>;

/// An operand of a number condition.
#[derive(Debug, Clone, PartialEq)]
pub enum Expression {
    /// A number, and its digits as written.
    Literal(f64, String),
    /// Operations applied from left to right, with no precedence.
    Chain(Box<Expression>, Vec<(Arithmetic, Expression)>),
    /// `abs(…)`.
    Abs(Box<Expression>),
    /// A number made of `last(k)`.
    History(Summary, usize),
}

/// `+`, `-`, `*` or `/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// A function from a list of earlier values to one number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Summary {
    Avg,
    Median,
    Min,
    Max,
    Sum,
    /// The population's standard deviation.
    Std,
    /// The value at a place, where 0 is the newest.
    Index(usize),
}

impl NumberCondition {
    pub(crate) fn equals_one() -> Self {
        Self::Compare(Operator::Eq, Expression::Literal(1.0, "1".to_owned()))
    }

    /// How many earlier values it reads: 0 unless it uses `last`.
    pub fn history_needed(&self) -> usize {
        self.operands().into_iter().map(Expression::history_needed).max().unwrap_or(0)
    }

    /// The condition with each operand worked out from `history` (newest first), unless that is too short.
    pub fn resolve(&self, history: &[f64]) -> Option<Comparison<f64>> {
        self.try_map(|operand| operand.evaluate(history).ok_or(())).ok()
    }
}

impl Expression {
    pub(crate) fn history_needed(&self) -> usize {
        match self {
            Self::Literal(..) => 0,
            Self::Chain(first, rest) => {
                rest.iter().map(|(_, operand)| operand.history_needed()).fold(first.history_needed(), usize::max)
            }
            Self::Abs(inner) => inner.history_needed(),
            Self::History(_, count) => *count,
        }
    }

    pub(crate) fn evaluate(&self, history: &[f64]) -> Option<f64> {
        match self {
            Self::Literal(value, _) => Some(*value),
            Self::Chain(first, rest) => rest.iter().try_fold(first.evaluate(history)?, |left, (operation, right)| {
                let right = right.evaluate(history)?;
                Some(match operation {
                    Arithmetic::Add => left + right,
                    Arithmetic::Subtract => left - right,
                    Arithmetic::Multiply => left * right,
                    Arithmetic::Divide => left / right,
                })
            }),
            Self::Abs(inner) => inner.evaluate(history).map(f64::abs),
            Self::History(summary, count) => summary.of(&history[..history.len().min(*count)]),
        }
    }
}

impl Summary {
    fn of(self, values: &[f64]) -> Option<f64> {
        let newest = *values.first()?;
        let count = values.len() as f64;
        // Summing differences keeps the mean of equal values exact, so a steady metric meets `>= avg(last(3))`.
        let mean = || newest + values.iter().map(|value| value - newest).sum::<f64>() / count;
        match self {
            Self::Avg => Some(mean()),
            Self::Median => {
                let mut sorted = values.to_vec();
                sorted.sort_by(f64::total_cmp);
                Some(f64::midpoint(sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2]))
            }
            Self::Min => values.iter().copied().reduce(f64::min),
            Self::Max => values.iter().copied().reduce(f64::max),
            Self::Sum => Some(values.iter().sum()),
            Self::Std => {
                let mean = mean();
                Some((values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
            }
            Self::Index(place) => values.get(place).copied(),
        }
    }
}
