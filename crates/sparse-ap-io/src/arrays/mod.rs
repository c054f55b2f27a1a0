//! Named arrays, as NumPy and MATLAB store them.

pub(crate) mod array;
pub(crate) mod mat;
pub(crate) mod number;
pub(crate) mod numpy;
pub(crate) mod workspace;
