//! The frame of our own files: a magic number, a version, a header, raw arrays and a checksum.

use std::io::{Read, Seek, Write};

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result, fail};

const _: () =
    assert!(cfg!(target_endian = "little") && usize::BITS == 64, "stored arrays are read in place");

/// Headers hold a few counts, so a longer one is corrupt.
const LONGEST_HEADER: usize = 1 << 12;

fn encoding() -> impl bincode::config::Config {
    bincode::config::standard().with_fixed_int_encoding().with_limit::<LONGEST_HEADER>()
}

/// A kind of file.
pub(crate) struct Frame {
    pub magic: &'static [u8; 8],
    pub version: u32,
    pub name: &'static str,
}

impl Frame {
    pub fn write(
        &self,
        header: &impl Serialize,
        arrays: &[&[u8]],
        mut output: impl Write,
    ) -> Result<()> {
        let header = bincode::serde::encode_to_vec(header, encoding()).map_err(Error::new)?;
        let start: [&[u8]; 4] = [
            self.magic,
            &self.version.to_le_bytes(),
            &(header.len() as u32).to_le_bytes(),
            &header,
        ];
        let mut checksum = crc32fast::Hasher::new();
        for bytes in start.iter().chain(arrays) {
            checksum.update(bytes);
            output.write_all(bytes)?;
        }
        Ok(output.write_all(&checksum.finalize().to_le_bytes())?)
    }

    /// `len` is the size of the file, if known.
    pub fn open<H: DeserializeOwned, R: Read>(
        &self,
        stream: R,
        len: Option<u64>,
    ) -> Result<(H, Reader<R>)> {
        let mut reader =
            Reader { stream, left: len, checksum: crc32fast::Hasher::new(), shortcut: None };
        if reader.array::<u8>(8).ok().as_deref() != Some(self.magic) {
            fail!("this is not a {}", self.name);
        }
        let words = reader.array::<u32>(2)?;
        if words[0] != self.version {
            fail!(
                "this {} has version {}, and this program reads version {}; it is newer, or corrupt",
                self.name,
                words[0],
                self.version
            );
        }
        let header = reader.array::<u8>((words[1] as usize).min(LONGEST_HEADER))?;
        let (header, _) =
            bincode::serde::decode_from_slice(&header, encoding()).map_err(|_| corrupt())?;
        Ok((header, reader))
    }
}

pub(crate) fn corrupt() -> Error {
    Error::new("the file is truncated or corrupt")
}

pub(crate) struct Reader<R> {
    stream: R,
    left: Option<u64>,
    checksum: crc32fast::Hasher,
    /// The file behind `stream`, if another reader checks it, so that this one may jump ahead.
    pub shortcut: Option<std::fs::File>,
}

impl<R: Read> Reader<R> {
    /// Small enough that the checksum finds the bytes still in cache.
    const PIECE: usize = 1 << 18;

    pub fn array<T: Pod>(&mut self, len: usize) -> Result<Vec<T>> {
        if let Some(left) = self.left {
            if len.saturating_mul(size_of::<T>()) as u64 > left {
                return Err(corrupt());
            }
            let mut array = sparse_ap::memory::zeroed(len);
            self.fill(bytemuck::cast_slice_mut(&mut array))?;
            return Ok(array);
        }
        // Nothing vouches for `len`, so memory grows only as data arrive.
        let mut array = Vec::new();
        while array.len() < len {
            let start = array.len();
            array.resize(len.min(start + Self::PIECE), T::zeroed());
            self.fill(bytemuck::cast_slice_mut(&mut array[start..]))?;
        }
        Ok(array)
    }

    /// Some elements of an array of `len`.
    pub fn part<T: Pod>(&mut self, len: usize, wanted: std::ops::Range<usize>) -> Result<Vec<T>> {
        self.skip(wanted.start * size_of::<T>())?;
        let part = self.array(wanted.len())?;
        self.skip((len - wanted.end) * size_of::<T>())?;
        Ok(part)
    }

    fn skip(&mut self, mut bytes: usize) -> Result<()> {
        if let Some(file) = &mut self.shortcut {
            return Ok(file.seek_relative(i64::try_from(bytes).map_err(|_| corrupt())?)?);
        }
        let mut piece = vec![0; Self::PIECE.min(bytes)];
        while bytes > 0 {
            self.fill(&mut piece[..bytes.min(Self::PIECE)])?;
            bytes = bytes.saturating_sub(Self::PIECE);
        }
        Ok(())
    }

    pub fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        for piece in bytes.chunks_mut(Self::PIECE) {
            self.stream.read_exact(piece)?;
            self.checksum.update(piece);
        }
        self.left = self.left.map(|left| left.saturating_sub(bytes.len() as u64));
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        let mut rest = Vec::new();
        self.stream.by_ref().take(5).read_to_end(&mut rest)?;
        if self.shortcut.is_none() && rest != self.checksum.finalize().to_le_bytes() {
            fail!("the checksum does not match: the file is truncated or corrupt");
        }
        Ok(())
    }
}
