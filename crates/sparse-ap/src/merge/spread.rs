//! Groups where processes share the graph. Each contracts its part to the clusters, and the first
//! merges those. So whole clusters move between groups, but single points do not.

use super::network::{Mass, Network, Partition};
use super::{GroupCount, Grouping, Hierarchy, Merger, Similarity, suggested};

use crate::clustering::Clustering;
use crate::error::Error;
use crate::order::Order;
use crate::rows::{Rows, offsets_of};
use crate::share::{Marks, Ranks, Share};
use crate::similarities::Similarities;

impl Merger<'_> {
    /// The groups of this process's points if a `count` is given, and in the first process all merges
    /// if it `wants_hierarchy`. Only a process that is alone heeds the similarity of `all_pairs`.
    #[doc(hidden)]
    pub fn merge(
        ranks: &Ranks,
        similarities: &Similarities,
        clustering: Option<&Clustering>,
        all_pairs: Option<Similarity<'_>>,
        counts: &[GroupCount],
        _resolution: f64,
        wants_hierarchy: bool,
    ) -> Result<(Vec<Grouping>, Option<Hierarchy>), Error> {
        let points = similarities.points();
        let alone = Clustering::with_similarities((0..points as u32).collect(), vec![0.0; points])?;
        let (clustering, mut levels) = (clustering.unwrap_or(&alone), Vec::new());
        let once = |count, wants| {
            Self::merge_once(ranks, similarities, clustering, all_pairs, count, wants)
        };
        for &count in counts {
            levels.extend(once(Some(count), false)?.0);
        }
        for level in &mut levels {
            level.modularity = super::modularity::modularity(
                ranks,
                similarities,
                &level.labels,
                level.sizes.len(),
            );
        }
        Ok((levels, if wants_hierarchy { once(counts.first().copied(), true)?.1 } else { None }))
    }

    fn merge_once(
        ranks: &Ranks,
        similarities: &Similarities,
        clustering: &Clustering,
        all_pairs: Option<Similarity<'_>>,
        count: Option<GroupCount>,
        wants_hierarchy: bool,
    ) -> Result<(Option<Grouping>, Option<Hierarchy>), Error> {
        let merged = |merger: Merger<'_>| {
            let groups = count.map(|count| merger.groups(count, ranks.cancel())).transpose()?;
            let hierarchy = || merger.hierarchy(groups.as_ref(), ranks.cancel());
            wants_hierarchy.then(hierarchy).transpose().map(|hierarchy| (groups, hierarchy))
        };
        if ranks.is_alone() {
            return merged(Merger {
                similarity: all_pairs,
                ..Merger::new(similarities, clustering)?
            });
        }
        let labels = clustering.labels_on(ranks);
        let network = contracted(ranks, similarities, &labels, clustering.count())?;
        let unevenness = suggested::unevenness(ranks, similarities);
        let on_first = network.map(|network| {
            let nodes: Vec<_> = (0..network.len() as u32).collect();
            merged(Merger {
                order: Order::unchanged(nodes.len()),
                clustering: &Clustering::with_similarities(nodes.clone(), vec![0.0; nodes.len()])?,
                pieces: Partition { count: nodes.len(), labels: nodes },
                network: network.into(),
                unevenness,
                similarity: None,
            })
        });
        ranks.check_cancel()?;
        let (groups, hierarchy) = on_first.transpose()?.unwrap_or_default();
        let spread = |_| {
            let own = groups.unwrap_or_default();
            let of_clusters = ranks.gather(&own.labels);
            Grouping {
                labels: labels.iter().map(|&label| of_clusters[label as usize]).collect(),
                sizes: ranks.gather(&own.sizes),
                fragments: ranks.total(own.fragments),
                modularity: 0.0,
            }
        };
        Ok((count.map(spread), hierarchy))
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
    similarities: &Similarities,
    labels: &[u32],
    clusters: usize,
) -> Result<Option<Network>, Error> {
    let (share, known) = (similarities.share(), Marks::new(clusters, &[labels]));
    let order = Order::breadth_first(similarities.rows())?;
    let mut points = Network::new(ranks, similarities, &order)?;
    share.ghosts().for_each(|ghost| points.masses[order.numbers[ghost] as usize].points = 0);
    let mut pieces = Partition { labels: order.renumbered(labels).0, count: known.count() };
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
