//! Values that fail their declared type. They read as NULL, but a test such as `IS NULL` must not take them for one.

use datafusion::logical_expr::{BinaryExpr, Expr, Operator, binary_expr};

use super::Binder;
use crate::error::Result;
use crate::lookup::probes_in;
use crate::values::logic::{any, unless};

impl Binder<'_> {
    /// The condition, with each test in it unknown where it reads such a value.
    pub(super) fn doubt(&self, condition: Expr) -> Result<Expr> {
        let invalid = self.invalid_values()?;
        Ok(if invalid.is_empty() { condition } else { self.doubt_parts(condition, &invalid) })
    }

    /// Whether a table's filter keeps a row: no row is left out on the strength of such a value.
    pub(super) fn keeping_doubtful(&self, filter: Expr) -> Result<Expr> {
        let invalid = self.invalid_values()?;
        if invalid.is_empty() {
            return Ok(filter);
        }
        let doubted = self.doubt_parts(filter, &invalid);
        let is_in_doubt = doubted.clone().is_null().and(any(invalid.into_iter().map(|(_, invalid)| invalid)));
        Ok(doubted.or(is_in_doubt))
    }

    /// For each column that has been read and can hold one, whether it does.
    fn invalid_values(&self) -> Result<Vec<(usize, Expr)>> {
        let columns =
            self.evidence.iter().map(|&index| self.relation().column_at(index)).collect::<Result<Vec<_>>>()?;
        Ok(columns.iter().filter_map(|column| Some((column.index, column.invalid()?))).collect())
    }

    fn doubt_parts(&self, condition: Expr, invalid: &[(usize, Expr)]) -> Expr {
        match condition {
            Expr::Not(inner) => !self.doubt_parts(*inner, invalid),
            Expr::BinaryExpr(BinaryExpr { left, op: op @ (Operator::And | Operator::Or), right }) => {
                binary_expr(self.doubt_parts(*left, invalid), op, self.doubt_parts(*right, invalid))
            }
            test => {
                let fields = test.column_refs().into_iter().filter_map(|field| self.relation().field(&field.name).ok());
                let read: Vec<_> = fields.map(|(index, ..)| index).collect();
                // A lookup may have been made from any of them.
                let has_lookup = !probes_in([&test]).is_empty();
                let doubts = invalid.iter().filter(|(index, _)| has_lookup || read.contains(index));
                unless(doubts.map(|(_, invalid)| invalid.clone()), test)
            }
        }
    }
}
