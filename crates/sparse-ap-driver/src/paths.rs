//! The shortest paths of a graph, as similarities of all pairs.

use sparse_ap::assign::Assignment;
use sparse_ap::{Clustering, Paths, Preference, Similarities};

use crate::all_pairs::AllPairs;
use crate::error::Error;
use crate::subject::PairSource;
use crate::weights::Weights;

/// The matrix of the paths of so many points takes 300 MB, and as many searches.
const MOST_MATRIX_POINTS: usize = 5000;

impl AllPairs for Paths {
    fn points(&self) -> usize {
        self.points()
    }

    fn roots(&self) -> &[u32] {
        self.roots()
    }

    fn roots_among(&self, sites: &[u32]) -> Vec<u32> {
        self.roots_among(sites)
    }

    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error> {
        Ok(self.near(is_candidate, count)?)
    }

    fn links(&self, point: u32) -> usize {
        self.links(point)
    }

    fn above(
        &self,
        is_candidate: &[bool],
        count: usize,
        floors: &[f64],
    ) -> Result<Similarities, Error> {
        Ok(self.above(is_candidate, count, floors)?)
    }

    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, Error> {
        Ok(self.medoids(assignment, preferences, None)?)
    }

    fn weighted_medoids(
        &self,
        assignment: &Assignment,
        preferences: &[f64],
        weights: &[f64],
    ) -> Result<Vec<bool>, Error> {
        Ok(self.medoids(assignment, preferences, Some(weights))?)
    }
}

impl PairSource for Paths {
    fn preferences(&self, rule: &Preference, _: Option<&Weights>) -> Result<Vec<f64>, Error> {
        Ok(self.preferences(rule)?)
    }

    fn matrix(&self, what: &'static str) -> Result<Similarities, Error> {
        if self.points() > MOST_MATRIX_POINTS {
            return Err(Error::Unsupported(format!(
                "{what} needs the paths of all pairs in memory, which is for at most \
                 {MOST_MATRIX_POINTS} points, and there are {}",
                self.points()
            )));
        }
        Ok(self.matrix()?)
    }

    fn similarities(&self, exemplars: &[u32]) -> Result<Vec<f64>, Error> {
        Ok(self.similarities(exemplars)?)
    }

    fn own_similarity(&self) -> f64 {
        self.length().similarity(0.0)
    }

    fn is_directed(&self) -> bool {
        self.is_directed()
    }

    fn recomputed(&self, clustering: &Clustering) -> Result<Vec<f64>, Error> {
        Ok(self.retraced(clustering)?)
    }

    fn priced(
        &self,
        exemplars: &[(u32, f64)],
        count: usize,
        _: f64,
    ) -> Result<Similarities, Error> {
        Ok(self.priced(exemplars, count)?)
    }
}
