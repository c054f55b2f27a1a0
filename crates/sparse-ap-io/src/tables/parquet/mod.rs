//! Parquet files, and folders of them, as tables.

mod column;
mod parts;
mod pieces;
pub(crate) mod stored;
pub(crate) mod table;
mod texts;
pub(crate) mod write;
