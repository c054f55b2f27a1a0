//! Which edges the clusters of each kind of input merge along, and what the user is told of the groups.

use std::borrow::Cow;

use sparse_ap::assign::Assignment;
use sparse_ap::share::Ranks;
use sparse_ap::{
    Cancel, Clustering, GroupCount, Grouping, Hierarchy, Length, Merger, NO_EXEMPLAR, Paths,
    check_length,
};
use sparse_ap_driver::AllPairs;
use sparse_ap_points::{Links, Pairs, knn};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::note::Note;

/// Where all pairs are known, a point keeps as many neighbours as the root of the points, within these.
const FEWEST_NEIGHBOURS: usize = 4;
const MOST_NEIGHBOURS: usize = 15;
/// From this many points, a graph that has most pairs counts as full. Its edges alone show no shape.
const FEWEST_NEARLY_FULL_POINTS: usize = 100;

/// What is wanted of the merges.
#[derive(Clone, Copy, Debug, Default)]
pub struct Merging {
    /// Join the clusters into groups.
    pub groups: Option<GroupCount>,
    /// All merges of the clusters.
    pub wants_hierarchy: bool,
}

/// What was not wanted is `None`.
#[derive(Clone, Debug, Default)]
pub struct Merged {
    /// The points' groups.
    pub groups: Option<Grouping>,
    /// All merges of the clusters.
    pub hierarchy: Option<Hierarchy>,
    /// Why the number of groups is not the wanted one.
    pub notes: Vec<Note>,
}

impl Merging {
    /// Clusters merge along the edges between their points, so each point must be in one that a point leads.
    pub(crate) fn check(self, has_sites: bool, is_partial: bool) -> Result<()> {
        let reason = match (has_sites, is_partial) {
            (true, _) => "sites lead these",
            (_, true) => "a threshold with a count leaves points unassigned",
            _ => return Ok(()),
        };
        let message = |subject| {
            format!("{subject} needs each point in a cluster that a point leads, but {reason}")
        };
        match self {
            Self { groups: Some(_), .. } => {
                Err(Error::usage(message("`merge_to`")).naming(["merge_to"]))
            }
            Self { wants_hierarchy: true, .. } => Err(Error::usage(message("a tree of merges"))),
            _ => Ok(()),
        }
    }

    /// Joins the clusters along their edges; for all pairs, along those of a kNN graph.
    pub fn run(self, data: &Dataset, clustering: &Clustering, cancel: &Cancel) -> Result<Merged> {
        self.run_on(&Ranks::default().with_cancel(cancel.clone()), data, clustering)
    }

    pub(crate) fn run_on(
        self,
        ranks: &Ranks,
        data: &Dataset,
        clustering: &Clustering,
    ) -> Result<Merged> {
        if self.groups.is_none() && !self.wants_hierarchy {
            return Ok(Merged::default());
        }
        self.check(
            clustering.sites() > 0,
            ranks.any(clustering.assignment().contains(&NO_EXEMPLAR)),
        )?;
        let (share, (points, edges)) = (data.share(), data.size());
        let (own, points, edges) = (points, share.whole_points(points), ranks.total(edges));
        let count = points.isqrt().clamp(FEWEST_NEIGHBOURS, MOST_NEIGHBOURS);
        let is_dense = points >= FEWEST_NEARLY_FULL_POINTS && 2 * edges > points * points;
        let graph = match data {
            Dataset::Paths(paths, _) => {
                let graph = paths.graph(|length| 0.0 - length)?;
                Cow::Owned(if is_dense {
                    graph.nearest(&vec![true; points], count)?
                } else {
                    graph
                })
            }
            Dataset::AllPairs(points) => {
                Cow::Owned(knn(points, count, Links::Directed, None, ranks.cancel())?.similarities)
            }
            Dataset::Graph(graph) | Dataset::Neighbours(_, graph)
                if is_dense || edges == points * (points - 1) =>
            {
                Cow::Owned(graph.nearest(&vec![true; own], count)?)
            }
            Dataset::Graph(graph) | Dataset::Neighbours(_, graph) => Cow::Borrowed(graph),
        };
        let similarity = |i, k| match data {
            Dataset::Paths(..) => f64::NEG_INFINITY,
            Dataset::AllPairs(points) => points.similarity(i, k),
            Dataset::Graph(graph) | Dataset::Neighbours(_, graph) => {
                graph.get(i, k).or_else(|| graph.get(k, i)).unwrap_or(f64::NEG_INFINITY)
            }
        };
        let is_thinned = matches!(graph, Cow::Owned(_)) && !matches!(data, Dataset::Paths(..));
        let all_pairs = is_thinned.then_some(&similarity as _);
        let (groups, hierarchy) = Merger::merge(
            ranks,
            &graph,
            Some(clustering),
            all_pairs,
            self.groups.as_slice(),
            1.0,
            self.wants_hierarchy,
        )?;
        let groups = groups.into_iter().next();
        let note =
            groups.as_ref().zip(self.groups).and_then(|(found, wanted)| explain(found, wanted));
        Ok(Merged { groups, hierarchy, notes: note.into_iter().collect() })
    }
}

impl Dataset {
    /// For each label, the point that is most similar to those with that label: by the metric for
    /// points, and along shortest paths within the group for a graph. `labels` count from 0 without gaps.
    pub fn centres(&self, labels: &[u32], cancel: &Cancel) -> Result<Vec<u32>> {
        check_length("grouped points", self.size().0, labels.len())?;
        let mut centres = vec![NO_EXEMPLAR; labels.len()];
        for (i, &label) in (0..).zip(labels) {
            let centre = centres.get_mut(label as usize);
            *centre.ok_or_else(|| Error::input("there are more groups than points"))? = i;
        }
        let medoids = |pairs: &dyn AllPairs| {
            let zeros = vec![0.0; labels.len()];
            let exemplars = labels.iter().map(|&label| centres[label as usize]).collect();
            pairs.medoids(&Assignment { exemplars, similarities: zeros.clone() }, &zeros)
        };
        let is_centre = match self {
            Self::AllPairs(points) | Self::Neighbours(points, _) | Self::Paths(_, Some(points)) => {
                medoids(&Pairs::new(points, cancel.clone()))?
            }
            Self::Graph(graph) if graph.is_full() => medoids(graph)?,
            Self::Graph(graph) => Paths::new(graph, Length::of(graph, false), false)?
                .with_cancel(cancel)
                .centres(labels)?,
            Self::Paths(paths, None) => paths.with_cancel(cancel).centres(labels)?,
        };
        let mut centres: Vec<_> =
            (0..labels.len() as u32).filter(|&i| is_centre[i as usize]).collect();
        centres.sort_by_key(|&i| labels[i as usize]);
        Ok(centres)
    }
}

fn explain(groups: &Grouping, wanted: GroupCount) -> Option<Note> {
    let GroupCount::Given(wanted) = wanted else { return None };
    let (wanted, count, fragments) = (wanted.get(), groups.sizes().len(), groups.fragments());
    if fragments > 0 && count - fragments == wanted {
        let points = groups.sizes()[wanted..].iter().sum();
        Some(Note::Fragments { fragments, points, wanted })
    } else if count > wanted {
        Some(Note::TooManyComponents { components: count, wanted })
    } else {
        (count < wanted).then_some(Note::TooFewClusters { clusters: count, wanted })
    }
}
