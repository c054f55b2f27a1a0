//! Deals the points to the processes in compact parts of equal load, whatever their numbers.
//!
//! Each node hooks on to the strong neighbour with the lowest hash, and the trees are the nodes of
//! the next level. That needs no walk over the graph, and follows components of any size. The last
//! level is small enough for every process to line up. Each node's stretch of that line is then shared
//! out among its members, level by level, and the line is cut into equal parts.

use std::hint::select_unpredictable;

use super::bisection::lined_up;
use super::ranks::Ranks;
use super::route::Homes;
use super::runs::Runs;
use crate::noise::mixed;
use crate::rows::{Rows, offsets_of};

/// The nodes of the last level, for each process. More make the parts no better.
const NODES_PER_RANK: usize = 1024;
/// The edges of a long row that hooking looks at, and the links that a node keeps.
const MOST_LINKS: usize = 24;
/// Nodes without links join in groups of so many, so that every level is smaller.
const LONERS: usize = 8;
/// A point costs about as much time and memory as this many edges.
const POINT_LOAD: u64 = 4;
const UNKNOWN: u32 = u32::MAX;

/// The owner of each point that is at home here.
pub(super) fn compact_owners(ranks: &Ranks, homes: Homes, runs: &Runs) -> Vec<u32> {
    if ranks.size() == 1 {
        return vec![0; homes.count];
    }
    let loads: Vec<_> =
        lengths_at_home(ranks, homes, runs).into_iter().map(|edges| edges + POINT_LOAD).collect();
    let total = ranks.total(loads.iter().sum::<u64>() as usize);
    let starts = HookLevel { homes, runs, loads: &loads, depth: 0 }.starts(ranks);
    let owner =
        |(start, load): (u64, &u64)| (start + load / 2) * ranks.size() as u64 / total as u64;
    starts.into_iter().zip(&loads).map(|point| owner(point) as u32).collect()
}

/// The edges of each point that is at home here.
fn lengths_at_home(ranks: &Ranks, homes: Homes, runs: &Runs) -> Vec<u64> {
    let lengths = runs.rows.lengths().map(|length| length as u32);
    let heads = runs.sources.iter().zip(lengths).map(|(&source, length)| [source, length]);
    let mut lengths = vec![0; homes.own().len()];
    for [source, length] in homes.route(ranks, &runs.sources).send(ranks, heads) {
        lengths[homes.place(source)] += u64::from(length);
    }
    lengths
}

/// A graph of the points, or of groups of them.
#[derive(Clone, Copy)]
struct HookLevel<'a> {
    homes: Homes,
    /// Above the points, a link's value is the number of sampled edges that it stands for.
    runs: &'a Runs,
    /// The loads of the nodes that are at home here.
    loads: &'a [u64],
    depth: u64,
}

impl HookLevel<'_> {
    /// Where the stretch of each node that is at home here starts.
    fn starts(self, ranks: &Ranks) -> Vec<u64> {
        if self.depth > 0 && self.homes.count <= NODES_PER_RANK * ranks.size() {
            return self.last_starts(ranks);
        }
        let (trees, count) = self.trees(ranks, self.hooks(ranks));
        let homes = Homes::new(ranks, count);
        let runs = self.links(ranks, &trees, homes);
        let route = homes.route(ranks, &trees);
        let members = trees.iter().zip(self.loads).map(|(&tree, &load)| [tree.into(), load]);
        let (members, mut loads) = (route.send(ranks, members), vec![0; homes.own().len()]);
        members.iter().for_each(|&[tree, load]| loads[homes.place(tree as u32)] += load);
        let above = HookLevel { homes, runs: &runs, loads: &loads, depth: self.depth + 1 };
        let mut ends = above.starts(ranks);
        route.answer(
            ranks,
            members.into_iter().map(|[tree, load]| {
                let end = &mut ends[homes.place(tree as u32)];
                std::mem::replace(end, *end + load)
            }),
        )
    }

    fn last_starts(self, ranks: &Ranks) -> Vec<u64> {
        let Self { homes, runs, .. } = self;
        let (mut lengths, links) = (vec![0; homes.own().len()], &runs.rows);
        for (run, &source) in runs.sources.iter().enumerate() {
            lengths[homes.place(source)] = links.span(run).len();
        }
        let links = Rows {
            offsets: offsets_of(ranks.gather(&lengths)),
            columns: ranks.gather(&links.columns),
            values: ranks.gather(&links.values),
        };
        let loads = ranks.gather(self.loads);
        let (mut starts, mut end) = (vec![0; loads.len()], 0);
        for node in lined_up(&links, &loads, ranks.size()) {
            (starts[node as usize], end) = (end, end + loads[node as usize]);
        }
        homes.own().map(|node| starts[node as usize]).collect()
    }

    /// The node that each one at home here hooks on to. Hooks lead to ever lower hashes, or to a loner.
    fn hooks(self, ranks: &Ranks) -> Vec<u32> {
        let Self { homes, runs, .. } = self;
        let route = homes.route(ranks, &runs.sources);
        let salt = mixed(0, self.depth) as u32;
        let ranked = |k: u32| u64::from((k ^ salt).wrapping_mul(0x9e37_79b1)) << 32 | u64::from(k);
        let hook = |(run, &source): (usize, &u32)| {
            let (columns, values) = runs.rows.row(run);
            let values = &values[..values.len().min(MOST_LINKS)];
            // The mean of equal values may round above them.
            let sum: f64 = values.iter().map(|value| value - values[0]).sum();
            let mean = values[0] + sum / values.len() as f64;
            let strong = |(&k, &value)| select_unpredictable(value >= mean, ranked(k), u64::MAX);
            [source, columns.iter().zip(values).map(strong).fold(ranked(source), u64::min) as u32]
        };
        let mut hooks = vec![UNKNOWN; homes.own().len()];
        for [source, hook] in route.send(ranks, runs.sources.iter().enumerate().map(hook)) {
            let own = &mut hooks[homes.place(source)];
            *own = if *own == UNKNOWN || ranked(hook) < ranked(*own) { hook } else { *own };
        }
        // A point without edges may still be the end of others'.
        let (size, mut first) = (if self.depth > 0 { LONERS } else { 1 }, 0);
        let loners = homes.own().zip(&mut hooks).filter(|(_, hook)| **hook == UNKNOWN);
        for (place, (node, hook)) in loners.enumerate() {
            first = if place % size == 0 { node } else { first };
            *hook = first;
        }
        hooks
    }

    /// The tree of each node that is at home here, and the number of trees.
    fn trees(self, ranks: &Ranks, hooks: Vec<u32>) -> (Vec<u32>, usize) {
        let homes = self.homes;
        let counts = ranks.each(homes.own().zip(&hooks).filter(|(i, k)| i == *k).count());
        let mut trees = counts[..ranks.rank()].iter().sum::<usize>() as u32..;
        let mut tree = |is_root: bool| is_root.then(|| trees.next()).flatten().unwrap_or(UNKNOWN);
        // Each node knows an ancestor, and in the end its tree. Asking the ancestor halves the way.
        let mut known: Vec<_> = homes.own().zip(hooks).map(|(i, k)| [k, tree(i == k)]).collect();
        let mut open: Vec<_> = (0..known.len()).filter(|&i| known[i][1] == UNKNOWN).collect();
        while ranks.any(!open.is_empty()) {
            let ancestors: Vec<_> = open.iter().map(|&i| known[i][0]).collect();
            let answers = homes.fetch(ranks, &known, &ancestors);
            open.iter().zip(answers).for_each(|(&i, answer)| known[i] = answer);
            open.retain(|&i| known[i][1] == UNKNOWN);
        }
        (known.into_iter().map(|[_, tree]| tree).collect(), counts.iter().sum())
    }

    /// The heaviest links of the trees that are at home here, which is `above`.
    fn links(self, ranks: &Ranks, trees: &[u32], above: Homes) -> Runs {
        let Self { homes, runs, .. } = self;
        let rows = &runs.rows;
        // One edge of each point shows well enough how the trees are linked.
        let sampled = |run: usize| {
            let (columns, draw) = (rows.row(run).0, mixed(0, run as u64) >> 32);
            (run as u32, columns[((draw * columns.len() as u64) >> 32) as usize], 1)
        };
        let (sources, targets, weights): (Vec<_>, Vec<_>, Vec<_>) = match self.depth {
            0 => (0..rows.len()).map(sampled).collect(),
            _ => rows.triples(0..rows.len()).map(|(run, k, w)| (run, k, w as u32)).collect(),
        };
        let [of_runs, of_targets] =
            [&runs.sources, &targets].map(|nodes| homes.fetch(ranks, trees, nodes));
        let mut parcels = ranks.parcels();
        for ((run, b), weight) in sources.into_iter().zip(of_targets).zip(weights) {
            let a = of_runs[run as usize];
            if a != b {
                parcels[above.rank(a) as usize].push([a, b, weight]);
                parcels[above.rank(b) as usize].push([b, a, weight]);
            }
        }
        heaviest(&ranks.trade(parcels), above)
    }
}

/// Adds up the weights of `[source, target, weight]` links, and keeps each source's heaviest.
fn heaviest(parcels: &[Vec<[u32; 3]>], homes: Homes) -> Runs {
    let mut lengths = vec![0; homes.own().len()];
    parcels.iter().flatten().for_each(|link| lengths[homes.place(link[0])] += 1);
    let mut ends = offsets_of(lengths);
    let mut grouped = vec![0; ends[ends.len() - 1]];
    for &[source, target, weight] in parcels.iter().flatten() {
        let end = &mut ends[homes.place(source)];
        grouped[*end] = u64::from(target) << 32 | u64::from(weight);
        *end += 1;
    }
    let (mut rows, mut start) = (Rows::empty(), 0);
    let mut sums = Vec::new();
    for &end in &ends[..homes.own().len()] {
        grouped[start..end].sort_unstable();
        sums.extend(grouped[start..end].chunk_by(|a, b| a >> 32 == b >> 32).map(|same| {
            (same.iter().map(|&link| u64::from(link as u32)).sum::<u64>(), (same[0] >> 32) as u32)
        }));
        if sums.len() > MOST_LINKS {
            sums.sort_by_key(|&(weight, _)| std::cmp::Reverse(weight));
        }
        for (weight, target) in sums.drain(..).take(MOST_LINKS) {
            rows.columns.push(target);
            rows.values.push(weight as f64);
        }
        rows.offsets.push(rows.columns.len());
        start = end;
    }
    Runs::of_rows(rows, |place| homes.own().start + place as u32)
}
