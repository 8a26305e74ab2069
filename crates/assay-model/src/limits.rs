//! The most that a project may hold. Past any of these it is refused.

/// Bytes in one project file or ruleset.
pub const FILE_BYTES: u64 = 16 << 20;
/// Files that one project includes.
pub const FILES: usize = 10_000;
/// Levels of nesting in a YAML file, through aliases too.
pub const DEPTH: usize = 128;
/// Keys and values in one YAML file, once aliases are expanded.
pub const VALUES: usize = 2_000_000;
/// Bytes of keys and values in one YAML file, once aliases are expanded.
pub const EXPANDED_BYTES: usize = 64 << 20;
/// Checks on one table, with those that `each`, tags and types add.
pub const CHECKS: usize = 100_000;
/// Errors that are listed, and likewise warnings.
pub const DIAGNOSTICS: usize = 100;
