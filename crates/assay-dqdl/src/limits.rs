//! How large a ruleset may be. All but the limits on labels, which are the language's, lie far above real use.

/// The most bytes in a ruleset.
pub const MAX_BYTES: usize = 4 << 20;
/// The most bytes that the uses of variables may stand for, all together.
pub const MAX_EXPANDED_BYTES: usize = 16 << 20;
/// The most rules and analyzers, counting each operand of a composite.
pub const MAX_RULES: usize = 10_000;
/// The most operands in one composite.
pub const MAX_OPERANDS: usize = 256;
/// The deepest nesting of parentheses and function calls.
pub const MAX_DEPTH: usize = 32;
/// The largest k in `last(k)`.
pub const MAX_HISTORY: usize = 10_000;
/// The most bytes in a pattern.
pub const MAX_PATTERN_BYTES: usize = 32 << 10;
/// The most times that a pattern may backtrack on one value.
pub const MAX_BACKTRACKING: usize = 1_000_000;
/// The most mistakes reported at once.
pub const MAX_ERRORS: usize = 100;
/// The most labels on one check.
pub const MAX_LABELS: usize = 10;
/// The most characters in a label's key.
pub const MAX_LABEL_KEY: usize = 128;
/// The most characters in a label's value.
pub const MAX_LABEL_VALUE: usize = 256;
