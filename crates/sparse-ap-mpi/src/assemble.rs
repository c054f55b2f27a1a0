//! Moves edges to the ranks that hold their rows.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use sparse_ap::memory::zeroed;
use sparse_ap::share::{Exchange, balanced_rows};
use sparse_ap::share::{Numbers, Share};
use sparse_ap::{Edges, InputOrder, Similarities};
use sparse_ap_io::Entries;
use sparse_ap_job::{Assembler, Error, Result};

use crate::world::{WORLD, everyone};

/// Edges that all ranks together move at a time, which bounds what any one can receive.
const BATCH: usize = 1 << 21;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Edge {
    source: u32,
    target: u32,
    value: f64,
}

/// A function from a row to the rank that holds it.
fn all_owners(rows: &Range<usize>) -> impl Fn(u32) -> usize + use<> {
    let ends = everyone().all_gather(&[rows.end]);
    move |row| ends.partition_point(|&end| end <= row as usize)
}

/// Gives each rank rows with about as many edges, and sends every edge there.
fn all_distribute(mut edges: Edges, points: usize, is_mirrored: bool) -> Result<Similarities> {
    let (rank, ranks) = WORLD.rank();
    let mut lengths = vec![0.0; points];
    edges
        .sources
        .iter()
        .chain(edges.targets.iter().filter(|_| is_mirrored))
        .for_each(|&i| lengths[i as usize] += 1.0);
    WORLD.all_reduce(Numbers::Doubles(&mut lengths));
    let ends = lengths.into_iter().scan(0, |end, length| {
        *end += length as usize;
        Some(*end)
    });
    let mut offsets: Vec<_> = [0].into_iter().chain(ends).collect();
    let rows = balanced_rows(&offsets, rank, ranks);
    let (own, owner) = (offsets[rows.start]..offsets[rows.end], all_owners(&rows));
    offsets.iter_mut().for_each(|offset| *offset = (*offset).clamp(own.start, own.end) - own.start);

    // Rows fill from their ends while the list is cut from its end, so the two never take full room together.
    let (mut columns, mut values) = (zeroed(own.len())?, zeroed(own.len())?);
    let mut cursors = offsets[1..].to_vec();
    while everyone().all_sum(edges.values.len() as f64) > 0.0 {
        let kept = edges.values.len().saturating_sub(BATCH.div_ceil(ranks));
        let mut outgoing = vec![Vec::new(); ranks];
        for ((source, target), value) in edges
            .sources
            .drain(kept..)
            .zip(edges.targets.drain(kept..))
            .zip(edges.values.drain(kept..))
        {
            outgoing[owner(source)].push(Edge { source, target, value });
            if is_mirrored {
                outgoing[owner(target)].push(Edge { source: target, target: source, value });
            }
        }
        edges.sources.shrink_to_fit();
        edges.targets.shrink_to_fit();
        edges.values.shrink_to_fit();
        for edge in WORLD.all_trade(&outgoing).into_iter().rev() {
            let cursor = &mut cursors[edge.source as usize];
            *cursor -= 1;
            (columns[*cursor], values[*cursor]) = (edge.target, edge.value);
        }
    }
    let graph = Similarities::from_rows(offsets, columns, values, InputOrder::Forget)?;
    Ok(graph.all_shared(Share::new(rows, &WORLD)))
}

/// Builds a graph of which each rank holds some rows.
pub struct Ranks;

impl Assembler for Ranks {
    fn all_build(&self, entries: Entries, points: usize, _: InputOrder) -> Result<Similarities> {
        match entries {
            Entries::Listed(edges) => all_distribute(edges, points, false),
            Entries::Stored(graph) => Ok(graph),
            Entries::Rows(..) | Entries::Full(_) => {
                Err(Error::input("a matrix cannot be read in parts"))
            }
        }
    }

    /// Asks the holders of reversed edges about them, batch by batch, until one is found.
    fn all_find_mutual_pair(&self, graph: &Similarities, missing: &[(u32, u32)]) -> bool {
        let (ranks, owner) = (WORLD.rank().1, all_owners(&graph.share().rows(graph.points())));
        let forward = graph.triples().filter(|(i, k, _)| i < k).map(|(i, k, _)| (i, k));
        let mut pairs = missing.iter().copied().chain(forward).peekable();
        while everyone().all_sum(pairs.peek().is_some().into()) > 0.0 {
            let mut outgoing = vec![Vec::new(); ranks];
            for (i, k) in pairs.by_ref().take(BATCH.div_ceil(ranks)) {
                outgoing[owner(k)].push([k, i]);
            }
            let is_found =
                WORLD.all_trade(&outgoing).iter().any(|&[k, i]| graph.get(k, i).is_some());
            if everyone().all_sum(is_found.into()) > 0.0 {
                return true;
            }
        }
        false
    }

    fn all_mirror(&self, graph: Similarities) -> Result<Similarities> {
        let (points, mut edges) = (graph.points(), Edges::default());
        let rows = graph.share().rows(points);
        let diagonal = graph.diagonal().iter().filter(|entry| rows.contains(&(entry.0 as usize)));
        edges.reserve(graph.edges() + graph.diagonal().len())?;
        for (i, k, value) in graph.triples().chain(diagonal.map(|&(i, value)| (i, i, value))) {
            edges.push(i, k, value);
        }
        drop(graph);
        all_distribute(edges, points, true)
    }
}
