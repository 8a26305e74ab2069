//! Everything above the first data row.

use std::io::Read;

use assay_model::ReadOptions;
use memchr::{memchr2, memrchr2};

use super::{boundary, is_line_end, sniff};
use crate::files::TextFile;
use crate::{IoError, MAX_ROW_BYTES, names};

#[derive(Debug)]
pub(crate) struct CsvFile {
    pub names: Vec<String>,
    pub hints: Vec<String>,
    pub(super) text: TextFile,
    pub delimiter: u8,
    /// The header as written, to know it if it comes again.
    pub(super) header: Vec<u8>,
    /// The offset of the header's line end.
    pub(super) header_end: u64,
    /// The `read.skip` that would pass over what seems to be a title.
    pub(super) likely_skip: Option<usize>,
}

impl CsvFile {
    pub fn open(text: TextFile, usual_delimiter: u8, options: &ReadOptions) -> Result<Self, IoError> {
        let mut reader = text.open()?;
        let mut sample = Vec::new();
        loop {
            let wanted = sample.len().max(1 << 15);
            sample.reserve(wanted.min(text.size_hint()));
            let read = reader.by_ref().take(wanted as u64).read_to_end(&mut sample);
            let is_whole = read.map_err(|error| text.read_error(&error))? < wanted;
            if is_whole {
                sample.push(b'\n');
            }
            let lines = &sample[..memrchr2(b'\n', b'\r', &sample).map_or(0, |last| last + 1)];
            if let Some(file) = Self::from_sample(&text, lines, is_whole, usual_delimiter, options)? {
                return Ok(file);
            }
            if sample.len() > MAX_ROW_BYTES {
                return Err(text.file.error(format!("no header ends within the first {} MiB", MAX_ROW_BYTES >> 20)));
            }
        }
    }

    /// `None` if more of the file is needed.
    fn from_sample(
        text: &TextFile,
        sample: &[u8],
        is_whole: bool,
        usual_delimiter: u8,
        options: &ReadOptions,
    ) -> Result<Option<Self>, IoError> {
        let announced = announced_delimiter(sample);
        let mut start = line_starts(sample).nth(options.skip.max(announced.is_some().into())).unwrap_or(sample.len());
        start += sample[start..]
            .split_inclusive(|&byte| is_line_end(byte))
            .take_while(is_blank)
            .map(<[u8]>::len)
            .sum::<usize>();
        let rows = &sample[start..];
        let fail = |cause: String| Err(text.error_at(start as u64, cause));
        match (rows.is_empty(), is_whole, options.skip) {
            (false, ..) => {}
            (true, false, _) => return Ok(None),
            (true, true, 0) => return Err(text.file.error("the file is empty: it has no header")),
            (true, true, skip) => return Err(text.file.error(format!("`read.skip: {skip}` leaves no header"))),
        }
        let stated = match options.delimiter {
            Some(other) if !other.is_ascii() || matches!(other, '"' | '\n' | '\r') => {
                return Err(text
                    .file
                    .error("`read.delimiter` must be one ASCII character, and not a quote or a line end"));
            }
            stated => stated.map(|delimiter| delimiter as u8).or(announced),
        };
        let delimiter = stated.unwrap_or_else(|| sniff::delimiter(rows, usual_delimiter));
        let header = match boundary::first_row_end(rows, delimiter) {
            Some(end) => &rows[..end],
            None if is_whole => return fail("a quote in the header is never closed".into()),
            None => return Ok(None),
        };
        if header.contains(&0) {
            return fail("the header holds NUL bytes; if this is text, set `read.encoding`, probably to utf-16".into());
        }
        if let Err(error) = str::from_utf8(header) {
            return Err(text.not_utf8((start + error.valid_up_to()) as u64));
        }
        let cells = sniff::first_rows(header, delimiter).next().map(|row| sniff::cells(&row)).unwrap_or_default();
        let likely_skip = sniff::header_below_title(rows, delimiter, cells.len() == 1)
            .map(|offset| line_starts(sample).take_while(|&line| line < start + offset).count());
        let mut hints = Vec::new();
        match likely_skip {
            Some(skip) if cells.len() > 2 && names::is_padded_title(&cells) && options.skip == 0 => {
                return fail(format!("this looks like a title, not a header; if it is, set `read.skip: {skip}`"));
            }
            Some(skip) => {
                hints.push(format!("{} seems to start with a title; if so, set read.skip: {skip}", text.file.name))
            }
            None if cells.len() == 1 && sniff::delimiter(rows, delimiter) != delimiter => {
                hints.push(format!("{} has only one column; is read.delimiter right?", text.file.name));
            }
            None if cells.len() > 1 && cells[1..].iter().all(|cell| cell.starts_with(' ')) => hints.push(format!(
                "{} has a space after each delimiter; it is part of the value, and a cell of spaces is not NULL",
                text.file.name
            )),
            None => {}
        }
        let names = match names::settle(cells) {
            Ok(names) => names,
            Err(cause) => return fail(cause),
        };
        let header_end = (start + header.len()) as u64;
        Ok(Some(Self { names, hints, text: text.clone(), delimiter, header: header.to_vec(), header_end, likely_skip }))
    }
}

fn is_blank(line: &&[u8]) -> bool {
    line.iter().all(|&byte| byte == b' ' || is_line_end(byte))
}

fn line_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |&start| {
        let end = start + memchr2(b'\n', b'\r', &text[start..])?;
        Some(end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 })
    })
}

/// Excel's first line: `sep=;`.
fn announced_delimiter(text: &[u8]) -> Option<u8> {
    let line = &text[..memchr2(b'\n', b'\r', text)?];
    let line = line.strip_prefix(b"\"").and_then(|line| line.strip_suffix(b"\"")).unwrap_or(line);
    let (&delimiter, word) = line.split_last()?;
    (word.eq_ignore_ascii_case(b"sep=") && delimiter != b'"').then_some(delimiter)
}
