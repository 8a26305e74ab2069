//! Tests of `assay-cli`.
