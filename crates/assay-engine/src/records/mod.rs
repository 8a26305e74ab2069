//! The forms in which failing rows are written, on one machine or by a cluster's workers.

pub mod rejected;
pub mod violations;
