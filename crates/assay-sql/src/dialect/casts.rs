//! Rewriting `CAST`, `TRY_CAST` and `CONVERT`.

use sqlparser::ast::{CastKind, CharacterLength, DataType, ExactNumberInfo, Expr, Spanned, TimezoneInfo};

use super::{Rewriter, Slots, formats};
use crate::error::excerpt;
use crate::{Dialect, SqlError, tree};

/// Microseconds, because nanoseconds end in 2262.
pub(super) const TIMESTAMP: DataType = DataType::Timestamp(Some(6), TimezoneInfo::None);
const DOUBLE: DataType = DataType::Double(ExactNumberInfo::None);

/// The engine's type for a dialect's name of one.
pub(super) fn engine_type(written: DataType, dialect: Dialect) -> Result<DataType, SqlError> {
    use DataType::*;
    let decimal = |precision, scale| Decimal(ExactNumberInfo::PrecisionAndScale(precision, scale));
    Ok(match &written {
        Character(_) | Char(_) | CharacterVarying(_) | CharVarying(_) | Varchar(_) | Nvarchar(_) | Text | String(_) => {
            Text
        }
        TinyInt(_) if dialect == Dialect::Tsql => TinyIntUnsigned(None),
        TinyInt(_) => TinyInt(None),
        SmallInt(_) | Int2(_) => SmallInt(None),
        // `integer` has 64 bits in a project file, so it has them in standard SQL too.
        Int(_) | Integer(_) | Int4(_) if dialect != Dialect::Standard => Int(None),
        Int(_) | Integer(_) | Int4(_) | BigInt(_) | Int8(_) | Int64 => BigInt(None),
        HugeInt => decimal(38, 0),
        Float(_) | Real | Float4 | Float8 | Float64 | Double(_) | DoublePrecision => DOUBLE,
        Numeric(size) | Decimal(size) | Dec(size) => match (size, dialect) {
            (ExactNumberInfo::None, Dialect::Standard) => decimal(38, 10),
            (ExactNumberInfo::None, Dialect::Spark) => decimal(10, 0),
            (ExactNumberInfo::None, Dialect::Tsql) => decimal(18, 0),
            (&ExactNumberInfo::Precision(precision @ 1..=38), _) => decimal(precision, 0),
            (&ExactNumberInfo::PrecisionAndScale(precision @ 1..=38, scale), _)
                if (0..=precision as i64).contains(&scale) =>
            {
                decimal(precision, scale)
            }
            _ => {
                return Err(
                    unknown_type(&written).with_help("a decimal has 1 to 38 digits, and no more places than digits")
                );
            }
        },
        Bool | Boolean => Boolean,
        Date => Date,
        Time(..) => Time(None, TimezoneInfo::None),
        Datetime(_) | Timestamp(..) | TimestampNtz(_) => TIMESTAMP,
        Custom(..) => match type_name(&written).as_str() {
            "interval" => Interval { fields: None, precision: None },
            "long" => BigInt(None),
            "short" => SmallInt(None),
            "byte" => TinyInt(None),
            "nchar" | "ntext" | "sysname" => Text,
            "money" => decimal(19, 4),
            "smallmoney" => decimal(10, 4),
            "datetime2" | "smalldatetime" | "datetimeoffset" | "timestamp_ltz" => TIMESTAMP,
            _ => return Err(unknown_type(&written)),
        },
        _ => return Err(unknown_type(&written)),
    })
}

fn type_name(written: &DataType) -> String {
    match written {
        DataType::Custom(name, _) => tree::dotted(&tree::name_parts(name)).to_lowercase(),
        DataType::Bit(_) => "bit".to_owned(),
        DataType::Uuid => "uuid".to_owned(),
        _ => String::new(),
    }
}

fn unknown_type(written: &DataType) -> SqlError {
    let error = SqlError::new("unknown-type", format!("SQL can't convert to `{}`", excerpt(written)))
        .with_help("the types are integer, double, decimal(p,s), boolean, date, timestamp and varchar");
    match written {
        DataType::Custom(name, _) => error.at(name.span()),
        _ => error,
    }
}

fn text_length(written: &DataType) -> Option<u64> {
    match written {
        DataType::Char(Some(CharacterLength::IntegerLength { length, .. }))
        | DataType::Varchar(Some(CharacterLength::IntegerLength { length, .. }))
        | DataType::Nvarchar(Some(CharacterLength::IntegerLength { length, .. })) => Some(*length),
        DataType::Custom(_, sizes) => sizes.first()?.parse().ok(),
        _ => None,
    }
}

impl Rewriter {
    pub(super) fn cast(
        &mut self,
        value: Expr,
        to: DataType,
        is_try: bool,
        style: Option<&Expr>,
    ) -> Result<Expr, SqlError> {
        match type_name(&to).as_str() {
            "bit" => return Ok(tree::call("assay_bit", [value, tree::boolean(is_try)])),
            "uuid" | "uniqueidentifier" => {
                return self.expand("assay_uuid($1::text, $2)", vec![value, tree::boolean(is_try)]);
            }
            _ => {}
        }
        let length = text_length(&to);
        let to = engine_type(to, self.dialect)?;
        // Spark gives NULL for what doesn't convert, and its users test for that.
        let kind = if is_try || self.dialect == Dialect::Spark { CastKind::TryCast } else { CastKind::Cast };
        let is_integer = matches!(
            to,
            DataType::TinyInt(_)
                | DataType::TinyIntUnsigned(_)
                | DataType::SmallInt(_)
                | DataType::Int(_)
                | DataType::BigInt(_)
        );
        let value = match (self.dialect, &to) {
            (Dialect::Spark, _) if is_integer && !is_try => tree::call("assay_truncate", [value, tree::boolean(true)]),
            (Dialect::Spark | Dialect::Tsql, _) if is_integer => tree::call("assay_truncate", [value]),
            (Dialect::Tsql, DataType::Date | DataType::Timestamp(..)) => {
                let style = self.style(style)?;
                let formats = formats::tsql_readings(style)?.into_iter().map(tree::text);
                // Only a style asks how a value that is a date already was written.
                let function = if style == 0 { "assay_as_time" } else { "assay_read_time" };
                tree::call(function, [value, tree::boolean(is_try)].into_iter().chain(formats))
            }
            (Dialect::Tsql, DataType::Text) => {
                let text = match self.style(style)? {
                    0 => tree::cast(value, to, kind),
                    style => self.expand(
                        "assay_format_time($1::timestamp, $2)",
                        vec![value, tree::text(formats::tsql_writing(style)?)],
                    )?,
                };
                return Ok(match length {
                    Some(length) => tree::call("left", [text, tree::number(length)]),
                    None => text,
                });
            }
            _ => value,
        };
        Ok(tree::cast(value, to, kind))
    }

    fn style(&self, style: Option<&Expr>) -> Result<usize, SqlError> {
        match style {
            None => Ok(0),
            Some(Expr::Identifier(name)) if self.slots == Slots::Unfilled && tree::slot_name(name).is_some() => Ok(0),
            Some(style) => tree::as_count(style).ok_or_else(|| {
                SqlError::new("not-constant", "the style of `CONVERT` must be a number").at(style.span())
            }),
        }
    }
}
