//! Opens a file or standard input, decompresses it, and tells its format from its first bytes.

use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use positioned_io::{RandomAccessFile, ReadAt};

use crate::bytes::foreign::refusal;
use crate::error::{Result, fail};

/// The first bytes of a `.sap` file.
pub(crate) const SAP_MAGIC: &[u8; 8] = b"\x89SAPgrf\n";
/// The first bytes of a binary model.
pub(crate) const MODEL_MAGIC: &[u8; 8] = b"\x89SAPmod\n";

/// The logarithm of the largest window that `zstd --long` can ask for.
const LONGEST_WINDOW: u32 = 31;
/// The bytes by which a format is known. Comments may stand before its first words.
const START: u64 = 1024;

pub(crate) type Stream = Box<dyn Read + Send>;
/// Bytes that all threads can read, at any place.
pub(crate) type SharedBytes = Arc<dyn ReadAt + Send + Sync>;

/// A `RandomAccessFile` is far quicker on Windows, but it stops Linux from reading ahead.
pub(crate) fn shared(file: File) -> std::io::Result<SharedBytes> {
    Ok(if cfg!(windows) { Arc::new(RandomAccessFile::try_new(file)?) } else { Arc::new(file) })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FileFormat {
    Text,
    MatrixMarket,
    Fps,
    Npy,
    Npz,
    Mat,
    Parquet,
    Sap,
    Model,
    JsonModel,
}

pub(crate) struct ByteSource {
    pub format: FileFormat,
    pub stream: Stream,
    /// The file, if the stream is just its bytes, so that they can be read in any order.
    pub file: Option<File>,
}

impl ByteSource {
    /// An input, which must be of a format that can be read.
    pub fn open(path: &Path) -> Result<Self> {
        let (mut source, start) = Self::open_any(path)?;
        if let Some(refusal) = refusal(&start).filter(|_| source.format != FileFormat::JsonModel) {
            fail!("{refusal}");
        }
        let extension = last_extension(path);
        // A `.mat` file may hold text, since `save -ascii` writes one.
        if source.format == FileFormat::Text
            && ["npy", "npz", "parquet", "sap"].contains(&&*extension)
        {
            fail!("this is not a .{extension} file: it does not start as one");
        }
        // The header of an FPS file may be left out.
        if source.format == FileFormat::Text && format_extension(path) == "fps" {
            source.format = FileFormat::Fps;
        }
        Ok(source)
    }

    /// Any file, and its first bytes.
    pub fn open_any(path: &Path) -> Result<(Self, Vec<u8>)> {
        let stream: Stream =
            if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) };
        let (mut start, mut stream) = peek(stream)?;
        let is_gzip = start.starts_with(b"\x1f\x8b");
        // pzstd starts with a frame that is to be skipped.
        let is_zstd =
            matches!(start[..], [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]);
        let is_compressed = is_gzip || is_zstd;
        if is_compressed {
            (start, stream) = peek(match is_gzip {
                true => Box::new(flate2::bufread::MultiGzDecoder::new(BufReader::new(stream))),
                false => {
                    let mut decoder = zstd::Decoder::new(stream)?;
                    decoder.window_log_max(LONGEST_WINDOW)?;
                    Box::new(decoder)
                }
            })?;
        }
        let is_plain = !is_compressed && path != "-" && path.is_file();
        let file = is_plain.then(|| File::open(path)).transpose()?;
        Ok((Self { format: format_of(&start), stream, file }, start))
    }

    /// The number of bytes, if it is known before reading them.
    pub fn len(&self) -> Option<u64> {
        Some(self.file.as_ref()?.metadata().ok()?.len())
    }

    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        sparse_ap::memory::reserve(&mut bytes, self.len().unwrap_or(0) as usize)?;
        self.stream.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// The last extension of a file's name, in lower case.
pub(crate) fn last_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension that names the format, before any that names a compression.
pub(crate) fn format_extension(path: &Path) -> String {
    match &*last_extension(path) {
        "gz" | "zst" => last_extension(&path.with_extension("")),
        other => other.into(),
    }
}

fn peek(mut stream: Stream) -> Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(START).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

fn format_of(start: &[u8]) -> FileFormat {
    let starts = |magic: &[u8]| start.starts_with(magic);
    // The banner of a MatrixMarket file may be in UTF-16, or follow a byte-order mark.
    let letters: Vec<_> =
        start.iter().filter(|b| b.is_ascii_graphic()).map(u8::to_ascii_lowercase).collect();
    let banner = letters.strip_prefix(b"%%").or(letters.strip_prefix(b"%")).unwrap_or_default();
    let signs = [
        (FileFormat::Sap, starts(SAP_MAGIC)),
        (FileFormat::Model, starts(MODEL_MAGIC)),
        (FileFormat::JsonModel, letters.starts_with(b"{\"sparse_ap_model\"")),
        (FileFormat::Npy, starts(b"\x93NUMPY")),
        (FileFormat::Npz, starts(b"PK\x03\x04")),
        (FileFormat::Parquet, starts(b"PAR1\x15")),
        (FileFormat::Mat, starts(b"MATLAB 5")),
        (FileFormat::Mat, matches!(start.get(124..128), Some(b"\x00\x01IM" | b"\x01\x00MI"))),
        (FileFormat::MatrixMarket, banner.starts_with(b"matrixmarket")),
        (FileFormat::Fps, letters.starts_with(b"#fps1")),
    ];
    signs.into_iter().find(|&(_, fits)| fits).map_or(FileFormat::Text, |(format, _)| format)
}
