//! Cuts a stream of text into chunks of whole records, for threads to parse.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use positioned_io::Cursor;
use rayon::prelude::*;

use crate::bytes::source::{ByteSource, SharedBytes, Stream, shared};
use crate::error::{Error, Result, fail};

/// The bytes of a chunk, which with its rows stays in a core's own cache.
const CHUNK: usize = 1 << 18;
/// A full matrix has the longest lines, and one this wide could never fit in memory.
const LONGEST_LINE: usize = 64 << 20;

enum Text {
    Stream(Stream),
    /// The bytes that are left of a file that needs no decoding, which all threads can read.
    File(SharedBytes, Range<u64>),
}

impl Text {
    /// Fills `buffer` as far as the text goes, and says how far that is and whether it has a quote.
    fn read(&mut self, buffer: &mut [u8]) -> Result<(usize, bool)> {
        let has_quote = |text: &[u8]| memchr::memchr(b'"', text).is_some();
        match self {
            Self::Stream(stream) => {
                let mut len = 0;
                while len < buffer.len()
                    && let count @ 1.. = stream.read(&mut buffer[len..])?
                {
                    len += count;
                }
                Ok((len, has_quote(&buffer[..len])))
            }
            Self::File(file, left) => {
                let len = (left.end - left.start).min(buffer.len() as u64) as usize;
                let read = |(place, piece): (usize, &mut [u8])| {
                    let start = left.start + (place * CHUNK) as u64;
                    file.read_exact_at(start, piece).map(|()| has_quote(piece))
                };
                let pieces = buffer[..len].par_chunks_mut(CHUNK).enumerate().map(read);
                let has_quote = pieces.try_reduce(|| false, |a, b| Ok(a | b))?;
                left.start += len as u64;
                Ok((len, has_quote))
            }
        }
    }
}

/// Consecutive chunks.
#[derive(Default)]
pub(crate) struct ChunkBatch {
    text: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl ChunkBatch {
    pub fn chunks(&self) -> Vec<&[u8]> {
        self.spans.iter().map(|span| &self.text[span.clone()]).collect()
    }
}

pub(crate) struct Chunks {
    /// About how many bytes this reader gets, if that is known.
    pub len: Option<u64>,
    text: Text,
    /// What was read past the end of the last chunk.
    rest: Vec<u8>,
    is_finished: bool,
    /// Until a quote has been read, the one thread that cuts the chunks need not count any.
    has_quotes: bool,
    /// The readers that take turns at the chunks. Another's chunk is reduced to its line ends.
    readers: usize,
    /// The chunks before this reader's next one.
    wait: usize,
    /// The bytes at the start of the file that belong to other readers.
    skipped: u64,
}

impl Chunks {
    /// `encoding` is a label such as `windows-1252`. A byte-order mark outranks it.
    pub fn new(source: ByteSource, encoding: Option<&str>) -> Result<Self> {
        let len = source.len();
        let text = match (source.file, len, encoding) {
            (Some(file), Some(len @ 3..), None) => undecoded(file, len)?,
            _ => None,
        };
        let text = text.map_or_else(|| decoded(source.stream, encoding), Ok)?;
        Ok(Self {
            len,
            text,
            rest: Vec::new(),
            is_finished: false,
            has_quotes: false,
            readers: 1,
            wait: 0,
            skipped: 0,
        })
    }

    /// The next chunk. It is empty at the end of the text.
    pub fn next(&mut self) -> Result<Vec<u8>> {
        let mut batch = ChunkBatch::default();
        self.refill(&mut batch, 1)?;
        Ok(batch.chunks().concat())
    }

    /// A copy of the next chunk, which stays to be read.
    pub fn peek(&mut self) -> Result<Vec<u8>> {
        self.next().inspect(|chunk| self.put_back(chunk))
    }

    /// Replaces the chunks of `batch` by up to `count` new ones. Where they end does not depend on that number.
    pub fn refill(&mut self, batch: &mut ChunkBatch, count: usize) -> Result<()> {
        let ChunkBatch { text, spans } = batch;
        spans.clear();
        let (mut start, mut len, mut window) = (0, self.rest.len(), CHUNK);
        make_room(text, 0, len)?;
        text[..len].copy_from_slice(&self.rest);
        while spans.len() < count {
            if start + window > len && !self.is_finished {
                let wanted = match &self.text {
                    Text::Stream(_) => start + window,
                    Text::File(_, left) => (start + window.max((count - spans.len()) * CHUNK))
                        .min(len + 1 + (left.end - left.start) as usize),
                };
                make_room(text, len, wanted)?;
                let (more, has_quote) = self.text.read(&mut text[len..wanted])?;
                (len, self.has_quotes) = (len + more, self.has_quotes | has_quote);
                self.is_finished = len < wanted;
            }
            let end = if start + window <= len {
                last_record_end(&text[start..start + window], self.has_quotes)
                    .map(|end| start + end)
            } else if self.is_finished && start < len {
                Some(len)
            } else {
                break;
            };
            if let Some(end) = end {
                spans.push(self.take_turn(text, start..end));
                (start, window) = (end, CHUNK);
            } else if window > LONGEST_LINE {
                fail!("a line is longer than the limit of {} MiB", LONGEST_LINE >> 20);
            } else {
                window *= 2;
            }
        }
        self.rest.clear();
        self.rest.extend_from_slice(&text[start..len]);
        Ok(())
    }

    /// The `span`, or just its line ends if it is another reader's turn.
    fn take_turn(&mut self, text: &mut [u8], mut span: Range<usize>) -> Range<usize> {
        if self.wait > 0 {
            span.end = span.start + memchr::memchr_iter(b'\n', &text[span.clone()]).count();
            text[span.clone()].fill(b'\n');
        }
        self.wait = self.wait.checked_sub(1).unwrap_or(self.readers - 1);
        span
    }

    /// Keeps only the `index`-th of `count` parts of the text. `line` is that of the first row.
    pub fn keep_part(&mut self, index: usize, count: usize, line: &mut u64) -> Result<()> {
        self.len = self.len.map(|len| len / count as u64);
        let (Text::File(file, left), true) = (&mut self.text, self.rest.contains(&b'\n')) else {
            (self.wait, self.readers) = (index, count);
            return Ok(());
        };
        let (begin, end) = (left.start - self.rest.len() as u64, left.end);
        let boundary = |part: usize| -> Result<u64> {
            let rough = begin + (end - begin) / count as u64 * part as u64;
            let mut reader = BufReader::new(Cursor::new_pos(&**file, rough));
            Ok(match part {
                0 => begin,
                _ if part == count => end,
                _ => rough + reader.skip_until(b'\n')? as u64,
            })
        };
        let from = boundary(index)?;
        *left = from..boundary(index + 1)?.max(from);
        (self.rest, self.is_finished, self.skipped, *line) = (Vec::new(), false, from, 0);
        Ok(())
    }

    /// The lines before this reader's part, which only an error needs.
    pub fn skipped_lines(&self) -> u64 {
        let Text::File(file, _) = &self.text else { return 0 };
        let before = BufReader::new(Cursor::new(&**file).take(self.skipped));
        before.split(b'\n').map_while(|line| line.ok()).count() as u64
    }

    /// All the text that is left.
    pub fn read_to_end(&mut self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        while !self.is_empty() {
            text.extend(self.next()?);
        }
        Ok(text)
    }

    /// Makes `text` the start of the next chunk.
    pub fn put_back(&mut self, text: &[u8]) {
        self.rest.splice(..0, text.iter().copied());
    }

    pub fn is_empty(&self) -> bool {
        self.is_finished && self.rest.is_empty()
    }
}

/// Keeps the first `used` bytes. The memory of the others is first touched by whoever fills it.
fn make_room(text: &mut Vec<u8>, used: usize, len: usize) -> Result<()> {
    if text.len() < len {
        let mut larger = sparse_ap::memory::zeroed(len.max(2 * text.len()))?;
        larger[..used].copy_from_slice(&text[..used]);
        *text = larger;
    }
    Ok(())
}

/// `None` if the file starts with the mark of UTF-16.
fn undecoded(file: File, len: u64) -> Result<Option<Text>> {
    let (file, mut start) = (shared(file)?, [0; 3]);
    file.read_exact_at(0, &mut start)?;
    let (encoding, mark) = Encoding::for_bom(&start).unwrap_or((encoding_rs::UTF_8, 0));
    Ok((encoding == encoding_rs::UTF_8).then_some(Text::File(file, mark as u64..len)))
}

fn decoded(stream: Stream, label: Option<&str>) -> Result<Text> {
    let unknown =
        |label| Error::new(format!("{label:?} is not an encoding; try windows-1252 or utf-16le"));
    let encoding =
        label.map(|label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label)));
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding.transpose()?).bom_override(true).utf8_passthru(true).strip_bom(true);
    Ok(Text::Stream(Box::new(decoder.build(stream))))
}

/// Just past a late line end: one outside quotes, unless a stray quote makes that unknowable.
fn last_record_end(text: &[u8], has_quotes: bool) -> Option<usize> {
    let is_whole =
        |&end: &usize| text[end] == b'\n' || text.get(end + 1).is_some_and(|&next| next != b'\n');
    let ends = || memchr::memrchr2_iter(b'\n', b'\r', text).filter(is_whole).map(|end| end + 1);
    let quotes = |part: &[u8]| if has_quotes { memchr::memchr_iter(b'"', part).count() } else { 0 };
    let (mut before, mut counted) = (quotes(text), text.len());
    let is_outside = |&end: &usize| {
        before -= quotes(&text[end..counted]);
        counted = end;
        before % 2 == 0
    };
    ends().take(1000).find(is_outside).or_else(|| ends().next())
}
