//! The problem on all pairs of points, solved on a few edges per point that follow the exemplars.

mod candidates;
mod copies;
mod drawn;
mod level;
mod prices;
mod probes;
mod rounds;
mod tuning;

use rayon::prelude::*;
use sparse_ap::Similarities;
use sparse_ap::assign::Assignment;
use sparse_ap::noise::uniform;

use crate::error::Error;
use crate::flags::marked;

pub use tuning::PairsTuning;

/// The points whose rows of a table are asked for together.
const ROWS: usize = 96;

/// Similarities between all pairs of points, of which only some are ever asked for.
pub trait AllPairs: Sync {
    /// The number of points.
    fn points(&self) -> usize;

    /// Where some pairs have no similarity: points that between them can lead all the others.
    fn roots(&self) -> &[u32] {
        &[]
    }

    /// The roots where only the `sites` can lead others, and earlier ones are preferred. A point that
    /// reaches no site is a root too.
    fn roots_among(&self, sites: &[u32]) -> Vec<u32> {
        sites.first().map_or_else(|| (0..self.points() as u32).collect(), |&first| vec![first])
    }

    /// Whether a point may be an exemplar.
    fn is_candidate(&self, _point: u32) -> bool {
        true
    }

    /// Whether a point must be an exemplar.
    fn is_kept(&self, _point: u32) -> bool {
        false
    }

    /// Marks the points whose similarities only say where they lie, and are too small to count. Empty if
    /// there are none.
    fn faint(&self) -> &[bool] {
        &[]
    }

    /// Each point's edges to its `count` most similar candidates, other than itself. All but the
    /// most similar may be stood in for by other near ones.
    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error>;

    /// Where the pairs are the paths of a graph: the number of edges that lead to a point.
    fn links(&self, _point: u32) -> usize {
        0
    }

    /// As [`nearest`](Self::nearest), where an edge that is not above its point's floor may be left out.
    fn above(
        &self,
        is_candidate: &[bool],
        count: usize,
        _floors: &[f64],
    ) -> Result<Similarities, Error> {
        self.nearest(is_candidate, count)
    }

    /// Each point's edges to `count` similar others, of which about the share `recall` are its nearest.
    fn neighbours(&self, count: usize, _recall: f64) -> Result<Similarities, Error> {
        self.nearest(&vec![true; self.points()], count)
    }

    /// Marks one member of each cluster that would lead it at least as well as its exemplar does.
    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, Error>;

    /// The medoids where points have weights. Points of weight 0 are not chosen. By default the exemplars
    /// stay, and only the search moves them.
    fn weighted_medoids(
        &self,
        assignment: &Assignment,
        _preferences: &[f64],
        _weights: &[f64],
    ) -> Result<Vec<bool>, Error> {
        Ok(assignment.is_exemplar())
    }

    /// The table of the pairs, if any block of similarities is quickly had.
    fn table(&self) -> Option<&dyn Table> {
        None
    }

    /// The equal points, if there are many.
    fn copies(&self) -> Option<Copies<'_>> {
        None
    }
}

/// Blocks of the matrix of all pairs.
pub trait Table: Sync {
    /// For each point, a similarity that none of its own exceeds.
    fn peaks(&self) -> Vec<f64>;

    /// Whether [`AllPairs::nearest`] among so many candidates is quicker than a look at them all.
    fn has_index(&self, _candidates: usize) -> bool {
        false
    }

    /// The time that a similarity takes, where one of two short rows takes 1.
    fn work(&self) -> f64 {
        1.0
    }

    /// As many exemplars as these, which ascend, from a method that knows more than similarities.
    /// They need not be better.
    fn relaxed(
        &self,
        _exemplars: &[u32],
        _weights: Option<&[f64]>,
        _seed: u64,
    ) -> Option<Vec<u32>> {
        None
    }

    /// Gets ready for the similarities to some candidates, of which there is at least one.
    fn columns<'a>(&'a self, candidates: &'a [u32]) -> Result<Columns<'a>, Error>;
}

/// Writes a row of similarities for each of a few points. They may be rounded, a missing one is
/// `-inf`, and that of a point to itself means nothing.
pub type Columns<'a> = Box<dyn Fn(&[u32], &mut [f64]) -> Result<(), Error> + Sync + 'a>;

/// Points of which many are equal.
pub struct Copies<'a> {
    /// The points that differ.
    pub distinct: Box<dyn AllPairs + Send + 'a>,
    /// For each point, the one among those that it equals.
    pub places: Vec<u32>,
    /// The similarity of two equal points.
    pub similarity: f64,
    /// What each point's similarities are multiplied by, unlike those of `distinct`.
    pub weights: Option<&'a [f64]>,
}

impl AllPairs for Similarities {
    fn points(&self) -> usize {
        self.points()
    }

    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error> {
        Ok(self.nearest(is_candidate, count)?)
    }

    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, Error> {
        Ok(assignment.medoids(preferences, <[u32]>::to_vec, |i, k| {
            self.get(i, k).unwrap_or(f64::NEG_INFINITY)
        })?)
    }

    fn table(&self) -> Option<&dyn Table> {
        Some(self)
    }
}

impl Table for Similarities {
    fn peaks(&self) -> Vec<f64> {
        self.peaks()
    }

    fn columns<'a>(&'a self, candidates: &'a [u32]) -> Result<Columns<'a>, Error> {
        Ok(Box::new(move |rows, similarities| {
            for (&i, row) in rows.iter().zip(similarities.chunks_mut(candidates.len())) {
                let (pairs, values) = (row.iter_mut().zip(candidates), self.row(i as usize).1);
                if values.len() + 1 == self.points() {
                    pairs.for_each(|(s, &k)| {
                        *s = *values.get((k - u32::from(k > i)) as usize).unwrap_or(&0.0)
                    });
                } else {
                    pairs.for_each(|(s, &k)| *s = self.get(i, k).unwrap_or(f64::NEG_INFINITY));
                }
            }
            Ok(())
        }))
    }
}

/// Marks the `count` points with the highest scores.
fn best(points: usize, count: usize, score: impl Fn(usize) -> f64 + Sync) -> Vec<bool> {
    let mut scores: Vec<_> =
        (0..points).into_par_iter().with_min_len(1 << 12).map(|i| (score(i), i)).collect();
    if count < points {
        scores.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
    }
    marked(points, scores.iter().take(count).map(|&(_, i)| i as u32))
}

/// Gumbel noise. The highest logarithms of weights, each plus this, are a sample with those weights.
fn lot(seed: u64, point: u32) -> f64 {
    -(-uniform(seed, point.into()).ln()).ln()
}

/// The size of each exemplar's cluster, and 0 for the other points.
fn sizes(assignment: &Assignment) -> Vec<u32> {
    let mut sizes = vec![0; assignment.exemplars.len()];
    assignment.exemplars.iter().for_each(|&k| sizes[k as usize] += 1);
    sizes
}

/// How far each member is from its peak, or without `peaks` from the best similarity of any member.
/// An exemplar's is 0.
fn shortfalls(assignment: &Assignment, peaks: Option<&[f64]>) -> Vec<f64> {
    let Assignment { exemplars, similarities } = assignment;
    let is_member = |&i: &usize| exemplars[i] as usize != i;
    let top =
        (0..exemplars.len()).filter(is_member).map(|i| similarities[i]).fold(f64::MIN, f64::max);
    // The limit keeps sums finite where a marker such as -1e308 is the best there is.
    let shortfall =
        |i: usize| (peaks.map_or(top, |peaks| peaks[i]) - similarities[i]).clamp(0.0, 1e290);
    (0..exemplars.len()).map(|i| if is_member(&i) { shortfall(i) } else { 0.0 }).collect()
}
