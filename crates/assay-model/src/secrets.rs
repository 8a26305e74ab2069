//! Passwords and keys that are written out, where a variable should be.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What the name of a setting ends in if its value is a secret.
const NAMES: &str = r"(?:password|pwd|secret|token|signature|\bsig|credentials|authorization_header|(?:access|api|private|account|sas|master|secret)[_-]?key)";

/// Whether `NAME=VALUE` holds one: as that value, in a URL or a connection string, or as `user:password@host`.
pub fn holds_secret(setting: &str) -> bool {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = format!(r"(?i)://[^/:\s]*:[^@\s]+@|^(?:url|uri)=[^/:\s]+:[^/@\s][^@\s]*@|{NAMES}=[^&;\s]");
        Regex::new(&pattern).expect("a valid pattern")
    });
    SECRET.is_match(setting)
}

/// Whether the login of a URL, given from after its `://`, has a mark that ends it early. Part of its password would
/// then be taken for the host or the database, and shown.
pub fn has_cut_login(address: &str) -> bool {
    address.rsplit_once('@').is_some_and(|(login, _)| login.contains(['/', '?', '#']))
}

/// Puts an asterisk in the place of each of their bytes, so that positions still hold.
pub(crate) fn mask_secrets(text: &str) -> String {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let (in_address, in_yaml) = (r#"=)([^&;\s"']+)()"#, r#""?: +)("[^"]*"|'[^']*'|[^,{}\[\s$][^,}\s]*)()"#);
        let pattern = format!(r"(?i)(://[^/:\s]*:)(\S+)(@)|({NAMES}{in_address}|({NAMES}{in_yaml}");
        Regex::new(&pattern).expect("a valid pattern")
    });
    let masked = |found: &Captures| {
        let (_, [before, secret, after]) = found.extract();
        format!("{before}{}{after}", "*".repeat(secret.len()))
    };
    SECRET.replace_all(text, masked).into_owned()
}
