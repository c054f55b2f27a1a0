//! What an input allows, before it is clustered.

use sparse_ap::quantile::quantile;
use sparse_ap::share::Ranks;
use sparse_ap::{NEVER, Preference, Similarities};
use sparse_ap_driver::{Observer, Options, PreferenceRange, Within};
use sparse_ap_points::{Links, MOST_EXACT_QUANTILE_POINTS, cluster_points, knn};

use crate::dataset::Dataset;
use crate::error::Result;
use crate::input::Input;
use crate::representatives::Representatives;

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

impl Survey {
    /// Takes one to two times as long as clustering.
    pub fn new(input: &Input, observer: &mut dyn Observer) -> Result<Self> {
        Self::within(input, None, observer)
    }

    /// A survey in which the fewest clusters are those within a `threshold`, if there is one.
    pub fn within(
        input: &Input,
        threshold: Option<f64>,
        observer: &mut dyn Observer,
    ) -> Result<Self> {
        let (data, sites) = (&input.data, Options { sites: input.sites, ..Options::default() });
        let values = match data.candidate_pairs(&sites, &observer.cancel())? {
            Some(found) => found.values.into(),
            None => data.similarity_values(),
        };
        let (preference_range, fewest_clusters) = match threshold {
            Some(threshold) => (
                None,
                fewest_within(input, &Representatives { threshold, is_distinct: false }, observer)?,
            ),
            None if input.sites > 0 => reach_of_sites(input, &values, observer)?,
            None => reach(data, None, observer)?,
        };
        Ok(Self {
            structure: data.graph().map(|graph| structure(graph, input.sites)),
            quantiles: [0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0]
                .map(|q| (q, quantile(&values, q)))
                .into(),
            auto_preference: data.preferences_under(
                &Ranks::default(),
                &sites,
                None,
                &Preference::Auto,
            )?[0],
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
            return Ok(Survey::new(self, observer)?.preference_range);
        }
        let Some(graph) = self.data.graph() else {
            return Ok(reach(&self.data, Some(is_exact), observer)?.0);
        };
        let is_exemplar = sparse_ap_driver::few_exemplars(graph, observer)?;
        Ok(sparse_ap_driver::preference_range_as(
            graph,
            &is_exemplar,
            Some(is_exact),
            &observer.cancel(),
        )?)
    }
}

fn structure(graph: &Similarities, sites: usize) -> Structure {
    let outgoing: Vec<_> = (0..graph.points()).map(|i| graph.row(i).0.len()).collect();
    let mut incoming = vec![0; graph.points()];
    graph.triples().for_each(|(_, k, _)| incoming[k as usize] += 1);
    let isolated_points =
        outgoing.iter().zip(&incoming).filter(|&degrees| degrees == (&0, &0)).count();
    // Edges start only at points, and where there are sites they end only at those.
    let points = graph.points() - sites;
    let first_leader = if sites > 0 { points } else { 0 };
    let [out_degrees, in_degrees] =
        [&outgoing[..points], &incoming[first_leader..]].map(|degrees| {
            let mut degrees = degrees.to_vec();
            degrees.sort_unstable();
            [0, degrees.len() / 2, degrees.len() - 1].map(|place| degrees[place])
        });
    Structure { isolated_points, out_degrees, in_degrees, components: graph.components() }
}

/// The useful preferences, and the fewest clusters as found and as proved.
fn reach(
    data: &Dataset,
    is_exact: Option<bool>,
    observer: &mut dyn Observer,
) -> Result<(Option<PreferenceRange>, (usize, usize))> {
    let (cancel, matrix) = (observer.cancel(), &mut None);
    let graph = match data {
        Dataset::Graph(graph) | Dataset::Neighbours(_, graph) => graph,
        Dataset::Paths(paths, _) => return Ok((None, (paths.roots().len(), paths.roots().len()))),
        Dataset::AllPairs(points) if points.count() <= MOST_EXACT_QUANTILE_POINTS => {
            matrix.insert(points.full_matrix("a survey", &cancel)?)
        }
        Dataset::AllPairs(points) => {
            // One cluster and each point's best edge are all that MATLAB's bound asks for.
            let peaks = knn(points, 1, Links::Directed, None, &cancel)?
                .similarities
                .matrix()
                .data()
                .to_vec();
            let one = cluster_points(
                points,
                &Options { clusters: Some(1), ..Options::with_preference(0.0) },
                observer,
            )?;
            return Ok((
                PreferenceRange::of_full_matrix(one.clustering.scores().dpsim, peaks),
                (1, 1),
            ));
        }
    };
    let floor = sparse_ap_driver::fewest_clusters(graph, observer)?;
    Ok((
        sparse_ap_driver::preference_range_as(graph, &floor.is_exemplar, is_exact, &cancel)?,
        (floor.found, floor.proven),
    ))
}

/// As [`reach`], where the points have these similarities to sites.
fn reach_of_sites(
    input: &Input,
    values: &[f64],
    observer: &mut dyn Observer,
) -> Result<(Option<PreferenceRange>, (usize, usize))> {
    let (alone, sites) = (&Ranks::default(), Options { sites: input.sites, ..Options::default() });
    let (lowest, best) = alone.range(values);
    let outcome = match &input.data {
        Dataset::AllPairs(_) => {
            input.solve(alone, None, None, &Options { clusters: Some(1), ..sites }, observer)?
        }
        Dataset::Paths(..) => input.solve(
            alone,
            None,
            None,
            &Options { preference: Some(NEVER.into()), ..sites },
            observer,
        )?,
        Dataset::Graph(_) | Dataset::Neighbours(..) => {
            let within = Within::new(lowest.min(0.0));
            input.solve(
                alone,
                None,
                Some(&within),
                &Options { certify: true, ..sites },
                observer,
            )?
        }
    };
    let least = outcome.coverage.and_then(|coverage| coverage.least_clusters).unwrap_or(1);
    Ok((
        Some(PreferenceRange::of_sites(&outcome.clustering, best)),
        (outcome.clustering.count(), least),
    ))
}

/// From the measurements in `docs/benchmarks.md`.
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

/// The fewest exemplars within a threshold, as found and as proved.
fn fewest_within(
    input: &Input,
    wanted: &Representatives,
    observer: &mut dyn Observer,
) -> Result<(usize, usize)> {
    let options = Options { certify: true, sites: input.sites, ..Options::default() };
    let within = wanted.resolve(&Ranks::default(), input, None, &mut Vec::new())?;
    let outcome = input.solve(&Ranks::default(), None, Some(&within), &options, observer)?;
    let least = outcome.coverage.and_then(|coverage| coverage.least_clusters);
    Ok((outcome.clustering.count(), least.unwrap_or(1)))
}
