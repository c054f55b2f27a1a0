//! Which points a process shares with which others, and the exchange of their values.

use std::sync::Arc;

use bytemuck::Pod;

use super::route::{Homes, Route};
use super::{Marks, Share};
use crate::order::Order;

#[derive(Debug, PartialEq)]
pub(super) struct Halo {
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
}

impl Share {
    /// With the `known` points, of which those that are not `own` are ghosts.
    pub(super) fn all_with_points(
        &self,
        homes: Homes,
        directory: Vec<u32>,
        own: &Marks,
        known: &Marks,
    ) -> Self {
        let (rank, numbers) = (self.rank().0 as u32, known.iter().collect::<Vec<_>>());
        let ghosts = || (0..).zip(&numbers).filter(|&(_, &number)| !own.contains(number));
        let wanted: Vec<_> = ghosts().map(|(_, &number)| number).collect();
        let theirs = homes.all_fetch(self, &directory, &wanted);
        let (mut owners, mut borrowed) = (vec![rank; numbers.len()], self.parcels());
        let mut asked = self.parcels();
        for ((ghost, &number), owner) in ghosts().zip(theirs) {
            owners[ghost as usize] = owner;
            borrowed[owner as usize].push(ghost);
            asked[owner as usize].push(number);
        }
        let mut lent = self.all_trade(asked);
        lent.iter_mut().for_each(|numbers| known.replace_by_places(numbers));
        let directory = directory.into();
        let halo = Halo { numbers, owners, rank, lent, borrowed, homes, directory };
        Self { halo: Some(halo.into()), ..*self }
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
            ..*halo
        });
        Self { halo: halo.map(Arc::new), ..*self }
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

    /// The rank that holds a point's row.
    #[inline]
    pub fn owner(&self, point: usize) -> usize {
        self.halo.as_ref().map_or(0, |halo| halo.owners[point] as usize)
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
    pub(crate) fn all_route_to(&self, numbers: &[u32]) -> Route<'_> {
        let owners = |halo: &Halo| halo.homes.all_fetch(self, &halo.directory, numbers);
        Route::all_new(self, self.halo.as_deref().map_or(vec![0; numbers.len()], owners))
    }

    /// How many points of the whole graph have a flag.
    pub fn all_count(&self, flags: &[bool]) -> usize {
        let ghosts = self.ghosts().filter(|&i| flags[i]).count();
        self.all_total(flags.iter().filter(|&&is| is).count() - ghosts)
    }

    /// The lowest number of a point for which something `holds`, where this process has so many `points`.
    pub fn all_first(&self, points: usize, holds: impl Fn(usize) -> bool) -> Option<u32> {
        let own = self.own(points).find(|&point| holds(point)).map(|point| self.number(point));
        self.all_gather(own.as_slice()).into_iter().min()
    }

    /// Zeroes the values of the ghosts.
    pub(crate) fn clear_ghosts<T: Pod>(&self, values: &mut [T]) {
        self.ghosts().for_each(|ghost| values[ghost] = T::zeroed());
    }

    /// Sends the values of the points `from` to each rank, and hands what arrives to the points `to`.
    fn all_pass<V: Copy, T: Pod>(
        &self,
        [from, to]: [&[Vec<u32>]; 2],
        values: &mut [V],
        pack: impl Fn(V) -> T,
        take: impl Fn(&mut V, T),
    ) {
        let parcel = |points: &Vec<u32>| points.iter().map(|&i| pack(values[i as usize])).collect();
        let arrived = self.all_swap(from.iter().map(parcel).collect(), |rank| to[rank].len());
        for (points, parcel) in to.iter().zip(arrived) {
            points.iter().zip(parcel).for_each(|(&i, value)| take(&mut values[i as usize], value));
        }
    }

    /// Gives each ghost the value that its owner has.
    pub fn all_complete<T: Pod>(&self, values: &mut [T]) {
        if let Some(halo) = &self.halo {
            self.all_pass([&halo.lent, &halo.borrowed], values, |v| v, |own, v| *own = v);
        }
    }

    /// Gives each ghost the flag that its owner has.
    pub fn all_complete_flags(&self, flags: &mut [bool]) {
        if let Some(halo) = &self.halo {
            self.all_pass([&halo.lent, &halo.borrowed], flags, u8::from, |own, v| *own = v != 0);
        }
    }

    /// Gives each point the combination of all processes' values for it: its owner's, and then by rank.
    pub fn all_combine<T: Pod>(&self, values: &mut [T], combine: impl Fn(T, T) -> T) {
        self.all_fold(values, combine);
        self.all_complete(values);
    }

    /// Combines the values of each point in its owner alone.
    pub fn all_fold<T: Pod>(&self, values: &mut [T], combine: impl Fn(T, T) -> T) {
        if let Some(halo) = &self.halo {
            let take = |own: &mut T, value| *own = combine(*own, value);
            self.all_pass([&halo.borrowed, &halo.lent], values, |value| value, take);
        }
    }

    /// Sets each flag that any process has set.
    pub fn all_combine_flags(&self, flags: &mut [bool]) {
        if let Some(halo) = &self.halo {
            self.all_pass([&halo.borrowed, &halo.lent], flags, u8::from, |own, v| *own |= v != 0);
            self.all_complete_flags(flags);
        }
    }
}
