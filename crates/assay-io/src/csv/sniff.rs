//! What the first rows say about an undeclared delimiter or a title above the header.

use csv::{ByteRecord, ReaderBuilder};

use crate::names::is_padded_title;

const DELIMITERS: [u8; 4] = *b",;\t|";
const SAMPLE_ROWS: usize = 24;

/// The first rows of `text`, whatever their widths.
pub(super) fn first_rows(text: &[u8], delimiter: u8) -> impl Iterator<Item = ByteRecord> {
    let reader = ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text);
    reader.into_byte_records().map_while(Result::ok).take(SAMPLE_ROWS)
}

pub(super) fn cells(row: &ByteRecord) -> Vec<String> {
    row.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect()
}

/// `usual`, unless the header and the rows below it agree better on another delimiter.
pub(super) fn delimiter(text: &[u8], usual: u8) -> u8 {
    let fit = |delimiter: u8| {
        let widths: Vec<_> = first_rows(text, delimiter).map(|row| row.len()).collect();
        let (&header, rows) = widths.split_first().filter(|(header, _)| **header > 1)?;
        let agreeing = rows.iter().filter(|&&width| width == header).count();
        let all_agree = agreeing == rows.len();
        (delimiter == usual || agreeing > 0 || all_agree).then_some((all_agree, agreeing, header, delimiter == usual))
    };
    let in_header =
        |delimiter: &u8| text.iter().take_while(|&&byte| !super::is_line_end(byte)).any(|byte| byte == delimiter);
    let others: Vec<_> = DELIMITERS.into_iter().filter(|&other| other != usual).filter(in_header).collect();
    if others.is_empty() {
        return usual;
    }
    let fits = others.into_iter().chain([usual]).filter_map(|delimiter| Some((fit(delimiter)?, delimiter)));
    // A comma also stands inside names and numbers, so it has to do better than the others, not just as well.
    let rank = |&((all_agree, agreeing, width, is_usual), delimiter): &((bool, usize, usize, bool), u8)| {
        (all_agree, agreeing, is_usual && delimiter != b',', width, is_usual)
    };
    fits.max_by_key(rank).map_or(usual, |(_, delimiter)| delimiter)
}

/// If the first row seems to be a title, the offset of the row that seems to be the header.
pub(super) fn header_below_title(text: &[u8], delimiter: u8, may_differ: bool) -> Option<usize> {
    let header_with = |delimiter: u8| {
        let rows: Vec<_> = first_rows(text, delimiter).collect();
        let width = rows.last()?.len();
        let is_header = |row: &ByteRecord| width > 1 && row.len() == width && !is_padded_title(&cells(row));
        let place = rows.iter().position(is_header).filter(|&place| place > 0)?;
        let is_name = |cell: &[u8]| !cell.first().is_some_and(u8::is_ascii_digit);
        let is_table = rows[place].iter().all(is_name) && rows[place..].iter().all(|row| row.len() == width);
        let start = rows[place].position().filter(|_| is_table)?.byte() as usize;
        Some(start + text[start..].iter().take_while(|&&byte| super::is_line_end(byte)).count())
    };
    header_with(delimiter).or_else(|| DELIMITERS.into_iter().filter(|_| may_differ).find_map(header_with))
}
