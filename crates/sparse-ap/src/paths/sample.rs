//! Preferences from the similarities of all pairs, or of a sample of them.

use super::Paths;
use crate::error::Error;
use crate::noise::stratified;
use crate::preference::Preference;
use crate::quantile::quantile;
use crate::similarities::Similarities;

/// Up to this many points, all pairs are looked at, unless the graph is dense.
const MOST_UNSAMPLED_POINTS: usize = 2000;
/// A sample has the paths to at most so many points, and so many paths in all.
const MOST_SOURCES: usize = 256;
const SAMPLED_PAIRS: usize = 1 << 19;

/// The edges that the searches may read in all, about a second's work, and the searches that any graph gets.
const ALLOWANCE: usize = 200_000_000;
const FEWEST_SEARCHES: usize = 4;

impl Paths {
    fn affordable_searches(&self) -> usize {
        (ALLOWANCE / (self.edges() + self.points())).max(FEWEST_SEARCHES)
    }

    /// Each point's preference. A quantile is that of all pairs with a path, and for the automatic
    /// median a pair without one counts as the least similar of those.
    pub fn preferences(&self, preference: &Preference) -> Result<Vec<f64>, Error> {
        preference.check()?;
        let level = match *preference {
            Preference::Auto => {
                let (mut values, unlinked) = self.sample_similarities();
                let lowest = values.iter().copied().reduce(f64::min);
                values.extend(lowest.into_iter().cycle().take(unlinked));
                quantile(&values[..], 0.5)
            }
            Preference::Quantile(q) => quantile(&self.sample_similarities().0[..], q),
            _ => {
                let diagonal = self.diagonal.iter().map(|&(i, value)| (i, i, value));
                return preference.resolve(&Similarities::from_triples(self.points(), diagonal)?);
            }
        };
        self.cancel.check().map(|()| vec![level.unwrap_or(0.0); self.points()])
    }

    /// Whether [`sample_similarities`](Self::sample_similarities) leaves pairs out.
    pub fn is_sampled(&self) -> bool {
        self.points() > MOST_UNSAMPLED_POINTS.min(4 * self.affordable_searches())
    }

    /// The similarities of all ordered pairs or of a fixed sample, and how many more have no path.
    pub fn sample_similarities(&self) -> (Vec<f64>, usize) {
        let points = self.points();
        let (mut sources, mut targets) = (points, points);
        if self.is_sampled() {
            sources = (2 * self.affordable_searches()).min(MOST_SOURCES);
            targets = points.min(SAMPLED_PAIRS / sources);
        }
        // Stretches of the order are regions of the graph.
        let rows = self.searching(sources, None, |search, row| {
            let source = stratified(0, points, sources)(row);
            search.run(std::iter::once(source), None);
            let others = (0..targets).map(stratified(1 + row as u64, points, targets));
            let distances = others.filter(|&i| i != source).map(|i| search.distance(i));
            distances.map(|distance| self.length.similarity(distance)).collect::<Vec<_>>()
        });
        let mut values = rows.concat();
        let pairs = values.len();
        values.retain(|value| value.is_finite());
        let unlinked = pairs - values.len();
        (values, unlinked)
    }
}
