//! Opens a file or standard input, decompresses it, and tells its format from its first bytes.

use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::path::Path;

use crate::error::{Result, fail};

/// The first bytes of a `.sap` file.
pub(crate) const SAP_MAGIC: &[u8; 8] = b"\x89SAPgrf\n";

pub(crate) type Stream = Box<dyn Read + Send>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Text,
    MatrixMarket,
    Npy,
    Npz,
    Mat,
    Parquet,
    Sap,
}

pub(crate) struct Source {
    pub format: Format,
    pub stream: Stream,
    /// The number of bytes, if it is known before reading them.
    pub len: Option<u64>,
    /// The file, if the stream is just its bytes, so that they can be read in any order.
    pub file: Option<File>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let (stream, len): (Stream, _) = if path == "-" {
            (Box::new(std::io::stdin()), None)
        } else {
            let file = File::open(path)?;
            let len =
                Some(file.metadata()?).filter(|about| about.is_file()).map(|about| about.len());
            (Box::new(file), len)
        };
        let mut source = Self::new(stream, len)?;
        source.file = source.len.map(|_| File::open(path)).transpose()?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        // A `.mat` file may hold text, since `save -ascii` writes one.
        if source.format == Format::Text && ["npy", "npz", "parquet", "sap"].contains(&&*extension)
        {
            fail!("this is not a .{extension} file: it does not start as one");
        }
        Ok(source)
    }

    fn new(stream: Stream, len: Option<u64>) -> Result<Self> {
        let (mut start, mut stream) = peek(stream)?;
        let is_gzip = start.starts_with(b"\x1f\x8b");
        let is_compressed = is_gzip || start.starts_with(b"\x28\xb5\x2f\xfd");
        if is_compressed {
            (start, stream) = peek(match is_gzip {
                true => Box::new(flate2::bufread::MultiGzDecoder::new(BufReader::new(stream))),
                false => Box::new(zstd::Decoder::new(stream)?),
            })?;
        }
        Ok(Self {
            format: format_of(&start)?,
            stream,
            len: len.filter(|_| !is_compressed),
            file: None,
        })
    }

    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        sparse_ap::memory::reserve(&mut bytes, self.len.unwrap_or(0) as usize)?;
        self.stream.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

fn peek(mut stream: Stream) -> Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(128).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

fn format_of(start: &[u8]) -> Result<Format> {
    let starts = |magic: &[u8]| start.starts_with(magic);
    // The banner of a MatrixMarket file may be in UTF-16, or follow a byte-order mark.
    let letters: Vec<_> =
        start.iter().filter(|b| b.is_ascii_graphic()).map(u8::to_ascii_lowercase).collect();
    if starts(b"MATLAB 7.3") || starts(b"\x89HDF") {
        fail!(
            "HDF5 and MATLAB v7.3 files cannot be read; in MATLAB, use save('file.mat', 's', 'p', '-v7')"
        );
    } else if starts(b"# Created by Octave") || starts(b"Octave-1-") {
        fail!(
            "Octave's own formats cannot be read; in Octave, use save('-v7', 'file.mat', 's', 'p')"
        );
    } else if starts(b"BZh9") || starts(b"\xfd7zXZ") {
        fail!("bzip2 and xz cannot be read; use gzip or zstd");
    }
    let signs = [
        (Format::Sap, starts(SAP_MAGIC)),
        (Format::Npy, starts(b"\x93NUMPY")),
        (Format::Npz, starts(b"PK\x03\x04")),
        (Format::Parquet, starts(b"PAR1\x15")),
        (Format::Mat, starts(b"MATLAB 5")),
        (Format::Mat, start.ends_with(b"\x00\x01IM") || start.ends_with(b"\x01\x00MI")),
        (Format::MatrixMarket, letters.starts_with(b"%%matrixmarket")),
    ];
    Ok(signs.into_iter().find(|&(_, fits)| fits).map_or(Format::Text, |(format, _)| format))
}
