//! The edges to kept exemplars. Those lead whatever it costs, so a point needs only its best one.

use sparse_ap::noise::sampled;
use sparse_ap::{NO_EXEMPLAR, Similarities};

use crate::error::Error;
use crate::flags::marked;
use crate::problem::Problem;
use crate::roles::Role;
use crate::subject::{PairSource, RangeSearch};

/// The clients that stand for all.
const PROBES: usize = 256;
/// With more kept points within its threshold, a client's best is quicker to find than all of them.
const MOST_LISTED: usize = 16;

pub(super) struct Kept<'a> {
    pub pairs: &'a dyn PairSource,
    pub search: &'a dyn RangeSearch,
    pub points: &'a [u32],
    pub least: f64,
}

impl Kept<'_> {
    /// Edges from the `clients`, among which is the best of each.
    pub fn edges(&self, clients: &[u32]) -> Result<Similarities, Error> {
        let probes = sampled(0, clients, PROBES);
        let probed = self.search.edges(&probes, self.points)?;
        if probed.edges() <= MOST_LISTED * probes.len() {
            return self.search.edges(clients, self.points);
        }
        let count = self.pairs.points();
        let is_clumped = marked(count, probed.triples().map(|edge| edge.1));
        let nearest = self.pairs.nearest(&is_clumped, 1)?;
        let best = Similarities::of_parts(count, clients.len(), clients, |&i| {
            nearest.edges_of(i).filter(|edge| edge.2 >= self.least)
        })?;
        let others: Vec<_> =
            self.points.iter().copied().filter(|&k| !is_clumped[k as usize]).collect();
        joined(best, &self.search.edges(clients, &others)?)
    }

    /// As [`edges`](Self::edges), with no search for a client whose earlier exemplar is kept and still
    /// within the threshold, unless a sample shows that those are not the best ones.
    pub fn edges_after(
        &self,
        problem: &Problem<'_>,
        clients: &[u32],
    ) -> Result<Similarities, Error> {
        let earlier = earlier_edges(self.pairs, problem, self.least)?;
        let (old, new): (Vec<_>, Vec<_>) = clients.iter().partition(|&&i| has_edges(&earlier, i));
        let is_better = |(i, _, s): (u32, u32, f64)| earlier.edges_of(i).any(|own| s > own.2);
        match self.search.edges(&sampled(0, &old, PROBES), self.points)?.triples().any(is_better) {
            true => self.edges(clients),
            false => joined(earlier, &self.edges(&new)?),
        }
    }
}

/// Each point's edge to its earlier exemplar, if that is kept and within the threshold.
fn earlier_edges(
    pairs: &dyn PairSource,
    problem: &Problem<'_>,
    least: f64,
) -> Result<Similarities, Error> {
    let points = pairs.points();
    let kept = |(i, &k): (u32, &u32)| {
        let is_sound = (k as usize) < points && problem.restrictions().allows(i, k);
        if is_sound && problem.role(k) == Role::Kept { k } else { NO_EXEMPLAR }
    };
    let earlier: Vec<_> = (0..).zip(&problem.earlier).map(kept).collect();
    let similarities = pairs.similarities(&earlier)?;
    Ok(Similarities::generated(points, points, |i| {
        let edge = (i, earlier[i as usize], similarities[i as usize]);
        (edge.2 >= least).then_some(edge).into_iter()
    })?)
}

pub(super) fn has_edges(graph: &Similarities, point: u32) -> bool {
    !graph.row(point as usize).0.is_empty()
}

pub(super) fn joined(graph: Similarities, more: &Similarities) -> Result<Similarities, Error> {
    Ok(if more.edges() == 0 { graph } else { graph.union(more)? })
}
