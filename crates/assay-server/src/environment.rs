//! Secrets that settings name as `${NAME}`, in the server's environment.

/// The name in `${NAME}`.
pub(crate) fn variable(text: &str) -> Option<&str> {
    let name = text.strip_prefix("${")?.strip_suffix('}')?;
    (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')).then_some(name)
}

pub(crate) fn expand(text: &str) -> Result<String, String> {
    let Some(name) = variable(text) else { return Ok(text.to_owned()) };
    let value = std::env::var(name).ok().filter(|value| !value.is_empty());
    value.ok_or_else(|| format!("the server's environment has no variable `{name}`"))
}
