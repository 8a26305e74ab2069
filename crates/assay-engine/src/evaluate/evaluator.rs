//! Runs compiled expressions on batches.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, Datum, Scalar, UInt32Array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::kernels::cmp;
use arrow::compute::{and_kleene, is_null, not, or_kleene, take};
use arrow::datatypes::{DataType, Int32Type};
use assay_io::convert::widen;
use datafusion::logical_expr::Operator;

use super::entries::Memo;
use super::{Node, Program, Rows};
use crate::error::{Error, Result};
use crate::lookup::{Matches, Slab};

/// One thread's state while it evaluates a program.
pub(crate) struct Evaluator {
    program: Arc<Program>,
    memos: Vec<Option<Memo>>,
    /// By probe, the partners of the part that was last read.
    slabs: Vec<Option<Slab>>,
}

/// The rows where a condition is TRUE.
pub(crate) fn true_rows(condition: &BooleanArray) -> BooleanBuffer {
    condition.nulls().map_or_else(|| condition.values().clone(), |valid| condition.values() & valid.inner())
}

impl Evaluator {
    pub fn new(program: Arc<Program>) -> Self {
        let slabs = program.probes.iter().map(|_| None).collect();
        Self { memos: (0..program.memos).map(|_| None).collect(), slabs, program }
    }

    /// The rows among `keep` (all, if `None`) that pass every filter.
    pub fn narrow(
        &mut self,
        keep: Option<BooleanBuffer>,
        filters: &[Node],
        rows: &mut Rows,
    ) -> Result<Option<BooleanBuffer>> {
        filters.iter().try_fold(keep, |keep, filter| {
            let passed = true_rows(&self.verdicts(keep.as_ref(), filter, rows)?);
            Ok(Some(keep.map_or_else(|| passed.clone(), |keep| &keep & &passed)))
        })
    }

    /// Like [`within`](Self::within), for a boolean.
    pub fn verdicts(&mut self, wanted: Option<&BooleanBuffer>, node: &Node, rows: &mut Rows) -> Result<BooleanArray> {
        let values = self.within(wanted, node, rows)?;
        match values.data_type() {
            DataType::Boolean => Ok(values.as_boolean().clone()),
            DataType::Null => Ok(BooleanArray::new_null(values.len())),
            other => Err(Error::rule(format!("expected TRUE or FALSE, and found a value of type {other}"))),
        }
    }

    /// A value for every row, of which only the `wanted` ones mean anything and only they can cause an error.
    pub fn within(&mut self, wanted: Option<&BooleanBuffer>, node: &Node, rows: &mut Rows) -> Result<ArrayRef> {
        // Picking rows costs more than evaluating them, so it is done only when some row causes trouble.
        match (self.evaluate(node, rows), wanted) {
            (Err(_), Some(wanted)) if wanted.count_set_bits() < rows.count() => {
                let mut picked = rows.take(&UInt32Array::from_iter_values(wanted.set_indices_u32()))?;
                let values = self.evaluate(node, &mut picked)?;
                let mut ranks = 0..;
                let places: UInt32Array = wanted.iter().map(|is_wanted| is_wanted.then(|| ranks.next())?).collect();
                Ok(take(&values, &places, None)?)
            }
            (result, _) => result,
        }
    }

    /// The values may be in a compact form.
    pub fn evaluate(&mut self, node: &Node, rows: &mut Rows) -> Result<ArrayRef> {
        Ok(match node {
            Node::Field { slot, facet } => rows.field(*slot, *facet)?,
            Node::RowId => Arc::new(rows.ids()),
            Node::Fetch { probe, column } => {
                let matches = self.matches(*probe, rows)?;
                self.program.probes[*probe].0.gather(&matches, *column)?
            }
            Node::Constant(value) => value.to_array_of_size(rows.count())?,
            Node::Not(inner) => Arc::new(not(&self.verdicts(None, inner, rows)?)?),
            Node::IsNull(inner) => Arc::new(is_null(&self.evaluate(inner, rows)?)?),
            Node::IsTrue(inner) => Arc::new(BooleanArray::from(true_rows(&self.verdicts(None, inner, rows)?))),
            Node::And(sides) | Node::Or(sides) => {
                let combine = if matches!(node, Node::And(_)) { and_kleene } else { or_kleene };
                Arc::new(combine(&self.verdicts(None, &sides[0], rows)?, &self.verdicts(None, &sides[1], rows)?)?)
            }
            Node::Compare(operator, sides) => Arc::new(self.compare(*operator, sides, rows)?),
            Node::OnlyWhere(parts) => {
                let wanted = true_rows(&self.verdicts(None, &parts[0], rows)?);
                let (values, valid) = self.verdicts(Some(&wanted), &parts[1], rows)?.into_parts();
                Arc::new(BooleanArray::new(values, NullBuffer::union(valid.as_ref(), Some(&NullBuffer::new(wanted)))))
            }
            Node::Kernel(kernel, arguments) => {
                let arguments = arguments.iter().map(|argument| self.evaluate(argument, rows));
                let widened =
                    arguments.map(|array| if kernel.takes_narrow_numbers() { array } else { Ok(widen(&array?)) });
                kernel.run(&widened.collect::<Result<Vec<_>>>()?)?
            }
            Node::PerEntry { slot, memo, node } => match self.per_entry(*slot, *memo, node, rows)? {
                Some(values) => values,
                None => self.evaluate(node, rows)?,
            },
            Node::Foreign(foreign) => {
                let inputs = foreign.inputs.iter().map(|input| Ok(widen(&self.evaluate(input, rows)?)));
                foreign.evaluate(inputs.collect::<Result<_>>()?, rows.count())?
            }
        })
    }

    fn compare(&mut self, operator: Operator, sides: &[Node; 2], rows: &mut Rows) -> Result<BooleanArray> {
        let left = self.evaluate(&sides[0], rows)?;
        let (left, right): (_, Box<dyn Datum>) = match &sides[1] {
            Node::Constant(value) => (widen(&left), Box::new(Scalar::new(value.to_array()?))),
            right => match self.evaluate(right, rows)? {
                right if right.data_type() == left.data_type() && left.data_type().is_primitive() => {
                    (left, Box::new(right))
                }
                right => (widen(&left), Box::new(widen(&right))),
            },
        };
        let compare = match operator {
            Operator::Eq => cmp::eq,
            Operator::Lt => cmp::lt,
            Operator::LtEq => cmp::lt_eq,
            Operator::Gt => cmp::gt,
            Operator::GtEq => cmp::gt_eq,
            _ => cmp::neq,
        };
        Ok(compare(&left, right.as_ref())?)
    }

    /// Probes once for a batch, however many checks use the result.
    fn matches(&mut self, place: usize, rows: &mut Rows) -> Result<Arc<Matches>> {
        rows.matches.resize(self.program.probes.len(), None);
        if let Some(known) = &rows.matches[place] {
            return Ok(known.clone());
        }
        let program = self.program.clone();
        let (probe, keys) = &program.probes[place];
        let matches = match rows.run_start() {
            _ if probe.is_by_part() => {
                let slab = self.slabs[place].take().filter(|slab| slab.has(rows.first_row()));
                let slab = slab.map_or_else(|| probe.by_part(rows.first_row()), Ok)?;
                self.slabs[place].insert(slab).find(rows.ids().values())
            }
            Some(first_row) if probe.is_by_row() => probe.by_row()?.find_run(first_row, rows.count()),
            None if probe.is_by_row() => probe.by_row()?.find(rows.ids().values()),
            _ => {
                let keys = keys.iter().map(|key| self.evaluate(key, rows)).collect::<Result<Vec<_>>>()?;
                probe.by_key(&keys)?
            }
        };
        Ok(rows.matches[place].insert(Arc::new(matches)).clone())
    }

    fn per_entry(&mut self, slot: usize, place: usize, node: &Node, rows: &Rows) -> Result<Option<ArrayRef>> {
        let column = rows.cells(slot).and_then(|cells| cells.values().as_dictionary_opt::<Int32Type>());
        let Some(column) = column else { return Ok(None) };
        let memo = match self.memos[place].take().filter(|memo| memo.is_of(column.values())) {
            Some(memo) => memo,
            None => Memo::new(column.values(), |entries| self.evaluate(node, &mut Rows::of_entries(entries)))?,
        };
        self.memos[place].insert(memo).spread(column)
    }
}
