//! What differs between one process and several, which is all that MPI has to supply.
//!
//! A call whose name starts with `all_` is collective: every process must make it, in the same order.

use sparse_ap::share::Share;
use sparse_ap::{InputOrder, Similarities};
use sparse_ap_io::Entries;

use crate::error::{Error, ErrorKind, Result};

/// The steps of building a graph in which edges may have to move between processes.
pub trait Assembler {
    /// This process's rows, from the entries that it has read.
    fn all_build(&self, entries: Entries, points: usize, order: InputOrder)
    -> Result<Similarities>;

    /// Whether the reverse of some edge is an edge too, or is among the `(i, k)` that were listed as `missing`.
    fn all_find_mutual_pair(&self, graph: &Similarities, missing: &[(u32, u32)]) -> bool;

    /// The graph in which every edge also runs the other way.
    fn all_mirror(&self, graph: Similarities) -> Result<Similarities>;
}

pub(crate) struct OneProcess;

impl Assembler for OneProcess {
    fn all_build(
        &self,
        entries: Entries,
        points: usize,
        order: InputOrder,
    ) -> Result<Similarities> {
        Ok(match entries {
            Entries::Listed(edges) => Similarities::from_edges(points, edges, order)?,
            Entries::Rows(offsets, columns, values) => {
                Similarities::from_rows(offsets, columns, values, order)?
            }
            Entries::Full(values) => Similarities::from_dense(points, values)?,
            Entries::Stored(graph) => graph,
        })
    }

    fn all_find_mutual_pair(&self, graph: &Similarities, missing: &[(u32, u32)]) -> bool {
        graph.has_mutual_pair() || missing.iter().any(|&(i, k)| graph.get(k, i).is_some())
    }

    fn all_mirror(&self, graph: Similarities) -> Result<Similarities> {
        Ok(graph.mirrored()?)
    }
}

/// Makes all processes fail if one does. Only the first that failed keeps its error.
pub fn all_agree<T>(share: &Share, result: Result<T, impl Into<Error>>) -> Result<T> {
    let failures = share.all_gather(&[u8::from(result.is_err())]);
    match failures.iter().position(|&has_failed| has_failed != 0) {
        Some(first) if first != share.rank().0 => {
            Err(Error::new(ErrorKind::Elsewhere, "another process failed"))
        }
        _ => result.map_err(Into::into),
    }
}
