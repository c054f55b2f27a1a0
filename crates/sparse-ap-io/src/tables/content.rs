//! Opens a file of any format as a table, or as arrays.

use std::path::Path;

use crate::arrays::numpy::Precision;
use crate::arrays::workspace::Workspace;
use crate::bytes::chunks::Chunks;
use crate::bytes::source::{ByteSource, FileFormat};
use crate::error::{Result, fail};
use crate::tables::data_frame::DataFrame;
#[cfg(feature = "parquet")]
use crate::tables::parquet::{stored::StoredBytes, table::ParquetTable};
use crate::tables::reader::TableReader;
use crate::tables::text::prelude::is_phylip;
use crate::tables::text::sniff::{TextOptions, sniff, sniff_list};
use crate::tables::text::table::TextTable;

/// What a file holds.
pub(crate) enum FileContent {
    Table(Box<dyn TableReader>),
    Arrays(Workspace),
    MatrixMarket(Chunks),
    Phylip(Chunks),
    Fingerprints(Chunks),
    Sap(ByteSource),
    Model(ByteSource),
}

/// A file that was opened as far as its first bytes allow.
pub(crate) enum Opened {
    Known(FileContent),
    /// A text that declares no format. How it is read depends on what the caller expects.
    Text(Chunks),
}

impl Opened {
    pub fn new(path: &Path, text: &TextOptions, precision: Precision) -> Result<Self> {
        use FileContent::*;
        #[cfg(feature = "parquet")]
        if path.is_dir() {
            return Ok(Self::Known(Table(Box::new(ParquetTable::of_folder(path)?))));
        }
        let source = ByteSource::open(path)?;
        let chunks = |source: ByteSource| Chunks::new(source, text.encoding.as_deref());
        Ok(Self::Known(match source.format {
            FileFormat::Text => return chunks(source).map(Self::Text),
            #[cfg(not(feature = "parquet"))]
            FileFormat::Parquet => fail!("this build leaves out Parquet"),
            #[cfg(feature = "parquet")]
            FileFormat::Parquet => Table(Box::new(ParquetTable::new(match source.file {
                Some(file) => StoredBytes::of_file(file)?,
                None => StoredBytes::in_memory(source.into_bytes()?),
            })?)),
            FileFormat::MatrixMarket => MatrixMarket(chunks(source)?),
            FileFormat::Fps => Fingerprints(chunks(source)?),
            FileFormat::Npy => Arrays(Workspace::from_npy(source.stream, precision)?),
            FileFormat::Npz => Arrays(match source.file {
                Some(file) => Workspace::from_npz(std::io::BufReader::new(file), precision)?,
                None => Workspace::from_npz(std::io::Cursor::new(source.into_bytes()?), precision)?,
            }),
            FileFormat::Mat => Arrays(Workspace::from_mat(&source.into_bytes()?)?),
            FileFormat::Sap => Sap(source),
            FileFormat::Model | FileFormat::JsonModel => Model(source),
        }))
    }
}

impl FileContent {
    pub fn open(path: &Path, text: &TextOptions) -> Result<Self> {
        Self::open_as(path, text, Precision::Double)
    }

    pub fn open_as(path: &Path, text: &TextOptions, precision: Precision) -> Result<Self> {
        let mut chunks = match Opened::new(path, text, precision)? {
            Opened::Known(content) => return Ok(content),
            Opened::Text(chunks) => chunks,
        };
        Ok(match text.header.is_none() && is_phylip(&chunks.peek()?) {
            true => Self::Phylip(chunks),
            false => Self::Table(Box::new(TextTable::new(chunks, text, sniff)?)),
        })
    }

    /// A list of ids, in which a line of several words may be one id.
    pub fn open_list(path: &Path, text: &TextOptions) -> Result<Self> {
        Ok(match Opened::new(path, text, Precision::Double)? {
            Opened::Known(content) => content,
            Opened::Text(chunks) => {
                Self::Table(Box::new(TextTable::new(chunks, text, sniff_list)?))
            }
        })
    }

    /// As [`into_table`](Self::into_table), where the array may also be a list of text.
    pub fn into_list(mut self, usual: &[&str]) -> Result<Box<dyn TableReader>> {
        if let Self::Arrays(workspace) = &mut self
            && let Some(texts) = workspace.take_texts(usual)
        {
            return Ok(Box::new(DataFrame::new(vec!["V1".into()], vec![texts.into()])?));
        }
        self.into_table(None, usual)
    }

    /// The table, or the array that is called `chosen`, has one of the `usual` names, or is alone.
    pub fn into_table(self, chosen: Option<&str>, usual: &[&str]) -> Result<Box<dyn TableReader>> {
        match self {
            Self::Table(table) => Ok(table),
            Self::Arrays(mut workspace) => {
                Ok(Box::new(workspace.take_dense(chosen, usual)?.into_table()?))
            }
            Self::Fingerprints(_) => {
                fail!("this file holds fingerprints, but a table is needed here")
            }
            Self::Model(_) => fail!("this file holds a model, but a table is needed here"),
            Self::MatrixMarket(_) | Self::Phylip(_) | Self::Sap(_) => {
                fail!("this file holds a graph, but a table is needed here")
            }
        }
    }
}
