//! Questions to other processes, and their answers.

use std::ops::Range;

use bytemuck::Pod;

use super::ranks::Ranks;

/// Lists of any length, one after the other.
#[derive(Clone, Debug, Default)]
pub struct Lists<T> {
    pub lengths: Vec<u32>,
    pub items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    pub fn new() -> Self {
        Self { lengths: Vec::new(), items: Vec::new() }
    }

    pub fn push(&mut self, list: &[T]) {
        self.lengths.push(list.len() as u32);
        self.items.extend_from_slice(list);
    }

    /// Adds the list that `fill` appends.
    pub fn push_with(&mut self, fill: impl FnOnce(&mut Vec<T>)) {
        let start = self.items.len();
        fill(&mut self.items);
        self.lengths.push((self.items.len() - start) as u32);
    }

    pub fn joined(parts: Vec<Self>) -> Self {
        let (lengths, items): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|part| (part.lengths, part.items)).unzip();
        Self { lengths: lengths.concat(), items: items.concat() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.lengths.iter().scan(0, |end, &length| {
            *end += length as usize;
            Some(&self.items[*end - length as usize..*end])
        })
    }
}

/// A destination for each of some items.
pub struct Route {
    destinations: Vec<u32>,
    /// How many items go to each process, and come from each.
    sent: Vec<usize>,
    received: Vec<usize>,
}

impl Route {
    pub fn new(ranks: &Ranks, destinations: Vec<u32>) -> Self {
        let mut sent = vec![0; ranks.size()];
        destinations.iter().for_each(|&rank| sent[rank as usize] += 1);
        let counts = sent.iter().map(|&count| vec![count]).collect();
        Self { destinations, sent, received: ranks.swap(counts, |_| 1).concat() }
    }

    /// The rank that each arriving item comes from.
    pub fn senders(&self) -> impl Iterator<Item = usize> + '_ {
        self.received.iter().enumerate().flat_map(|(rank, &count)| std::iter::repeat_n(rank, count))
    }

    /// Sends the items. Those that arrive are in the order of their senders' ranks.
    pub fn send<T: Pod>(&self, ranks: &Ranks, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut parcels: Vec<_> = self.sent.iter().map(|&len| Vec::with_capacity(len)).collect();
        self.destinations
            .iter()
            .zip(items)
            .for_each(|(&rank, item)| parcels[rank as usize].push(item));
        ranks.swap(parcels, |rank| self.received[rank]).concat()
    }

    /// Takes an answer for each item that has arrived, and gives one for each that was sent.
    pub fn answer<T: Pod>(&self, ranks: &Ranks, answers: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut answers = answers.into_iter();
        let parcels = self.received.iter().map(|&len| answers.by_ref().take(len).collect());
        let parcels = ranks.swap(parcels.collect(), |rank| self.sent[rank]);
        let mut parcels: Vec<_> = parcels.into_iter().map(Vec::into_iter).collect();
        self.destinations.iter().filter_map(|&rank| parcels[rank as usize].next()).collect()
    }

    /// As [`send`](Self::send), where each item is a list.
    pub fn send_lists<'l, T: Pod>(
        &self,
        ranks: &Ranks,
        lists: impl Iterator<Item = &'l [T]> + Clone,
    ) -> Lists<T> {
        let mut parcels = ranks.parcels();
        for (&rank, list) in self.destinations.iter().zip(lists.clone()) {
            parcels[rank as usize].extend_from_slice(list);
        }
        let lengths = self.send(ranks, lists.map(|list| list.len() as u32));
        Lists { lengths, items: ranks.trade(parcels).concat() }
    }

    /// As [`answer`](Self::answer), where each answer is a list.
    pub fn answer_lists<'l, T: Pod>(
        &self,
        ranks: &Ranks,
        lists: impl Iterator<Item = &'l [T]> + Clone,
    ) -> Lists<T> {
        let mut parcels = ranks.parcels();
        self.senders().zip(lists.clone()).for_each(|(rank, list)| parcels[rank].extend(list));
        let lengths = self.answer(ranks, lists.map(|list| list.len() as u32));
        let parcels = ranks.trade::<T>(parcels);
        let (mut starts, mut items) = (vec![0; parcels.len()], Vec::new());
        for (&rank, &length) in self.destinations.iter().zip(&lengths) {
            let start = &mut starts[rank as usize];
            items.extend_from_slice(&parcels[rank as usize][*start..][..length as usize]);
            *start += length as usize;
        }
        Lists { lengths, items }
    }
}

/// Deals the numbers below a count to the processes in equal blocks, so that all know where to ask.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Homes {
    pub count: usize,
    size: u32,
    /// The first number that is at home here.
    first: u32,
}

impl Homes {
    pub fn new(ranks: &Ranks, count: usize) -> Self {
        let size = count.div_ceil(ranks.size()).max(1);
        Self { count, size: size as u32, first: count.min(ranks.rank() * size) as u32 }
    }

    /// The numbers that are at home here.
    pub fn own(self) -> Range<u32> {
        self.first..self.count.min(self.first as usize + self.size as usize) as u32
    }

    /// Where this process keeps the value for a number that is at home here.
    #[inline]
    pub fn place(self, number: u32) -> usize {
        (number - self.first) as usize
    }

    #[inline]
    pub fn rank(self, number: u32) -> u32 {
        number / self.size
    }

    pub fn route(self, ranks: &Ranks, numbers: &[u32]) -> Route {
        Route::new(ranks, numbers.iter().map(|&number| self.rank(number)).collect())
    }

    /// The values for some numbers, given the `values` for those that are at home here.
    pub fn fetch<T: Pod>(self, ranks: &Ranks, values: &[T], numbers: &[u32]) -> Vec<T> {
        let route = self.route(ranks, numbers);
        let asked = route.send(ranks, numbers.iter().copied());
        route.answer(ranks, asked.into_iter().map(|number| values[self.place(number)]))
    }
}
