//! The edges that were found at a looser threshold, which spare a tighter one most of its search.

use sparse_ap::Similarities;

use crate::error::Error;
use crate::flags::marked;

/// All edges of some clients to the candidates.
pub(crate) struct Known {
    graph: Similarities,
    has_row: Vec<bool>,
    pub(super) recall: Option<f64>,
}

impl Known {
    pub(super) fn new(graph: &Similarities, clients: &[u32], recall: Option<f64>) -> Self {
        let has_row = marked(graph.points(), clients.iter().copied());
        Self { graph: graph.clone(), has_row, recall }
    }

    /// The edges of at least `least` from the `clients` to the `candidates`. Those of the clients without
    /// a row come from a `search`.
    pub(super) fn edges(
        &self,
        [clients, candidates]: [&[u32]; 2],
        least: f64,
        search: impl Fn(&[u32], &[u32]) -> Result<Similarities, Error>,
    ) -> Result<Similarities, Error> {
        let points = self.graph.points();
        let (known, others): (Vec<_>, Vec<_>) =
            clients.iter().partition(|&&i| self.has_row[i as usize]);
        let is_candidate = marked(points, candidates.iter().copied());
        let edges = Similarities::of_parts(points, self.graph.edges(), &known, |&i| {
            self.graph.edges_of(i).filter(|&(_, k, s)| s >= least && is_candidate[k as usize])
        })?;
        Ok(edges.union(&search(&others, candidates)?)?)
    }
}
