//! Violations, read and written by workers. Only the driver knows which of them stand, so it names their rows.

use std::collections::BTreeSet;
use std::path::PathBuf;

use arrow::array::RecordBatch;
use assay_io::write::RecordForm;
use serde::{Deserialize, Serialize};

use super::parts::{PartsFolder, Place, SLOTS_PER_JOB};
use super::{Failure, Lane, Task, UnitsId, Work, decode, encode};
use crate::JudgedRows;
use crate::error::{Error, Result};
use crate::judge::{Failing, Recorded, Units};
use crate::records::violations::{Labels, Records, schema};
use crate::spill::Put;

/// Of records in memory, at which they become a piece.
const PIECE_BYTES: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct RecordsRequest {
    pub units: UnitsId,
    labels: Labels,
    files: Vec<(RecordForm, Place)>,
    parts: Vec<(usize, Failing)>,
}

impl JudgedRows {
    /// Has the workers write [`violations`](Self::violations) for files of these forms, with these folders for their
    /// pieces. `take` is given the pieces in order, each with its file's place.
    pub fn record_from_workers(
        &self,
        labels: &Labels,
        files: &[(RecordForm, PathBuf)],
        take: &mut dyn FnMut(usize, Vec<u8>),
    ) -> Result<Vec<Recorded>> {
        let (mut recorded, mut whole) = (Vec::new(), Records::new(labels));
        for found in self.whole_table_violations() {
            recorded.push(Recorded { check: found.check, file: None, count: whole.add(&found) });
        }
        if let Some(records) = whole.take() {
            for (file, (form, _)) in files.iter().enumerate() {
                take(file, form.encode(schema(), std::slice::from_ref(&records))?);
            }
        }

        let folders: Vec<_> = files.iter().map(|(_, folder)| PartsFolder::new(Some(folder))).collect();
        let parts = (0..self.table().parts().len()).filter_map(|part| Some((part, self.failing(part)?)));
        let parts: Vec<_> = parts.collect();
        let failing = parts.iter().flat_map(|(_, failing)| failing).flatten();
        let probes = self.units().detail_probes(BTreeSet::from_iter(failing.map(|&(unit, _)| unit)));
        // Every job would shuffle those anew.
        let per_job = if probes.iter().any(|probe| probe.is_by_part()) { usize::MAX } else { SLOTS_PER_JOB };
        for parts in parts.chunks(per_job) {
            let request = RecordsRequest {
                units: self.units_id().clone(),
                labels: labels.clone(),
                files: files.iter().zip(&folders).map(|((form, _), folder)| (*form, folder.place())).collect(),
                parts: parts.to_vec(),
            };
            let work = Work::over(parts.len(), Task::WriteRecords(request.into()));
            let sent = self.driver()?.run(work.probing(&probes)?)?;
            for &(part, _) in parts {
                let (counts, mut written) = (self.count_failing(part), 0);
                for piece in sent.pieces(2 * part) {
                    written += decode::<u64>(&piece?)?;
                }
                if written != counts.iter().map(|it| it.count).sum::<u64>() {
                    return Err(Error::Io("the workers wrote more or fewer violations than they had counted".into()));
                }
                for (file, receipt) in (0..files.len()).cycle().zip(sent.pieces(2 * part + 1)) {
                    take(file, folders[file].collect(receipt)?);
                }
                recorded.extend(counts);
            }
        }
        if !parts.is_empty() {
            self.table().verify_unchanged()?;
        }
        Ok(recorded)
    }
}

impl RecordsRequest {
    /// Each part has two slots: for its pieces' counts of records, and for their receipts, one for each file in turn.
    pub fn perform(&self, units: &Units, lane: Lane, put: &Put) -> Result<(), Failure> {
        let mut own = self.parts.iter().filter(|(part, _)| lane.has(*part));
        own.try_for_each(|(part, failing)| self.write(units, *part, failing, put).map_err(|it| Failure(*part, it)))
    }

    fn write(&self, units: &Units, part: usize, failing: &Failing, put: &Put) -> Result<()> {
        let send = |batches: Vec<RecordBatch>| {
            put(2 * part, &encode(&batches.iter().map(|records| records.num_rows() as u64).sum::<u64>())?)?;
            self.files
                .iter()
                .try_for_each(|(form, place)| put(2 * part + 1, &place.hand_over(&form.encode(schema(), &batches)?)?))
        };
        let (mut records, mut batches) = (Records::new(&self.labels), Vec::new());
        for found in units.read_evidence(part, failing.clone()) {
            records.add(&found?);
            if records.is_full() {
                batches.extend(records.take());
                if batches.iter().map(RecordBatch::get_array_memory_size).sum::<usize>() >= PIECE_BYTES {
                    send(std::mem::take(&mut batches))?;
                }
            }
        }
        batches.extend(records.take());
        if batches.is_empty() { Ok(()) } else { send(batches) }
    }
}
