//! Compiles expressions over one table.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::logical_expr::{BinaryExpr, Case, Expr, Operator, lit};
use indexmap::IndexSet;

use super::foreign::Foreign;
use crate::error::Result;
use crate::lookup::{Probe, fetched};
use crate::table::{Facet, ROW_ID, Relation};
use crate::values::TEXT;
use crate::values::kernel::{Kernel, called};

/// A compiled expression. It is evaluated with the program that made it.
pub(crate) enum Node {
    Field {
        slot: usize,
        facet: Facet,
    },
    RowId,
    /// Whether a probe finds a partner, or one of the partner's columns.
    Fetch {
        probe: usize,
        column: Option<usize>,
    },
    Constant(ScalarValue),
    Not(Box<Node>),
    IsNull(Box<Node>),
    IsTrue(Box<Node>),
    And(Box<[Node; 2]>),
    Or(Box<[Node; 2]>),
    Compare(Operator, Box<[Node; 2]>),
    /// The second where the first is TRUE, else NULL.
    OnlyWhere(Box<[Node; 2]>),
    Kernel(Arc<dyn Kernel>, Vec<Node>),
    /// Depends on one text column alone, so it can be worked out once for each entry of a dictionary.
    PerEntry {
        slot: usize,
        memo: usize,
        node: Box<Node>,
    },
    Foreign(Foreign),
}

/// The columns and probes that a set of expressions share.
pub(crate) struct Program {
    pub(super) relation: Arc<Relation>,
    slots: IndexSet<usize>,
    columns: Vec<usize>,
    pub(super) probes: Vec<(Arc<Probe>, Vec<Node>)>,
    pub(super) memos: usize,
}

impl Program {
    pub fn new(relation: Arc<Relation>) -> Self {
        Self { relation, slots: IndexSet::new(), columns: Vec::new(), probes: Vec::new(), memos: 0 }
    }

    /// The table's columns that a batch must hold, in order.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    pub fn probes(&self) -> impl Iterator<Item = &Arc<Probe>> {
        self.probes.iter().map(|(probe, _)| probe)
    }

    /// A column's place in each batch.
    pub fn slot(&mut self, column: usize) -> usize {
        let (slot, is_new) = self.slots.insert_full(column);
        self.columns.extend(is_new.then_some(column));
        slot
    }

    pub fn add(&mut self, expr: &Expr) -> Result<Node> {
        self.compile(expr, self.relation.context.is_tuned())
    }

    fn compile(&mut self, expr: &Expr, per_entry: bool) -> Result<Node> {
        if per_entry
            && !is_trivial(expr)
            && let Some(column) = self.only_text_column(expr)
        {
            let (slot, memo) = (self.slot(column), self.memos);
            self.memos += 1;
            return Ok(Node::PerEntry { slot, memo, node: Box::new(self.compile(expr, false)?) });
        }
        if let Some((leaf, _)) = self.leaf(expr)? {
            return Ok(leaf);
        }
        if !self.relation.context.is_tuned() {
            return Foreign::compile(expr, self).map(Node::Foreign);
        }
        if let Some((kernel, arguments)) = called(expr) {
            let arguments = arguments.iter().map(|argument| self.compile(argument, per_entry));
            return Ok(Node::Kernel(kernel.clone(), arguments.collect::<Result<_>>()?));
        }
        let is_boolean =
            |program: &mut Self, expr| Foreign::type_of(expr, program).is_ok_and(|found| found == DataType::Boolean);
        let one = |program: &mut Self, expr| program.compile(expr, per_entry).map(Box::new);
        let two = |program: &mut Self, a, b| -> Result<_> {
            Ok(Box::new([program.compile(a, per_entry)?, program.compile(b, per_entry)?]))
        };
        Ok(match expr {
            Expr::Alias(alias) => self.compile(&alias.expr, per_entry)?,
            Expr::Literal(value, _) => Node::Constant(value.clone()),
            Expr::Not(inner) => Node::Not(one(self, inner)?),
            Expr::IsNull(inner) => Node::IsNull(one(self, inner)?),
            Expr::IsNotNull(inner) => Node::Not(Box::new(Node::IsNull(one(self, inner)?))),
            Expr::IsTrue(inner) => Node::IsTrue(one(self, inner)?),
            Expr::BinaryExpr(BinaryExpr { left, op: Operator::And, right }) => Node::And(two(self, left, right)?),
            Expr::BinaryExpr(BinaryExpr { left, op: Operator::Or, right }) => Node::Or(two(self, left, right)?),
            Expr::BinaryExpr(BinaryExpr { left, op, right })
                if is_comparison(*op) && self.are_of_one_plain_type(left, right) =>
            {
                Node::Compare(*op, two(self, left, right)?)
            }
            Expr::Case(Case { expr: operand, when_then_expr, else_expr: None })
                if let [(condition, value)] = when_then_expr.as_slice()
                    && operand.as_deref().is_none_or(|operand| *operand == lit(true))
                    && is_boolean(self, value) =>
            {
                Node::OnlyWhere(two(self, condition, value)?)
            }
            _ => Node::Foreign(Foreign::compile(expr, self)?),
        })
    }

    /// The node and type of an expression that reads the row or a lookup.
    pub(super) fn leaf(&mut self, expr: &Expr) -> Result<Option<(Node, DataType)>> {
        if let Some(fetch) = fetched(expr) {
            let node = Node::Fetch { probe: self.probe(&fetch.probe)?, column: fetch.column };
            return Ok(Some((node, fetch.data_type.clone())));
        }
        Ok(match expr {
            Expr::Column(column) if column.name == ROW_ID => Some((Node::RowId, DataType::Int64)),
            Expr::Column(column) => {
                let (index, facet, data_type) = self.relation.field(&column.name)?;
                Some((Node::Field { slot: self.slot(index), facet }, data_type))
            }
            _ => None,
        })
    }

    fn probe(&mut self, probe: &Arc<Probe>) -> Result<usize> {
        if let Some(place) = self.probes.iter().position(|(known, _)| Arc::ptr_eq(known, probe)) {
            return Ok(place);
        }
        let keys = if probe.is_by_row() { &[] } else { probe.keys.as_slice() };
        let keys = keys.iter().map(|key| self.compile(&key.expr, false)).collect::<Result<_>>()?;
        self.probes.push((probe.clone(), keys));
        Ok(self.probes.len() - 1)
    }

    fn are_of_one_plain_type(&mut self, left: &Expr, right: &Expr) -> bool {
        matches!((Foreign::type_of(left, self), Foreign::type_of(right, self)), (Ok(a), Ok(b)) if a == b && !a.is_nested())
    }

    fn only_text_column(&self, expr: &Expr) -> Option<usize> {
        let mut only = None;
        let is_sole = visit_names(expr, &mut |name| name == only.get_or_insert_with(|| name.to_owned()));
        match self.relation.field(&only.filter(|_| is_sole)?) {
            Ok((column, Facet::Value, data_type)) if data_type == TEXT => Some(column),
            _ => None,
        }
    }
}

/// Visits the fields that an expression depends on, through its probes too, while `visit` returns true.
fn visit_names(expr: &Expr, visit: &mut dyn FnMut(&str) -> bool) -> bool {
    let walked = expr.apply(|part| {
        let proceed = match (part, fetched(part)) {
            (Expr::Column(column), _) => visit(&column.name),
            (_, Some(fetch)) if fetch.probe.is_by_row() => visit(ROW_ID),
            (_, Some(fetch)) => fetch.probe.keys.iter().all(|key| visit_names(&key.expr, visit)),
            _ => true,
        };
        Ok(if proceed { TreeNodeRecursion::Continue } else { TreeNodeRecursion::Stop })
    });
    walked.is_ok_and(|end| end != TreeNodeRecursion::Stop)
}

/// Whether it is cheaper to evaluate than to look up.
fn is_trivial(expr: &Expr) -> bool {
    match expr {
        Expr::Not(inner) | Expr::IsNull(inner) | Expr::IsNotNull(inner) => is_trivial(inner),
        other => matches!(other, Expr::Column(_) | Expr::Literal(..)),
    }
}

fn is_comparison(operator: Operator) -> bool {
    matches!(operator, Operator::Eq | Operator::NotEq | Operator::Lt | Operator::LtEq | Operator::Gt | Operator::GtEq)
}
