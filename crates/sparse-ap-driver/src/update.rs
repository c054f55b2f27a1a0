//! The part of a cover that an earlier result leaves to be solved.

use sparse_ap::{NO_EXEMPLAR, Similarities};

use crate::driver::Driver;
use crate::error::Error;
use crate::flags::listed;
use crate::within::Within;

impl Driver<'_> {
    /// As [`fewest`](Self::fewest), on the points that no sure exemplar covers and those that they may
    /// join. One hub stands for all sure exemplars: the points without edges.
    pub fn fewest_beside_kept(
        &mut self,
        graph: &Similarities,
        within: &Within,
        is_forbidden: &[bool],
        wants_bound: bool,
    ) -> Result<(Vec<bool>, Option<usize>), Error> {
        let (all, least) = (0..graph.points() as u32, within.similarity);
        let close = |i: u32| graph.edges_of(i).filter(|edge| edge.2 >= least);
        let mut is_exemplar: Vec<_> = all.clone().map(|i| close(i).next().is_none()).collect();
        let is_open =
            |i: u32| !is_exemplar[i as usize] && !close(i).any(|edge| is_exemplar[edge.1 as usize]);
        let is_open: Vec<_> = all.map(is_open).collect();
        let mut is_needed = is_open.clone();
        listed(&is_open)
            .into_iter()
            .flat_map(close)
            .for_each(|edge| is_needed[edge.1 as usize] = true);
        let (part, mut places) = (listed(&is_needed), vec![NO_EXEMPLAR; graph.points()]);
        (0..).zip(&part).for_each(|(place, &i)| places[i as usize] = place);
        let (hub, places) = (part.len() as u32, &places);
        let rest = Similarities::of_parts(part.len() + 1, part.len(), &part, |&i| {
            let (own, is_open) = (places[i as usize], is_open[i as usize]);
            let edges = close(i)
                .filter(move |_| is_open)
                .map(move |(_, k, s)| (own, places[k as usize], s));
            edges.chain((!is_open).then_some((own, hub, least)))
        })?;
        let priorities = picked(&within.priorities, &part, f64::NEG_INFINITY);
        let (within, is_forbidden) =
            (Within { priorities, ..*within }, picked(is_forbidden, &part, false));
        let (solved, tally) = self.aside(self.settings, |driver| {
            (driver.fewest(&rest, &within, &is_forbidden, None, |_| wants_bound), driver.tally)
        });
        self.tally = tally;
        let (found, bound) = solved.map_err(|mut error| {
            if let Error::NotDistinct { points, .. } = &mut error {
                *points =
                    points.iter().filter_map(|&place| part.get(place as usize).copied()).collect();
            }
            error
        })?;
        let sure = is_exemplar.iter().filter(|&&is| is).count();
        part.iter().zip(found).for_each(|(&i, leads)| is_exemplar[i as usize] = leads);
        Ok((is_exemplar, bound.map(|bound| sure + bound - 1)))
    }
}

/// The `values` of some `points`, if there are any, and then that of the `hub`.
fn picked<T: Copy>(values: &[T], points: &[u32], hub: T) -> Vec<T> {
    let value = |&i: &u32| values.get(i as usize).copied().unwrap_or(hub);
    if values.is_empty() { Vec::new() } else { points.iter().map(value).chain([hub]).collect() }
}
