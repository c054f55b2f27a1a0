//! The lowest layer: files and streams as bytes, in and out.

pub(crate) mod chunks;
pub(crate) mod draft;
mod foreign;
pub mod frame;
pub(crate) mod output;
pub(crate) mod source;
