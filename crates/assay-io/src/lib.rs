//! Sources and destinations, as Arrow.
