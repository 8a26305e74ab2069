//! What values mean: the one table of conversions, comparisons and arithmetic that every kind of rule uses.
//!
//! DataFusion's own coercions wrap integers, round decimals through floats and read `042` as 42, so expressions are
//! built here from typed [`Term`]s, and DataFusion only ever meets operands of one type.

pub(crate) mod arithmetic;
pub(crate) mod bits;
pub(crate) mod compare;
pub(crate) mod conversion;
pub(crate) mod exact;
pub(crate) mod figures;
pub(crate) mod kernel;
pub(crate) mod keys;
pub(crate) mod logic;
pub(crate) mod membership;
pub(crate) mod number;
pub(crate) mod range;
mod sliding;
mod term;
pub(crate) mod text;
pub(crate) mod tuple;

pub(crate) use term::{Kind, TEXT, TIMESTAMP, Term};
