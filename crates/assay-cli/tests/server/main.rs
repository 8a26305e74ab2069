//! `assay serve`, driven over HTTP as a user drives it.

mod access;
mod alerts;
mod authoring;
mod generated;
mod insight;
mod jobs;
mod journey;
mod leaks;
mod receiver;
mod registry;
mod results;
mod shop;
mod support;
mod transfer;
