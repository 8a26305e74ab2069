//! Other libraries' errors, in a few words.

/// The innermost cause of an error. An HTTP client's outer layers say only that a request failed.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
