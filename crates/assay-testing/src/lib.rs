//! Servers on loopback, for the other crates' tests.

pub mod cluster;
pub mod mariadb;
pub mod model;
pub mod postgres;
mod process;
pub mod python;
pub mod relay;
pub mod s3;
pub mod tls;
