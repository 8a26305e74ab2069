//! Tests of `assay-dqdl`.
