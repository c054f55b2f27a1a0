//! What an input allows, before it is clustered.

use sparse_ap::quantile::quantile;
use sparse_ap::share::Ranks;
use sparse_ap::{Preference, Similarities};
use sparse_ap_driver::{
    Observer, Options, Outcome, PreferenceRange, Within, few_exemplars, fewest_clusters,
    preference_range_as,
};
use sparse_ap_points::{Links, MOST_EXACT_QUANTILE_POINTS, cluster_points, knn};

use crate::dataset::Dataset;
use crate::error::Result;
use crate::input::Input;

/// The quantiles of the similarities that a survey gives.
const LEVELS: [f64; 7] = [0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0];

/// Figures that help to choose the options.
#[derive(Clone, Debug)]
pub struct Survey {
    /// `None` for all pairs.
    pub structure: Option<Structure>,
    /// Some levels from 0 to 1, each with that quantile of the similarities if there are any.
    pub quantiles: Vec<(f64, Option<f64>)>,
    /// What the default rule gives.
    pub auto_preference: f64,
    /// `None` without edges, for paths, and with a threshold.
    pub preference_range: Option<PreferenceRange>,
    /// The fewest clusters that were found, and a proven lower bound.
    pub fewest_clusters: (usize, usize),
    /// An estimate of a run's peak, with the default and with the MATLAB preset.
    pub bytes: (usize, usize),
}

/// How a graph's edges are spread.
#[derive(Clone, Copy, Debug)]
pub struct Structure {
    /// The number of points without any edge.
    pub isolated_points: usize,
    /// Edges from each point.
    pub out_degrees: Degrees,
    /// Edges to each point.
    pub in_degrees: Degrees,
    /// Groups of points that edges link, in either direction.
    pub components: usize,
}

/// The least, the median and the largest number of edges.
pub type Degrees = [usize; 3];

/// The useful preferences, and the fewest clusters as found and as proved.
type Extremes = (Option<PreferenceRange>, (usize, usize));

impl Survey {
    /// With a `threshold`, the fewest clusters are those within it. Takes one to two times as long as clustering.
    pub fn new(input: &Input, threshold: Option<f64>, observer: &mut dyn Observer) -> Result<Self> {
        let (data, sites) = (&input.data, Options { sites: input.sites, ..Options::default() });
        let values = match data.candidate_pairs(&sites, &observer.cancel())? {
            Some(found) => found.values.into(),
            None => data.similarity_values(),
        };
        let (preference_range, fewest_clusters) = match threshold {
            Some(threshold) => {
                (None, fewest(&cover(input, input.least_similarity(threshold)?, observer)?))
            }
            None if input.sites > 0 => reach_of_sites(input, &values, observer)?,
            None => reach(data, None, observer)?,
        };
        let auto = data.preferences_under(&Ranks::default(), &sites, None, &Preference::Auto)?;
        Ok(Self {
            structure: data.graph().map(|graph| structure(graph, input)),
            quantiles: LEVELS.map(|q| (q, quantile(&values, q))).into(),
            auto_preference: auto[0],
            preference_range,
            fewest_clusters,
            bytes: peak_bytes(data),
        })
    }
}

impl Input {
    /// As in a [`Survey`], where `is_exact` says whether to try every pair of exemplars of a full
    /// matrix, whatever its size.
    pub fn preference_range(
        &self,
        is_exact: bool,
        observer: &mut dyn Observer,
    ) -> Result<Option<PreferenceRange>> {
        if self.sites > 0 {
            return Ok(Survey::new(self, None, observer)?.preference_range);
        }
        let Some(graph) = self.data.graph() else {
            return Ok(reach(&self.data, Some(is_exact), observer)?.0);
        };
        let is_exemplar = few_exemplars(graph, observer)?;
        Ok(preference_range_as(graph, &is_exemplar, Some(is_exact), &observer.cancel())?)
    }
}

fn structure(graph: &Similarities, input: &Input) -> Structure {
    let outgoing: Vec<_> = (0..graph.points()).map(|i| graph.row(i).0.len()).collect();
    let mut incoming = vec![0; graph.points()];
    graph.triples().for_each(|(_, k, _)| incoming[k as usize] += 1);
    let isolated_points =
        outgoing.iter().zip(&incoming).filter(|&degrees| degrees == (&0, &0)).count();
    // Edges start only at points, and where there are sites they end only at those.
    let (points, first_leader) = (graph.points() - input.sites, input.first_leader());
    let [out_degrees, in_degrees] =
        [&outgoing[..points], &incoming[first_leader..]].map(|degrees| {
            let mut degrees = degrees.to_vec();
            degrees.sort_unstable();
            [0, degrees.len() / 2, degrees.len() - 1].map(|place| degrees[place])
        });
    Structure { isolated_points, out_degrees, in_degrees, components: graph.components() }
}

fn reach(data: &Dataset, is_exact: Option<bool>, observer: &mut dyn Observer) -> Result<Extremes> {
    let (cancel, matrix) = (observer.cancel(), &mut None);
    let graph = match data {
        Dataset::Graph(graph) | Dataset::Neighbours(_, graph) => graph,
        Dataset::Paths(paths, _) => return Ok((None, (paths.roots().len(), paths.roots().len()))),
        Dataset::AllPairs(points) if points.count() <= MOST_EXACT_QUANTILE_POINTS => {
            matrix.insert(points.full_matrix("a survey", &cancel)?)
        }
        Dataset::AllPairs(points) => {
            // One cluster and each point's best edge are all that MATLAB's bound asks for.
            let nearest = knn(points, 1, Links::Directed, None, &cancel)?.similarities;
            let options = Options { clusters: Some(1), ..Options::with_preference(0.0) };
            let dpsim = cluster_points(points, &options, observer)?.clustering.scores().dpsim;
            return Ok((PreferenceRange::of_full_matrix(dpsim, nearest.values().to_vec()), (1, 1)));
        }
    };
    let floor = fewest_clusters(graph, observer)?;
    let range = preference_range_as(graph, &floor.is_exemplar, is_exact, &cancel)?;
    Ok((range, (floor.found, floor.proven)))
}

/// As [`reach`], where the points have these similarities to sites.
fn reach_of_sites(input: &Input, values: &[f64], observer: &mut dyn Observer) -> Result<Extremes> {
    let (lowest, best) = Ranks::default().range(values);
    let outcome = if input.data.graph().is_some() {
        cover(input, lowest.min(0.0), observer)?
    } else {
        let options = Options { clusters: Some(1), sites: input.sites, ..Options::default() };
        input.solve(&Ranks::default(), None, None, &options, observer)?
    };
    Ok((Some(PreferenceRange::of_sites(&outcome.clustering, best)), fewest(&outcome)))
}

/// The fewest exemplars to which every point has this `similarity`, with a proof.
fn cover(input: &Input, similarity: f64, observer: &mut dyn Observer) -> Result<Outcome> {
    let options = Options { certify: true, sites: input.sites, ..Options::default() };
    input.solve(&Ranks::default(), None, Some(&Within::new(similarity)), &options, observer)
}

/// The number of clusters as found and as proved.
fn fewest(Outcome { clustering, coverage, .. }: &Outcome) -> (usize, usize) {
    (clustering.count(), coverage.and_then(|coverage| coverage.least_clusters).unwrap_or(1))
}

/// Fitted to the peak memory of the command, as the benchmarks measure it.
fn peak_bytes(data: &Dataset) -> (usize, usize) {
    let (points, edges) = data.size();
    let fixed = 10_000_000 + 150 * points + data.points().map_or(0, |points| points.bytes());
    match data.graph() {
        None if matches!(data, Dataset::Paths(..)) => (
            fixed + 12 * edges + 200_000_000.min(44 * points * points) + 600 * points,
            fixed + 52 * points * points,
        ),
        Some(_) => (fixed + 26 * edges, fixed + 52 * edges),
        None => (fixed + 200_000_000.min(44 * edges) + 700 * points, fixed + 44 * edges),
    }
}
