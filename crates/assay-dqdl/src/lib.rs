//! The DQDL parser.
