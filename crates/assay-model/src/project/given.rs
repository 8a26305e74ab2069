use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;

/// A table's rows, which the caller holds in memory.
#[derive(Clone, PartialEq)]
pub struct GivenRows {
    /// What reports call them, in the place of a file's path.
    pub name: String,
    /// Their columns.
    pub schema: SchemaRef,
    /// Each has that schema.
    pub batches: Vec<RecordBatch>,
}

// Arrow compares values by their bits, so even NaN equals itself.
impl Eq for GivenRows {}

// Values may be sensitive.
impl std::fmt::Debug for GivenRows {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("GivenRows").field("name", &self.name).finish_non_exhaustive()
    }
}
