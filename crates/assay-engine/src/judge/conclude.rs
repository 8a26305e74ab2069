//! Adds up each check's outcomes, and asks it for its conclusion.

use assay_model::Metric;

use super::pass::Pass;
use super::units::Units;
use crate::bind::{Concluded, Findings, TableVerdict, Tally};
use crate::error::Result;

/// Concludes a unit after its operands, and gathers all their metrics.
pub(super) fn conclude(units: &Units, pass: &Pass, place: usize, metrics: &mut Vec<Metric>) -> Result<Concluded> {
    let unit = units.units[place].as_ref().map_err(Clone::clone)?;
    let operands = unit.operands.iter().map(|&operand| conclude(units, pass, operand, metrics)).collect();
    if let Some(error) = pass.error(place) {
        return Err(error.clone());
    }
    let mut tally = Tally::default();
    pass.parts.iter().for_each(|part| tally += part.units[place].tally);

    let mut conclusion = (unit.conclude)(&Findings { tally, operands })?;
    if conclusion.table == TableVerdict::Unknown && unit.nulls_fail {
        conclusion.table = TableVerdict::Failed;
    }
    let evaluated = tally.evaluated;
    let tally = match conclusion.table {
        TableVerdict::Passed => tally,
        TableVerdict::Unknown => Tally { evaluated, failed: 0, unknown: evaluated },
        TableVerdict::Failed => Tally { evaluated, failed: evaluated, unknown: 0 },
    };
    metrics.extend(conclusion.metrics.iter().cloned());
    Ok(Concluded { tally, conclusion })
}
