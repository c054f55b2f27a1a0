//! Delimited text.

pub(crate) mod fields;
pub(crate) mod parsed;
pub(crate) mod parser;
pub(crate) mod quick;
pub(crate) mod sniff;
pub(crate) mod table;
