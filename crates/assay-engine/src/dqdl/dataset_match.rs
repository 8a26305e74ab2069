//! `DatasetMatch`.

use std::fmt;
use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::DataType;
use assay_dqdl::ColumnPair;
use assay_model::{counted, grouped};
use datafusion::logical_expr::lit;

use super::gauge::{Gauge, Observation, PASSING_SHARE, Veto};
use super::references::{paired, where_valid};
use crate::bind::{Binder, BoundCheck, Measures};
use crate::error::Result;
use crate::lookup::NullKeys;
use crate::rules::dataset_match::{Mismatches, name_differences};
use crate::table::View;
use crate::values::figures::Aggregator;
use crate::values::kernel::Kernel;
use crate::values::logic::all;
use crate::values::{Term, keys};

pub(super) fn whole_rows(reference: &View, binder: &mut Binder) -> Result<Gauge> {
    let differences = name_differences(binder, reference);
    if !differences.is_empty() {
        let observation = Observation { veto: Some(Veto::Table), ..Observation::of(0.0).noting(differences) };
        return Ok(Gauge::new(BoundCheck::rows(lit(true), ""), "", move |_| Ok(observation.clone())));
    }
    let columns = by_name(binder, &[]);
    let compared = named(reference, &columns, binder)?;
    let mismatches = Mismatches::find(binder, reference, &[], &compared)?;
    let table = reference.relation.name.clone();
    let check =
        BoundCheck::rows(where_valid(&columns, mismatches.fails(), binder)?, format!("have no equal row in {table}"));
    Ok(Gauge::new(check, "the share of matching rows", move |findings| {
        let (tally, missing) = (findings.tally, mismatches.missing()?);
        let share = match tally.evaluated + missing {
            0 => Observation::of(1.0),
            rows => Observation::share(tally.evaluated - tally.failed, rows),
        };
        let lack = (missing > 0).then(|| format!("the table lacks {} of {table}", counted(missing, "row")));
        Ok(Observation { missing: Some(missing), ..share.noting(lack) })
    }))
}

pub(super) fn by_key(
    reference: &View,
    key: &[ColumnPair],
    columns: Option<&[ColumnPair]>,
    binder: &mut Binder,
) -> Result<Gauge> {
    let key_values = paired(reference, key, binder)?;
    let key_places =
        key.iter().map(|pair| Ok(binder.relation().column(&pair.ours)?.index)).collect::<Result<Vec<_>>>()?;
    let columns = columns.map_or_else(|| by_name(binder, &key_places), <[_]>::to_vec);
    let compared = named(reference, &columns, binder)?;
    // Without the reference's NULL keys, ours find no partner.
    let keyed = reference.filtered(all(key_values.iter().map(|(_, theirs)| theirs.expr.clone().is_not_null())));
    let mismatches = Mismatches::find(binder, &keyed, &key_values, &compared)?;
    let repeats = Repeats::find(reference, &key_values, binder)?;

    let verdict = where_valid(key.iter().chain(&columns), mismatches.fails(), binder)?;
    let verdict = repeats.clone().call(vec![verdict], DataType::Boolean);
    let check = BoundCheck::rows(verdict, format!("have no equal row in {}", reference.relation.name));
    let check = BoundCheck { detail: mismatches.detail(), cause: Some(key_places), ..check };
    Ok(Gauge::new(check, PASSING_SHARE, move |findings| {
        if let Some(fault) = repeats.fault()? {
            return Ok(Observation { veto: Some(Veto::Table), ..Observation::spoilt(fault) });
        }
        let changes = compared.iter().zip(mismatches.changes()?).filter(|(_, rows)| *rows > 0);
        let changes: Vec<_> = changes.map(|((name, _), rows)| format!("{name} ({})", counted(rows, "row"))).collect();
        let changes = (!changes.is_empty()).then(|| format!("changed: {}", changes.join(", ")));
        Ok(Observation { culprits: Some("keys"), ..Observation::passing(findings.tally).noting(changes) })
    }))
}

/// The table's columns, each paired with the reference's of the same name.
fn by_name(binder: &Binder, except: &[usize]) -> Vec<ColumnPair> {
    let names = binder.relation().table.names().iter().enumerate().filter(|(place, _)| !except.contains(place));
    names.map(|(_, name)| ColumnPair { ours: name.clone(), theirs: name.clone() }).collect()
}

fn named(reference: &View, columns: &[ColumnPair], binder: &mut Binder) -> Result<Vec<(String, (Term, Term))>> {
    Ok(columns.iter().map(|pair| pair.ours.clone()).zip(paired(reference, columns, binder)?).collect())
}

/// For each of the two tables, its name and its count of rows with a repeated key.
#[derive(Clone)]
struct Repeats {
    id: usize,
    sides: Arc<[(String, Measures); 2]>,
}

impl Repeats {
    fn find(reference: &View, key: &[(Term, Term)], binder: &mut Binder) -> Result<Self> {
        let (ours, theirs): (Vec<_>, Vec<_>) =
            key.iter().map(|(ours, theirs)| keys::pair(ours, theirs)).collect::<Result<_>>()?;
        let (id, monitored) = (binder.context().fresh_id(), binder.view().clone());
        let mut side = |view: &View, key: &[Term]| -> Result<_> {
            let is_repeated = binder.is_repeated_in(view, key, NullKeys::NeverMatch);
            Ok((view.relation.name.clone(), binder.measure(view, |rows| Ok(vec![rows.count_where(is_repeated)?]))?))
        };
        Ok(Self { id, sides: Arc::new([side(&monitored, &ours)?, side(reference, &theirs)?]) })
    }

    fn fault(&self) -> Result<Option<String>> {
        for (table, measures) in self.sides.iter() {
            let [copies] = measures.array()?;
            if copies.count() > 0 {
                return Ok(Some(format!(
                    "rows cannot be paired, because {} rows of {table} share their key",
                    grouped(copies.count())
                )));
            }
        }
        Ok(None)
    }
}

/// Passes a verdict on, or fails every row if a key repeats. A composite's marks depend on it.
impl Kernel for Repeats {
    fn run(&self, verdict: &[ArrayRef]) -> Result<ArrayRef> {
        let every_row = || Arc::new(BooleanArray::from(BooleanBuffer::new_set(verdict[0].len())));
        Ok(if self.fault()?.is_some() { every_row() } else { verdict[0].clone() })
    }
}

impl fmt::Debug for Repeats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OrAnyKeyRepeats{}", self.id)
    }
}
