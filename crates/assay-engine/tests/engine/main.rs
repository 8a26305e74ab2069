//! The engine against itself and against a naive reading of the contract, on random tables and rules.

mod data;
mod oracle;
mod properties;
mod sql;
mod support;
