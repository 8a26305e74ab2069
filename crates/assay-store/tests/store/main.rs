//! Tests of `assay-store`.
