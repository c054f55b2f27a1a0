//! The frame of our own files: a magic number, a version, a header, raw arrays and a checksum.

#![allow(missing_docs, reason = "only the checkpoints of `sparse-ap-job` use it from outside")]

use std::fs::File;
use std::io::{Read, Write};
use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use crc32fast::Hasher;
use positioned_io::ReadAt;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bytes::output::Output;
use crate::bytes::source::Stream;
use crate::error::{Error, Result, fail};

const _: () =
    assert!(cfg!(target_endian = "little") && usize::BITS == 64, "stored arrays are read in place");

/// Headers hold a few counts, so a longer one is corrupt.
const LONGEST_HEADER: usize = 1 << 12;

fn encoding() -> impl bincode::config::Config {
    bincode::config::standard().with_fixed_int_encoding().with_limit::<LONGEST_HEADER>()
}

/// A kind of file.
pub struct Frame {
    pub magic: &'static [u8; 8],
    pub version: u32,
    pub name: &'static str,
}

impl Frame {
    /// Replaces the file at `path`, once the new one is whole.
    pub fn save(&self, path: &Path, header: &impl Serialize, arrays: &[&[u8]]) -> Result<()> {
        let mut output = Output::create(path)?;
        output.write_raw(|writer| self.write(header, arrays, writer))?;
        Output::commit([output])
    }

    pub(crate) fn write(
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
        let mut checksum = Hasher::new();
        for bytes in start.iter().chain(arrays) {
            checksum.update(bytes);
            output.write_all(bytes)?;
        }
        Ok(output.write_all(&checksum.finalize().to_le_bytes())?)
    }

    /// The file's version, which is this one or an earlier one, and a reader at its header.
    pub fn open(&self, bytes: Bytes) -> Result<(u32, Reader)> {
        let mut reader = Reader { bytes, checksum: Hasher::new(), verifies: true };
        if reader.array::<u8>(8).ok().as_deref() != Some(self.magic) {
            fail!("this is not a {}", self.name);
        }
        let version = reader.array::<u32>(1)?[0];
        if !(1..=self.version).contains(&version) {
            let Self { name, version: latest, .. } = self;
            fail!(
                "this {name} has version {version}, and this program reads version {latest}; it is newer, or corrupt"
            );
        }
        Ok((version, reader))
    }
}

pub fn corrupt() -> Error {
    Error::new("the file is truncated or corrupt")
}

/// The bytes that are read at a time: so few that the checksum finds them still in cache.
const PIECE: usize = 1 << 18;

pub enum Bytes {
    Stream(Stream),
    /// A file that all threads can read from, and the part of it that is left.
    File(File, Range<u64>),
}

impl Bytes {
    pub fn of_file(file: File) -> Result<Self> {
        let len = file.metadata()?.len();
        Ok(Self::File(file, 0..len))
    }
}

pub struct Reader {
    bytes: Bytes,
    checksum: Hasher,
    /// False if another reader checks the file, so that this one need not read what it skips.
    pub verifies: bool,
}

impl Reader {
    pub fn header<H: DeserializeOwned>(&mut self) -> Result<H> {
        let len = self.array::<u32>(1)?[0] as usize;
        let header = self.array::<u8>(len.min(LONGEST_HEADER))?;
        Ok(bincode::serde::decode_from_slice(&header, encoding()).map_err(|_| corrupt())?.0)
    }

    pub fn array<T: Pod>(&mut self, len: usize) -> Result<Vec<T>> {
        if self.check_room(len.saturating_mul(size_of::<T>()))? {
            let mut array = sparse_ap::memory::zeroed(len)?;
            self.fill(bytemuck::cast_slice_mut(&mut array))?;
            return Ok(array);
        }
        // Nothing vouches for `len`, so memory grows only as data arrive.
        let mut array = Vec::new();
        while array.len() < len {
            let start = array.len();
            sparse_ap::memory::reserve(&mut array, PIECE.min(len - start))?;
            array.resize(len.min(start + PIECE), T::zeroed());
            self.fill(bytemuck::cast_slice_mut(&mut array[start..]))?;
        }
        Ok(array)
    }

    /// Fails if so many bytes are not left, and says whether that could be known.
    fn check_room(&self, bytes: usize) -> Result<bool> {
        match &self.bytes {
            Bytes::File(_, left) if bytes as u64 > left.end.saturating_sub(left.start) => {
                Err(corrupt())
            }
            bytes => Ok(matches!(bytes, Bytes::File(..))),
        }
    }

    /// Some elements of an array of `len`.
    pub fn part<T: Pod>(&mut self, len: usize, wanted: Range<usize>) -> Result<Vec<T>> {
        self.skip(wanted.start * size_of::<T>())?;
        let part = self.array(wanted.len())?;
        self.skip((len - wanted.end) * size_of::<T>())?;
        Ok(part)
    }

    fn skip(&mut self, bytes: usize) -> Result<()> {
        self.check_room(bytes)?;
        if let (Bytes::File(_, left), false) = (&mut self.bytes, self.verifies) {
            left.start += bytes as u64;
            return Ok(());
        }
        let step = PIECE * rayon::current_num_threads();
        let mut buffer = vec![0; step.min(bytes)];
        (0..bytes)
            .step_by(step)
            .try_for_each(|done| self.fill(&mut buffer[..step.min(bytes - done)]))
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        match &mut self.bytes {
            Bytes::Stream(stream) => {
                stream.read_exact(bytes)?;
                self.checksum.update(bytes);
            }
            Bytes::File(file, left) => {
                let read = |(place, piece): (usize, &mut [u8])| {
                    let mut checksum = Hasher::new();
                    file.read_exact_at(left.start + (place * PIECE) as u64, piece)?;
                    checksum.update(piece);
                    Ok(checksum)
                };
                let checksums: Result<Vec<_>> =
                    bytes.par_chunks_mut(PIECE).enumerate().map(read).collect();
                checksums?.iter().for_each(|checksum| self.checksum.combine(checksum));
                left.start += bytes.len() as u64;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        let expected = self.checksum.clone().finalize();
        let is_right = self.array::<u32>(1)? == [expected] || !self.verifies;
        let is_over = match &mut self.bytes {
            Bytes::Stream(stream) => stream.read(&mut [0])? == 0,
            Bytes::File(_, left) => left.is_empty(),
        };
        if !(is_right && is_over) {
            fail!("the checksum does not match: the file is truncated or corrupt");
        }
        Ok(())
    }
}
