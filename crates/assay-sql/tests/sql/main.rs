//! Tests of `assay-sql`.
