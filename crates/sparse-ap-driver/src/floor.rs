//! The fewest exemplars that a graph allows.

use rayon::prelude::*;
use sparse_ap::bound::{Bound, upper_bound};
use sparse_ap::costs::Costs;
use sparse_ap::order::Renumbered;
use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, Similarities, check_length};

use crate::driver::Driver;
use crate::error::Error;
use crate::instance::{Instance, assign};
use crate::observer::Observer;
use crate::options::{Options, Settings};
use crate::strategy::Aim;
use crate::within::Within;

/// A result is near the floor if so many of a hundred exemplars are the only one in reach of some point.
const NEAR_FLOOR_PERCENT: usize = 95;

/// The fewest clusters that leave every point an edge to its exemplar.
#[derive(Clone, Debug, PartialEq)]
pub struct Floor {
    /// The exemplars of the result with the fewest clusters that was found.
    pub is_exemplar: Vec<bool>,
    /// The number of those exemplars.
    pub found: usize,
    /// No valid result has fewer.
    pub proven: usize,
}

/// Few clusters, and a proven lower bound, in about the time of a run. On a large graph each may be a tenth
/// away from what a [threshold](Within) and its bound reach.
pub fn fewest_clusters(
    similarities: &Similarities,
    observer: &mut dyn Observer,
) -> Result<Floor, Error> {
    quick_floor(similarities, true, observer)
}

/// The exemplars of as few clusters as can be found quickly, without the work of a bound.
pub fn few_exemplars(
    similarities: &Similarities,
    observer: &mut dyn Observer,
) -> Result<Vec<bool>, Error> {
    Ok(quick_floor(similarities, false, observer)?.is_exemplar)
}

fn quick_floor(
    similarities: &Similarities,
    wants_bound: bool,
    observer: &mut dyn Observer,
) -> Result<Floor, Error> {
    let points = similarities.points();
    if similarities.is_full() {
        return Ok(Floor {
            is_exemplar: (0..points).map(|i| i == 0).collect(),
            found: 1,
            proven: 1,
        });
    }
    Driver::run(&Ranks::default(), Settings::new(&Options::default())?, observer, |driver| {
        driver.counting(similarities, f64::NEG_INFINITY, Aim::Quick, |driver, instance| {
            let best = driver.solve(instance)?;
            let proven = if wants_bound { driver.proven_count(instance, &best)?.0 } else { 1 };
            let is_exemplar = instance.assign(driver.ranks, &best).is_exemplar();
            Ok(Floor { found: is_exemplar.iter().filter(|&&is| is).count(), is_exemplar, proven })
        })
    })
}

/// Whether nearly every exemplar is the only one in reach of some point, so that the edges and not
/// the preference set the number of clusters.
#[doc(hidden)]
pub fn is_near_floor(
    ranks: &Ranks,
    similarities: &Similarities,
    clustering: &Clustering,
) -> Result<bool, Error> {
    let assignment = clustering.assignment();
    check_length("assigned points", similarities.points(), assignment.len())?;
    let is_exemplar = clustering.is_exemplar();
    let depends = |&i: &usize| {
        let mut others = similarities.row(i).0.iter().filter(|&&k| k != assignment[i]);
        !others.any(|&k| is_exemplar[k as usize])
    };
    let (share, mut is_needed) = (similarities.share(), vec![false; assignment.len()]);
    let own =
        (0..assignment.len()).into_par_iter().with_min_len(1 << 10).filter(|&i| share.is_own(i));
    for i in own.filter(depends).collect::<Vec<_>>() {
        is_needed[assignment[i] as usize] = true;
    }
    share.combine(ranks, &mut is_needed, |a, b| a | b);
    let (needed, clusters) = (share.count(ranks, &is_needed), clustering.count());
    Ok(clusters > 1 && 100 * needed >= NEAR_FLOOR_PERCENT * clusters)
}

impl Driver<'_> {
    /// Calls `work` with the problem in which each exemplar costs 1, and the edges of at least the similarity
    /// `least` nothing.
    pub fn counting<T>(
        &mut self,
        similarities: &Similarities,
        least: f64,
        aim: Aim,
        work: impl FnOnce(&mut Self, &Instance<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (ranks, links) = (self.ranks, similarities.within(least, |_| 0.0)?);
        let preferences = vec![-1.0; links.points()];
        let costs = Costs::new(ranks, &links, &preferences, self.settings.tuning.graph)?;
        work(self, &Instance::new(ranks, &links, &costs, &preferences, aim))
    }

    /// The fewest exemplars that the relaxation of a [`counting`](Self::counting) problem allows.
    pub fn proven_count<'a>(
        &mut self,
        instance: &Instance<'a>,
        start: &Renumbered<bool>,
    ) -> Result<(usize, Bound<'a>), Error> {
        let Instance { similarities, preferences, .. } = instance;
        let relaxation = self.relax(instance, None, start)?;
        let prices = relaxation.prices(preferences);
        let bound = -upper_bound(self.ranks, similarities, preferences, &prices, None);
        Ok((bound.ceil().max(1.0) as usize, relaxation))
    }

    /// The fewest exemplars. The search stops as soon as a `wanted` number is reached, and tries harder
    /// while that is neither reached nor proved impossible.
    pub fn floor(&mut self, similarities: &Similarities, wanted: usize) -> Result<Floor, Error> {
        let ranks = self.ranks;
        let (points, lowest) =
            (similarities.points(), ranks.range(similarities.values()).0.min(0.0));
        let fewest = |driver: &mut Self, effort: usize| -> Result<_, Error> {
            let wants_bound = |found| found > wanted;
            let (is_exemplar, proven) = driver.aside(driver.settings.plain(effort), |driver| {
                driver.fewest(similarities, &Within::new(lowest), &[], None, wants_bound)
            })?;
            let is_exemplar =
                assign(ranks, similarities, &vec![lowest; points], &is_exemplar).is_exemplar();
            Ok(Floor {
                found: similarities.share().count(ranks, &is_exemplar),
                is_exemplar,
                proven: proven.unwrap_or(1),
            })
        };
        // A higher effort must start where a lower one does, so it counts only where that falls short.
        let mut floor = fewest(self, 1)?;
        for effort in 2..=self.settings.effort.max(2) {
            if (floor.proven..floor.found).contains(&wanted) {
                floor = fewest(self, effort)?;
            }
        }
        Ok(floor)
    }
}
