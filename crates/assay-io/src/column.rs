//! A column whose type is settled, and how its cells get that type.

use arrow::array::{Array, ArrayRef, AsArray, new_null_array};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Int64Type};
use assay_model::{ColumnSettings, ColumnType};

use crate::Cells;
use crate::convert::{convert, data_type, normal_type, normalize};
use crate::error::quoted;
use crate::raw::Raw;
use crate::text::Profile;

/// What is known of a loaded column.
#[derive(Clone, Debug)]
pub struct ColumnInfo {
    pub name: String,
    /// `Int64`, `Float64`, `Decimal128` (with a scale of 0 or more), `Decimal256`, `Boolean`, `Date32`,
    /// `Timestamp(Microsecond, None)` in UTC, or `Utf8View`. Anything else (lists, binary, time) is as the file has it.
    pub data_type: DataType,
    pub declared: Option<ColumnType>,
    /// The type was inferred from text.
    pub inferred: bool,
    /// The column is known to hold no value. It is then `Utf8View`, unless it has a declared type or its file's.
    pub all_null: bool,
    /// Numbers in its text are written with a decimal comma.
    pub decimal_comma: bool,
    pub sensitive: bool,
}

#[derive(Debug)]
pub(crate) struct Column {
    pub info: ColumnInfo,
    /// Its type in the PostgreSQL database that it came from.
    pub postgres_type: Option<String>,
    /// The type of a column read from text: declared or inferred.
    text_type: Option<ColumnType>,
    format: Option<String>,
    /// The type that all the table's files give it, where nothing overrides that.
    file_type: Option<DataType>,
}

impl Column {
    pub fn of_text(name: &str, settings: &ColumnSettings, decimal_comma: bool, profile: &Profile) -> Self {
        let text_type = settings.column_type.unwrap_or_else(|| profile.infer());
        let mut column = Self::new(name, settings, decimal_comma, data_type(text_type));
        column.info.inferred = settings.column_type.is_none();
        column.info.all_null = profile.is_empty();
        Self { text_type: Some(text_type), ..column }
    }

    /// `common` is the files' own type if they agree, else the one that holds all of theirs.
    pub fn of_typed(name: &str, settings: &ColumnSettings, decimal_comma: bool, common: DataType, agree: bool) -> Self {
        let mut column =
            Self::new(name, settings, decimal_comma, settings.column_type.map_or(normal_type(&common), data_type));
        column.info.all_null = common == DataType::Null;
        Self { file_type: (agree && settings.column_type.is_none()).then_some(common), ..column }
    }

    fn new(name: &str, settings: &ColumnSettings, decimal_comma: bool, data_type: DataType) -> Self {
        let info = ColumnInfo {
            name: name.to_owned(),
            data_type,
            declared: settings.column_type,
            inferred: false,
            all_null: false,
            decimal_comma,
            sensitive: settings.sensitive,
        };
        Self {
            info,
            postgres_type: None,
            text_type: None,
            format: settings.column_type.and(settings.format.clone()),
            file_type: None,
        }
    }

    pub fn original_type(&self) -> &DataType {
        self.file_type.as_ref().unwrap_or(&self.info.data_type)
    }

    pub fn cells(&self, raw: Raw) -> Result<Cells, String> {
        let values = match self.text_type {
            _ if raw.array.data_type().is_null() => new_null_array(&self.info.data_type, raw.array.len()),
            Some(to) => self.type_text(&raw, to),
            None => self.retype(&raw.array)?,
        };
        Ok(Cells { values, raw, file_type: self.file_type.clone() })
    }

    fn convert(&self, array: &ArrayRef, to: ColumnType) -> ArrayRef {
        convert(array, to, self.format.as_deref(), self.info.decimal_comma)
    }

    fn type_text(&self, raw: &Raw, to: ColumnType) -> ArrayRef {
        let is_dates = *raw.array.data_type() == DataType::Date32;
        match raw.numbers_as(to) {
            Some(numbers) => numbers,
            None if to == ColumnType::String => raw.text(),
            None if raw.numbers.is_some() || (is_dates && self.format.is_some()) => self.convert(&raw.text(), to),
            None if is_dates && to == ColumnType::Date => raw.array.clone(),
            None => self.convert(&raw.array, to),
        }
    }

    fn retype(&self, array: &ArrayRef) -> Result<ArrayRef, String> {
        let found = normal_type(array.data_type());
        let wanted = &self.info.data_type;
        match self.info.declared {
            // A declared date or timestamp also bounds the year.
            Some(to) if found != *wanted || found.is_temporal() => return Ok(self.convert(array, to)),
            _ if found == *wanted => return Ok(normalize(array)),
            _ => {}
        }
        // Another of the table's files has a wider type.
        let values = normalize(array);
        let is_rounded = |value: Option<i64>| value.is_some_and(|value| value as f64 as i128 != i128::from(value));
        let rounds = wanted.is_floating()
            && values.as_primitive_opt::<Int64Type>().is_some_and(|integers| integers.iter().any(is_rounded));
        let widened = match (&found, wanted) {
            (DataType::Date32, _) => Some(convert(&values, ColumnType::Timestamp, None, false)),
            _ => cast(&values, wanted).ok(),
        };
        widened.filter(|widened| !rounds && widened.null_count() == values.null_count()).ok_or_else(|| {
            format!(
                "column {} holds a value that doesn't fit {wanted}, its type in the table's other files; \
                 declare its type under `columns`",
                quoted(&self.info.name)
            )
        })
    }
}
