//! Groups where processes share the graph. Each contracts its part to the clusters, and the first
//! merges those. So whole clusters move between groups, but single points do not.

use super::continued::Vote;
use super::network::{Mass, Network};
use super::partition::Partition;
use super::{GroupCount, Grouping, Hierarchy, Merger, Similarity, weighed};
use crate::assign::NO_EXEMPLAR;
use crate::clustering::Clustering;
use crate::error::Error;
use crate::rows::{Rows, offsets_of};
use crate::share::{Marks, Ranks, Share};
use crate::similarities::Similarities;

impl Merger<'_> {
    /// The groups of this process's points for each of the `counts`, and in the first process all merges
    /// if it `wants_hierarchy`. Only a process that is alone heeds the similarity of `all_pairs`, and
    /// finds groups without a `clustering`. Each level goes on from the points' `earlier` groups, if it has any.
    #[doc(hidden)]
    pub fn merge(
        ranks: &Ranks,
        graph: &Similarities,
        clustering: Option<&Clustering>,
        all_pairs: Option<Similarity<'_>>,
        (counts, earlier): (&[GroupCount], &[&[u32]]),
        resolution: f64,
        wants_hierarchy: bool,
    ) -> Result<(Vec<Grouping>, Option<Hierarchy>), Error> {
        let votes = |node: &dyn Fn(usize) -> u32| -> Vec<Vec<Vote>> {
            let of_level = |groups: &&[u32]| {
                let old = graph.share().own(groups.len()).filter(|&i| groups[i] != NO_EXEMPLAR);
                ranks.to_first(old.map(|i| [node(i), groups[i]]).collect())
            };
            earlier.iter().take(counts.len()).map(of_level).collect()
        };
        let merged = |merger: Merger<'_>, clustering: Option<&Clustering>, votes: &[Vec<Vote>]| {
            let merger = merger.with_resolution(resolution)?;
            let levels = merger.nested(counts, votes, ranks.cancel())?;
            let hierarchy = |clustering| merger.hierarchy(clustering, &levels, ranks.cancel());
            let hierarchy = clustering.filter(|_| wants_hierarchy).map(hierarchy).transpose()?;
            Ok::<_, Error>((levels, hierarchy))
        };
        let measured = |level: Grouping| level.measured(ranks, graph);
        let Some(clustering) = clustering.filter(|_| !ranks.is_alone()) else {
            let merger = Merger { similarity: all_pairs, ..Merger::new(graph)? };
            let (levels, hierarchy) = merged(merger, clustering, &votes(&|i| i as u32))?;
            return Ok((levels.into_iter().map(measured).collect(), hierarchy));
        };
        let ((points, texture), labels) = (weighed(ranks, graph)?, clustering.labels_on(ranks));
        let votes = votes(&|i| labels[i]);
        let on_first = contracted(ranks, points, &labels, clustering.count())?.map(|network| {
            let nodes = Partition::singles(network.len());
            let singles = Clustering::with_similarities(nodes.labels, vec![0.0; nodes.count])?;
            merged(
                Merger { graph, network, texture, resolution, similarity: None },
                Some(&singles),
                &votes,
            )
        });
        ranks.check_cancel()?;
        let (mut levels, hierarchy) = on_first.transpose()?.unwrap_or_default();
        levels.resize(counts.len(), Grouping::default());
        let spread = |own: Grouping| {
            let of_clusters = ranks.gather(&own.labels);
            Grouping {
                labels: labels.iter().map(|&label| of_clusters[label as usize]).collect(),
                sizes: ranks.gather(&own.sizes),
                fragments: ranks.total(own.fragments),
                ..own
            }
        };
        Ok((levels.into_iter().map(spread).map(measured).collect(), hierarchy))
    }
}

impl Grouping {
    /// On the first process, with the labels of all points.
    #[doc(hidden)]
    pub fn on_first(self, ranks: &Ranks, share: &Share) -> Self {
        Self { labels: share.on_first(ranks, self.labels.len(), |i| self.labels[i]), ..self }
    }
}

/// On the first process, the network of so many `clusters`, given the `labels` of each one's points.
fn contracted(
    ranks: &Ranks,
    points: Network,
    labels: &[u32],
    clusters: usize,
) -> Result<Option<Network>, Error> {
    let known = Marks::new(clusters, &[labels]);
    let mut pieces = Partition { labels: labels.to_vec(), count: known.count() };
    known.replace_by_places(&mut pieces.labels);
    let Network { mut rows, masses } = points.contracted(&pieces)?;
    drop(points);

    // Side by side, the parts of all processes are a network of pieces of the clusters.
    let first = ranks.total_before(pieces.count) as u32;
    rows.columns.iter_mut().for_each(|piece| *piece += first);
    let lengths = rows.lengths().collect();
    let masses = masses.iter().map(|mass| [mass.points.into(), mass.volume, mass.inner]).collect();
    let mass = |[points, volume, inner]: [f64; 3]| Mass { points: points as u32, volume, inner };
    let pieces = Network {
        rows: Rows {
            offsets: offsets_of(ranks.to_first::<usize>(lengths)),
            columns: ranks.to_first(rows.columns),
            values: ranks.to_first(rows.values),
        },
        masses: ranks.to_first(masses).into_iter().map(mass).collect(),
    };
    let parents = Partition { labels: ranks.to_first(known.iter().collect()), count: clusters };
    ranks.is_first().then(|| pieces.contracted(&parents)).transpose()
}
