//! The FPS format (Dalke 2019): comments, and then a fingerprint in hexadecimal and an id on each line.

use std::path::Path;

use sparse_ap::Vectors;

use crate::bytes::chunks::Chunks;
use crate::bytes::source::{ByteSource, FileFormat};
use crate::error::{Error, Result, excerpt, fail};

/// Whether this is a plain file in the FPS format. A pipe is not looked at, since that would use it up.
pub fn holds_fingerprints(path: &Path) -> bool {
    path.is_file() && ByteSource::open(path).is_ok_and(|source| source.format == FileFormat::Fps)
}

#[derive(Default)]
struct Fingerprints {
    /// The bits of a fingerprint, as the header gives them.
    bits: Option<usize>,
    /// The bytes of a fingerprint, once they are known.
    stride: Option<usize>,
    bytes: Vec<u8>,
    ids: Vec<String>,
}

/// The fingerprints, their number of bits, and their ids if they have any.
pub(super) fn read(mut chunks: Chunks) -> Result<(Vectors, usize, Vec<String>)> {
    let (mut all, mut line) = (Fingerprints::default(), 0);
    while !chunks.is_empty() {
        let chunk = chunks.next()?;
        let lines = chunk.split_inclusive(|&byte| byte == b'\n');
        for text in lines.flat_map(|text| text.trim_ascii().split(|&byte| byte == b'\r')) {
            line += 1;
            all.add(text.trim_ascii()).map_err(|error| error.on_line(line))?;
        }
    }
    match all.stride.filter(|_| !all.bytes.is_empty()) {
        Some(stride) => Ok((Vectors::Bits(all.bytes), all.bits.unwrap_or(8 * stride), all.ids)),
        None => fail!("there are no points: the file holds no fingerprints"),
    }
}

impl Fingerprints {
    /// Files that were joined repeat their headers.
    fn set_bits(&mut self, text: &[u8]) -> Result<()> {
        let Ok(bits @ 1..) = String::from_utf8_lossy(text.trim_ascii()).parse::<usize>() else {
            fail!("{} is not a number of bits", excerpt(text))
        };
        let stride = bits.div_ceil(8);
        if *self.bits.get_or_insert(bits) != bits || *self.stride.get_or_insert(stride) != stride {
            fail!("the fingerprints before this line have another number of bits");
        }
        Ok(())
    }

    fn add(&mut self, line: &[u8]) -> Result<()> {
        if let Some(bits) = line.strip_prefix(b"#num_bits=") {
            return self.set_bits(bits);
        } else if line.is_empty() || line[0] == b'#' {
            return Ok(());
        }
        let (digits, rest) =
            line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
        let (start, stride) =
            (self.bytes.len(), *self.stride.get_or_insert(digits.len().div_ceil(2)));
        let expected = stride.saturating_mul(2);
        if !digits.iter().all(u8::is_ascii_hexdigit) {
            fail!("{} is not a fingerprint in hexadecimal", excerpt(digits));
        } else if digits.len() != expected {
            fail!("this fingerprint has {} digits, and should have {expected}", digits.len());
        }
        sparse_ap::memory::reserve(&mut self.bytes, stride)?;
        self.bytes.resize(start + stride, 0);
        hex::decode_to_slice(digits, &mut self.bytes[start..]).map_err(Error::new)?;
        let last = self.bytes[start + stride - 1];
        if let Some(bits) = self.bits.filter(|bits| bits % 8 != 0 && last >> (bits % 8) != 0) {
            fail!("this fingerprint has a one beyond its {bits} bits");
        }
        let id = rest.trim_ascii().split(|&byte| byte == b'\t').next().filter(|id| !id.is_empty());
        self.ids.extend(id.map(|id| String::from_utf8_lossy(id.trim_ascii()).into_owned()));
        if ![0, self.bytes.len() / stride].contains(&self.ids.len()) {
            fail!("some fingerprints have an id, and others have none");
        }
        Ok(())
    }
}
