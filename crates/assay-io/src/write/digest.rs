//! SHA-256, in hexadecimal.

use std::io::{self, BufRead, BufReader, Read};

use sha2::{Digest, Sha256};

/// The SHA-256 of all that `reader` gives, in hexadecimal.
pub(super) fn digest(reader: impl Read) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 18, reader);
    let mut digest = Sha256::new();
    loop {
        let bytes = reader.fill_buf()?;
        let length = bytes.len();
        if length == 0 {
            return Ok(hex(digest));
        }
        digest.update(bytes);
        reader.consume(length);
    }
}

/// A text's SHA-256, in hexadecimal.
pub fn text_digest(text: &str) -> String {
    hex(Sha256::new_with_prefix(text))
}

pub(super) fn hex(digest: Sha256) -> String {
    hex::encode(digest.finalize())
}
