//! Ballista's scheduler and workers, with Assay's functions and codecs.
