//! The best assignment of equal weights to given exemplars, which is a transportation problem.
//!
//! Every member has its best choice at the present prices. A cluster with a positive price must be full,
//! and one with a negative price must have just its least size. Successive shortest paths between the
//! clusters carry each surplus away, and the prices follow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::{Edge, ROUNDING, SizedSearch};
use crate::error::Error;
use crate::quantile::{key_of, value_of};
use crate::rows::members;

/// The members of one cluster that could go to another, by what that would cost. Some may have left.
struct Arc {
    ends: [u32; 2],
    movers: BinaryHeap<Reverse<(u64, u32)>>,
}

#[derive(Default)]
struct Node {
    exemplar: u32,
    /// In members.
    bounds: [i64; 2],
    load: i64,
    /// The load that the price calls for.
    due: i64,
    price: f64,
    /// The other end and the number of each arc that leaves, and of each that arrives.
    arcs: [Vec<(u32, u32)>; 2],
    /// Of the present search: the distance, and the arc that led here.
    reached: Option<(f64, u32)>,
}

struct Network<'s, 'a> {
    search: &'s mut SizedSearch<'a>,
    nodes: Vec<Node>,
    arcs: Vec<Arc>,
    /// For each exemplar, its node.
    places: Vec<u32>,
}

impl SizedSearch<'_> {
    /// Finds the best assignment within the bounds for clients of this `weight`, and says whether there is one.
    pub(super) fn transport(&mut self, weight: f64) -> Result<bool, Error> {
        // Where the loads already suit the prices, a few new edges may tempt whole crowds to move. The
        // first to go corrects the prices, and then most of the others stay.
        let is_balanced = self.placement.exemplars().iter().all(|&k| {
            let node = self.node(k, weight);
            node.load == node.due
        });
        let mut tempted = self.tempted();
        if !is_balanced {
            tempted.drain(..).for_each(|(client, edge, _)| self.shift(client, edge));
        }
        tempted.sort_by(|a, b| b.2.total_cmp(&a.2));
        let mut network = Network::new(self, weight, tempted.iter().map(|waiting| waiting.0))?;
        let mut fits = network.nodes.iter().all(|node| node.bounds[0] <= node.bounds[1]);
        // Surpluses go first, since they fill many of the shortfalls on their way.
        for sign in [1, -1] {
            for node in 0..network.nodes.len() as u32 {
                fits = fits && network.even_out(node, sign)?;
            }
        }
        for (client, ..) in tempted {
            let [from, to] = network.admit(client);
            fits = fits && network.even_out(to, 1)? && network.even_out(from, -1)?;
        }
        if fits {
            let Network { nodes, places, .. } = network;
            self.set_prices(self.stiffness, |k, _| nodes[places[k] as usize].price);
        }
        Ok(fits)
    }

    /// Whether every member has its best choice at the prices.
    pub fn is_at_rest(&self) -> bool {
        self.tempted().is_empty()
    }

    /// The members that have a better choice at the prices, with that choice and what it saves.
    fn tempted(&self) -> Vec<(u32, Edge, f64)> {
        let clients = (0..self.limits.clients as u32).into_par_iter().with_min_len(1 << 12);
        let better = |i| {
            self.better_choice(i, |k| self.sites[k as usize].price())
                .map(|(edge, saving)| (i, edge, saving))
        };
        clients.filter_map(better).collect()
    }

    /// A member's best choice at some prices and what it saves, unless that is only rounding.
    fn better_choice(&self, client: u32, price: impl Fn(u32) -> f64) -> Option<(Edge, f64)> {
        let i = client as usize;
        let (home, cost) = (self.placement.homes[i], self.placement.costs[i]);
        let saving = |&edge: &Edge| (edge, (cost - edge.cost) + (price(home) - price(edge.site)));
        let best = self.choices[i].iter().map(saving).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let can_move = home != client && self.limits.weights[i] > 0.0;
        (can_move && best.1 > ROUNDING * (cost.abs() + price(home).abs())).then_some(best)
    }

    /// An exemplar's cluster, counted in members of this `weight`.
    fn node(&self, exemplar: u32, weight: f64) -> Node {
        let (site, [least, most]) =
            (self.sites[exemplar as usize], self.limits.bounds[exemplar as usize]);
        let most = (most / weight).min(self.limits.clients as f64);
        let bounds = [(least / weight).ceil() as i64, most as i64];
        let (load, price) = ((site.load / weight).round() as i64, site.price());
        let due = if price == 0.0 {
            load.max(bounds[0]).min(bounds[1])
        } else {
            bounds[usize::from(price > 0.0)]
        };
        Node { exemplar, bounds, load, due, price, ..Node::default() }
    }

    /// A member's other choices, and what each would add to its cost.
    fn alternatives(&self, client: u32) -> impl Iterator<Item = (u32, u64)> + '_ {
        let (home, own) =
            (self.placement.homes[client as usize], self.placement.costs[client as usize]);
        let others = self.choices[client as usize].iter().filter(move |edge| { edge.site } != home);
        others.map(move |edge| (edge.site, key_of(edge.cost - own)))
    }
}

impl<'s, 'a> Network<'s, 'a> {
    /// The `waiting` members stay where they are until they are admitted.
    fn new(
        search: &'s mut SizedSearch<'a>,
        weight: f64,
        waiting: impl Iterator<Item = u32>,
    ) -> Result<Self, Error> {
        let (limits, exemplars) = (search.limits, search.placement.exemplars());
        let mut places = vec![0; search.sites.len()];
        (0..).zip(&exemplars).for_each(|(place, &k)| places[k as usize] = place);
        let mut can_move: Vec<_> = limits.weights.iter().map(|&weight| weight > 0.0).collect();
        waiting.chain(exemplars.iter().copied()).for_each(|i| can_move[i as usize] = false);
        let home = |i: usize| can_move[i].then(|| places[search.placement.homes[i] as usize]);
        let members = members(exemplars.len(), limits.clients, home)?;
        let nodes = exemplars.iter().map(|&k| search.node(k, weight)).collect();
        let arcs_from = |from: usize| {
            let moves = |&i: &u32| search.alternatives(i).map(move |(k, key)| (k, key, i));
            let mut moves: Vec<_> = members.row(from).0.iter().flat_map(moves).collect();
            moves.sort_unstable_by_key(|&(k, ..)| k);
            let arc = |moves: &[(u32, u64, u32)]| Arc {
                ends: [from as u32, places[moves[0].0 as usize]],
                movers: moves.iter().map(|&(_, key, i)| Reverse((key, i))).collect(),
            };
            moves.chunk_by(|a, b| a.0 == b.0).map(arc).collect::<Vec<_>>()
        };
        let arcs: Vec<_> = members.par_rows().flat_map_iter(arcs_from).collect();
        search.work += arcs.iter().map(|arc| 8 * arc.movers.len()).sum::<usize>() as f64;
        let mut network = Self { search, nodes, arcs, places };
        (0..network.arcs.len()).for_each(|arc| network.link(arc));
        Ok(network)
    }

    fn link(&mut self, arc: usize) {
        let [from, to] = self.arcs[arc].ends;
        self.nodes[from as usize].arcs[0].push((to, arc as u32));
        self.nodes[to as usize].arcs[1].push((from, arc as u32));
    }

    /// The member that an arc would move, and what that would cost at the prices.
    fn cheapest(&mut self, arc: u32) -> Option<(u32, f64)> {
        let Arc { ends, movers } = &mut self.arcs[arc as usize];
        let [from, to] = ends.map(|end| &self.nodes[end as usize]);
        while let Some(&Reverse((key, client))) = movers.peek() {
            if self.search.placement.homes[client as usize] == from.exemplar {
                return Some((client, (value_of(key) + (to.price - from.price)).max(0.0)));
            }
            movers.pop();
        }
        None
    }

    /// Lets a waiting member take its best choice, and returns the nodes that it leaves and joins.
    fn admit(&mut self, client: u32) -> [u32; 2] {
        let (home, place) =
            (self.search.placement.homes[client as usize], |k: u32| self.places[k as usize]);
        let better = self.search.better_choice(client, |k| self.nodes[place(k) as usize].price);
        let ends = [home, better.map_or(home, |(edge, _)| edge.site)].map(place);
        self.transfer(client, ends);
        ends
    }

    /// Carries off a node's surplus if the `sign` is 1, or fills its shortfall if that is -1. Says whether it could.
    fn even_out(&mut self, node: u32, sign: i64) -> Result<bool, Error> {
        while sign * (self.nodes[node as usize].load - self.nodes[node as usize].due) > 0 {
            self.search.cancel.check()?;
            if !self.carry(node, sign) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Carries one member away from the `source` if the `sign` is 1, or to it if that is -1, along the
    /// cheapest chain of clusters. Says whether there is any.
    fn carry(&mut self, source: u32, sign: i64) -> bool {
        // An entry whose flag is not set ends the chain at its node. Among equals the shortest chain wins.
        let mut heap = BinaryHeap::from([Reverse((key_of(0.0), true, 0, source))]);
        let (mut seen, way) = (vec![source], usize::from(sign < 0));
        self.nodes[source as usize].reached = Some((0.0, u32::MAX));
        let end = loop {
            let Some(Reverse((distance, goes_on, hops, place))) = heap.pop() else { break None };
            let (distance, node) = (value_of(distance), &self.nodes[place as usize]);
            if !goes_on || sign * (node.load - node.due) < 0 {
                break Some((place, distance, !goes_on));
            } else if node.reached.is_some_and(|(least, _)| least < distance) {
                continue;
            } else if node.due != node.bounds[1 - way] {
                // A cluster with room to spare takes the change once its price has come to 0.
                let further = distance + (-sign as f64 * node.price).max(0.0);
                heap.push(Reverse((key_of(further), false, hops, place)));
            }
            self.search.work += 4.0 * node.arcs[way].len() as f64;
            for entry in 0..node.arcs[way].len() {
                let (other, arc) = self.nodes[place as usize].arcs[way][entry];
                let before = self.nodes[other as usize].reached;
                if before.is_none_or(|(least, _)| distance < least)
                    && let Some((_, cost)) = self.cheapest(arc)
                    && before.is_none_or(|(least, _)| distance + cost < least)
                {
                    seen.extend(before.is_none().then_some(other));
                    self.nodes[other as usize].reached = Some((distance + cost, arc));
                    heap.push(Reverse((key_of(distance + cost), true, hops + 1, other)));
                }
            }
        };
        let Some((end, length, takes_it)) = end else { return false };
        let (mut chain, mut place) = (Vec::new(), end);
        while let Some((_, arc)) = self.nodes[place as usize].reached.filter(|_| place != source) {
            chain.extend(
                self.cheapest(arc).map(|(client, _)| (client, self.arcs[arc as usize].ends)),
            );
            place = self.arcs[arc as usize].ends[way];
        }
        chain.into_iter().for_each(|(client, ends)| self.transfer(client, ends));
        for place in seen {
            let node = &mut self.nodes[place as usize];
            let distance = node.reached.take().map_or(length, |(distance, _)| distance);
            node.price += sign as f64 * (length - distance).max(0.0);
        }
        if takes_it {
            let node = &mut self.nodes[end as usize];
            (node.due, node.price) = (node.due + sign, 0.0);
        }
        true
    }

    fn transfer(&mut self, client: u32, [from, to]: [u32; 2]) {
        let exemplar = self.nodes[to as usize].exemplar;
        let choices = &self.search.choices[client as usize];
        if let Some(&edge) = choices.iter().find(|edge| { edge.site } == exemplar) {
            self.search.shift(client, edge);
        }
        self.nodes[from as usize].load -= 1;
        self.nodes[to as usize].load += 1;
        for (site, key) in self.search.alternatives(client).collect::<Vec<_>>() {
            let other = self.places[site as usize];
            let known = self.nodes[to as usize].arcs[0].iter().find(|arc| arc.0 == other);
            let arc = known.map_or(self.arcs.len(), |arc| arc.1 as usize);
            if arc == self.arcs.len() {
                self.arcs.push(Arc { ends: [to, other], movers: BinaryHeap::new() });
                self.link(arc);
            }
            self.arcs[arc].movers.push(Reverse((key, client)));
        }
    }
}
