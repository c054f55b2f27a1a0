//! Parquet files, and folders of them, as tables.

mod column;
pub(crate) mod parts;
pub(crate) mod table;
