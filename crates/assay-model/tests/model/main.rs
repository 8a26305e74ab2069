//! Tests of `assay-model`.
