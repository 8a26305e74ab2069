//! The history of runs and the index of their evidence.
