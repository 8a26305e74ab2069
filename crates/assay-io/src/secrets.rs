//! Keeps passwords and keys out of messages.

use percent_encoding::percent_decode_str;

const SECRET_WORDS: [&str; 8] = ["pass", "pwd", "secret", "token", "key", "credential", "sas", "sig"];

/// What a driver or a store was told in confidence, and might repeat in an error.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(url: &str, options: &[(String, String)]) -> Self {
        let is_secret = |key: &str| SECRET_WORDS.iter().any(|word| key.to_lowercase().contains(word));
        let mut secrets = Vec::new();
        // Besides a URL, this may be `user:password@host` or `a=b;c=d`.
        for address in options.iter().map(|(_, value)| value.as_str()).chain([url]) {
            let login = address.split_once("://").map_or(address, |(_, rest)| rest).rsplit_once('@');
            let password = login.and_then(|(login, _)| Some(login.split_once(':')?.1));
            // A parser that stops at one of these marks repeats just a piece.
            secrets.extend(password.into_iter().flat_map(|all| all.split(['@', '/', '?', '#', ':']).chain([all])));
            let pairs = address.split(['?', '&', ';', ' ']).filter_map(|pair| pair.split_once('='));
            secrets.extend(pairs.filter(|(key, _)| is_secret(key)).map(|(_, value)| value));
        }
        secrets.extend(options.iter().filter(|(key, _)| is_secret(key)).map(|(_, value)| value.as_str()));
        let spellings = |secret: &str| [secret.to_owned(), percent_decode_str(secret).decode_utf8_lossy().into()];
        let mut secrets: Vec<_> = secrets.into_iter().filter(|secret| !secret.is_empty()).flat_map(spellings).collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(secrets)
    }

    pub fn hide(&self, message: impl std::fmt::Display) -> String {
        self.0.iter().fold(message.to_string(), |message, secret| message.replace(secret, "***"))
    }
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Secrets")
    }
}
