//! Rule SQL: slots, the read-only guard, dialects and name binding.
//!
//! Text becomes a [`Template`] without any data: it is parsed, checked to be one read-only query, and rewritten from
//! its dialect. Given the tables' column names, a template becomes a [`Bound`] query, in which every name is resolved
//! and quoted and every slot is filled.

mod bound;
mod builder;
mod dialect;
mod error;
mod join;
mod literal;
mod names;
mod template;

pub use sqlparser;

pub use bound::{Binding, Bound, INPUT_VIEW, ROW_ALIAS};
pub use builder::{Aggregate, Comparison, Condition, Operand, Test};
pub use dialect::Dialect;
pub use error::SqlError;
pub use join::{Join, JoinType};
pub use literal::Literal;
pub use names::{ColumnError, TableNames, did_you_mean, find_column};
pub use template::{QueryLevel, Shape, Template};
