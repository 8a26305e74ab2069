//! Tests of `assay-io`.

mod arrays;
mod csv_files;
mod csv_property;
mod folders;
mod inference;
mod json;
mod support;
mod typed;
mod typed_property;
mod write;
mod xlsx;
