//! Where a scheduler or a worker listens.

use std::fmt;
use std::str::FromStr;

/// A host's name or IP address, and a port.
#[derive(Debug, Clone)]
pub struct Address {
    /// An IPv6 address is in brackets.
    pub(crate) host: String,
    pub(crate) port: u16,
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts =
            text.rsplit_once(':').and_then(|(host, port)| Some((url::Host::parse(host).ok()?, port.parse().ok()?)));
        let (host, port) = parts.ok_or("write it as HOST:PORT, such as 10.0.0.5:50050")?;
        Ok(Self { host: host.to_string(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}
