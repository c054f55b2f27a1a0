//! What kind of graph this is, as far as that says what its missing edges mean.

use super::network::Network;
use super::sums::Sums;
use crate::noise::draw;
use crate::share::Ranks;
use crate::similarities::Similarities;

/// Edges that are drawn to find the transitivity, which they give to about 0.01.
const DRAWS: usize = 512;
/// The draws end early once they have read so many edges, as they do at hubs.
const MOST_WORK: usize = 1 << 20;
/// Neighbours in up to three dimensions are more transitive than this, and few networks are.
const FLAT: f64 = 0.5;
/// In a list of neighbours, at least this share of the points have the fewest edges.
const USUAL_FEWEST: f64 = 0.03;
/// In a list whose edges go only one way, this share has them.
const NEARLY_ALL: f64 = 0.9;

#[derive(Clone, Copy, Debug)]
pub(super) struct Texture {
    /// The squared variation of the numbers of edges from each point, at most 1. In a list of
    /// neighbours it is 0: there any few close points are a clique, and that means nothing.
    pub unevenness: f64,
    /// The share of their neighbours that the ends of an edge have in common: about 0.65 in two
    /// dimensions, and 0.3 in many, where the lack of a gap says little.
    pub transitivity: f64,
    /// See [`lists_neighbours`].
    pub lists_neighbours: bool,
}

impl Texture {
    /// Of the `similarities`, and the `network` of their points.
    pub fn new(ranks: &Ranks, similarities: &Similarities, network: &Network) -> Self {
        let degrees = || similarities.rows().lengths().map(|length| length as f64);
        let linked = degrees().filter(|&d| d > 0.0).count() as f64;
        let (shared, weight) = shared_neighbours(network);
        let own = [linked, degrees().sum(), degrees().map(|d| d * d).sum(), shared, weight];
        let [linked, edges, squares, shared, weight] = ranks.sums(own);
        Self {
            lists_neighbours: lists_neighbours(ranks, similarities),
            unevenness: (squares * linked / (edges * edges).max(1.0) - 1.0).clamp(0.0, 1.0),
            transitivity: shared / weight.max(1.0),
        }
    }

    /// Whether the edges join neighbours in some space, and are not those of a network.
    pub fn is_spatial(self) -> bool {
        self.lists_neighbours || self.transitivity > FLAT
    }
}

/// Whether each point seems to list as many neighbours. If the edges were then taken both ways, many points
/// still have just that number, and the mean is at most twice it. A network without weights may look the
/// same by chance, so there nearly all must have it.
fn lists_neighbours(ranks: &Ranks, similarities: &Similarities) -> bool {
    let degrees: Vec<_> =
        similarities.rows().lengths().filter(|&d| d > 0).map(|d| d as f64).collect();
    let fewest = ranks.range(&degrees).0;
    let usual = ranks.total(degrees.iter().filter(|&&degree| degree == fewest).count()) as f64;
    let [linked, edges] = [degrees.len(), similarities.edges()].map(|own| ranks.total(own) as f64);
    let has_weights = || {
        let (least, most) = ranks.range(similarities.values());
        least < most
    };
    usual >= NEARLY_ALL * linked
        || usual >= USUAL_FEWEST * linked && edges <= 2.0 * fewest * linked && has_weights()
}

/// Over some edges, the total of the share of common neighbours times the weight, and that of the weight.
fn shared_neighbours(network: &Network) -> (f64, f64) {
    let (rows, mut sums) = (&network.rows, Sums::new(network.len()));
    let (mut shared, mut weights, mut work) = (0.0, 0.0, 0);
    let entries = rows.columns.len();
    for key in (0..DRAWS).filter(|_| entries > 0) {
        let place = draw(1, key as u64, entries);
        let ends = [
            rows.offsets.partition_point(|&start| start <= place) - 1,
            rows.columns[place] as usize,
        ];
        // Another process has the row of a node without points.
        if ends.iter().any(|&end| network.masses[end].points == 0) {
            continue;
        }
        let [first, second] = ends.map(|end| {
            sums.extend(network.edges(end as u32).map(|(k, _)| (k, 1)));
            work += rows.span(end).len();
            sums.drain().count()
        });
        ends.iter().for_each(|&end| sums.extend(network.edges(end as u32).map(|(k, _)| (k, 1))));
        let common = first + second - sums.drain().count();
        let weight = f64::from(rows.values[place]);
        shared +=
            weight * common as f64 / ((first - 1) as f64 * (second - 1) as f64).sqrt().max(1.0);
        weights += weight;
        if work > MOST_WORK {
            break;
        }
    }
    (shared, weights)
}
