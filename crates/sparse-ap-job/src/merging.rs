//! Which edges the groups of each kind of input are found along, and what the user is told of them.

use std::borrow::Cow;

use sparse_ap::share::Ranks;
use sparse_ap::{Cancel, Clustering, GroupCount, Grouping, Hierarchy, Merger, NO_EXEMPLAR};
use sparse_ap_io::EarlierResult;
use sparse_ap_points::distinct_knn;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::note::Note;

/// Where all pairs are known, a point keeps about √n of its n neighbours, within these limits.
const FEWEST_NEIGHBOURS: usize = 4;
const MOST_NEIGHBOURS: usize = 15;
/// From this many points, a graph that has most pairs counts as full. Its edges alone show no shape.
const FEWEST_NEARLY_FULL_POINTS: usize = 100;

/// What is wanted of the groups and the merges.
#[derive(Clone, Debug, Default)]
pub struct Merging {
    /// The number of groups at each of some nested levels.
    pub levels: Vec<GroupCount>,
    /// How fine an `auto` level is. It is 1 unless it is given.
    pub resolution: Option<f64>,
    /// All merges of the clusters.
    pub wants_hierarchy: bool,
}

/// The groups and the merges. What was not wanted is empty.
#[derive(Clone, Debug, Default)]
pub struct Merged {
    /// The points' groups at each level.
    pub groups: Vec<Grouping>,
    /// All merges of the clusters.
    pub hierarchy: Option<Hierarchy>,
    /// Why a number of groups is not the wanted one.
    pub notes: Vec<Note>,
}

impl Merging {
    /// Fails if the resolution is out of range, or no level would heed it.
    pub(crate) fn check(&self) -> Result<()> {
        let message = match self.resolution {
            Some(value) if !(value.is_finite() && value > 0.0) => {
                format!("`resolution` must be a finite number above 0, but is {value}")
            }
            Some(_) if !self.levels.contains(&GroupCount::Auto) => {
                "`resolution` needs an auto among the levels of `merge_to`".into()
            }
            _ => return Ok(()),
        };
        Err(Error::usage(message).naming(["resolution", "merge_to"]))
    }

    /// Clusters merge along the edges between their points, so each point must be in one that a point leads.
    pub(crate) fn check_members(&self, has_sites: bool, is_partial: bool) -> Result<()> {
        let reason = match (has_sites, is_partial) {
            (true, _) => "sites lead these",
            (_, true) => "a threshold with a count leaves points unassigned",
            _ => return Ok(()),
        };
        let message = |subject| {
            format!("{subject} needs each point in a cluster that a point leads, but {reason}")
        };
        match self {
            _ if !self.levels.is_empty() => {
                Err(Error::usage(message("`merge_to`")).naming(["merge_to"]))
            }
            _ if self.wants_hierarchy => Err(Error::usage(message("a tree of merges"))),
            _ => Ok(()),
        }
    }

    /// Finds the groups along the edges; for all pairs, along those of a kNN graph. Only the
    /// hierarchy needs a `clustering`.
    pub fn run(
        &self,
        input: &Input,
        clustering: Option<&Clustering>,
        cancel: &Cancel,
    ) -> Result<Merged> {
        self.run_on(&Ranks::default().with_cancel(cancel.clone()), input, clustering, None)
    }

    /// The groups go on from those of any `earlier` result.
    pub(crate) fn run_on(
        &self,
        ranks: &Ranks,
        Input { data, sites, has_jaccard, .. }: &Input,
        clustering: Option<&Clustering>,
        earlier: Option<&EarlierResult>,
    ) -> Result<Merged> {
        self.check()?;
        if self.levels.is_empty() && !self.wants_hierarchy {
            return Ok(Merged::default());
        } else if self.wants_hierarchy && clustering.is_none() {
            return Err(Error::usage("a tree of merges needs clusters"));
        }
        let is_partial = clustering.is_some_and(|found| found.assignment().contains(&NO_EXEMPLAR));
        self.check_members(*sites > 0, ranks.any(is_partial))?;
        let (share, (points, edges)) = (data.share(), data.size());
        let (own, points, edges) = (points, share.whole_points(points), ranks.total(edges));
        let count = points.isqrt().clamp(FEWEST_NEIGHBOURS, MOST_NEIGHBOURS);
        let given = match data {
            Dataset::Paths(paths, _) => Cow::Owned(paths.graph(|length| 0.0 - length)?),
            Dataset::AllPairs(points) => Cow::Owned(distinct_knn(points, count, ranks.cancel())?),
            // Groups need no stand-in for weights, and their modularity is that of the user's own network.
            Dataset::Graph(graph) if *has_jaccard => {
                Cow::Owned(graph.within(f64::NEG_INFINITY, |_| 1.0)?)
            }
            Dataset::Graph(graph) | Dataset::Neighbours(_, graph) => Cow::Borrowed(graph),
        };
        let is_dense = points >= FEWEST_NEARLY_FULL_POINTS && 2 * edges > points * points;
        let is_full = is_dense || edges == points * (points - 1);
        let has_weights = || {
            let (least, most) = ranks.range(given.values());
            least < most
        };
        let is_thinned = is_full && !matches!(data, Dataset::AllPairs(_)) && has_weights();
        let nearest = is_thinned.then(|| given.nearest(&vec![true; own], count)).transpose()?;
        let similarity = |i, k| match data {
            Dataset::AllPairs(points) => points.similarity(i, k),
            _ => given.get(i, k).or_else(|| given.get(k, i)).unwrap_or(f64::NEG_INFINITY),
        };
        let all_pairs =
            (is_thinned || matches!(data, Dataset::AllPairs(_))).then_some(&similarity as _);
        let levels = earlier.iter().flat_map(|earlier| &earlier.levels);
        let earlier: Vec<_> = levels.map(|level| &level.groups[..]).collect();
        let (groups, hierarchy) = Merger::merge(
            ranks,
            nearest.as_ref().unwrap_or(&given),
            clustering,
            all_pairs,
            (&self.levels, &earlier),
            self.resolution.unwrap_or(1.0),
            self.wants_hierarchy,
        )?;
        let note = |(place, (found, &wanted))| {
            Some(explain(found, wanted, !ranks.is_alone())?.at_level(place, groups.len()))
        };
        let notes = groups.iter().zip(&self.levels).enumerate().filter_map(note).collect();
        Ok(Merged { groups, hierarchy, notes })
    }
}

fn explain(groups: &Grouping, wanted: GroupCount, is_shared: bool) -> Option<Note> {
    let GroupCount::Given(wanted) = wanted else { return None };
    let (wanted, count, fragments) = (wanted.get(), groups.sizes().len(), groups.fragments());
    let points = groups.sizes().iter().sum();
    if fragments > 0 && count - fragments == wanted {
        Some(Note::Fragments { fragments, wanted })
    } else if count > wanted {
        Some(Note::TooManyComponents { components: count, wanted })
    } else if points < wanted {
        Some(Note::TooFewPoints { points, wanted })
    } else {
        (count < wanted).then_some(Note::TooFewGroups { groups: count, wanted, is_shared })
    }
}
