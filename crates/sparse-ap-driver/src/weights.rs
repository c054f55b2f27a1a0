//! Points that count several times.
//!
//! A weight scales a point's row, so the solver sees an ordinary problem. No point may join one of
//! weight 0, which therefore changes nothing for the others if it has all pairs.

use sparse_ap::assign::Assignment;
use sparse_ap::share::Share;
use sparse_ap::{Clustering, InputOrder, Similarities, check_length};

use crate::all_pairs::{AllPairs, Columns, Copies, Table};
use crate::cluster::cluster_all_pairs;
use crate::driver::Driver;
use crate::error::Error;
use crate::observer::Observer;
use crate::options::{Options, Preset, Settings};
use crate::outcome::Outcome;
use crate::sweep::Subject;

/// Keeps products of two weights finite.
const LARGEST: f64 = 1e100;

/// For each point, what its similarity to its exemplar is multiplied by. Its preference is not.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights(pub(crate) Vec<f64>);

impl Weights {
    /// Fails unless all are numbers from 0 to 1e100, and one is above 0.
    pub fn new(values: Vec<f64>) -> Result<Self, Error> {
        Self::all_new(values, &Share::default())
    }

    /// The same for the points of a process's `share` of a graph.
    #[doc(hidden)]
    pub fn all_new(values: Vec<f64>, share: &Share) -> Result<Self, Error> {
        let has_weight = share.all_any(values.iter().any(|&value| value != 0.0));
        match values.iter().position(|value| !(0.0..=LARGEST).contains(value)) {
            Some(point) => Err(Error::BadWeight { point: point as u32, value: values[point] }),
            None if !has_weight => Err(Error::NoWeight),
            None => Ok(Self(values)),
        }
    }

    /// One for each point.
    pub fn values(&self) -> &[f64] {
        &self.0
    }

    fn can_lead(&self, is_candidate: &[bool]) -> Vec<bool> {
        is_candidate.iter().zip(&self.0).map(|(&is, &weight)| is && weight > 0.0).collect()
    }

    /// Calls `work` with the weighted similarities of `subject`.
    pub fn apply<T>(
        &self,
        subject: Subject<'_>,
        work: impl FnOnce(Subject<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match subject {
            Subject::Graph(graph) => {
                work(Subject::Graph(&graph.weighted(&self.0, |k| self.0[k as usize] > 0.0)?))
            }
            Subject::AllPairs(pairs) => {
                check_length("weights", pairs.points(), self.0.len())?;
                work(Subject::AllPairs(&Weighted::new(pairs, self)?))
            }
        }
    }

    /// A result for the weighted similarities, with the `subject`'s own and with weighted scores.
    /// Points of weight 0, to which all exemplars were alike, get their most similar one.
    pub fn restore(
        &self,
        subject: Subject<'_>,
        outcome: &Outcome,
        preset: Preset,
    ) -> Result<Clustering, Error> {
        let Outcome { clustering, preferences, .. } = outcome;
        let is_leader = self.can_lead(&clustering.is_exemplar());
        let order = if preset == Preset::Matlab { InputOrder::Keep } else { InputOrder::Forget };
        let assign =
            |graph: &Similarities| Assignment::nearest(graph, preferences, &is_leader, order);
        let mut assignment = match subject {
            Subject::Graph(graph) => assign(graph),
            Subject::AllPairs(pairs) => assign(&pairs.nearest(&is_leader, 1)?),
        };
        for &k in clustering.exemplars() {
            assignment.exemplars[k as usize] = k;
            assignment.similarities[k as usize] = preferences[k as usize];
        }
        Ok(assignment.all_into_clustering(clustering.share())?.weighted(&self.0)?)
    }
}

/// Clusters weighted points. `preferences` holds the preference of `options`, worked out for each point.
pub fn cluster_weighted(
    subject: Subject<'_>,
    weights: &Weights,
    preferences: Vec<f64>,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Outcome, Error> {
    let outcome = weights.apply(subject, |weighted| match weighted {
        Subject::AllPairs(pairs) => cluster_all_pairs(pairs, preferences, options, observer),
        Subject::Graph(graph) => {
            check_length("preferences", graph.points(), preferences.len())?;
            let mut driver = Driver::new(Settings::new(options)?, observer);
            rayon::scope(|_| driver.cluster_graph(graph, preferences, options.preference.is_some()))
        }
    })?;
    Ok(Outcome { clustering: weights.restore(subject, &outcome, options.preset)?, ..outcome })
}

pub(crate) struct Weighted<'a> {
    pairs: &'a dyn AllPairs,
    weights: &'a Weights,
    roots: Vec<u32>,
}

impl<'a> Weighted<'a> {
    /// A root of weight 0 hands over to the nearest point that can lead, if it has one.
    pub fn new(pairs: &'a dyn AllPairs, weights: &'a Weights) -> Result<Self, Error> {
        let can_lead = weights.can_lead(&vec![true; pairs.points()]);
        let mut roots = pairs.roots().to_vec();
        if roots.iter().any(|&root| !can_lead[root as usize]) {
            let heirs = pairs.nearest(&can_lead, 1)?;
            for root in roots.iter_mut().filter(|root| !can_lead[**root as usize]) {
                *root = heirs.row(*root as usize).0.first().copied().unwrap_or(*root);
            }
        } else if roots.is_empty() && can_lead.contains(&false) {
            roots.extend(can_lead.iter().position(|&can| can).map(|point| point as u32));
        }
        Ok(Self { pairs, weights, roots })
    }
}

impl AllPairs for Weighted<'_> {
    fn points(&self) -> usize {
        self.pairs.points()
    }

    fn roots(&self) -> &[u32] {
        &self.roots
    }

    fn is_costly(&self) -> bool {
        self.pairs.is_costly()
    }

    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error> {
        let graph = self.pairs.nearest(&self.weights.can_lead(is_candidate), count)?;
        Ok(graph.weighted(self.weights.values(), |_| true)?)
    }

    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, Error> {
        self.pairs.weighted_medoids(assignment, preferences, self.weights.values())
    }

    fn table(&self) -> Option<&dyn Table> {
        self.pairs.table().map(|_| self as _)
    }

    fn copies(&self) -> Option<Copies<'_>> {
        self.pairs.copies().map(|copies| Copies { weights: Some(self.weights.values()), ..copies })
    }
}

impl Table for Weighted<'_> {
    fn peaks(&self) -> Vec<f64> {
        let peaks = self.pairs.table().map(Table::peaks).unwrap_or_default();
        peaks
            .into_iter()
            .zip(self.weights.values())
            .map(|(peak, weight)| (weight * peak).max(f64::MIN))
            .collect()
    }

    fn has_index(&self, candidates: usize) -> bool {
        self.pairs.table().is_some_and(|table| table.has_index(candidates))
    }

    fn relaxed(
        &self,
        exemplars: &[u32],
        _: Option<&[f64]>,
        effort: usize,
        seed: u64,
    ) -> Option<Vec<u32>> {
        self.pairs.table()?.relaxed(exemplars, Some(self.weights.values()), effort, seed)
    }

    fn columns<'a>(&'a self, candidates: &'a [u32]) -> Result<Columns<'a>, Error> {
        let table = self
            .pairs
            .table()
            .ok_or_else(|| Error::Unsupported("these pairs have no table".into()))?;
        let (fill, weight) = (table.columns(candidates)?, |i: u32| self.weights.0[i as usize]);
        let barred: Vec<_> =
            (0..candidates.len()).filter(|&place| weight(candidates[place]) == 0.0).collect();
        Ok(Box::new(move |rows, similarities| {
            fill(rows, similarities)?;
            for (weight, row) in
                rows.iter().map(|&i| weight(i)).zip(similarities.chunks_mut(candidates.len()))
            {
                row.iter_mut().for_each(|s| *s *= weight);
                barred.iter().for_each(|&place| row[place] = f64::NEG_INFINITY);
            }
            Ok(())
        }))
    }
}
