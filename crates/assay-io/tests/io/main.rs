//! Tests of `assay-io`.
