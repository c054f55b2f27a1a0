//! Which points a process shares with which others, and the exchange of their values.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::{CheckedBitPattern, NoUninit, Pod};

use super::marks::Marks;
use super::ranks::Ranks;
use super::route::{Homes, Route};
use crate::order::Order;

/// What a point's value may be to cross between processes: plain data, or a flag.
pub trait Shareable: NoUninit + CheckedBitPattern<Bits: Pod> {}

impl<T: NoUninit + CheckedBitPattern<Bits: Pod>> Shareable for T {}

/// This process's part of a graph. By default that is all of it.
#[derive(Clone, Debug, Default)]
pub struct Share {
    halo: Option<Arc<Halo>>,
}

impl PartialEq for Share {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|share| share.halo.as_ref());
        ours.map(|halo| (&halo.numbers, &halo.owners))
            == theirs.map(|halo| (&halo.numbers, &halo.owners))
    }
}

#[derive(Debug)]
struct Halo {
    /// Each point's number in the whole graph.
    numbers: Vec<u32>,
    /// The rank that holds each point's row.
    owners: Vec<u32>,
    rank: u32,
    /// For each rank, our points that are its ghosts, and its points that are ours, by their numbers.
    lent: Vec<Vec<u32>>,
    borrowed: Vec<Vec<u32>>,
    homes: Homes,
    /// The owners of the points that are at home here.
    directory: Arc<Vec<u32>>,
    /// The edges of this part that the solver has read.
    visits: Arc<AtomicUsize>,
}

impl Share {
    /// With the `known` points, of which those that are not `own` are ghosts.
    pub(super) fn new(
        ranks: &Ranks,
        homes: Homes,
        directory: Vec<u32>,
        own: &Marks,
        known: &Marks,
    ) -> Self {
        let (rank, numbers) = (ranks.rank() as u32, known.iter().collect::<Vec<_>>());
        let ghosts = || (0..).zip(&numbers).filter(|&(_, &number)| !own.contains(number));
        let wanted: Vec<_> = ghosts().map(|(_, &number)| number).collect();
        let theirs = homes.fetch(ranks, &directory, &wanted);
        let (mut owners, mut borrowed) = (vec![rank; numbers.len()], ranks.parcels());
        let mut asked = ranks.parcels();
        for ((ghost, &number), owner) in ghosts().zip(theirs) {
            owners[ghost as usize] = owner;
            borrowed[owner as usize].push(ghost);
            asked[owner as usize].push(number);
        }
        let mut lent = ranks.trade(asked);
        lent.iter_mut().for_each(|numbers| known.replace_by_places(numbers));
        let (directory, visits) = (directory.into(), Arc::default());
        let halo = Halo { numbers, owners, rank, lent, borrowed, homes, directory, visits };
        Self { halo: Some(halo.into()) }
    }

    /// Whether the graph is not shared.
    pub fn is_whole(&self) -> bool {
        self.halo.is_none()
    }

    /// Adds to the [`visits`](Self::visits).
    pub(crate) fn count_visits(&self, edges: impl FnOnce() -> usize) {
        self.halo.as_ref().map(|halo| halo.visits.fetch_add(edges(), Relaxed));
    }

    /// The edges of a shared graph that the solver has read in this process.
    pub fn visits(&self) -> usize {
        self.halo.as_ref().map_or(0, |halo| halo.visits.load(Relaxed))
    }

    /// The same part with its points in another order.
    pub(crate) fn renumbered(&self, order: &Order) -> Self {
        let each = |lists: &[Vec<u32>]| {
            let list = |list: &Vec<u32>| list.iter().map(|&i| order.numbers[i as usize]).collect();
            lists.iter().map(list).collect()
        };
        let halo = self.halo.as_deref().map(|halo| Halo {
            numbers: order.renumbered(&halo.numbers).0,
            owners: order.renumbered(&halo.owners).0,
            lent: each(&halo.lent),
            borrowed: each(&halo.borrowed),
            directory: halo.directory.clone(),
            visits: halo.visits.clone(),
            ..*halo
        });
        Self { halo: halo.map(Arc::new) }
    }

    /// Whether this process holds a point's row.
    #[inline]
    pub fn is_own(&self, point: usize) -> bool {
        self.halo.as_ref().is_none_or(|halo| halo.owners[point] == halo.rank)
    }

    /// The points whose rows this process holds, out of so many `points`.
    pub fn own(&self, points: usize) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..points).filter(|&point| self.is_own(point))
    }

    /// The points whose rows other processes hold.
    pub fn ghosts(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.halo.iter().flat_map(|halo| halo.borrowed.iter().flatten().map(|&i| i as usize))
    }

    /// The own points that are ghosts elsewhere, once for each such process.
    pub(crate) fn lent(&self) -> impl Iterator<Item = usize> + '_ {
        self.halo.iter().flat_map(|halo| halo.lent.iter().flatten().map(|&i| i as usize))
    }

    /// A point's number in the whole graph.
    #[inline]
    pub fn number(&self, point: usize) -> u32 {
        self.halo.as_ref().map_or(point as u32, |halo| halo.numbers[point])
    }

    /// The point with a number, if it is one of this process's.
    pub fn point(&self, number: u32) -> Option<u32> {
        let find = |halo: &Halo| halo.numbers.binary_search(&number).ok().map(|i| i as u32);
        self.halo.as_deref().map_or(Some(number), find)
    }

    /// The points of the whole graph, where this process has so many.
    pub fn whole_points(&self, points: usize) -> usize {
        self.halo.as_ref().map_or(points, |halo| halo.homes.count)
    }

    /// The values of this process's points, out of those of the whole graph.
    pub fn picked<T: Clone>(&self, whole: Vec<T>) -> Vec<T> {
        match &self.halo {
            Some(halo) => halo.numbers.iter().map(|&i| whole[i as usize].clone()).collect(),
            None => whole,
        }
    }

    /// A route to the processes that hold the rows with these numbers.
    pub(crate) fn route_to(&self, ranks: &Ranks, numbers: &[u32]) -> Route {
        let owners = |halo: &Halo| halo.homes.fetch(ranks, &halo.directory, numbers);
        Route::new(ranks, self.halo.as_deref().map_or(vec![0; numbers.len()], owners))
    }

    /// How many points of the whole graph have a flag.
    pub fn count(&self, ranks: &Ranks, flags: &[bool]) -> usize {
        let ghosts = self.ghosts().filter(|&i| flags[i]).count();
        ranks.total(flags.iter().filter(|&&is| is).count() - ghosts)
    }

    /// The numbers of the `points` that each process names of its own, ascending.
    pub fn numbers(&self, ranks: &Ranks, points: impl Iterator<Item = u32>) -> Vec<u32> {
        let own: Vec<_> = points.map(|i| self.number(i as usize)).collect();
        let mut numbers = ranks.gather(&own);
        numbers.sort_unstable();
        numbers
    }

    /// The lowest number of a point for which something `holds`, where this process has so many `points`.
    pub fn first(
        &self,
        ranks: &Ranks,
        points: usize,
        holds: impl Fn(usize) -> bool,
    ) -> Option<u32> {
        let own = self.own(points).find(|&point| holds(point)).map(|point| self.number(point));
        ranks.gather(own.as_slice()).into_iter().min()
    }

    /// Gives each ghost the value that its owner has.
    pub fn complete<T: Shareable>(&self, ranks: &Ranks, values: &mut [T]) {
        if let Some(halo) = &self.halo {
            pass(ranks, &halo.lent, &halo.borrowed, values, |_, theirs| theirs);
        }
    }

    /// Gives each point the combination of all processes' values for it: its owner's, and then by rank.
    pub fn combine<T: Shareable>(&self, ranks: &Ranks, values: &mut [T], join: impl Fn(T, T) -> T) {
        self.fold(ranks, values, join);
        self.complete(ranks, values);
    }

    /// Combines the values of each point in its owner alone.
    pub fn fold<T: Shareable>(&self, ranks: &Ranks, values: &mut [T], join: impl Fn(T, T) -> T) {
        if let Some(halo) = &self.halo {
            pass(ranks, &halo.borrowed, &halo.lent, values, join);
        }
    }
}

/// Sends the values of the points `from` to each rank, and joins what arrives to those of the points `to`.
fn pass<T: Shareable>(
    ranks: &Ranks,
    from: &[Vec<u32>],
    to: &[Vec<u32>],
    values: &mut [T],
    join: impl Fn(T, T) -> T,
) {
    debug_assert!(!ranks.is_alone(), "a shared graph needs the ranks that share it");
    let bits = |&i: &u32| bytemuck::cast::<T, T::Bits>(values[i as usize]);
    let parcels = from.iter().map(|points| points.iter().map(bits).collect()).collect();
    for (points, parcel) in to.iter().zip(ranks.swap(parcels, |rank| to[rank].len())) {
        for (&i, bits) in points.iter().zip(parcel) {
            values[i as usize] = join(values[i as usize], bytemuck::checked::cast(bits));
        }
    }
}
