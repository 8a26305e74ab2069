//! Tests of `assay`.
