//! A cluster's processes, and a run's way to them.

use std::net::SocketAddr;
use std::sync::Arc;

use assay_cluster::{Address, Client};
use assay_engine::cluster::Cluster;

use crate::{Error, memory};

pub(crate) fn client(address: &str) -> Result<Arc<dyn Cluster>, Error> {
    Ok(Arc::new(Client::new(parse(address)?).map_err(Error::Io)?))
}

fn parse(address: &str) -> Result<Address, Error> {
    // It isn't quoted, as a URL given by mistake may hold a password.
    address.parse().map_err(|advice| Error::Usage(format!("a cluster's address can't be used: {advice}")))
}

/// Refuses what is no `HOST:PORT`.
pub fn validate_address(address: &str) -> Result<(), Error> {
    parse(address).map(drop)
}

/// Runs a scheduler for as long as the process lives. `started` is given the address at which it listens.
pub fn scheduler(listen: &str, started: impl FnOnce(SocketAddr)) -> Result<(), Error> {
    assay_cluster::scheduler(&parse(listen)?, started).map_err(|error| Error::Io(error.to_string()))
}

/// Runs a worker until it is interrupted. `log` is told when it has joined, and of each task that it does.
pub fn worker(
    scheduler: &str,
    listen: &str,
    memory_limit: Option<u64>,
    log: impl Fn(&str) + Send + Sync + 'static,
) -> Result<(), Error> {
    memory::validate(memory_limit)?;
    let ended = assay_cluster::worker(&parse(scheduler)?, &parse(listen)?, memory::tuning(memory_limit), log);
    ended.map_err(|error| Error::Io(error.to_string()))
}
