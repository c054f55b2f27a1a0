//! A graph from points to sites, in which the two ends have separate ids.
//!
//! A reader numbers each set from 0, and gives the listing the sites' names apart from the points'.
//! The last step puts the sites after the points.

use sparse_ap::Edges;

use crate::arrays::array::Entries;
use crate::error::{Result, fail};
use crate::formats::listing::Listing;
use crate::ids::names::Names;
use crate::ids::numbering::replace;
use crate::ids::positions::{Positions, end_of};
use crate::note::Note;
use crate::tables::reader::ReadRows;

/// Numbers the points and the sites of a list, and gives the names of each.
pub(super) fn number_ends(read: &mut ReadRows, positions: Option<Positions>) -> Result<[Names; 2]> {
    let ReadRows { rows, ids, interner, numbers, skipped, .. } = read;
    let (sources, targets) = ids.split_at_mut(1);
    if skipped.no_hits > 0 {
        // The row of a point without a hit repeats its id, which is no site's. Any site will do there.
        let is_hit = |row: &usize| numbers.get(*row).is_none_or(|value| value.is_finite());
        let site = (0..*rows).find(is_hit).map(|row| targets[0][row]);
        for row in (0..*rows).filter(|row| !is_hit(row)) {
            if sources[0][row] == targets[0][row] {
                targets[0][row] = site.unwrap_or(sources[0][row]);
            }
        }
    }
    let number = |column: &mut [Vec<u32>]| match positions {
        Some(positions) => positions.names(end_of(column), *rows, None),
        None => Ok(interner.number_apart(column)),
    };
    let (points, sites) = rayon::join(|| number(sources), || number(targets));
    Ok([points?, sites?])
}

/// Each point's weight, from one for each row of a list.
pub(super) fn weights_of_points(rows: &[f64], points: &[u32], names: &Names) -> Result<Vec<f64>> {
    let mut weights = vec![f64::NAN; names.len()];
    for (&point, &weight) in points.iter().zip(rows) {
        let earlier = std::mem::replace(&mut weights[point as usize], weight);
        if earlier != weight && !earlier.is_nan() {
            fail!("point {:?} has two weights, {earlier} and {weight}", names.get(point));
        }
    }
    Ok(weights)
}

impl Listing {
    /// One directed graph, in which any sites follow the points.
    pub(super) fn with_sites_last(mut self) -> Result<Self> {
        let Some(site_names) = self.site_names.take() else { return Ok(self) };
        let (points, sites) = (self.names.len(), site_names.len());
        if points + sites > sparse_ap::MAX_POINTS {
            return Err(sparse_ap::Error::TooManyPoints { points: points + sites }.into());
        } else if points == 0 || sites == 0 {
            fail!("there are {points} points and {sites} sites, but both are needed");
        }
        if let Entries::Rows(offsets, _, values) = &mut self.entries {
            offsets.resize(points + sites + 1, values.len());
        }
        if let Entries::Listed(Edges { targets, .. }) | Entries::Rows(_, targets, _) =
            &mut self.entries
        {
            replace(targets, |site| site + points as u32);
        }
        self.notes.push(Note::Sites { points, sites });
        let names = self.names.followed_by(site_names);
        Ok(Self { names, sites, is_directed: Some(true), ..self })
    }

    /// Gives the points other `names`. Any sites keep theirs.
    pub fn name_points(&mut self, names: Names) {
        let sites = self.names.part(self.names.len() - self.sites..self.names.len()).into_owned();
        self.names = if self.sites == 0 { names } else { names.followed_by(sites) };
    }
}
