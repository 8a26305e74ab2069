//! What the results' routes take and give. Scores and rates run from 0 to 1, and thresholds from 0 to 100.

mod overview;
mod runs;
mod violations;

pub(crate) use overview::*;
pub(crate) use runs::*;
pub(crate) use violations::*;
