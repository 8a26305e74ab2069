//! Tests of `assay-engine`.
