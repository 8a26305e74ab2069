//! Tests of `assay-sql` through its public interface. What rewrites compute is tested end to end, in `assay-cli`.

mod binding;
mod builder;
mod limits;
mod properties;
mod refusals;
mod support;
