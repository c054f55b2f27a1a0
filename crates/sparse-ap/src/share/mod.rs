//! The one seam between processes that each hold a part of a graph.
//!
//! A process *owns* some points, and holds their rows. The other points that those rows mention are
//! its *ghosts*, whose rows are empty. It numbers both kinds together from 0, in the order of their
//! *numbers* in the whole graph, so that its part is a graph like any other.
//!
//! A call whose name starts with `all_` is collective: every process must make it, in the same order.

mod assemble;
mod bisection;
mod halo;
mod marks;
mod merged;
mod partition;
mod route;
mod runs;
mod threads;

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

pub use assemble::Placement;
use halo::Halo;
pub use marks::Marks;
pub use route::{Lists, Route};
pub use threads::on_threads;

/// An array to combine with those of the other processes, element by element.
pub enum Reduction<'a> {
    /// Numbers, which are added.
    Doubles(&'a mut [f64]),
    /// Bits, which are combined by `or`.
    Bits(&'a mut [u8]),
}

/// A group of processes, all of which make the same calls in the same order.
pub trait Exchange: Debug + Sync {
    /// This process's place in the group, and the group's size.
    fn rank(&self) -> (usize, usize);

    /// Replaces each element by the combination of all processes' elements.
    fn all_reduce(&self, numbers: Reduction<'_>);

    /// Sends `outgoing[rank]` to each other process, and fills `incoming[rank]` from it. Both sides
    /// know the length, and the process's own entries are empty.
    fn all_swap(&self, outgoing: &[&[u8]], incoming: &mut [&mut [u8]]);

    /// Hears of the edges that a step of the solver has read. Any thread may call this.
    fn count_visits(&self, _edges: usize) {}
}

/// This process's part of a graph. By default that is all of it, and nothing is exchanged.
#[derive(Clone, Debug, Default)]
pub struct Share {
    exchange: Option<&'static dyn Exchange>,
    halo: Option<Arc<Halo>>,
}

impl PartialEq for Share {
    fn eq(&self, other: &Self) -> bool {
        self.halo == other.halo
    }
}

impl Share {
    /// A group that has no graph yet.
    pub fn of(exchange: &'static dyn Exchange) -> Self {
        Self { exchange: Some(exchange), halo: None }
    }

    /// Whether there is no group.
    pub fn is_whole(&self) -> bool {
        self.exchange.is_none()
    }

    /// This process's rank, and the number of processes.
    pub fn rank(&self) -> (usize, usize) {
        self.exchange.map_or((0, 1), Exchange::rank)
    }

    /// See [`Exchange::count_visits`].
    pub(crate) fn count_visits(&self, edges: impl FnOnce() -> usize) {
        self.exchange.inspect(|exchange| exchange.count_visits(edges()));
    }

    /// See [`Exchange::all_reduce`].
    pub fn all_reduce(&self, numbers: Reduction<'_>) {
        self.exchange.inspect(|exchange| exchange.all_reduce(numbers));
    }

    /// The sum of every process's value.
    pub fn all_sum(&self, value: f64) -> f64 {
        self.all_sums([value])[0]
    }

    /// Several sums at once.
    pub fn all_sums<const N: usize>(&self, mut values: [f64; N]) -> [f64; N] {
        self.all_reduce(Reduction::Doubles(&mut values));
        values
    }

    /// The sum of every process's count.
    pub fn all_total(&self, count: usize) -> usize {
        self.all_sum(count as f64) as usize
    }

    /// Whether something holds in any process.
    pub fn all_any(&self, holds: bool) -> bool {
        self.all_total(holds.into()) > 0
    }

    /// Makes all processes fail if one does. All but the first that failed get the error `elsewhere`.
    pub fn all_agree<T, E>(&self, result: Result<T, E>, elsewhere: impl Fn() -> E) -> Result<T, E> {
        match self
            .all_each(u8::from(result.is_err()))
            .iter()
            .position(|&has_failed| has_failed != 0)
        {
            Some(first) if first != self.rank().0 => Err(elsewhere()),
            _ => result,
        }
    }

    /// The greatest of every process's count.
    pub fn all_most(&self, count: usize) -> usize {
        self.all_each(count).into_iter().fold(count, usize::max)
    }

    /// Every process's value, by rank.
    pub fn all_each<T: Pod>(&self, own: T) -> Vec<T> {
        let (rank, ranks) = self.rank();
        let mut all = bytemuck::zeroed_vec(ranks);
        all[rank] = own;
        self.all_reduce(Reduction::Bits(cast_slice_mut(&mut all)));
        all
    }

    /// Every process's `own` values, one after the other by rank.
    pub fn all_gather<T: Pod>(&self, own: &[T]) -> Vec<T> {
        let lengths = self.all_each(own.len());
        let mut all = bytemuck::zeroed_vec(lengths.iter().sum());
        all[lengths[..self.rank().0].iter().sum()..][..own.len()].copy_from_slice(own);
        self.all_reduce(Reduction::Bits(cast_slice_mut(&mut all)));
        all
    }

    /// Sends `outgoing[rank]` to each process, and returns what each has sent here.
    pub fn all_trade<T: Pod>(&self, outgoing: Vec<Vec<T>>) -> Vec<Vec<T>> {
        let lengths = outgoing.iter().map(|items| vec![items.len()]).collect();
        let lengths = self.all_swap(lengths, |_| 1);
        self.all_swap(outgoing, |rank| lengths[rank][0])
    }

    /// Trades where it is known how many items each process sends.
    fn all_swap<T: Pod>(
        &self,
        mut outgoing: Vec<Vec<T>>,
        length: impl Fn(usize) -> usize,
    ) -> Vec<Vec<T>> {
        let Some(exchange) = self.exchange else { return outgoing };
        let (own, ranks) = exchange.rank();
        let kept = std::mem::take(&mut outgoing[own]);
        let room = |rank| bytemuck::zeroed_vec(if rank == own { 0 } else { length(rank) });
        let mut incoming: Vec<Vec<T>> = (0..ranks).map(room).collect();
        exchange.all_swap(
            &outgoing.iter().map(|items| cast_slice(items)).collect::<Vec<_>>(),
            &mut incoming.iter_mut().map(|items| cast_slice_mut(items)).collect::<Vec<_>>(),
        );
        incoming[own] = kept;
        incoming
    }

    /// An empty list for each process.
    pub(crate) fn parcels<T>(&self) -> Vec<Vec<T>> {
        (0..self.rank().1).map(|_| Vec::new()).collect()
    }
}

/// The `index`-th of `count` ranges of rows that have about as many edges each, given the rows' offsets.
pub fn balanced_rows(offsets: &[usize], index: usize, count: usize) -> Range<usize> {
    let (points, edges) = (offsets.len().saturating_sub(1), offsets.last().copied().unwrap_or(0));
    let start = |part: usize| match part {
        part if part >= count => points,
        part => offsets[..points].partition_point(|&offset| {
            (offset as u128 * count as u128) < edges as u128 * part as u128
        }),
    };
    start(index)..start(index + 1)
}
