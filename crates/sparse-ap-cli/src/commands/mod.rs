//! One module per command: its options, and the calls that carry it out.

pub mod assign;
pub mod cluster;
pub mod compare;
pub mod convert;
pub mod info;
pub mod kcenter;
pub mod knn;
pub mod matlab;
pub mod sweep;
