//! Cuts a stream of text into chunks of whole records, for threads to parse.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::bytes::source::Stream;
use crate::error::{Error, Result, fail};

const CHUNK: usize = 1 << 18;
/// A full matrix has the longest lines, and one this wide could never fit in memory.
const LONGEST_LINE: usize = 64 << 20;

pub(crate) struct Chunks {
    stream: Stream,
    /// What was read past the end of the last chunk.
    rest: Vec<u8>,
    is_finished: bool,
    /// Of every `turns.1` chunks, all but one are reduced to their line ends. `turns.0` counts down to it.
    turns: (usize, usize),
    /// The file, and the bytes at its start that belong to other readers.
    skipped: Option<(File, u64)>,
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
        Ok(Self {
            stream: Box::new(decoder.build(stream)),
            rest: Vec::new(),
            is_finished: false,
            turns: (0, 1),
            skipped: None,
        })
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
        if self.turns.0 > 0 {
            chunk = vec![b'\n'; memchr::memchr_iter(b'\n', &chunk).count()];
        }
        self.turns.0 = self.turns.0.checked_sub(1).unwrap_or(self.turns.1 - 1);
        Ok(chunk)
    }

    /// Keeps only the `index`-th of `count` parts of the text. `start` is the byte and line of the first row.
    pub fn keep_part(
        &mut self,
        index: usize,
        count: usize,
        file: Option<File>,
        start: &mut (usize, u64),
    ) -> Result<()> {
        let mut first = Vec::new();
        file.as_ref().map(|file| file.take(CHUNK as u64).read_to_end(&mut first)).transpose()?;
        // Positions in the text are positions in the file only if nothing was decoded.
        let Some(mut file) =
            file.filter(|_| Encoding::for_bom(&first).is_none() && first.contains(&b'\n'))
        else {
            self.turns = (index, count);
            return Ok(());
        };
        let (begin, len) = (start.0 as u64, file.metadata()?.len());
        let mut boundary = |part: usize| -> Result<u64> {
            let rough = begin + len.saturating_sub(begin) / count as u64 * part as u64;
            file.seek(SeekFrom::Start(rough))?;
            Ok(if part == 0 {
                begin
            } else if part == count {
                len
            } else {
                rough + BufReader::new(&file).skip_until(b'\n')? as u64
            })
        };
        let (from, to) = (boundary(index)?, boundary(index + 1)?);
        file.seek(SeekFrom::Start(from))?;
        (self.rest, self.is_finished, start.1) = (Vec::new(), false, 0);
        (self.stream, self.skipped) =
            (Box::new(file.try_clone()?.take(to.saturating_sub(from))), Some((file, from)));
        Ok(())
    }

    /// A function that counts the lines before this reader's part, which only an error needs.
    pub fn skipped_lines(&mut self) -> impl Fn() -> u64 + use<> {
        let skipped = self.skipped.take();
        move || {
            let rewound = skipped.as_ref().filter(|(file, _)| (&*file).rewind().is_ok());
            rewound.map_or(0, |(file, bytes)| {
                BufReader::new(file.take(*bytes)).split(b'\n').map_while(|line| line.ok()).count()
                    as u64
            })
        }
    }

    /// All the text that is left.
    pub fn read_to_end(&mut self) -> Result<Vec<u8>> {
        let mut text = std::mem::take(&mut self.rest);
        self.stream.read_to_end(&mut text)?;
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
