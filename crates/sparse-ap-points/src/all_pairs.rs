//! Clusters points on the similarities of all their pairs.

use std::borrow::Cow;
use std::sync::Mutex;

use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::{Cancel, Preference, Similarities, check_length};
use sparse_ap_driver::{
    AllPairs, Columns, Copies, Error as RunError, Observer, Options, Outcome, PairSource, Problem,
    RangeSearch, Subject, Table, Weights, solve,
};

use crate::copies::Distinct;
use crate::error::Error;
use crate::neighbours::{
    Flat, Index, MOST_TREE_DIMENSIONS, Recent, SearchGoal, Sift, ThresholdSearch, priced, search,
};
use crate::points::Points;

/// Fewer exemplars are quicker to scan than to look up in a tree.
const FEWEST_INDEXED: usize = 400;

/// All pairs of some points, for the driver to work on.
pub struct Pairs<'a> {
    points: Cow<'a, Points>,
    cancel: Cancel,
    recent: Mutex<Option<Recent>>,
}

impl<'a> Pairs<'a> {
    /// `cancel` stops their searches.
    pub fn new(points: &'a Points, cancel: Cancel) -> Self {
        Self { points: Cow::Borrowed(points), cancel, recent: Mutex::default() }
    }
}

impl AllPairs for Pairs<'_> {
    fn points(&self) -> usize {
        self.points.count()
    }

    fn neighbours(&self, count: usize, recall: f64) -> Result<Similarities, RunError> {
        let points = &*self.points;
        // Rows without structure would need most cells, and quadratic time.
        let goal = SearchGoal { recall, most_probes: count };
        let goal = (points.space().dimensions > MOST_TREE_DIMENSIONS).then_some(goal);
        let (lists, _) = search(points, count.min(points.count() - 1), goal, &self.cancel)?;
        Ok(lists.into_similarities(points)?)
    }

    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, RunError> {
        let (points, cancel) = (&*self.points, &self.cancel);
        check_length("candidate flags", points.count(), is_candidate.len())?;
        let members: Vec<_> =
            points.all().into_iter().filter(|&k| is_candidate[k as usize]).collect();
        // The lock is not held during a search, whose thread may take up other work meanwhile.
        let mut recent = self.recent.lock().ok().and_then(|mut recent| recent.take());
        let known = recent.as_mut().filter(|_| count == 1);
        let known = known.map(|recent| recent.nearest(points, &members, is_candidate, cancel));
        // A search among few is quick anyway, or takes as long as reading the rows.
        let is_slow = Sift::suits(points, members.len(), count);
        let lists = match known.transpose()?.flatten() {
            Some(lists) => lists,
            None => points.nearest(members, points, &points.all(), count, cancel)?,
        };
        if count > 1 {
            recent = is_slow.then(|| Recent::new(is_candidate, &lists));
        }
        self.recent.lock().iter_mut().for_each(|slot| **slot = recent.take());
        Ok(lists.into_similarities(points)?)
    }

    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, RunError> {
        self.weighted_medoids(assignment, preferences, &vec![1.0; self.points.count()])
    }

    fn weighted_medoids(
        &self,
        assignment: &Assignment,
        preferences: &[f64],
        weights: &[f64],
    ) -> Result<Vec<bool>, RunError> {
        check_length("weights", self.points.count(), weights.len())?;
        Ok(self.points.medoids(assignment, preferences, weights)?)
    }

    fn table(&self) -> Option<&dyn Table> {
        Some(self)
    }

    fn copies(&self) -> Option<Copies<'_>> {
        let Distinct { points, places } = self.points.distinct()?;
        let similarity = points.space().metric.similarity(0.0);
        let distinct = Box::new(Pairs {
            points: Cow::Owned(points),
            ..Pairs::new(&self.points, self.cancel.clone())
        });
        Some(Copies { distinct, places, similarity, weights: None })
    }
}

impl Table for Pairs<'_> {
    fn peaks(&self) -> Vec<f64> {
        vec![self.own_similarity(); self.points.count()]
    }

    fn has_index(&self, candidates: usize) -> bool {
        candidates >= FEWEST_INDEXED && Index::has_tree(&self.points, candidates)
            || Sift::suits(&self.points, candidates, 1)
    }

    fn work(&self) -> f64 {
        self.points.work()
    }

    fn relaxed(&self, exemplars: &[u32], weights: Option<&[f64]>, seed: u64) -> Option<Vec<u32>> {
        let weights = weights.map_or_else(|| vec![1.0; self.points.count()].into(), Cow::Borrowed);
        self.points.relaxed(exemplars, &weights, seed, &self.cancel)
    }

    fn columns<'a>(&'a self, candidates: &'a [u32]) -> Result<Columns<'a>, RunError> {
        let index = Flat::new(&self.points, candidates.into())?;
        Ok(Box::new(move |rows, similarities| {
            index.fill(rows, similarities);
            Ok(self.cancel.check()?)
        }))
    }
}

impl PairSource for Pairs<'_> {
    fn own_similarity(&self) -> f64 {
        self.points.space().metric.similarity(0.0)
    }

    fn preferences(
        &self,
        rule: &Preference,
        weights: Option<&Weights>,
    ) -> Result<Vec<f64>, RunError> {
        let (weights, q) = match (weights, rule) {
            (Some(weights), Preference::Auto) => (weights, 0.5),
            (Some(weights), &Preference::Quantile(q)) => (weights, q),
            _ => return Ok(self.points.preferences(rule)?),
        };
        Ok(vec![self.points.weighted_quantile(weights, q)?; self.points.count()])
    }

    fn matrix(&self, what: &'static str) -> Result<Similarities, RunError> {
        Ok(self.points.full_matrix(what, &self.cancel)?)
    }

    fn similarities(&self, exemplars: &[u32]) -> Result<Vec<f64>, RunError> {
        check_length("assigned points", self.points.count(), exemplars.len())?;
        let similarity = |(i, &k): (usize, &u32)| match (k as usize) < exemplars.len() {
            true => self.points.similarity(i as u32, k),
            false => f64::NEG_INFINITY,
        };
        Ok(exemplars.par_iter().with_min_len(1 << 10).enumerate().map(similarity).collect())
    }

    fn priced(
        &self,
        exemplars: &[(u32, f64)],
        count: usize,
        least: f64,
    ) -> Result<Similarities, RunError> {
        Ok(priced(&self.points, exemplars, count, least, &self.cancel)?)
    }

    fn within(
        &self,
        least: f64,
        is_exact: Option<bool>,
    ) -> Result<Box<dyn RangeSearch + '_>, RunError> {
        Ok(Box::new(ThresholdSearch::new(&self.points, least, is_exact, &self.cancel)?))
    }

    fn count_within(&self, members: &[u32], least: f64) -> Result<Option<usize>, RunError> {
        match ThresholdSearch::new(&self.points, least, Some(true), &self.cancel)?.count(members) {
            Err(Error::TooManyWithin { .. }) => Ok(None),
            counted => Ok(Some(counted?)),
        }
    }
}

/// Clusters on all pairs. Every point ends with its truly nearest exemplar.
pub fn cluster_points(
    points: &Points,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Outcome, Error> {
    let pairs = Pairs::new(points, observer.cancel());
    Ok(solve(&Problem::new(Subject::AllPairs(&pairs), None, None, options)?, options, observer)?)
}
