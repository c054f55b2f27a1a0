//! `sparse_ap._native`: the calls behind the Python package, which checks and documents their arguments.

mod clusters;
mod convert;
mod data;
mod options;
mod plots;
mod pool;
mod read;
mod table;
mod words;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::clusters::{Clusters, Tree};
    #[pymodule_export]
    use crate::data::Data;
    #[pymodule_export]
    use crate::plots::{Plot, page, write_file};
    #[pymodule_export]
    use crate::read::{
        best_offers, has_indices_second, read_entries, read_neighbours, read_points,
    };
    #[pymodule_export]
    use crate::table::{best_in_table, read_fingerprints, read_graph, read_table};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `sparse-ap` command.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| sparse_ap_cli::main(arguments))
    }
}
