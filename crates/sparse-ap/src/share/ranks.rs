//! The handle without which no process can talk to another.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::cancel::Cancel;
use crate::error::Error;

/// An array to combine with those of the other processes, element by element.
pub enum Reduction<'a> {
    /// Numbers, which are added.
    Doubles(&'a mut [f64]),
    /// Bits, which are combined by `or`.
    Bits(&'a mut [u8]),
}

/// A group of processes, all of which make the same calls in the same order.
pub trait Exchange: Send + Sync {
    /// Replaces each element by the combination of all processes' elements.
    fn reduce(&self, numbers: Reduction<'_>);

    /// Sends `outgoing[rank]` to each other process, and fills `incoming[rank]` from it. Both sides
    /// know the length, and the process's own entries are empty.
    fn swap(&self, outgoing: &[&[u8]], incoming: &mut [&mut [u8]]);
}

/// The processes that work together, and the flag that stops them. By default there is only this one.
///
/// A function that takes them is collective: every process must call it, in the same order. They are
/// not `Sync`, so no parallel task can make such a call.
#[derive(Clone, Default)]
pub struct Ranks {
    exchange: Option<Arc<dyn Exchange>>,
    rank: usize,
    others: usize,
    cancel: Cancel,
    one_thread: PhantomData<Cell<()>>,
}

impl Ranks {
    /// For the process with this `rank`, in a group of this `size`.
    pub fn of(exchange: Arc<dyn Exchange>, rank: usize, size: usize) -> Self {
        Self { exchange: Some(exchange), rank, others: size - 1, ..Self::default() }
    }

    pub fn with_cancel(&self, cancel: Cancel) -> Self {
        Self { cancel, ..self.clone() }
    }

    /// Whether there is no group, not even one of a single process.
    pub fn is_alone(&self) -> bool {
        self.exchange.is_none()
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn is_first(&self) -> bool {
        self.rank == 0
    }

    pub fn size(&self) -> usize {
        self.others + 1
    }

    /// The flag of this process. Work that it cuts short must be followed by [`Self::check_cancel`].
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// Fails in all processes if any has been asked to stop.
    pub fn check_cancel(&self) -> Result<(), Error> {
        if self.any(self.cancel.is_requested()) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// See [`Exchange::reduce`].
    pub fn reduce(&self, numbers: Reduction<'_>) {
        self.exchange.as_ref().inspect(|exchange| exchange.reduce(numbers));
    }

    /// The sum of every process's value.
    pub fn sum(&self, value: f64) -> f64 {
        self.sums([value])[0]
    }

    /// Several sums at once.
    pub fn sums<const N: usize>(&self, mut values: [f64; N]) -> [f64; N] {
        self.reduce(Reduction::Doubles(&mut values));
        values
    }

    /// The sum of every process's count.
    pub fn total(&self, count: usize) -> usize {
        self.sum(count as f64) as usize
    }

    /// The sum of the counts of the processes before this one.
    pub fn total_before(&self, count: usize) -> usize {
        self.each(count)[..self.rank].iter().sum()
    }

    /// Whether something holds in any process.
    pub fn any(&self, holds: bool) -> bool {
        self.total(holds.into()) > 0
    }

    /// Makes all processes fail if one does. All but the first that failed get the error `elsewhere`.
    pub fn agree<T, E>(&self, result: Result<T, E>, elsewhere: impl Fn() -> E) -> Result<T, E> {
        match self.each(u8::from(result.is_err())).iter().position(|&failed| failed != 0) {
            Some(first) if first != self.rank => Err(elsewhere()),
            _ => result,
        }
    }

    /// The greatest of every process's count.
    pub fn most(&self, count: usize) -> usize {
        self.each(count).into_iter().fold(count, usize::max)
    }

    /// Every process's value, by rank.
    pub fn each<T: Pod>(&self, own: T) -> Vec<T> {
        let mut all = bytemuck::zeroed_vec(self.size());
        all[self.rank] = own;
        self.reduce(Reduction::Bits(cast_slice_mut(&mut all)));
        all
    }

    /// Every process's `own` values, one after the other by rank.
    pub fn gather<T: Pod>(&self, own: &[T]) -> Vec<T> {
        let lengths = self.each(own.len());
        let mut all = bytemuck::zeroed_vec(lengths.iter().sum());
        all[lengths[..self.rank].iter().sum()..][..own.len()].copy_from_slice(own);
        self.reduce(Reduction::Bits(cast_slice_mut(&mut all)));
        all
    }

    /// Sends `outgoing[rank]` to each process, and returns what each has sent here.
    pub fn trade<T: Pod>(&self, outgoing: Vec<Vec<T>>) -> Vec<Vec<T>> {
        let lengths = self.swap(outgoing.iter().map(|items| vec![items.len()]).collect(), |_| 1);
        self.swap(outgoing, |rank| lengths[rank][0])
    }

    /// Trades where it is known how many items each process sends.
    pub(super) fn swap<T: Pod>(
        &self,
        mut outgoing: Vec<Vec<T>>,
        length: impl Fn(usize) -> usize,
    ) -> Vec<Vec<T>> {
        let Some(exchange) = &self.exchange else { return outgoing };
        let kept = std::mem::take(&mut outgoing[self.rank]);
        let room = |rank| bytemuck::zeroed_vec(if rank == self.rank { 0 } else { length(rank) });
        let mut incoming: Vec<Vec<T>> = (0..self.size()).map(room).collect();
        exchange.swap(
            &outgoing.iter().map(|items| cast_slice(items)).collect::<Vec<_>>(),
            &mut incoming.iter_mut().map(|items| cast_slice_mut(items)).collect::<Vec<_>>(),
        );
        incoming[self.rank] = kept;
        incoming
    }

    /// An empty list for each process.
    pub fn parcels<T>(&self) -> Vec<Vec<T>> {
        (0..self.size()).map(|_| Vec::new()).collect()
    }
}
