//! Compiles checks to lookups and verdicts, and judges tables.
