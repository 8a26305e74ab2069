//! What kinds of text a column holds, and the type that loses none of it.

use arrow::array::{Array, AsArray};
use arrow::datatypes::{DataType, UInt8Type};
use assay_model::ColumnType;

use crate::ColumnInfo;
use crate::convert::{MAX_DIGITS, Moment, Number, Numeral, is_non_finite, parse_strict_boolean};
use crate::error::quoted;
use crate::raw::Raw;

/// What other tools write for a missing value.
pub const NULL_WORDS: [&str; 14] =
    ["NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "Null", "(null)", "None", "nil", "NaN", "nan", "\\N"];

// The kinds of cell, as bits.
const INTEGER: u16 = 1;
const FRACTION: u16 = 1 << 1;
/// `12E4` is as likely a code as a number.
const BARE_EXPONENT: u16 = 1 << 2;
const NON_FINITE: u16 = 1 << 3;
const BOOLEAN: u16 = 1 << 4;
const DATE: u16 = 1 << 5;
const TIMESTAMP: u16 = 1 << 6;
/// A number with the decimal mark that is not in force.
const OTHER_MARK: u16 = 1 << 7;
/// `03/04/2026`.
const DAY_OR_MONTH: u16 = 1 << 8;
const NULL_WORD: u16 = 1 << 9;
const TEXT: u16 = 1 << 10;
/// `1,234.50`, `1 234`.
const GROUPED: u16 = 1 << 11;
const NUMBERS: u16 = INTEGER | FRACTION | BARE_EXPONENT | NON_FINITE;

/// A summary of some of a column's cells. Summaries merge in any order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    kinds: u16,
    /// The most digits before the point, and after it.
    whole: u8,
    scale: u8,
    beyond_integer: bool,
    beyond_decimal: bool,
    beyond_float: bool,
    null_words: [u64; NULL_WORDS.len()],
}

impl Profile {
    pub fn of(raw: &Raw, decimal_comma: bool) -> Self {
        let mut profile = Self::default();
        if let Some(shape) = raw.numbers {
            profile.kinds = if shape.scale == 0 { INTEGER } else { FRACTION };
            (profile.whole, profile.scale) = (shape.whole, shape.scale);
            profile.beyond_float = shape.whole > 15;
        } else if *raw.array.data_type() == DataType::Date32 {
            profile.kinds = DATE;
        } else if let Some(texts) = raw.array.as_string_opt::<i32>() {
            texts.iter().flatten().for_each(|text| profile.add(text, 1, decimal_comma));
        } else if let Some(coded) = raw.array.as_dictionary_opt::<UInt8Type>() {
            for (word, code) in coded.values().as_string::<i32>().iter().flatten().zip(0..=u8::MAX) {
                let is_counted = NULL_WORDS.contains(&word);
                let count = if is_counted { coded.keys().iter().filter(|&key| key == Some(code)).count() } else { 1 };
                profile.add(word, count as u64, decimal_comma);
            }
        }
        profile
    }

    #[inline]
    pub fn add(&mut self, text: &str, count: u64, decimal_comma: bool) {
        if let Some(word) = (text.len() <= 6).then(|| NULL_WORDS.iter().position(|&word| word == text)).flatten() {
            self.null_words[word] += count;
            self.kinds |= if is_non_finite(text) { NON_FINITE } else { NULL_WORD };
        } else if self.kinds & TEXT == 0 {
            self.kinds |= self.classify(text, decimal_comma);
        }
    }

    fn classify(&mut self, text: &str, decimal_comma: bool) -> u16 {
        if let Some(numeral) = Numeral::split(text, decimal_comma) {
            return self.classify_number(&numeral, text);
        }
        match Moment::parse(text) {
            Some(moment) if moment.is_cut => TEXT,
            Some(moment) if moment.has_time => TIMESTAMP,
            Some(_) => DATE,
            None if parse_strict_boolean(text).is_some() => BOOLEAN,
            None if is_non_finite(text) => NON_FINITE,
            None if Numeral::split(text, !decimal_comma).is_some() => OTHER_MARK,
            None if is_day_or_month_first(text) => DAY_OR_MONTH,
            None if is_grouped(text) => GROUPED,
            None => TEXT,
        }
    }

    fn classify_number(&mut self, numeral: &Numeral, text: &str) -> u16 {
        // These would lose what marks a postcode or a telephone number.
        let has_leading_zero = matches!(numeral.whole, [b'0', _, ..]);
        let is_integer = numeral.fraction.is_none() && numeral.exponent.is_none();
        if has_leading_zero
            || (numeral.sign == Some(b'+') && numeral.fraction.is_none())
            || numeral.fraction == Some(&[])
        {
            return TEXT;
        }
        // A float holds any 15 digits, and programs print floats with up to 17.
        self.beyond_float |= if is_integer { numeral.whole.len() > 15 } else { numeral.significant_digits() > 17 };
        if let Some(Number::Exact { digits, scale }) = numeral.exact() {
            let length = digits.unsigned_abs().checked_ilog10().map_or(0, |log| log as u8 + 1);
            (self.whole, self.scale) = (self.whole.max(length.saturating_sub(scale)), self.scale.max(scale));
            self.beyond_integer |= i64::try_from(digits).is_err();
        } else {
            (self.beyond_integer, self.beyond_decimal) = (true, true);
            self.beyond_float |= !text.replace(',', ".").parse().is_ok_and(f64::is_normal);
        }
        match numeral.exponent {
            _ if is_integer => INTEGER,
            Some(exponent) if numeral.fraction.is_none() && !exponent.starts_with(['+', '-']) => BARE_EXPONENT,
            _ => FRACTION,
        }
    }

    /// JSON says for itself what is a number: `"42"` isn't one, and `1e3` is.
    pub fn respect_json(&mut self, has_strings: bool) {
        if has_strings && self.kinds & (NUMBERS | BOOLEAN) != 0 {
            self.kinds |= TEXT;
        } else if self.kinds & BARE_EXPONENT != 0 {
            self.kinds |= FRACTION;
        }
    }

    /// A database's `1e20` is a number. In a column that `is_float`, every number is a float.
    pub fn respect_database(&mut self, is_float: bool) {
        self.respect_json(false);
        if is_float && self.kinds & NUMBERS != 0 {
            self.kinds |= FRACTION;
            (self.beyond_decimal, self.beyond_float) = (true, false);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.kinds |= other.kinds;
        (self.whole, self.scale) = (self.whole.max(other.whole), self.scale.max(other.scale));
        self.beyond_integer |= other.beyond_integer;
        self.beyond_decimal |= other.beyond_decimal;
        self.beyond_float |= other.beyond_float;
        self.null_words.iter_mut().zip(other.null_words).for_each(|(count, more)| *count += more);
    }

    pub fn is_empty(&self) -> bool {
        self.kinds == 0
    }

    pub fn infer(&self) -> ColumnType {
        let has = |kinds: u16| self.kinds & kinds != 0;
        let precision = (self.whole + self.scale).max(1);
        match self.kinds {
            BOOLEAN => ColumnType::Boolean,
            DATE => ColumnType::Date,
            _ if has(TIMESTAMP) && !has(!(DATE | TIMESTAMP)) => ColumnType::Timestamp,
            INTEGER if !self.beyond_integer => ColumnType::Integer,
            _ if has(!NUMBERS) || !has(INTEGER | FRACTION) || (has(BARE_EXPONENT) && !has(FRACTION)) => {
                ColumnType::String
            }
            _ if !has(NON_FINITE) && !self.beyond_decimal && precision <= MAX_DIGITS => {
                ColumnType::Decimal { precision, scale: self.scale }
            }
            _ if self.beyond_float => ColumnType::String,
            _ => ColumnType::Float,
        }
    }

    /// Whether every number could be one like `1.200` that has a point between its thousands.
    pub fn may_have_thousands_points(&self) -> bool {
        self.kinds & FRACTION != 0 && self.kinds & !(NUMBERS | NULL_WORD) == 0 && self.scale == 3 && self.whole <= 3
    }

    /// The options that would give these cells another meaning.
    pub fn hints(&self, column: &ColumnInfo, has_format: bool) -> Vec<String> {
        let name = quoted(&column.name);
        let mut hints = Vec::new();
        let words: Vec<_> = NULL_WORDS.iter().zip(self.null_words).filter(|&(_, count)| count > 0).collect();
        if !words.is_empty() {
            let cells = assay_model::counted(words.iter().map(|(_, count)| count).sum(), "cell");
            let words: Vec<_> = words.into_iter().map(|(word, _)| *word).collect();
            let words =
                if column.sensitive { "a word that often stands for no value".into() } else { words.join(" or ") };
            hints.push(format!(
                "column {name} holds {cells} reading {words}; list it in read.nulls if it means missing"
            ));
        }
        let is_mostly =
            |kind: u16, others: u16| self.kinds & kind != 0 && self.kinds & !(kind | others | NULL_WORD) == 0;
        if column.declared == Some(ColumnType::String) {
            return hints;
        }
        if is_mostly(OTHER_MARK, NUMBERS) {
            hints.push(match column.decimal_comma {
                true => {
                    format!("column {name} holds numbers with a point, but read.decimal is \",\", so they are text")
                }
                false => format!(
                    "column {name} holds numbers with a comma; set read.decimal: \",\" if that is the decimal mark, \
                     or save them without thousands separators"
                ),
            });
        }
        if is_mostly(GROUPED, NUMBERS | OTHER_MARK) {
            hints.push(format!(
                "column {name} holds numbers with thousands separators, which are text; save them without"
            ));
        }
        if is_mostly(DAY_OR_MONTH, DATE | TIMESTAMP) && !has_format {
            hints.push(format!(
                "column {name} holds dates that start with the day or the month, which is never guessed; \
                 declare it under columns, as in {{type: date, format: \"%d/%m/%Y\"}}"
            ));
        }
        hints
    }
}

fn is_grouped(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let with = |separator: char| {
        let text = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) =
            text.split_once(|mark| matches!(mark, '.' | ',') && mark != separator).unwrap_or((text, "0"));
        let (first, others) = whole.split_once(separator).unwrap_or_default();
        let mut others = others.split(separator);
        is_digits(first)
            && first.len() <= 3
            && others.all(|group| group.len() == 3 && is_digits(group))
            && is_digits(fraction)
    };
    [',', '.', ' ', '\'', '\u{a0}', '\u{202f}'].into_iter().any(with)
}

fn is_day_or_month_first(text: &str) -> bool {
    let date = text.split(' ').next().unwrap_or(text);
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()).then_some(part.len());
    let mut parts = date.split(['/', '.', '-']).map(digits);
    let lengths = [parts.next(), parts.next(), parts.next(), parts.next()];
    matches!(lengths, [Some(Some(1 | 2)), Some(Some(1 | 2)), Some(Some(2 | 4)), None])
}
