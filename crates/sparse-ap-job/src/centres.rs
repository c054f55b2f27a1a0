//! Which point stands for a group: a kept one, then the highest priority, then the most central.

use sparse_ap::assign::Assignment;
use sparse_ap::share::Ranks;
use sparse_ap::{Cancel, Length, NO_EXEMPLAR, Paths, Preference, check_length};
use sparse_ap_driver::{AllPairs, Options};
use sparse_ap_io::PerPoint;
use sparse_ap_points::Pairs;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::note::Note;

/// A point's claim to stand for its group. The first field outranks the second.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Claim {
    is_kept: bool,
    priority: f64,
}

impl Input {
    /// Each point's claim. Unused priorities are counted in `notes`.
    pub(crate) fn claims(
        &self,
        Options { keep, preference, .. }: &Options,
        priorities: Option<&PerPoint<f64>>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Claim>> {
        let mut priorities = self.priorities(&Ranks::default(), priorities, notes)?;
        priorities.resize(self.names.len(), 0.0);
        if let Some(point) = priorities.iter().position(|priority| priority.is_nan()) {
            let point = self.describe(point as u32);
            return Err(Error::input(format!("the priority of {point} is not a number")));
        }
        let claim = |priority| Claim { is_kept: false, priority };
        let mut claims: Vec<_> = priorities.into_iter().map(claim).collect();
        keep.iter().for_each(|&point| claims[point as usize].is_kept = true);
        if let Some(Preference::PerPoint(values)) = preference {
            for (claim, &value) in claims.iter_mut().zip(values.iter()) {
                claim.is_kept |= value == f64::INFINITY;
            }
        }
        Ok(claims)
    }
}

impl Dataset {
    /// For each label, the point with the highest claim. Among equals it is the most similar to
    /// those with that label: by the metric for points, and along shortest paths within the group
    /// for a graph. `labels` count from 0 without gaps.
    pub(crate) fn centres(
        &self,
        labels: &[u32],
        claims: &[Claim],
        cancel: &Cancel,
    ) -> Result<Vec<u32>> {
        check_length("grouped points", claims.len(), labels.len())?;
        let mut leaders = vec![NO_EXEMPLAR; labels.len()];
        for (i, &label) in labels.iter().enumerate() {
            let leader = leaders.get_mut(label as usize);
            let leader = leader.ok_or_else(|| Error::input("there are more groups than points"))?;
            if *leader == NO_EXEMPLAR || claims[i] >= claims[*leader as usize] {
                *leader = i as u32;
            }
        }
        let exemplars: Vec<_> = labels.iter().map(|&label| leaders[label as usize]).collect();
        let preference = |(claim, &leader): (&Claim, &u32)| {
            if *claim == claims[leader as usize] { 0.0 } else { f64::NEG_INFINITY }
        };
        let preferences: Vec<_> = claims.iter().zip(&exemplars).map(preference).collect();
        let start = Assignment { exemplars, similarities: vec![0.0; labels.len()] };
        let is_centre = match self {
            Self::AllPairs(points) | Self::Neighbours(points, _) | Self::Paths(_, Some(points)) => {
                Pairs::new(points, cancel.clone()).medoids(&start, &preferences)?
            }
            Self::Graph(graph) if graph.is_full() => graph.medoids(&start, &preferences)?,
            Self::Graph(graph) => Paths::new(graph, Length::of(graph, false), false)?
                .with_cancel(cancel)
                .centres(labels, &preferences)?,
            Self::Paths(paths, None) => paths.with_cancel(cancel).centres(labels, &preferences)?,
        };
        let mut centres: Vec<_> =
            (0..labels.len() as u32).filter(|&i| is_centre[i as usize]).collect();
        centres.sort_by_key(|&i| labels[i as usize]);
        Ok(centres)
    }
}
