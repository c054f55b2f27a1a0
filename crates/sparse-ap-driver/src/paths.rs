//! All pairs of a graph's points, as far apart as the shortest paths between them.

use sparse_ap::assign::Assignment;
use sparse_ap::{Paths, Similarities};

use crate::all_pairs::AllPairs;
use crate::cluster::{cluster_all_pairs, cluster_observed};
use crate::error::Error;
use crate::observer::Observer;
use crate::options::{Options, Preset};
use crate::outcome::Outcome;

/// With fewer points, the matrix of all pairs is the quickest way.
const FEWEST_WITHOUT_MATRIX: usize = 640;
/// The matrix of so many points takes 300 MB, and as many searches.
const MOST_MATRIX_POINTS: usize = 5000;

impl AllPairs for Paths {
    fn points(&self) -> usize {
        self.points()
    }

    fn roots(&self) -> &[u32] {
        self.roots()
    }

    fn is_costly(&self) -> bool {
        self.is_costly()
    }

    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error> {
        Ok(self.near(is_candidate, count)?)
    }

    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, Error> {
        Ok(self.medoids(assignment, preferences)?)
    }
}

/// The similarities of all pairs, if these options need them or that is the quickest way.
pub fn path_matrix_for(paths: &Paths, options: &Options) -> Result<Option<Similarities>, Error> {
    let (points, is_needed) = (paths.points(), options.preset == Preset::Matlab || options.certify);
    if is_needed && points > MOST_MATRIX_POINTS {
        return Err(Error::Unsupported(format!(
            "the MATLAB preset and a bound need the paths of all pairs in memory, \
             which is for at most {MOST_MATRIX_POINTS} points, and there are {points}"
        )));
    }
    Ok((is_needed || points < FEWEST_WITHOUT_MATRIX).then(|| paths.matrix()).transpose()?)
}

/// Clusters on the shortest paths. Every point ends with its nearest exemplar.
pub fn cluster_paths(
    paths: &Paths,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Outcome, Error> {
    options.check()?;
    let components = paths.roots().len();
    if let Some(wanted) = options.clusters.filter(|&wanted| wanted < components) {
        return Err(Error::TooManyComponents { wanted, components });
    }
    let matrix = path_matrix_for(paths, options)?;

    let preferences = match options.finds_preference() {
        true => vec![0.0; paths.points()],
        false => paths.preferences(options.preference())?,
    };
    match matrix {
        Some(matrix) if options.finds_preference() => cluster_observed(&matrix, options, observer),
        Some(matrix) => {
            let options = Options { preference: Some(preferences.into()), ..options.clone() };
            cluster_observed(&matrix, &options, observer)
        }
        None => cluster_all_pairs(paths, preferences, options, observer),
    }
}
