//! Several levels of groups, of which each finer one lies within the next coarser.
//!
//! The suggested level is found first, and then the given ones in their order. Each joins whole groups
//! of the next finer level so far, and only along edges within the groups of the next coarser.

use std::borrow::Cow;

use super::bridges::{bridged, bridges};
use super::continued::{Continued, Vote};
use super::counted::{self, Request};
use super::partition::Partition;
use super::{GroupCount, Grouping, Merger, suggested};
use crate::cancel::Cancel;
use crate::error::Error;

impl Merger<'_> {
    /// The groups for each of the `counts`, but without their modularity. They go on from any
    /// `earlier` ones of their level.
    pub(super) fn nested(
        &self,
        counts: &[GroupCount],
        earlier: &[Vec<Vote>],
        cancel: &Cancel,
    ) -> Result<Vec<Grouping>, Error> {
        let mut order: Vec<_> = (0..counts.len()).collect();
        order.sort_by_key(|&level| counts[level] != GroupCount::Auto);
        let (mut levels, mut chain) = (vec![Grouping::default(); counts.len()], Vec::new());
        for level in order {
            let (groups, fragments) = match counts[level] {
                GroupCount::Auto => {
                    (suggested::groups(&self.network, self.texture, self.resolution, cancel)?, 0)
                }
                GroupCount::Given(wanted) => self.counted(wanted.get(), &chain, cancel)?,
            };
            let mut groups = groups.compacted();
            if let Some(votes) = earlier.get(level) {
                groups = self.continued(&groups, counts[level], &chain, votes)?.unwrap_or(groups);
            }
            levels[level] = Grouping::new(&groups, &self.network.sizes(&groups), fragments);
            chain.push(groups);
            chain.sort_by_key(|level| level.count);
        }
        Ok(levels)
    }

    /// In place of some `fresh` groups, the earlier ones with the new points, if those can have the
    /// `count` and fit into the `chain` of levels.
    fn continued(
        &self,
        fresh: &Partition,
        count: GroupCount,
        chain: &[Partition],
        votes: &[Vote],
    ) -> Result<Option<Partition>, Error> {
        let split = chain.partition_point(|level| level.count < fresh.count);
        let (coarser, finer) = (chain[..split].last(), chain.get(split));
        let mut network = Cow::Borrowed(&self.network);
        if let Some(coarser) = coarser {
            network = Cow::Owned(network.cut(coarser)?);
        }
        if let Some(finer) = finer {
            network = Cow::Owned(network.contracted(finer)?);
        }
        let nodes = finer.cloned().unwrap_or_else(|| Partition::singles(network.len()));
        let homes = match (coarser, self.similarity) {
            (Some(coarser), _) => nodes.within(coarser),
            (None, Some(_)) => Partition { labels: vec![0; nodes.count], count: 1 },
            (None, None) => network.components(),
        };
        let vote = |&[node, group]: &Vote| [nodes.labels[node as usize], group];
        let (votes, fresh) = (Vec::from_iter(votes.iter().map(vote)), nodes.within(fresh));
        let groups = Continued::new(&network, &fresh, &homes, &votes).and_then(|old| match count {
            GroupCount::Auto => Some(old.suggested()),
            GroupCount::Given(wanted) => old.counted(Request::new(&self.network, wanted.get())),
        });
        Ok(groups.map(|groups| nodes.then(&groups)))
    }

    /// So many groups that fit into a `chain` of levels from coarse to fine, and how many fragments there
    /// are besides.
    fn counted(
        &self,
        wanted: usize,
        chain: &[Partition],
        cancel: &Cancel,
    ) -> Result<(Partition, usize), Error> {
        let request = self.request(wanted, cancel)?;
        if chain.is_empty() {
            let (groups, fragments) = counted::groups(&self.network, request, cancel)?;
            return Ok(match self.similarity {
                Some(_) => (self.joined(groups, request.wanted, request, None), 0),
                None => (groups, fragments),
            });
        }
        // Where all pairs are known, nothing is a fragment.
        let components = self.network.components();
        let is_fragment = |&size: &u32| self.similarity.is_none() && request.is_fragment(size);
        let is_fragment: Vec<_> = self.network.sizes(&components).iter().map(is_fragment).collect();
        let fragments = is_fragment.iter().filter(|&&is_fragment| is_fragment).count();
        // The sizes of a level's groups outside the fragments.
        let places = |level: &Partition| {
            let groups =
                self.network.sizes(level).into_iter().zip(level.within(&components).labels);
            groups.filter(|&(_, part)| !is_fragment[part as usize]).map(|(size, _)| size)
        };
        let split =
            chain.partition_point(|level| (1..request.wanted).contains(&places(level).count()));
        let (coarser, finer) = (chain[..split].last(), chain.get(split));

        let (mut network, mut own) = (Cow::Borrowed(&self.network), request);
        if let Some(coarser) = coarser {
            network = Cow::Owned(network.cut(coarser)?);
            // A tiny group of the coarser level keeps its place, though it now looks like a fragment.
            own.wanted -= places(coarser).filter(|&size| request.is_fragment(size)).count();
        }
        let groups = match finer {
            Some(finer) => {
                finer.then(&counted::groups(&network.contracted(finer)?, own, cancel)?.0)
            }
            None => counted::groups(&network, own, cancel)?.0,
        };
        let extra = coarser.map_or(fragments, |level| level.count - places(level).count());
        Ok((self.joined(groups, request.wanted + extra, request, coarser), extra))
    }

    /// Fragments are set aside as outliers, so they take places if they hold most points. Where all pairs
    /// are known, one would join a group however far it is. So there it takes a place if the data
    /// suggests too few groups to fill them otherwise.
    fn request(&self, wanted: usize, cancel: &Cancel) -> Result<Request, Error> {
        let (network, mut request) = (&self.network, Request::new(&self.network, wanted));
        let sizes = network.sizes(&network.components());
        let outliers: u32 = sizes.into_iter().filter(|&size| request.is_fragment(size)).sum();
        if self.similarity.is_none() {
            request.counts_fragments = 2.0 * f64::from(outliers) > network.points();
        } else if outliers > 0 {
            let suggested = suggested::groups(network, self.texture, 1.0, cancel)?;
            request.counts_fragments = suggested.compacted().count <= wanted;
        }
        Ok(request)
    }

    /// Joins `groups` that no edge links until `count` are left: the nearest if all pairs are known, and
    /// then any that share a `coarser` group.
    fn joined(
        &self,
        groups: Partition,
        count: usize,
        request: Request,
        coarser: Option<&Partition>,
    ) -> Partition {
        let groups = groups.compacted();
        if groups.count <= count {
            return groups;
        }
        let points = Partition::singles(groups.labels.len());
        let mut links = (self.similarity)
            .map_or(Vec::new(), |similarity| bridges(&groups, &points.labels, similarity));
        if let Some(coarser) = coarser {
            let (home, heads) =
                (|i: u32| coarser.labels[i as usize], coarser.within(&points).labels);
            links.retain(|&[i, k]| home(i) == home(k));
            links.extend(
                groups.within(&points).labels.iter().map(|&i| [i, heads[home(i) as usize]]),
            );
        }
        bridged(&groups, self.network.sizes(&groups), &links, count, |size| {
            request.is_fragment(size)
        })
    }
}
