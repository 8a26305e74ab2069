//! A text file's bytes, decompressed and as UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::{Compression, Pinned};
use crate::IoError;

#[derive(Clone, Debug)]
pub(crate) struct TextFile {
    pub file: Pinned,
    compression: Compression,
    encoding: &'static Encoding,
}

impl TextFile {
    pub fn new(file: Pinned, compression: Compression, label: Option<&str>) -> Result<Self, IoError> {
        let encoding = label.map_or(Ok(UTF_8), |label| {
            let cause = format!("`read.encoding` is `{label}`, which is not known; try utf-8, utf-16 or windows-1252");
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| file.error(cause))
        })?;
        Ok(Self { file, compression, encoding })
    }

    /// A guess at the size of the text, to size buffers.
    pub fn size_hint(&self) -> usize {
        let ratio = if self.compression == Compression::None { 1 } else { 8 };
        usize::try_from(self.file.bytes.saturating_mul(ratio)).unwrap_or(usize::MAX)
    }

    /// The text after any byte-order mark. Bytes that should be UTF-8 already pass through unchecked, so that
    /// readers can check them in parallel.
    pub fn open(&self) -> Result<Box<dyn Read + Send>, IoError> {
        let failed = |error| self.file.error(self.compression.describe(&error));
        let mut bytes = self.compression.decode(self.file.open()?).map_err(failed)?;
        let mut start = Vec::with_capacity(3);
        bytes.by_ref().take(3).read_to_end(&mut start).map_err(failed)?;
        let (encoding, mark) = Encoding::for_bom(&start).unwrap_or((self.encoding, 0));
        let bytes = Cursor::new(start.split_off(mark)).chain(bytes);
        if encoding == UTF_8 {
            return Ok(Box::new(bytes));
        }
        let decoder = Some(encoding.new_decoder_without_bom_handling());
        let source = BufReader::with_capacity(1 << 16, bytes);
        Ok(Box::new(Transcoded { source, decoder, text: Cursor::default(), malformed: None }))
    }

    /// An error on the line that holds byte `offset` of the text. Lines are counted only now, by reading again.
    pub fn error_at(&self, offset: u64, cause: impl std::fmt::Display) -> IoError {
        match self.open() {
            Ok(text) => self.file.error(cause).at_line(line_ends(text.take(offset)) + 1),
            Err(error) => error,
        }
    }

    /// An error from the reader that [`Self::open`] gave.
    pub fn read_error(&self, error: &io::Error) -> IoError {
        match error.get_ref().and_then(|inner| inner.downcast_ref::<Malformed>()) {
            Some(malformed) => self.error_at(u64::MAX, malformed),
            None => self.file.error(self.compression.describe(error)),
        }
    }

    pub fn not_utf8(&self, offset: u64) -> IoError {
        self.error_at(offset, Malformed(UTF_8.name()))
    }
}

/// The count of LF, CRLF and lone CR, up to the end or the first error.
fn line_ends(text: impl Read) -> u64 {
    let mut text = BufReader::with_capacity(1 << 16, text);
    let (mut count, mut previous) = (0, 0);
    while let Ok(block @ [.., last]) = text.fill_buf() {
        let follows_cr = |at: usize| at.checked_sub(1).map_or(previous, |before| block[before]) == b'\r';
        count += memchr::memchr2_iter(b'\n', b'\r', block).filter(|&at| block[at] == b'\r' || !follows_cr(at)).count();
        previous = *last;
        let length = block.len();
        text.consume(length);
    }
    count as u64
}

#[derive(Debug, thiserror::Error)]
#[error("the bytes are not valid {0}; set `read.encoding` to the file's encoding, such as windows-1252 or utf-16")]
struct Malformed(&'static str);

/// Decodes to UTF-8, and fails at malformed bytes where `encoding_rs_io` would replace them.
struct Transcoded<R> {
    source: R,
    /// `None` once it has ended.
    decoder: Option<Decoder>,
    text: Cursor<Vec<u8>>,
    malformed: Option<&'static str>,
}

impl<R: BufRead> Read for Transcoded<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.text.fill_buf()?.is_empty() {
            let Some(decoder) = &mut self.decoder else {
                return self.malformed.map_or(Ok(0), |name| Err(io::Error::other(Malformed(name))));
            };
            let bytes = self.source.fill_buf()?;
            let mut text = vec![0; bytes.len() * 3 + 16];
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(bytes, &mut text, bytes.is_empty());
            if let DecoderResult::Malformed(..) = result {
                self.malformed = Some(decoder.encoding().name());
            }
            if bytes.is_empty() || self.malformed.is_some() {
                self.decoder = None;
            }
            self.source.consume(read);
            text.truncate(written);
            self.text = Cursor::new(text);
        }
        self.text.read(out)
    }
}
