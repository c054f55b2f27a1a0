//! A given number of groups.

use rayon::prelude::*;

use super::levels::{Coarsening, Halving};
use super::network::{Network, Partition};
use crate::cancel::Cancel;
use crate::error::Error;

/// What has fewer points than one part in so many of the mean group does not take a place.
pub(super) const FRAGMENT: usize = 20;
/// The ways to end, from even sizes to clear gaps.
const ENDINGS: [Ending; 3] = [
    Ending { tolerances: [0.0, 0.0], strictness: 1.0 },
    Ending { tolerances: [0.0, 0.5], strictness: 0.7 },
    Ending { tolerances: [1.0, 1.0], strictness: 0.5 },
];
/// The share of all weight that an ending must save from the cut to be worth sizes that are less
/// even by a factor of e. From 0.02 to 0.1, labelled sets do equally well.
const PRICE_OF_UNEVENNESS: f64 = 0.03;

/// The settings of the last two [halvings](Halving).
struct Ending {
    tolerances: [f64; 2],
    strictness: f64,
}

/// Each point's group, and how many of the groups are fragments: components below the `smallest` size.
pub(super) fn groups(
    mut levels: Coarsening,
    wanted: usize,
    smallest: u32,
    cancel: &Cancel,
) -> Result<(Partition, usize), Error> {
    let fragments = gather_fragments(&mut levels, smallest)?;
    levels.coarsen(4 * wanted, fragments, Halving::PLAIN, cancel)?;
    let end = |&Ending { tolerances, strictness }: &Ending| {
        let mut levels = levels.clone();
        for (count, tolerance) in [2 * wanted, wanted].into_iter().zip(tolerances) {
            let halving = Halving { tolerance, strictness, smallest };
            levels.coarsen(count, fragments, halving, cancel)?;
        }
        Ok(levels)
    };
    let endings = ENDINGS.par_iter().map(end).collect::<Result<Vec<_>, Error>>()?;
    let best = endings.into_iter().min_by(|a, b| cost(a.top()).total_cmp(&cost(b.top())));
    Ok((best.unwrap_or(levels).finish(smallest), fragments))
}

/// Makes one group of each small component, and counts those.
fn gather_fragments(levels: &mut Coarsening, smallest: u32) -> Result<usize, Error> {
    let pieces = levels.top();
    let components = pieces.components(|_, _| true);
    let mut sizes = vec![0; components.count];
    for (&component, mass) in components.labels.iter().zip(&pieces.masses) {
        sizes[component as usize] += mass.points;
    }
    let fragments = sizes.iter().filter(|&&size| size < smallest).count();
    if fragments > 0 {
        let size = |piece: u32| sizes[components.labels[piece as usize] as usize];
        levels.push(pieces.components(|piece, _| size(piece) < smallest))?;
    }
    Ok(fragments)
}

/// The share of the weight that runs between the groups, and a price on uneven volumes.
fn cost(groups: &Network) -> f64 {
    let total = groups.volume();
    let kept: f64 = groups.masses.iter().map(|mass| mass.inner / total).sum();
    let concentration: f64 = groups.masses.iter().map(|mass| (mass.volume / total).powi(2)).sum();
    1.0 - kept + PRICE_OF_UNEVENNESS * concentration.ln()
}
