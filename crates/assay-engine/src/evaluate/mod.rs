//! Evaluates expressions over a table's rows and their lookups.
//!
//! The tuned plan runs the common shapes itself, on columns in their compact forms and once per dictionary entry.
//! Everything else, and everything in the plain plan, is one of DataFusion's physical expressions.

mod entries;
mod evaluator;
mod foreign;
mod program;
mod rows;

pub(crate) use evaluator::{Evaluator, true_rows};
pub(crate) use program::{Node, Program};
pub(crate) use rows::Rows;
