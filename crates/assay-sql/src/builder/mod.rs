//! The visual builder's tree.

mod tree;

pub use tree::{Aggregate, Comparison, Condition, Operand, Test};
