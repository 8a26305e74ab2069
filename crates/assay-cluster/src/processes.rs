//! Ballista's scheduler and executor, with our codec. Each runs until it is interrupted.

use std::error::Error;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use assay_engine::Tuning;
use assay_engine::cluster::Worker;
use ballista_executor::executor_process::{ExecutorProcessConfig, start_executor_process};
use ballista_scheduler::cluster::BallistaCluster;
use ballista_scheduler::config::{SchedulerConfig, TaskDistributionPolicy};
use ballista_scheduler::scheduler_process::{create_scheduler, start_grpc_service_with_listener};
use datafusion_proto::protobuf::{LogicalPlanNode, PhysicalPlanNode};
use tokio::runtime::Runtime;

use crate::client::settings;
use crate::codec::Codec;
use crate::stage::Performer;
use crate::work_folder::WorkFolder;
use crate::{Address, MOST_MESSAGE_BYTES};

const HEARTBEAT_SECONDS: u64 = 2;
/// A worker that is silent for this long is taken for lost, and its work is done again.
const SILENCE_SECONDS: u64 = 15;
const TIDY_EVERY: Duration = Duration::from_secs(2);

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The others are told to call back at the address that is listened on, so it must be one of this machine's own.
fn listen(address: &Address) -> Result<TcpListener> {
    let failed = |cause: &dyn std::fmt::Display| format!("cannot listen on {address}: {cause}");
    let found: Vec<SocketAddr> = address.to_string().to_socket_addrs().map_err(|error| failed(&error))?.collect();
    if found.iter().any(|found| found.ip().is_unspecified()) {
        return Err(failed(&"name the one address at which the other machines reach this one").into());
    }
    Ok(TcpListener::bind(found.as_slice()).map_err(|error| failed(&error))?)
}

fn host(address: SocketAddr) -> String {
    if address.is_ipv6() { format!("[{}]", address.ip()) } else { address.ip().to_string() }
}

/// `started` is given the address at which it listens.
pub fn scheduler(address: &Address, started: impl FnOnce(SocketAddr)) -> Result<()> {
    let listener = listen(address)?;
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    let config = SchedulerConfig {
        bind_host: host(address),
        external_host: host(address),
        bind_port: address.port(),
        task_distribution: TaskDistributionPolicy::RoundRobin,
        executor_timeout_seconds: SILENCE_SECONDS,
        no_executors_grace_period_seconds: SILENCE_SECONDS,
        expire_dead_executor_interval_seconds: 1,
        // A job's state holds its orders, and they hold the project's variables.
        finished_job_state_clean_up_interval_seconds: 600,
        grpc_server_max_decoding_message_size: MOST_MESSAGE_BYTES,
        grpc_server_max_encoding_message_size: MOST_MESSAGE_BYTES,
        grpc_client_max_message_size: MOST_MESSAGE_BYTES,
        override_physical_codec: Some(Arc::new(Codec::default())),
        ..SchedulerConfig::default()
    };
    Runtime::new()?.block_on(async {
        let cluster = BallistaCluster::new_from_config(&config).await?;
        let scheduler = create_scheduler::<LogicalPlanNode, PhysicalPlanNode>(cluster, Arc::new(config)).await?;
        started(address);
        Ok(start_grpc_service_with_listener(tokio::net::TcpListener::from_std(listener)?, scheduler).await?)
    })
}

/// It listens on `address` and on the next port, or on any two free ones if the port is 0. `log` is told when it has
/// joined, and of each task that it does.
pub fn worker(
    scheduler: &Address,
    address: &Address,
    tuning: Tuning,
    log: impl Fn(&str) + Send + Sync + 'static,
) -> Result<()> {
    let next = Address { port: if address.port == 0 { 0 } else { address.port.saturating_add(1) }, ..address.clone() };
    // Ballista binds them itself, and would announce a port of 0 as it is.
    let [shuffles, tasks] = [listen(address)?, listen(&next)?].map(|listener| listener.local_addr());
    let (shuffles, tasks, folder) = (shuffles?, tasks?, WorkFolder::new()?);
    let performer = Arc::new(Performer { worker: Worker::new(tuning), log: Box::new(log) });
    let config = ExecutorProcessConfig {
        bind_host: host(shuffles),
        external_host: Some(host(shuffles)),
        port: shuffles.port(),
        grpc_port: tasks.port(),
        scheduler_host: scheduler.host.clone(),
        scheduler_port: scheduler.port,
        vcores: std::thread::available_parallelism()?.get().min(tuning.most_threads),
        work_dir: Some(folder.path().to_string_lossy().into_owned()),
        executor_heartbeat_interval_seconds: HEARTBEAT_SECONDS,
        memory_pool_size: Some(tuning.bucket_bytes as u64),
        grpc_max_decoding_message_size: MOST_MESSAGE_BYTES,
        grpc_max_encoding_message_size: MOST_MESSAGE_BYTES,
        override_config_producer: Some(Arc::new(settings)),
        override_physical_codec: Some(Arc::new(Codec::for_worker(performer.clone()))),
        ..ExecutorProcessConfig::default()
    };
    let (health, joined) = (config.health.clone(), format!("The worker at {shuffles} has joined {scheduler}"));
    std::thread::spawn(move || {
        while !health.is_ready() {
            std::thread::sleep(Duration::from_millis(20));
        }
        (performer.log)(&joined);
        loop {
            std::thread::sleep(TIDY_EVERY);
            performer.worker.tidy();
        }
    });
    let runtime = Runtime::new()?;
    let ended = runtime.block_on(start_executor_process(Arc::new(config)));
    runtime.shutdown_background();
    Ok(ended.map_err(|error| format!("cannot work for the scheduler at {scheduler}: {error}"))?)
}
