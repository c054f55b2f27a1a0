//! A value for each point, such as a preference or a label.
//!
//! A file may leave it open whether its rows go by id or by position, and only the points can tell.
//! So `read` keeps each way in which the rows could be meant, and `matching` chooses between them.

pub(crate) mod kind;
pub(crate) mod matching;
mod read;
pub(crate) mod values;
