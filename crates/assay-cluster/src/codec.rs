//! Our one kind of node on the wire, beside Ballista's own.

use std::fmt;
use std::sync::Arc;

use ballista_core::serde::BallistaPhysicalExtensionCodec;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_plan::ExecutionPlan;
use datafusion_proto::physical_plan::{PhysicalExtensionCodec, PhysicalProtoConverterExtension};

use crate::stage::{Performer, StageExec};

/// No protobuf message starts with a zero.
const MARK: &[u8] = b"\0assay";

#[derive(Default)]
pub(crate) struct Codec {
    ballista: BallistaPhysicalExtensionCodec,
    performer: Option<Arc<Performer>>,
}

impl Codec {
    /// One whose stages can be run.
    pub fn for_worker(performer: Arc<Performer>) -> Self {
        Self { performer: Some(performer), ..Self::default() }
    }
}

impl PhysicalExtensionCodec for Codec {
    fn try_decode(
        &self,
        bytes: &[u8],
        inputs: &[Arc<dyn ExecutionPlan>],
        context: &TaskContext,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        match bytes.strip_prefix(MARK) {
            Some(orders) => Ok(Arc::new(StageExec::new(orders.into(), inputs.to_vec(), self.performer.clone()))),
            None => self.ballista.try_decode(bytes, inputs, context, converter),
        }
    }

    fn try_encode(
        &self,
        node: Arc<dyn ExecutionPlan>,
        bytes: &mut Vec<u8>,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<()> {
        let Some(stage) = node.downcast_ref::<StageExec>() else {
            return self.ballista.try_encode(node, bytes, converter);
        };
        bytes.extend_from_slice(MARK);
        bytes.extend_from_slice(&stage.orders);
        Ok(())
    }
}

impl fmt::Debug for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Assay's codec")
    }
}
