//! Values between text and types. Every conversion is exact, to the microsecond, or gives no value.

mod declared;
mod normal;
mod number;
mod spell;
mod time;

pub use declared::parse_boolean;
pub use declared::{convert, data_type, type_name};
pub(crate) use declared::{from_numbers, parse_strict_boolean};
pub use normal::{canonical, widen};
pub(crate) use normal::{normal_type, normalize};
pub(crate) use number::{MAX_DIGITS, Numeral, is_non_finite};
pub use number::{Number, parse_number};
pub use spell::to_text;
pub(crate) use spell::{spell_decimal, spell_each, spell_timestamp};
pub(crate) use time::{MICROS_PER_DAY, Moment, days_of_valid_date};
pub use time::{parse_date, parse_timestamp};
