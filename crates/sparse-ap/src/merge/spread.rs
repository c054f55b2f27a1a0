//! Groups where processes share the graph. Each contracts its part to the clusters, and the first
//! merges those. So whole clusters move between groups, but single points do not.

use super::network::{Mass, Network, Partition};
use super::{GroupCount, Grouping, Hierarchy, Merger, suggested};
use crate::cancel::Cancel;
use crate::clustering::Clustering;
use crate::error::Error;
use crate::order::Order;
use crate::rows::{Rows, offsets_of};
use crate::share::{Marks, Share};
use crate::similarities::Similarities;

impl Merger<'_> {
    /// The groups of this process's points if a `count` is given, and in the first process all merges
    /// if it `wants_hierarchy`.
    #[doc(hidden)]
    pub fn all_merge(
        similarities: &Similarities,
        clustering: &Clustering,
        count: Option<GroupCount>,
        wants_hierarchy: bool,
    ) -> Result<(Option<Grouping>, Option<Hierarchy>), Error> {
        let (share, labels) = (similarities.share(), clustering.all_labels());
        let network = all_contracted(similarities, &labels, clustering.count())?;
        let unevenness = suggested::unevenness(similarities);
        let (mut groups, mut hierarchy) = (None, None);
        if let Some(network) = network {
            let nodes: Vec<_> = (0..network.len() as u32).collect();
            let merger = Merger {
                order: Order::unchanged(nodes.len()),
                clustering: &Clustering::with_similarities(nodes.clone(), vec![0.0; nodes.len()])?,
                pieces: Partition { count: nodes.len(), labels: nodes },
                network: network.into(),
                unevenness,
                similarity: None,
            };
            groups =
                count.map(|count| merger.groups(count, &Cancel::default())).transpose()?.flatten();
            hierarchy = wants_hierarchy.then(|| merger.hierarchy(groups.as_ref())).transpose()?;
        }
        let all_groups = |_| {
            let own = groups.unwrap_or_default();
            let of_clusters = share.all_gather(&own.labels);
            Grouping {
                labels: labels.iter().map(|&label| of_clusters[label as usize]).collect(),
                sizes: share.all_gather(&own.sizes),
                fragments: share.all_total(own.fragments),
            }
        };
        Ok((count.map(all_groups), hierarchy))
    }
}

impl Grouping {
    /// On the first process, with the labels of all points.
    #[doc(hidden)]
    pub fn all_on_first(self, share: &Share) -> Self {
        Self { labels: share.all_on_first(self.labels.len(), |i| self.labels[i]), ..self }
    }
}

/// On the first process, the network of so many `clusters`, given the `labels` of each one's points.
fn all_contracted(
    similarities: &Similarities,
    labels: &[u32],
    clusters: usize,
) -> Result<Option<Network>, Error> {
    let (share, known) = (similarities.share(), Marks::new(clusters, &[labels]));
    let order = Order::breadth_first(similarities.rows())?;
    let mut points = Network::new(similarities, &order)?;
    share.ghosts().for_each(|ghost| points.masses[order.numbers[ghost] as usize].points = 0);
    let mut pieces = Partition { labels: order.renumbered(labels).0, count: known.count() };
    known.replace_by_places(&mut pieces.labels);
    let Network { mut rows, masses } = points.contracted(&pieces)?;
    drop(points);

    // Side by side, the parts of all processes are a network of pieces of the clusters.
    let first = share.all_each(pieces.count)[..share.rank().0].iter().sum::<usize>() as u32;
    rows.columns.iter_mut().for_each(|piece| *piece += first);
    let lengths = rows.view().lengths().collect();
    let masses = masses.iter().map(|mass| [mass.points.into(), mass.volume, mass.inner]).collect();
    let mass = |[points, volume, inner]: [f64; 3]| Mass { points: points as u32, volume, inner };
    let pieces = Network {
        rows: Rows {
            offsets: offsets_of(share.all_to_first::<usize>(lengths)),
            columns: share.all_to_first(rows.columns),
            values: share.all_to_first(rows.values),
        },
        masses: share.all_to_first(masses).into_iter().map(mass).collect(),
    };
    let parents = Partition { labels: share.all_to_first(known.iter().collect()), count: clusters };
    (share.rank().0 == 0).then(|| pieces.contracted(&parents)).transpose()
}
