//! The close pairs of a join, by a search that misses none.

use rayon::prelude::*;
use sparse_ap::memory::{listed, push};

use super::ThresholdSearch;
use crate::error::Error;
use crate::neighbours::join::{ClosePair, Join};
use crate::neighbours::{BATCH, Collector, Index};

impl ThresholdSearch<'_> {
    /// What `keep` makes of each part of the close pairs that an exact search finds.
    pub(super) fn scanned<T: Send>(
        &self,
        join: Join<'_>,
        keep: impl Fn(Vec<ClosePair>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        // The members take memory and the queries make the tasks, so those are the longer list.
        let is_turned = join.members.len() > join.queries.len();
        let join = if is_turned { join.turned() } else { join };
        let index = Index::within(self.points, join.members.into(), self.least_similarity)?;
        let search = |queries: &[u32]| {
            self.cancel.check()?;
            let ball = |&centre: &u32| {
                let end = if join.is_halved { centre } else { u32::MAX };
                Ball { search: self, centre, end, is_turned, found: Ok(Vec::new()) }
            };
            let mut balls: Vec<_> = queries.iter().map(ball).collect();
            let end = balls.iter().map(|ball| ball.end).max().unwrap_or(0);
            index.scan(self.points, queries, &mut balls, end);
            let found = balls.into_iter().map(|ball| ball.found).collect::<Result<Vec<_>, _>>()?;
            keep(listed(found.into_iter().flatten())?)
        };
        let queries = if join.is_halved { index.members() } else { join.queries };
        queries.par_chunks(BATCH).with_max_len(1).map(search).collect()
    }
}

/// Keeps a point's edges to those before the point `end`.
struct Ball<'a> {
    search: &'a ThresholdSearch<'a>,
    centre: u32,
    end: u32,
    is_turned: bool,
    found: Result<Vec<ClosePair>, sparse_ap::Error>,
}

impl Collector for Ball<'_> {
    #[inline]
    fn limit(&self) -> f64 {
        self.search.limit
    }

    #[inline]
    fn offer(&mut self, point: u32, _: f64, _: f64, _: impl Fn(u32) -> f64) {
        // The tree rounds in its own way, and a pair must have one value everywhere.
        if point < self.end
            && point != self.centre
            && let Some(pair) = self.search.close([self.centre, point], self.is_turned)
            && let Ok(found) = &mut self.found
            && let Err(error) = push(found, pair)
        {
            self.found = Err(error);
        }
    }
}
