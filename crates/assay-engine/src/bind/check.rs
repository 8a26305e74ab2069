//! What every check becomes, however it was written.

use std::ops::AddAssign;
use std::sync::Arc;

use arrow::buffer::BooleanBuffer;
use assay_model::Metric;
use datafusion::logical_expr::Expr;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Result;
use crate::lookup::Probe;

pub(crate) type Conclude = Box<dyn Fn(&Findings) -> Result<Conclusion> + Send + Sync>;
pub(crate) type Combine = Box<dyn Fn(&[BooleanBuffer]) -> BooleanBuffer + Send + Sync>;

pub(crate) struct BoundCheck {
    pub verdict: Verdict,
    pub fallback: Option<Fallback>,
    /// What the failing rows do, to follow "2 of 10 rows ". It starts with a plural verb.
    pub failure: String,
    /// Text about a failing row for its evidence, such as its group's figure. It must show no sensitive value.
    pub detail: Option<Expr>,
    /// The columns by which failing rows are grouped to say why; by default, all that the check reads.
    pub cause: Option<Vec<usize>>,
    /// Judged and concluded before it, without evidence of their own.
    pub operands: Vec<Result<Scoped>>,
    pub conclude: Conclude,
}

pub(crate) enum Verdict {
    /// No row fails by name; the conclusion may fail them all.
    WholeTable,
    /// TRUE is failed, FALSE is passed and NULL is unknown.
    Rows(Expr),
    /// The failing rows, from those of each operand. An operand that is an error has none.
    Combined(Combine),
}

/// The verdict to use instead if a key turns out to repeat in the lookup of any of these probes.
pub(crate) struct Fallback {
    pub unless_unique: Vec<Arc<Probe>>,
    pub verdict: Expr,
}

/// A check with the rows that it applies to.
pub(crate) struct Scoped {
    /// They follow the table's filter, and each is evaluated only where those before it hold.
    pub filters: Vec<Expr>,
    pub check: BoundCheck,
}

impl BoundCheck {
    pub fn rows(fails: Expr, failure: impl Into<String>) -> Self {
        Self { failure: failure.into(), ..Self::new(Verdict::Rows(fails)) }
    }

    pub fn whole_table(conclude: impl Fn(&Findings) -> Result<Conclusion> + Send + Sync + 'static) -> Self {
        Self::new(Verdict::WholeTable).concluding(conclude)
    }

    pub fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            fallback: None,
            failure: String::new(),
            detail: None,
            cause: None,
            operands: Vec::new(),
            conclude: Box::new(|_| Ok(Conclusion::default())),
        }
    }

    pub fn concluding(self, conclude: impl Fn(&Findings) -> Result<Conclusion> + Send + Sync + 'static) -> Self {
        Self { conclude: Box::new(conclude), ..self }
    }
}

/// Counts of rows.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub evaluated: u64,
    pub failed: u64,
    pub unknown: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.evaluated += other.evaluated;
        self.failed += other.failed;
        self.unknown += other.unknown;
    }
}

/// What is known of a check once the rows have been judged.
pub(crate) struct Findings {
    pub tally: Tally,
    pub operands: Vec<Result<Concluded>>,
}

pub(crate) struct Concluded {
    pub tally: Tally,
    pub conclusion: Conclusion,
}

/// What a check adds to its counts. It must show no sensitive value.
#[derive(Debug, Clone, Default)]
pub(crate) struct Conclusion {
    pub table: TableVerdict,
    /// Whether a DQDL rule's own condition is met. This replaces the bar.
    pub condition_met: Option<bool>,
    pub observed: Option<Value>,
    /// Reference rows that are left over.
    pub missing: Option<u64>,
    /// Sentences about figures: the message of a whole-table verdict, and appended to any other.
    pub notes: Vec<String>,
    /// The heading under which the message goes on to list the values that fail most often.
    pub culprits: Option<&'static str>,
    /// Figures for the history. Those of operands are kept too.
    pub metrics: Vec<Metric>,
}

/// A verdict on all the evaluated rows at once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum TableVerdict {
    /// Each row keeps its own outcome.
    #[default]
    Passed,
    Unknown,
    Failed,
}

impl From<Option<bool>> for TableVerdict {
    /// From whether the table fails.
    fn from(fails: Option<bool>) -> Self {
        fails.map_or(Self::Unknown, |fails| if fails { Self::Failed } else { Self::Passed })
    }
}

impl Conclusion {
    pub fn new(fails: Option<bool>, note: impl Into<String>) -> Self {
        Self { table: fails.into(), notes: vec![note.into()], ..Self::default() }
    }

    /// Fails the table if anything is wrong with it.
    pub fn of_faults(faults: Vec<String>, otherwise: &str) -> Self {
        if faults.is_empty() {
            Self::new(Some(false), otherwise)
        } else {
            Self { table: TableVerdict::Failed, notes: faults, ..Self::default() }
        }
    }

    pub fn observing(self, observed: Option<Value>) -> Self {
        Self { observed, ..self }
    }
}
