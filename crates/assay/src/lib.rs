//! Data-quality checks with gates, evidence and publishing.
