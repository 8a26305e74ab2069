//! A table's checks and their operands, compiled to share one program.

use std::sync::Arc;

use assay_model::Nulls;
use datafusion::logical_expr::Expr;
use indexmap::IndexMap;

use super::evidence::Witness;
use crate::bind::{BoundTable, Combine, Conclude, Job, Scoped, Verdict};
use crate::error::Result;
use crate::evaluate::{Node, Program};
use crate::lookup::{Probe, probes_in};
use crate::table::View;

pub(crate) struct Units {
    pub(super) view: View,
    pub(super) program: Arc<Program>,
    pub(super) table_filters: Vec<Node>,
    /// Each different list of checks' filters, so that it is evaluated once for a batch.
    pub(super) scopes: Vec<Vec<Node>>,
    /// Operands come before whatever uses them.
    pub(super) units: Vec<Result<Unit>>,
    /// For each of the table's entries, its unit.
    pub(super) tops: Vec<usize>,
    pub(super) key: Vec<Witness>,
}

/// A check or an operand.
pub(super) struct Unit {
    pub scope: usize,
    pub test: Test,
    pub operands: Vec<usize>,
    pub nulls_fail: bool,
    pub failure: String,
    pub conclude: Conclude,
    /// Operands and analyzers have none.
    pub evidence: Option<Evidence>,
}

pub(super) enum Test {
    WholeTable,
    Rows(Node),
    Combined(Combine),
}

/// What a check records of a failing row.
pub(super) struct Evidence {
    /// The check's place in the report.
    pub check: usize,
    pub columns: Vec<Witness>,
    /// The places among `columns` by which failing rows are grouped.
    pub cause: Vec<usize>,
    pub detail: Option<Node>,
    pub detail_probes: Vec<Arc<Probe>>,
}

struct Compiler {
    program: Program,
    scopes: IndexMap<Vec<Expr>, Vec<Node>>,
    units: Vec<Result<Unit>>,
}

impl Units {
    pub fn compile(job: &Job, bound: BoundTable) -> Result<Self> {
        let BoundTable { view, entries, .. } = bound;
        let mut compiler =
            Compiler { program: Program::new(view.relation.clone()), scopes: IndexMap::new(), units: Vec::new() };
        let table_filters = view.filters.iter().map(|filter| compiler.program.add(filter)).collect::<Result<_>>()?;
        let key = job.table.key.iter().filter_map(|name| view.relation.column(name).ok());
        let key = key.map(|column| Witness::new(&column, &mut compiler.program)).collect();

        let mut tops = Vec::new();
        for (place, entry) in entries.into_iter().enumerate() {
            let check = job.checks.get(place);
            let unit = entry.bound.and_then(|mut scoped| {
                let (detail, cause) = (scoped.check.detail.take(), scoped.check.cause.take());
                let mut unit = compiler.unit(scoped)?;
                unit.nulls_fail = check.is_some_and(|check| check.nulls == Nulls::Fail);
                if check.is_some() && !matches!(unit.test, Test::WholeTable) {
                    let witness =
                        |&index: &usize| Ok(Witness::new(&view.relation.column_at(index)?, &mut compiler.program));
                    let columns = entry.evidence.iter().map(witness).collect::<Result<_>>()?;
                    let is_cause =
                        |place: &usize| cause.as_ref().is_none_or(|cause| cause.contains(&entry.evidence[*place]));
                    let detail_probes = probes_in(&detail);
                    let detail = detail.map(|detail| compiler.program.add(&detail)).transpose()?;
                    unit.evidence = Some(Evidence {
                        check: place,
                        columns,
                        cause: (0..entry.evidence.len()).filter(is_cause).collect(),
                        detail,
                        detail_probes,
                    });
                }
                Ok(unit)
            });
            tops.push(compiler.add(unit));
        }
        let Compiler { program, scopes, units } = compiler;
        Ok(Self {
            view,
            program: Arc::new(program),
            table_filters,
            scopes: scopes.into_values().collect(),
            units,
            tops,
            key,
        })
    }
}

impl Compiler {
    fn add(&mut self, unit: Result<Unit>) -> usize {
        self.units.push(unit);
        self.units.len() - 1
    }

    fn unit(&mut self, Scoped { filters, check }: Scoped) -> Result<Unit> {
        let operand = |operand: Result<Scoped>| {
            let unit = operand.and_then(|operand| self.unit(operand));
            self.add(unit)
        };
        let operands = check.operands.into_iter().map(operand).collect();
        let test = match check.verdict {
            Verdict::WholeTable => Test::WholeTable,
            Verdict::Rows(verdict) => Test::Rows(self.program.add(&verdict)?),
            Verdict::Combined(combine) => Test::Combined(combine),
        };
        let scope = match self.scopes.get_index_of(&filters) {
            Some(scope) => scope,
            None => {
                let nodes = filters.iter().map(|filter| self.program.add(filter)).collect::<Result<_>>()?;
                self.scopes.insert_full(filters, nodes).0
            }
        };
        Ok(Unit {
            scope,
            test,
            operands,
            nulls_fail: false,
            failure: check.failure,
            conclude: check.conclude,
            evidence: None,
        })
    }
}
