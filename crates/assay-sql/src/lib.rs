//! Rule SQL: slots, the read-only guard, dialects and name binding.
//!
//! Text becomes a [`Template`] without any data: it is parsed (`parse`), checked to be one read-only query (`guard`)
//! of the right shape (`shape`), and tried against its dialect's rewrites (`dialect`). Given the tables' column names,
//! a template becomes a [`Bound`] query (`bind`), in which every slot is filled and every name is resolved and quoted.

mod bind;
mod bound;
mod builder;
mod dialect;
mod error;
mod guard;
mod join;
pub mod limits;
mod literal;
mod names;
mod parse;
mod references;
mod shape;
mod template;
mod tree;
mod walk;

pub use sqlparser;

pub use bound::{Binding, Bound, INPUT_VIEW, ROW_ALIAS};
pub use builder::{Aggregate, Comparison, Condition, Operand, Test};
pub use dialect::{Dialect, compile_java_regex, function_names, is_aggregate};
pub use error::SqlError;
pub use join::{Join, JoinType};
pub use literal::Literal;
pub use names::{ColumnError, TableNames, covers, did_you_mean, find_column, loosely_equal};
pub use shape::{QueryLevel, Shape};
pub use template::Template;
pub use tree::braced_name;
