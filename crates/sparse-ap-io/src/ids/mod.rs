//! Numbers and ids as text, and the points that ids name.

pub(crate) mod directory;
pub(crate) mod interner;
pub(crate) mod labels;
pub(crate) mod lookup;
pub(crate) mod names;
pub(crate) mod numbering;
pub(crate) mod numbers;
pub(crate) mod positions;
pub(crate) mod shared;
pub(crate) mod vectors;
