//! Distinct exemplars that leave no point out, by backtracking.
//!
//! Where edges run one way, that is a problem of satisfiability, and one choice forces a long chain of
//! others, which local moves seldom follow. The search starts at a point that is left out, and changes
//! only what its choices force or leave out in turn.

use crate::cancel::Cancel;
use crate::error::Error;
use crate::noise::mixed;
use crate::rows::Rows;
use crate::similarities::Similarities;

/// How a search for distinct exemplars has ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Mending {
    Found(Vec<bool>),
    Impossible,
    GivenUp,
}

/// The visits of an orphan's first attempt. They double with every second one.
const FIRST_PATIENCE: usize = 1000;

struct Backtracking<'a> {
    rows: &'a Rows,
    columns: Rows<()>,
    is_exemplar: Vec<bool>,
    is_decided: Vec<bool>,
    /// The decided points in order, each with what it was before.
    trail: Vec<(u32, bool)>,
    /// The points that have lost an exemplar, and may have none left.
    suspects: Vec<u32>,
    visits: usize,
}

/// Mends exemplars that have no edge between them, in about so many `visits` to edges.
pub fn mend_distinct(
    graph: &Similarities,
    is_exemplar: Vec<bool>,
    is_forbidden: Vec<bool>,
    visits: usize,
    seed: u64,
    cancel: &Cancel,
) -> Result<Mending, Error> {
    let (rows, points) = (graph.rows(), graph.points() as u32);
    let columns = rows.regrouped(|(i, k, _)| [(k, i, ())])?;
    let mut search = Backtracking {
        rows,
        columns,
        is_exemplar,
        is_decided: is_forbidden,
        trail: Vec::new(),
        suspects: Vec::new(),
        visits: 0,
    };
    if !search.propagate((0..points).collect()) {
        return Ok(Mending::Impossible);
    }
    for orphan in 0..points {
        // An early choice may be wrong, so the search starts afresh with ever more patience.
        for attempt in 1.. {
            cancel.check()?;
            let limit = visits.min(search.visits + (FIRST_PATIENCE << (attempt / 2).min(30)));
            match search.cover(orphan, limit, mixed(seed, attempt), cancel) {
                Some(true) => break,
                Some(false) => return Ok(Mending::Impossible),
                None if search.visits >= visits => return Ok(Mending::GivenUp),
                None => {}
            }
        }
    }
    Ok(Mending::Found(search.is_exemplar))
}

impl Backtracking<'_> {
    /// Whether the `orphan` can get an exemplar without leaving another point out, unless the visits reach
    /// their `limit` first.
    fn cover(&mut self, orphan: u32, limit: usize, seed: u64, cancel: &Cancel) -> Option<bool> {
        let (first, mut choices) = (self.trail.len(), Vec::new());
        self.suspects = vec![orphan];
        while let Some(k) = self.next_choice(seed) {
            if self.visits > limit || cancel.is_requested() {
                self.undo(first);
                return None;
            }
            choices.push((k, self.trail.len(), self.suspects.len()));
            let mut holds = self.choose(k, true);
            while !holds {
                let Some((k, trail, suspects)) = choices.pop() else { return Some(false) };
                self.undo(trail);
                self.suspects.truncate(suspects);
                holds = self.choose(k, false);
            }
        }
        // The next orphan may change these choices again.
        self.trail.drain(first..).for_each(|(k, _)| self.is_decided[k as usize] = false);
        Some(true)
    }

    /// A candidate of the point that is left out and has the fewest.
    fn next_choice(&mut self, seed: u64) -> Option<u32> {
        self.visits +=
            self.suspects.iter().map(|&i| 1 + self.rows.span(i as usize).len()).sum::<usize>();
        let is_left_out = |&i: &u32| !self.candidates(i).any(|k| self.is_exemplar[k as usize]);
        let lot = |k: u32| mixed(seed, k.into());
        let orphans = self.suspects.iter().copied().filter(is_left_out);
        let neediest = orphans.min_by_key(|&i| (self.candidates(i).count(), lot(i)))?;
        self.candidates(neediest).min_by_key(|&k| lot(k))
    }

    /// The points that `i` could still have as its exemplar.
    fn candidates(&self, i: u32) -> impl Iterator<Item = u32> {
        let all = self.rows.row(i as usize).0.iter().copied().chain([i]);
        all.filter(|&k| self.is_exemplar[k as usize] || !self.is_decided[k as usize])
    }

    /// Decides `k` and all that follows, and says whether every point has a candidate left.
    fn choose(&mut self, k: u32, opens: bool) -> bool {
        let mut affected = Vec::new();
        self.decide(k, opens, &mut affected);
        self.propagate(affected)
    }

    /// Opens the last candidate of each `affected` point, and says whether all have one.
    fn propagate(&mut self, mut affected: Vec<u32>) -> bool {
        while let Some(i) = affected.pop() {
            self.visits += 1 + self.rows.span(i as usize).len();
            let firsts = {
                let mut candidates = self.candidates(i);
                (candidates.next(), candidates.next())
            };
            match firsts {
                (None, _) => return false,
                (Some(k), None) => self.decide(k, true, &mut affected),
                _ => {}
            }
        }
        true
    }

    /// An exemplar rules out its neighbours. The points that lose a candidate are `affected`.
    fn decide(&mut self, k: u32, opens: bool, affected: &mut Vec<u32>) {
        if std::mem::replace(&mut self.is_decided[k as usize], true) {
            return;
        }
        let was_exemplar = std::mem::replace(&mut self.is_exemplar[k as usize], opens);
        self.trail.push((k, was_exemplar));
        let clients = self.columns.row(k as usize).0;
        if opens {
            let neighbours = [clients, self.rows.row(k as usize).0].concat();
            self.visits += neighbours.len();
            neighbours.into_iter().for_each(|other| self.decide(other, false, affected));
        } else {
            affected.extend(clients.iter().chain([&k]));
            self.suspects.extend(clients.iter().chain([&k]).filter(|_| was_exemplar));
        }
    }

    /// Takes back the decisions after the `first` ones.
    fn undo(&mut self, first: usize) {
        for (k, was_exemplar) in self.trail.drain(first..) {
            (self.is_exemplar[k as usize], self.is_decided[k as usize]) = (was_exemplar, false);
        }
    }
}
