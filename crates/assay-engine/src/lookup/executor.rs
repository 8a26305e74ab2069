//! Runs DataFusion plans. A run that needs none never starts its threads.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use arrow::datatypes::SchemaRef;
use datafusion::config::ConfigNonZeroUsize;
use datafusion::execution::disk_manager::DiskManagerBuilder;
use datafusion::execution::memory_pool::{FairSpillPool, MemoryPool};
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SendableRecordBatchStream, SessionState, SessionStateBuilder, TaskContext};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::physical_plan::{ExecutionPlan, execute_stream};
use datafusion::prelude::SessionConfig;
use futures::TryStreamExt;
use parking_lot::RwLock;
use tokio::runtime::Runtime;

use crate::STACK_BYTES;
use crate::cluster::Lane;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::spill::{PlanFiles, stream_windows};

const CANCEL_POLL: Duration = Duration::from_millis(50);
/// A merge holds a few batches of every run, and wide rows would make those too large.
const FRUGAL_BATCH_ROWS: usize = 256;
/// Left to itself, a merge takes all the memory that is free, and starves the steps above it.
const MOST_MERGED_RUNS: usize = 8;

pub(crate) struct Executor {
    pub(super) context: Arc<Context>,
    /// By [`Manner`].
    sessions: [OnceLock<SessionState>; 2],
    /// The memory of the plans that run side by side. A frugal one locks them out.
    shared_memory: RwLock<Arc<dyn MemoryPool>>,
    runtime: OnceLock<Result<Runtime>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// With hash joins, which can't spill.
    Quick,
    /// For a plan that ran out of memory: alone, in small batches, and with joins that sort.
    Frugal,
}

impl Executor {
    pub fn new(context: &Arc<Context>) -> Self {
        let memory = Arc::new(FairSpillPool::new(context.options.tuning.plan_bytes / 2));
        let (sessions, runtime) = Default::default();
        Self { context: context.clone(), sessions, shared_memory: RwLock::new(memory), runtime }
    }

    pub fn optimize(&self, plan: &LogicalPlan) -> Result<LogicalPlan> {
        // The optimiser numbers the columns that it makes up. Every worker must name them alike, each time.
        let mut session = self.session(Manner::Quick).clone();
        session.execution_props_mut().alias_generator = Arc::default();
        Ok(session.optimize(plan)?)
    }

    /// Runs an optimised plan.
    pub(super) fn collect(&self, plan: &LogicalPlan) -> Result<RecordBatch> {
        let (schema, batches) = self.fold(plan, Vec::new, |batches, batch| {
            batches.push(batch);
            Ok(())
        })?;
        Ok(concat_batches(&schema, &batches)?)
    }

    /// Runs an optimised plan, and adds up its rows as they come. It may start again.
    pub(super) fn fold<T>(
        &self,
        plan: &LogicalPlan,
        start: impl Fn() -> T,
        add: impl Fn(&mut T, RecordBatch) -> Result<()>,
    ) -> Result<(SchemaRef, T)> {
        self.attempt(async |setting: Setting<'_>| {
            let (mut sum, mut batches) = (start(), setting.execute(setting.plan(plan).await?)?);
            while let Some(batch) = batches.try_next().await? {
                add(&mut sum, batch)?;
            }
            Ok((batches.schema(), sum))
        })
    }

    /// Does the work beside other plans, and again alone if it runs out of memory.
    pub(super) fn attempt<T>(&self, work: impl AsyncFn(Setting) -> Result<T>) -> Result<T> {
        let attempt = |manner, memory: &Arc<dyn MemoryPool>| {
            self.block_on(work(Setting { session: self.session(manner), memory }))
        };
        let quick = attempt(Manner::Quick, &self.shared_memory.read());
        if !matches!(quick, Err(Error::Memory)) {
            return quick;
        }
        let _alone = self.shared_memory.write();
        attempt(Manner::Frugal, &(Arc::new(FairSpillPool::new(self.context.options.tuning.plan_bytes)) as _))
    }

    fn block_on<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let cancelled = async {
            while !self.context.options.control.is_cancelled() {
                tokio::time::sleep(CANCEL_POLL).await;
            }
        };
        self.runtime()?.block_on(async {
            tokio::select! {
                result = work => result,
                () = cancelled => Err(Error::Cancelled),
            }
        })
    }

    fn session(&self, manner: Manner) -> &SessionState {
        self.sessions[manner as usize].get_or_init(|| {
            // Workers plan alike in both manners, whatever their machines, as they exchange a plan's fragments.
            let hashes = manner == Manner::Quick && !self.context.is_worker;
            // With one partition DataFusion always joins by hash.
            let partitions = if hashes { rayon::current_num_threads() } else { 2 };
            let mut config = SessionConfig::new().with_target_partitions(partitions);
            if manner == Manner::Frugal {
                config = config.with_batch_size(FRUGAL_BATCH_ROWS);
            }
            let options = config.options_mut();
            options.optimizer.prefer_hash_join = hashes;
            options.optimizer.enable_round_robin_repartition = hashes;
            let merge_bytes = &mut options.execution.sort_spill_reservation_bytes;
            *merge_bytes = (self.context.options.tuning.plan_bytes / partitions / 32).min(*merge_bytes);
            // A repartition can wait for ever on one open spill file while its batch is in another. So each batch has
            // a file to itself, which is closed at once.
            options.execution.max_spill_file_size_bytes = ConfigNonZeroUsize::try_new(1).expect("it is not zero");
            // Our scans can't use filters, so working them out would be wasted.
            options.optimizer.enable_join_dynamic_filter_pushdown = false;
            options.optimizer.enable_topk_dynamic_filter_pushdown = false;
            options.optimizer.enable_aggregate_dynamic_filter_pushdown = false;
            // It guesses which expressions can be NULL in two ways, and refuses a plan where they differ.
            options.execution.skip_physical_aggregate_schema_check = true;
            // Merging filters again would undo the order that keeps a conversion from the rows that can't take it.
            let mut rules = PhysicalOptimizer::new().rules;
            rules.retain(|rule| !rule.name().starts_with("FilterPushdown"));
            SessionStateBuilder::new().with_config(config).with_physical_optimizer_rules(rules).build()
        })
    }

    fn runtime(&self) -> Result<&Runtime> {
        let runtime = self.runtime.get_or_init(|| {
            let mut builder = tokio::runtime::Builder::new_multi_thread();
            builder.worker_threads(rayon::current_num_threads()).thread_stack_size(STACK_BYTES).enable_time();
            builder.build().map_err(|error| Error::Io(format!("cannot start threads: {error}")))
        });
        runtime.as_ref().map_err(Error::clone)
    }
}

/// What one attempt at a plan may use.
pub(super) struct Setting<'a> {
    session: &'a SessionState,
    memory: &'a Arc<dyn MemoryPool>,
}

impl Setting<'_> {
    pub async fn plan(&self, plan: &LogicalPlan) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(self.session.query_planner().create_physical_plan(plan, self.session).await?)
    }

    pub fn execute(&self, plan: Arc<dyn ExecutionPlan>) -> Result<SendableRecordBatchStream> {
        Ok(execute_stream(stream_windows(plan)?, Arc::new(self.context(None)?))?)
    }

    /// Each has spill files of its own, which go with it.
    pub fn context(&self, lane: Option<Lane>) -> Result<TaskContext> {
        let files = DiskManagerBuilder::default()
            .with_max_spill_merge_fan_in(MOST_MERGED_RUNS)
            .with_temp_file_factory(Arc::new(PlanFiles::default()));
        let resources = RuntimeEnvBuilder::new().with_memory_pool(self.memory.clone()).with_disk_manager_builder(files);
        let config = lane.map(Arc::new).into_iter().fold(self.session.config().clone(), SessionConfig::with_extension);
        Ok(TaskContext::from(self.session).with_session_config(config).with_runtime(resources.build_arc()?))
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        if let Some(Ok(runtime)) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
