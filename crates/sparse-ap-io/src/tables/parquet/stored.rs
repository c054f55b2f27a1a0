//! The bytes of a Parquet file, of which each thread reads only the pages that it needs.

use std::fs::File;
use std::io::{BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length, SerializedFileReader};

use crate::bytes::source::{SharedBytes, shared};

pub(super) type ParquetReader = SerializedFileReader<StoredBytes>;

/// Enough for the header of most pages.
const HEADER: usize = 1 << 10;

/// The parquet crate reads a `File` through one cursor, which threads cannot share.
#[derive(Clone)]
pub(crate) struct StoredBytes {
    bytes: SharedBytes,
    len: u64,
    position: u64,
}

impl StoredBytes {
    pub fn of_file(file: File) -> std::io::Result<Self> {
        let len = file.metadata()?.len();
        Ok(Self { bytes: shared(file)?, len, position: 0 })
    }

    pub fn in_memory(bytes: Vec<u8>) -> Self {
        Self { len: bytes.len() as u64, bytes: Arc::new(bytes), position: 0 }
    }

    fn past_the_end(&self, what: &str, start: u64) -> ParquetError {
        let len = self.len;
        ParquetError::EOF(format!(
            "Expected to read{what} at offset {start}, while file has length {len}"
        ))
    }
}

impl Read for StoredBytes {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.bytes.read_at(self.position, buffer).inspect(|&len| self.position += len as u64)
    }
}

impl Length for StoredBytes {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for StoredBytes {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        if start > self.len {
            return Err(self.past_the_end("", start));
        }
        Ok(BufReader::with_capacity(HEADER, Self { position: start, ..self.clone() }))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len {
            return Err(self.past_the_end(&format!(" {length} bytes"), start));
        }
        let mut bytes = vec![0; length];
        self.bytes.read_exact_at(start, &mut bytes)?;
        Ok(bytes.into())
    }
}
