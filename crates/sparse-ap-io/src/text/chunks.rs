//! Cuts a stream of text into chunks of whole records, for threads to parse.

use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result, fail};
use crate::source::Stream;

const CHUNK: usize = 1 << 18;
/// A full matrix has the longest lines, and one this wide could never fit in memory.
const LONGEST_LINE: usize = 64 << 20;

pub(crate) struct Chunks {
    stream: Stream,
    /// What was read past the end of the last chunk.
    rest: Vec<u8>,
    pub is_finished: bool,
}

impl Chunks {
    /// `encoding` is a label such as `windows-1252`. A byte-order mark outranks it.
    pub fn new(stream: Stream, encoding: Option<&str>) -> Result<Self> {
        let unknown = |label| {
            Error::new(format!("{label:?} is not an encoding; try windows-1252 or utf-16le"))
        };
        let encoding = encoding
            .map(|label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label)));
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder
            .encoding(encoding.transpose()?)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true);
        Ok(Self { stream: Box::new(decoder.build(stream)), rest: Vec::new(), is_finished: false })
    }

    /// The next chunk, in the memory of `chunk`. It is empty at the end of the text.
    pub fn next(&mut self, mut chunk: Vec<u8>) -> Result<Vec<u8>> {
        let mut len = self.rest.len();
        chunk.resize(len + CHUNK, 0);
        chunk[..len].copy_from_slice(&self.rest);
        self.rest.clear();
        while !self.is_finished {
            let count = self.stream.read(&mut chunk[len..])?;
            len += count;
            self.is_finished = count == 0;
            if len == chunk.len() {
                if let Some(end) = last_record_end(&chunk) {
                    self.rest.extend_from_slice(&chunk[end..]);
                    len = end;
                    break;
                } else if len > LONGEST_LINE {
                    fail!("a line is longer than the limit of {} MiB", LONGEST_LINE >> 20);
                }
                chunk.resize(2 * len, 0);
            }
        }
        chunk.truncate(len);
        Ok(chunk)
    }

    /// Makes `text` the start of the next chunk.
    pub fn put_back(&mut self, text: &[u8]) {
        self.rest.splice(..0, text.iter().copied());
    }

    pub fn is_empty(&self) -> bool {
        self.is_finished && self.rest.is_empty()
    }
}

/// Just past a late line end: one outside quotes, unless a stray quote makes that unknowable.
fn last_record_end(text: &[u8]) -> Option<usize> {
    let is_whole =
        |&end: &usize| text[end] == b'\n' || text.get(end + 1).is_some_and(|&next| next != b'\n');
    let ends = || memchr::memrchr2_iter(b'\n', b'\r', text).filter(is_whole).map(|end| end + 1);
    let quotes = |part: &[u8]| memchr::memchr_iter(b'"', part).count();
    let (mut before, mut counted) = (quotes(text), text.len());
    let is_outside = |&end: &usize| {
        before -= quotes(&text[end..counted]);
        counted = end;
        before % 2 == 0
    };
    ends().take(1000).find(is_outside).or_else(|| ends().next())
}
