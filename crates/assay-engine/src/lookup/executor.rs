//! Runs DataFusion plans. A run that needs none never starts its threads.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::physical_plan::collect;
use datafusion::prelude::SessionConfig;
use tokio::runtime::Runtime;

use crate::STACK_BYTES;
use crate::error::{Error, Result};
use crate::options::Control;

const CANCEL_POLL: Duration = Duration::from_millis(50);

pub(crate) struct Executor {
    control: Arc<Control>,
    session: OnceLock<SessionState>,
    runtime: OnceLock<Result<Runtime>>,
}

impl Executor {
    pub fn new(control: Arc<Control>) -> Self {
        Self { control, session: OnceLock::new(), runtime: OnceLock::new() }
    }

    pub(super) fn optimize(&self, plan: &LogicalPlan) -> Result<LogicalPlan> {
        Ok(self.session().optimize(plan)?)
    }

    /// Runs an optimised plan.
    pub(super) fn collect(&self, plan: &LogicalPlan) -> Result<RecordBatch> {
        let session = self.session();
        let run = async {
            let physical = session.query_planner().create_physical_plan(plan, session).await?;
            let batches = collect(physical.clone(), session.task_ctx()).await?;
            Ok(concat_batches(&physical.schema(), &batches)?)
        };
        let cancelled = async {
            while !self.control.is_cancelled() {
                tokio::time::sleep(CANCEL_POLL).await;
            }
        };
        self.runtime()?.block_on(async {
            tokio::select! {
                rows = run => rows,
                () = cancelled => Err(Error::Cancelled),
            }
        })
    }

    fn session(&self) -> &SessionState {
        self.session.get_or_init(|| {
            let mut config = SessionConfig::new().with_target_partitions(rayon::current_num_threads());
            // Our scans can't use filters, so working them out would be wasted.
            config.options_mut().optimizer.enable_join_dynamic_filter_pushdown = false;
            config.options_mut().optimizer.enable_topk_dynamic_filter_pushdown = false;
            config.options_mut().optimizer.enable_aggregate_dynamic_filter_pushdown = false;
            // It guesses which expressions can be NULL in two ways, and refuses a plan where they differ.
            config.options_mut().execution.skip_physical_aggregate_schema_check = true;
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

impl Drop for Executor {
    fn drop(&mut self) {
        if let Some(Ok(runtime)) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
