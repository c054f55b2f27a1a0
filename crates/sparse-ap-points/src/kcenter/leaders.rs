//! Who may be a centre, and whether so many can be.

use sparse_ap_driver::Error as RunError;

use super::Reach;
use crate::error::Error;

/// The roles of a [`Reach`], checked.
pub(super) struct Leaders {
    /// The points that need a centre. Any sites follow them.
    pub clients: usize,
    /// For each point and site, whether it may be a centre.
    pub may_lead: Vec<bool>,
    /// The kept centres, each once, in the given order.
    pub kept: Vec<u32>,
}

impl Leaders {
    /// `all` counts the points and the sites.
    pub fn new(all: usize, reach: Reach<'_>) -> Result<Self, Error> {
        let Reach { start, keep, candidates, sites, .. } = reach;
        let clients = all.saturating_sub(sites);
        let first = if sites > 0 { clients } else { 0 };
        let named = || keep.iter().chain(candidates.unwrap_or_default()).map(|&k| k as usize);
        if start as usize >= clients {
            let point = start as usize;
            return Err(sparse_ap::Error::PointOutOfRange { point, points: clients }.into());
        } else if let Some(point) = named().find(|&k| k >= all) {
            return Err(sparse_ap::Error::PointOutOfRange { point, points: all }.into());
        } else if let Some(point) = named().find(|&k| k < first) {
            return Err(Error::Unsuitable(format!(
                "only sites can be centres, and point {point} (counting from 0) is none"
            )));
        }
        let mut may_lead = vec![false; all];
        let is_new = |k: &u32| !std::mem::replace(&mut may_lead[*k as usize], true);
        let kept = keep.iter().copied().filter(is_new).collect();
        match candidates {
            Some(candidates) => candidates.iter().for_each(|&k| may_lead[k as usize] = true),
            None => may_lead[first..].fill(true),
        }
        let leaders = Self { clients, may_lead, kept };
        leaders.check_count(reach).map(|()| leaders)
    }

    /// All that may be centres, in ascending order.
    pub fn all(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.may_lead).filter(|leader| *leader.1).map(|leader| leader.0)
    }

    /// Whether some points cannot be their own centre.
    pub fn are_limited(&self) -> bool {
        self.may_lead[..self.clients].contains(&false)
    }

    fn check_count(&self, Reach { clusters, radius, sites, .. }: Reach<'_>) -> Result<(), Error> {
        let (kept, most) = (self.kept.len(), self.all().count());
        let wanted = clusters.unwrap_or(kept.max(1));
        let kind = if sites > 0 { "sites" } else { "points" };
        let fault = if wanted == 0 || !radius.map_or(clusters.is_some(), |radius| radius >= 0.0) {
            "k-center needs a number of clusters of at least 1, or a radius of at least 0".into()
        } else if wanted > most && !self.are_limited() {
            return Err(RunError::TooManyClusters { wanted, points: most }.into());
        } else if wanted > most {
            format!("a count of {wanted} is impossible: only {most} of the {kind} may be centres")
        } else if wanted < kept {
            format!(
                "a count of {wanted} is impossible: {kept} {kind} are kept, and each is a centre"
            )
        } else {
            return Ok(());
        };
        Err(Error::Unsuitable(fault))
    }
}
