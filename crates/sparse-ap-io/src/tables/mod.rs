//! Text, Parquet, arrays and data frames as one kind of thing: rows, from which ids and numbers are taken.

pub(crate) mod array;
pub(crate) mod cells;
pub(crate) mod content;
pub(crate) mod coordinates;
pub(crate) mod data_frame;
pub(crate) mod filter;
pub(crate) mod keys;
pub(crate) mod levels;
pub(crate) mod merged;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub(crate) mod plan;
pub(crate) mod reader;
pub(crate) mod schema;
pub(crate) mod sheet;
pub(crate) mod text;
mod text_column;
pub(crate) mod words;
