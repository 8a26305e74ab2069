//! `dataset_match`.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::{DataType, Int64Type};
use assay_model::builtin::DatasetMatch;
use assay_model::{Function, counted};
use datafusion::functions_aggregate::expr_fn::sum;
use datafusion::functions_aggregate::sum::sum_udaf;
use datafusion::logical_expr::{Expr, LogicalPlanBuilder, ident, lit};

use super::Rule;
use super::foreign_key::column_pairs;
use super::operand::has_invalid;
use super::schema::{Differences, Expected};
use crate::bind::{Binder, BoundCheck, Conclusion, Windows};
use crate::error::Result;
use crate::lookup::{NullKeys, Probe, Source};
use crate::table::{Needs, Scan, View};
use crate::values::figures::Aggregator;
use crate::values::logic::{choose, only_where, unless};
use crate::values::text::joined;
use crate::values::{TEXT, Term, keys, tuple};

impl Rule for DatasetMatch {
    fn reads(&self, needs: &Needs) {
        for table in [&needs.monitored().name, &self.table] {
            match &self.columns {
                Some(columns) => needs.columns_of(table, self.key.iter().chain(columns)),
                None => needs.all_columns_of(table),
            }
        }
    }

    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let reference = binder.reference(&self.table)?;
        let names = match &self.columns {
            Some(columns) => columns.clone(),
            None if let faults @ [_, ..] = name_differences(binder, &reference).as_slice() => {
                let conclusion = Conclusion::of_faults(faults.to_vec(), "");
                return Ok(BoundCheck::whole_table(move |_| Ok(conclusion.clone())));
            }
            None => binder.relation().table.names().to_vec(),
        };
        let key = column_pairs(binder, &reference, self.key.iter().zip(&self.key))?;
        let compared = names.iter().cloned().zip(column_pairs(binder, &reference, names.iter().zip(&names))?);
        let compared: Vec<_> =
            compared.filter(|(_, (ours, _))| key.iter().all(|(part, _)| part.expr != ours.expr)).collect();
        let mismatches = Mismatches::find(binder, &reference, &key, &compared)?;

        let invalid = has_invalid(binder, self.key.iter().chain(&names))?;
        let table = self.table.clone();
        let check = BoundCheck {
            detail: mismatches.detail(),
            ..BoundCheck::rows(unless(invalid, mismatches.fails()), format!("have no equal row in {table}"))
        };
        Ok(check.concluding(move |_| {
            let missing = mismatches.missing()?;
            let notes = Vec::from_iter(
                (missing > 0).then(|| format!("the table lacks {} of {table}", counted(missing, "row"))),
            );
            Ok(Conclusion { missing: Some(missing), notes, ..Conclusion::default() })
        }))
    }
}

/// Sentences on the columns that only one of the two tables has.
pub(crate) fn name_differences(binder: &Binder, reference: &View) -> Vec<String> {
    let differences = Differences::between(binder.relation(), &Expected::all_of(&reference.relation));
    Differences { retyped: Vec::new(), ..differences }.notes()
}

/// The rows that the two tables hold in different numbers, where NULL equals NULL.
pub(crate) struct Mismatches {
    probe: Arc<Probe>,
    has_key: bool,
}

impl Mismatches {
    /// Each pair is a value of ours and one of theirs. The compared ones have names for the evidence.
    pub fn find(
        binder: &Binder,
        reference: &View,
        key: &[(Term, Term)],
        compared: &[(String, (Term, Term))],
    ) -> Result<Self> {
        let pairs = key.iter().chain(compared.iter().map(|(_, pair)| pair));
        let (ours, theirs): (Vec<_>, Vec<_>) =
            pairs.map(|(ours, theirs)| keys::pair(ours, theirs)).collect::<Result<_>>()?;
        let values: Vec<_> = ours
            .iter()
            .enumerate()
            .map(|(place, ours)| Term::new(ident(place.to_string()), ours.data_type.clone()))
            .collect();
        let tuple = || values.iter().map(|value| value.expr.clone());

        let side = |view: &View, terms: &[Term], sign: i64| -> Result<LogicalPlanBuilder> {
            let columns = terms.iter().enumerate().map(|(place, term)| (place.to_string(), term.clone()));
            Ok(Scan::new(view, columns).plan()?.project(tuple().chain([lit(sign).alias("sign")]))?)
        };
        let both = side(binder.view(), &ours, -1)?.union(side(reference, &theirs, 1)?.build()?)?;
        // How many more copies the reference has.
        let spare = Term::new(ident("spare"), DataType::Int64);
        let mut plan = both
            .aggregate(tuple(), [sum(ident("sign")).alias("spare")])?
            .filter(spare.expr.clone().not_eq(lit(0i64)))?;

        let (mut missing, mut details) = (spare.expr.clone(), Vec::new());
        if !key.is_empty() {
            // A changed row is a failure, and not a missing row as well.
            let mut by_key = Windows::whole(tuple().take(key.len()).collect());
            let balance = by_key.apply(sum_udaf(), &spare, false)?.expr;
            missing = choose([(by_key.row_number().expr.eq(lit(1i64)), balance)], Some(lit(0i64)));
            let names = compared.iter().map(|(name, _)| name.clone()).collect();
            details = explain(&mut by_key, &spare, names, &values[key.len()..])?;
            plan = by_key.over(plan)?;
        }
        let outputs = [spare.expr.lt(lit(0i64)).alias("fails"), missing.alias("missing")];
        let details = details.into_iter().enumerate().map(|(place, detail)| detail.alias(format!("detail{place}")));
        let plan = plan.project(tuple().chain(outputs).chain(details))?.build()?;
        let probe = binder.probe(Source::Keyed { plan, keys: values.len() }, NullKeys::Match, ours);
        Ok(Self { probe, has_key: !key.is_empty() })
    }

    /// Whether the reference has fewer copies of the row. Never NULL.
    pub fn fails(&self) -> Expr {
        self.probe.column(0, DataType::Boolean).expr.is_true()
    }

    /// What differs from the reference's row with the same key.
    pub fn detail(&self) -> Option<Expr> {
        self.has_key.then(|| self.probe.column(2, TEXT).expr)
    }

    /// For each compared column, how many rows differ in it from the one row with their key; empty if none do.
    pub fn changes(&self) -> Result<Vec<u64>> {
        let mut counts = Vec::new();
        for batch in self.probe.lookup.batches()? {
            for differences in batch?.get(3).into_iter().flat_map(|rows| rows.as_binary::<i64>().iter().flatten()) {
                counts.resize(differences.len(), 0);
                counts.iter_mut().zip(differences).for_each(|(count, differs)| *count += u64::from(*differs));
            }
        }
        Ok(counts)
    }

    /// The reference's rows that are left over.
    pub fn missing(&self) -> Result<u64> {
        let left_over = |batch: Vec<ArrayRef>| -> u64 {
            batch[1].as_primitive::<Int64Type>().iter().flatten().map(|balance| balance.max(0).unsigned_abs()).sum()
        };
        self.probe.lookup.batches()?.map(|batch| batch.map(left_over)).sum()
    }
}

/// What is wrong with a row in words, and then the differences from its one partner, if any columns are compared.
fn explain(by_key: &mut Windows, spare: &Term, names: Vec<String>, compared: &[Term]) -> Result<Vec<Expr>> {
    let is_theirs = spare.expr.clone().gt(lit(0i64));
    let text = |text: &str| Term::of_text(text).expr;
    let partners = by_key.count_where(is_theirs.clone())?.expr;
    let mut cases = vec![(partners.clone().eq(lit(0i64)), text("its key has no partner"))];
    let mut changes = None;
    if !compared.is_empty() {
        // One window for all the columns: DataFusion's planning time is exponential in those that an expression reads.
        let ours = tuple::pack(compared);
        let theirs = Term::new(only_where(is_theirs, ours.expr.clone()), ours.data_type.clone());
        let differences = tuple::differences(&ours, &by_key.figure(Function::Max, &theirs)?);
        let is_changed = spare.expr.clone().lt(lit(0i64)).and(partners.eq(lit(1i64)));
        let words = joined(" ", vec![text("differs in"), tuple::named(differences.clone(), names)]);
        cases.push((is_changed.clone(), words));
        changes = Some(only_where(is_changed, differences));
    }
    Ok([choose(cases, Some(text("differs from every row with its key")))].into_iter().chain(changes).collect())
}
