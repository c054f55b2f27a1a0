//! `sparse_ap._native`: the calls behind the Python package, which checks and documents their arguments.

mod convert;
mod data;
mod file;
mod plots;
mod pool;
mod read;
mod words;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::data::{Clusters, Data, Tree};
    #[pymodule_export]
    use crate::file::{read_file, read_fingerprints};
    #[pymodule_export]
    use crate::plots::{Plot, page};
    #[pymodule_export]
    use crate::read::{
        best_clusters, has_indices_second, read_edges, read_matrix, read_neighbours, read_points,
        read_rows,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `sparse-ap` command.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| sparse_ap_cli::main(arguments))
    }
}
