//! The neighbours that a search found.

use rayon::prelude::*;
use sparse_ap::{Cancel, Error, NO_EXEMPLAR, Similarities};

use crate::points::Points;

/// For each query, `width` points and their separations. Spare places hold no point, infinitely far away.
pub(crate) struct NeighbourLists {
    pub width: usize,
    entries: Vec<(u32, f64)>,
    /// Where each query's list is, if not in its own place.
    places: Vec<u32>,
}

impl NeighbourLists {
    pub fn gather(
        queries: &[u32],
        batch: usize,
        width: usize,
        cancel: &Cancel,
        search: impl Fn(&[u32]) -> Vec<Vec<(u32, f64)>> + Sync,
    ) -> Result<Self, Error> {
        let mut entries = sparse_ap::memory::zeroed(queries.len() * width)?;
        entries.par_chunks_mut(batch * width).zip(queries.par_chunks(batch)).try_for_each(
            |(entries, queries)| {
                for (row, found) in entries.chunks_mut(width).zip(search(queries)) {
                    row[..found.len()].copy_from_slice(&found);
                    row[found.len()..].fill((NO_EXEMPLAR, f64::INFINITY));
                }
                cancel.check()
            },
        )?;
        Ok(Self { width, entries, places: Vec::new() })
    }

    /// Notes that the lists were gathered for all points, in this order.
    pub fn unsort(&mut self, order: &[u32]) {
        self.places = vec![0; order.len()];
        (0..).zip(order).for_each(|(place, &i)| self.places[i as usize] = place);
    }

    pub fn sort_rows(&mut self) {
        self.entries
            .par_chunks_mut(self.width)
            .for_each(|row| row.sort_by(|a, b| a.1.total_cmp(&b.1)));
    }

    pub fn row(&self, query: usize) -> &[(u32, f64)] {
        let place = self.places.get(query).map_or(query, |&place| place as usize);
        &self.entries[place * self.width..][..self.width]
    }

    /// From the sorted lists of distinct rows, `count` neighbours for all points, which have these `places` among them.
    pub fn with_copies(
        &self,
        places: &[u32],
        count: usize,
        cancel: &Cancel,
    ) -> Result<Self, Error> {
        let (all, mut copies): (Vec<_>, _) =
            ((0..places.len() as u32).collect(), vec![Vec::new(); self.entries.len() / self.width]);
        all.iter().for_each(|&i| copies[places[i as usize] as usize].push(i));
        let list = |&i: &u32| {
            let own = (places[i as usize], 0.0);
            let rows = [&own]
                .into_iter()
                .chain(self.row(own.0 as usize))
                .filter(|entry| entry.0 != NO_EXEMPLAR);
            let points = rows.flat_map(|&(row, separation)| {
                copies[row as usize].iter().map(move |&k| (k, separation))
            });
            points.filter(|&(k, _)| k != i).take(count).collect()
        };
        Self::gather(&all, 256, count, cancel, |batch| batch.iter().map(list).collect())
    }

    /// The lists must be those of all the `points`, among themselves.
    pub fn into_similarities(self, all: &Points) -> Result<Similarities, Error> {
        Similarities::of_width(all.count(), self.width, |i| {
            self.row(i).iter().map(move |&(k, separation)| match k {
                NO_EXEMPLAR => (0, f64::NEG_INFINITY),
                _ => (k, all.similarity_from(all.storage.row(i as u32), k, Some(separation))),
            })
        })
    }
}
