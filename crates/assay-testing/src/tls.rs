//! Certificates for servers on loopback.

use std::path::Path;
use std::process::Command;

use crate::process::succeed;

/// Writes `authority.pem`, and `server.pem` and `server.key` for 127.0.0.1, which it has signed.
pub fn certify(folder: &Path) {
    let request = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";
    let authority = "-subj /CN=authority -keyout authority.key -out authority.pem";
    let server = "-subj /CN=server -keyout server.key -out server.pem -CA authority.pem -CAkey authority.key \
        -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
    for subject in [authority, server] {
        succeed(Command::new("openssl").args(request.split(' ').chain(subject.split_whitespace())).current_dir(folder));
    }
}
