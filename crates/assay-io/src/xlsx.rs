//! One sheet of an xlsx workbook. Its cells become text, as in a CSV export, and their types are inferred from that.

use std::io::{self, BufReader, Read};
use std::ops::ControlFlow;

use assay_model::ReadOptions;
use assay_sql::find_column;
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use chrono::NaiveTime;
use zip::ZipArchive;

use crate::convert::spell_timestamp;
use crate::error::{listed, quoted};
use crate::files::{Handle, Pinned};
use crate::guard::guarded;
use crate::limits::MAX_WORKBOOK_BYTES;
use crate::text::{Gatherer, Piece, Request};
use crate::{IoError, MAX_COLUMNS, names};

type Workbook = Xlsx<BufReader<Handle>>;

/// A row's number from 0, and its cells that aren't empty, by column.
type Row = (u32, Vec<(usize, String)>);

#[derive(Debug)]
pub(crate) struct Sheet {
    pub names: Vec<String>,
    pub hints: Vec<String>,
    file: Pinned,
    sheet: String,
    header_row: u32,
    first_column: usize,
}

impl Sheet {
    pub fn open(file: Pinned, options: &ReadOptions) -> Result<Self, IoError> {
        guarded(&file.name.clone(), || {
            verify_parts(&file)?;
            let mut workbook = workbook(&file)?;
            let (sheet, hints) = choose_sheet(&workbook, &file, options.sheet.as_deref())?;
            let mut this = Self { names: Vec::new(), hints, file, sheet, header_row: 0, first_column: 0 };
            let mut rows = Vec::new();
            this.each_row(&mut workbook, false, |row| {
                rows.extend((row.0 as usize >= options.skip).then_some(row));
                Ok(if rows.len() < 16 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            })?;
            this.read_header(&rows, options.skip)?;
            Ok(this)
        })
    }

    fn read_header(&mut self, rows: &[Row], skip: usize) -> Result<(), IoError> {
        let Some((number, header)) = rows.first() else {
            let after = if skip > 0 { format!(" after `read.skip: {skip}`") } else { String::new() };
            return Err(self.file.error(format!("sheet {} is empty{after}", quoted(&self.sheet))));
        };
        let widest = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
        if header.len() * 2 <= widest && header.len() <= 2 {
            let skip = rows.iter().find(|(_, cells)| cells.len() * 2 > widest).map_or(number + 1, |row| row.0);
            // pandas leaves the cell above its index empty.
            if !(header.len() + 1 == widest && header[0].0 == 1) {
                let cause = format!("this looks like a title, not a header; if it is, set `read.skip: {skip}`");
                return Err(self.error(*number, cause));
            }
        }
        self.header_row = *number;
        self.first_column = rows.iter().flat_map(|(_, cells)| cells).map(|cell| cell.0).min().unwrap_or(0);
        let last_column = header.iter().map(|cell| cell.0).max().unwrap_or(0);
        let mut cells = vec![String::new(); (last_column - self.first_column).min(MAX_COLUMNS) + 1];
        for (column, name) in header {
            if let Some(cell) = cells.get_mut(column - self.first_column) {
                cell.clone_from(name);
            }
        }
        self.names = names::settle(cells).map_err(|cause| self.error(*number, cause))?;
        Ok(())
    }

    pub fn load(&self, request: &Request) -> Result<Vec<Piece>, IoError> {
        let mut slots = vec![None; self.names.len()];
        request.columns.iter().flatten().zip(0..).for_each(|(&column, slot)| slots[column] = Some(slot));
        let mut gatherer = Gatherer::new(request);
        let mut previous = self.header_row;
        guarded(&self.file.name, || {
            self.each_row(&mut workbook(&self.file)?, request.decimal_comma, |(number, cells)| {
                if number <= self.header_row {
                    return Ok(ControlFlow::Continue(()));
                }
                if self.names.len() == 1 {
                    (previous + 1..number).try_for_each(|_| gatherer.end_row())?;
                }
                previous = number;
                for (column, text) in cells {
                    let cause = "a value stands in a column with no header; name the column, or set `read.skip`";
                    let slot = column.checked_sub(self.first_column).and_then(|column| slots.get(column));
                    if let Some(slot) = slot.ok_or_else(|| self.error(number, cause))? {
                        gatherer.set(*slot, &text);
                    }
                }
                gatherer.end_row().map(ControlFlow::Continue)
            })
        })?;
        gatherer.finish()
    }

    /// Gives `visit` each row that holds anything.
    fn each_row(
        &self,
        workbook: &mut Workbook,
        decimal_comma: bool,
        mut visit: impl FnMut(Row) -> Result<ControlFlow<()>, IoError>,
    ) -> Result<(), IoError> {
        const LAST_ROW: u32 = (1 << 20) - 1;
        let mut cells = workbook.worksheet_cells_reader(&self.sheet).map_err(|error| damaged(&self.file, &error))?;
        let mut row: Row = (0, Vec::new());
        while let Some(cell) = cells.next_cell().map_err(|error| damaged(&self.file, &error))? {
            let (number, column) = cell.get_position();
            if number < row.0 || number > LAST_ROW {
                return Err(self.error(number, "the workbook is damaged: this row is out of place"));
            }
            if number > row.0 {
                let complete = std::mem::replace(&mut row, (number, Vec::new()));
                if !complete.1.is_empty() && visit(complete)?.is_break() {
                    return Ok(());
                }
            }
            let text = spell(cell.get_value(), decimal_comma);
            row.1.extend((!text.is_empty()).then_some((column as usize, text)));
        }
        if row.1.is_empty() { Ok(()) } else { visit(row).map(drop) }
    }

    fn error(&self, row: u32, cause: impl std::fmt::Display) -> IoError {
        self.file.error(format!("sheet {}, row {}: {cause}", quoted(&self.sheet), u64::from(row) + 1))
    }
}

/// The library stops reading a sheet at its last row, and so never reaches the checksum that shows damage.
fn verify_parts(file: &Pinned) -> Result<(), IoError> {
    let failed = |error: XlsxError| damaged(file, &error);
    let mut archive = ZipArchive::new(BufReader::new(file.open()?)).map_err(|error| failed(error.into()))?;
    if archive.decompressed_size().is_some_and(|bytes| bytes > MAX_WORKBOOK_BYTES.into()) {
        return Err(file.error(format!("unpacked, it is over the limit of {} GiB", MAX_WORKBOOK_BYTES >> 30)));
    }
    let mut left = MAX_WORKBOOK_BYTES;
    for place in 0..archive.len() {
        let part = archive.by_index(place).map_err(|error| failed(error.into()))?;
        left -= io::copy(&mut part.take(left), &mut io::sink()).map_err(|error| failed(error.into()))?;
    }
    if left > 0 { Ok(()) } else { Err(failed(io::Error::from(io::ErrorKind::FileTooLarge).into())) }
}

fn workbook(file: &Pinned) -> Result<Workbook, IoError> {
    Xlsx::new(BufReader::new(file.open()?)).map_err(|error| damaged(file, &error))
}

fn damaged(file: &Pinned, error: &XlsxError) -> IoError {
    // The other errors may quote a cell.
    let detail = if let XlsxError::Zip(_) | XlsxError::Io(_) = error { format!(" ({error})") } else { String::new() };
    file.error(format!("this is not an xlsx workbook, or it is damaged{detail}"))
}

/// The sheet asked for, else the first visible one, with a hint if there are more.
fn choose_sheet(workbook: &Workbook, file: &Pinned, wanted: Option<&str>) -> Result<(String, Vec<String>), IoError> {
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = sheets.filter(|sheet| wanted.is_some() || sheet.visible == SheetVisible::Visible);
    let names: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
    match (wanted, &names[..]) {
        (Some(wanted), _) => match find_column(&names, wanted) {
            Ok(place) => Ok((names[place].clone(), Vec::new())),
            Err(_) => {
                Err(file.error(format!("`read.sheet` is {}, but its sheets are {}", quoted(wanted), listed(&names))))
            }
        },
        (None, []) => Err(file.error("the workbook has no visible sheet; name one in `read.sheet`")),
        (None, [only]) => Ok((only.clone(), Vec::new())),
        (None, [first, ..]) => {
            let hint = format!(
                "{} has the sheets {}; the first was read, and read.sheet picks another",
                file.name,
                listed(&names)
            );
            Ok((first.clone(), vec![hint]))
        }
    }
}

fn spell(value: &DataRef, decimal_comma: bool) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => spell_number(*number, decimal_comma),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(serial) if serial.is_duration() || (0.0..1.0).contains(&serial.as_f64()) => {
            let seconds = (serial.as_f64().abs() * 86_400.0).round() as u64;
            let sign = if serial.as_f64() < 0.0 { "-" } else { "" };
            format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        DataRef::DateTime(serial) => {
            match Some(serial).filter(|serial| serial.as_f64() < 3e6).and_then(|s| s.as_datetime()) {
                Some(moment) if moment.time() == NaiveTime::MIN => moment.date().to_string(),
                Some(moment) => {
                    let mut text = String::new();
                    spell_timestamp(moment.and_utc().timestamp_micros(), &mut text);
                    text
                }
                None => spell_number(serial.as_f64(), decimal_comma),
            }
        }
    }
}

/// A fraction has the 15 digits that Excel shows, so that a formula's 0.30000000000000004 is the 0.3 on the screen.
fn spell_number(number: f64, decimal_comma: bool) -> String {
    let shown = if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) };
    let is_extreme = shown != 0.0 && !(1e-20..1e20).contains(&shown.abs());
    let text = if is_extreme { format!("{shown:.14e}") } else { (shown + 0.0).to_string() };
    if decimal_comma { text.replace('.', ",") } else { text }
}
