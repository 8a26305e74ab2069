//! Submits stages to a scheduler.

use std::time::{Duration, Instant};

use assay_engine::cluster::{Cluster, Parcel, Stage};
use assay_engine::{Control, Error};
use ballista_core::config::{
    BALLISTA_CLIENT_IO_RETRY_WAIT_TIME_MS, BALLISTA_SCHEDULER_MAX_PARTITIONS_PER_TASK,
    BALLISTA_SHUFFLE_SORT_BASED_BATCH_SIZE,
};
use ballista_core::execution_plans::execute_physical_plan;
use ballista_core::extension::SessionConfigExt;
use datafusion::error::DataFusionError;
use datafusion::prelude::SessionConfig;
use datafusion_proto::protobuf::PhysicalPlanNode;
use futures::TryStreamExt;
use reqwest::StatusCode;

use crate::codec::Codec;
use crate::stage::{parcels, plan};
use crate::{Address, MOST_MESSAGE_BYTES};

const CANCEL_POLL: Duration = Duration::from_millis(50);
/// Ballista lets a job wait for workers for ever, so the scheduler is asked this often whether it has any.
const READY_POLL: Duration = Duration::from_secs(2);
const ANSWER_PATIENCE: Duration = Duration::from_secs(20);
/// A parcel is one row, of up to some tens of megabytes.
const PARCELS_PER_BATCH: usize = 16;

/// The cluster whose scheduler is at an address.
pub struct Client {
    address: Address,
    http: reqwest::Client,
}

/// The settings of every job, and of what workers fetch from each other.
pub(crate) fn settings() -> SessionConfig {
    SessionConfig::new_with_ballista()
        .with_batch_size(PARCELS_PER_BATCH)
        .with_ballista_grpc_client_max_message_size(MOST_MESSAGE_BYTES as usize)
        .set_usize(BALLISTA_SHUFFLE_SORT_BASED_BATCH_SIZE, PARCELS_PER_BATCH)
        .set_usize(BALLISTA_SCHEDULER_MAX_PARTITIONS_PER_TASK, 1)
        .set_usize(BALLISTA_CLIENT_IO_RETRY_WAIT_TIME_MS, 500)
}

impl Client {
    /// It connects when there is work.
    pub fn new(address: Address) -> Result<Self, String> {
        // Each job has a runtime of its own, which its connections can't outlive.
        let http = reqwest::Client::builder().no_proxy().timeout(ANSWER_PATIENCE).pool_max_idle_per_host(0);
        let http = http.tls_built_in_root_certs(false).redirect(reqwest::redirect::Policy::none());
        Ok(Self { address, http: http.build().map_err(|error| error.to_string())? })
    }

    fn failed(&self, cause: impl std::fmt::Display) -> Error {
        Error::Cluster(format!("the cluster at {} {cause}", self.address))
    }

    async fn require_workers(&self) -> Result<(), Error> {
        match self.http.get(format!("http://{}/readyz", self.address)).send().await.map(|answer| answer.status()) {
            Ok(StatusCode::OK) => Ok(()),
            Ok(StatusCode::SERVICE_UNAVAILABLE) => {
                Err(self.failed("has no workers; start some with `assay cluster worker`"))
            }
            _ => Err(self.failed("can't be reached; is `assay cluster scheduler` running there?")),
        }
    }

    async fn job(&self, stage: &Stage, take: &mut dyn FnMut(Parcel) -> Result<(), Error>) -> Result<(), Error> {
        self.require_workers().await?;
        let failed = |error: DataFusionError| self.failed(format!("failed: {}", error.strip_backtrace()));
        let (url, settings, codec) = (format!("http://{}", self.address), settings(), Codec::default());
        let (plan, ballista) = (plan(stage).map_err(failed)?, settings.ballista_config());
        let session = uuid::Uuid::new_v4().to_string();
        let results = execute_physical_plan::<PhysicalPlanNode>(url, &ballista, plan, &codec, session, settings);
        let mut results = results.await.map_err(failed)?;
        while let Some(rows) = results.try_next().await.map_err(failed)? {
            parcels(&rows).try_for_each(&mut *take)?;
        }
        Ok(())
    }

    /// Ends only with a reason to stop waiting.
    async fn watch(&self, control: &Control) -> Result<(), Error> {
        let mut asked = Instant::now();
        while !control.is_cancelled() {
            tokio::time::sleep(CANCEL_POLL).await;
            if asked.elapsed() > READY_POLL {
                self.require_workers().await?;
                asked = Instant::now();
            }
        }
        Err(Error::Cancelled)
    }
}

impl Cluster for Client {
    fn run(
        &self,
        stage: &Stage,
        control: &Control,
        take: &mut dyn FnMut(Parcel) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.map_err(|error| self.failed(format!("can't be used: {error}")))?.block_on(async {
            tokio::select! {
                result = self.job(stage, take) => result,
                reason = self.watch(control) => reason,
            }
        })
    }
}
