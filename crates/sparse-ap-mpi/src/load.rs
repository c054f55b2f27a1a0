//! Each rank reads a part of the input, and the edges then move to the ranks that hold their rows.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use sparse_ap::quantile::{Values, quantile};
use sparse_ap::{Edges, Exchange, InputOrder, Numbers, Share, Similarities, balanced_rows};
use sparse_ap_cli::agree;
use sparse_ap_io::{Graph, GraphOptions, Names, Part, check_size, read_part};

use crate::world::WORLD;

/// Edges that all ranks together move at a time, which bounds what any one can receive.
const BATCH: usize = 1 << 21;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Edge {
    source: u32,
    target: u32,
    value: f64,
}

/// All ranks, before any has rows.
pub fn everyone() -> Share {
    Share::new(0..0, &WORLD)
}

/// This rank's rows of the graph in `paths`.
pub fn load(paths: &[&Path], options: &GraphOptions) -> Result<Graph> {
    let (mut edges, mut notes) = match agree(&everyone(), read_own_parts(paths, options))? {
        Part::Lines { edges, notes } => (edges, notes),
        Part::Rows(graph, rows) => return finish(*graph, rows, options),
    };
    let names = agree(&everyone(), number_points(&mut edges, options))?;
    let points = names.len();
    let (mut similarities, mut rows) = distribute(edges, points, false)?;
    let is_directed =
        options.is_directed.or(options.like_matlab.then_some(true)).unwrap_or_else(|| {
            let is_mutual = has_mutual_pair(&similarities, &rows);
            notes.push(
                if is_mutual {
                    "some pairs occur both ways, so edges are directed"
                } else {
                    "no pair occurs both ways, so edges are undirected"
                }
                .into(),
            );
            is_mutual
        });
    if !is_directed {
        let edges = similarities
            .triples()
            .chain(similarities.diagonal().iter().map(|&(i, value)| (i, i, value)))
            .collect();
        drop(similarities);
        (similarities, rows) = distribute(edges, points, true)?;
    }
    finish(Graph { similarities, names, preferences: None, notes }, rows, options)
}

fn finish(graph: Graph, rows: Range<usize>, options: &GraphOptions) -> Result<Graph> {
    let similarities = graph.similarities.into_share(Share::new(rows, &WORLD));
    let (points, edges) = (similarities.points() as u64, similarities.count());
    let is_as_meant = options.has_preference
        || graph.preferences.is_some()
        || edges == 0
        || edges == points * (points - 1);
    if !is_as_meant && quantile(&similarities, 0.0) == quantile(&similarities, 1.0) {
        bail!(
            "all weights are equal, and Jaccard similarities need the whole graph in one process; give -p"
        );
    }
    Ok(Graph { similarities, ..graph })
}

/// With a file for every rank, each reads whole ones. Otherwise each reads a part of every file.
fn read_own_parts(paths: &[&Path], options: &GraphOptions) -> Result<Part> {
    let (rank, ranks) = WORLD.rank();
    let (mut all, mut all_notes) = (Edges::default(), Vec::new());
    let (index, count) = if paths.len() >= ranks { (0, 1) } else { (rank, ranks) };
    for path in paths.iter().skip(rank - index).step_by(ranks / count) {
        match read_part(path, options, index, count)? {
            Part::Lines { edges, notes } if all.values.is_empty() => {
                (all, all_notes) = (edges, notes)
            }
            Part::Lines { edges, .. } => {
                all.sources.extend(edges.sources);
                all.targets.extend(edges.targets);
                all.values.extend(edges.values);
            }
            stored => {
                ensure!(
                    paths.len() == 1,
                    "{}: a .sap file is a whole graph, and cannot be one of several inputs",
                    path.display()
                );
                ensure!(
                    !options.distances
                        && options.size.is_none()
                        && options.is_directed != Some(false),
                    "a .sap file is finished: give --distances, --size and --undirected when converting to it"
                );
                return Ok(stored);
            }
        }
    }
    Ok(Part::Lines { edges: all, notes: all_notes })
}

/// Replaces ids by points. Every rank comes to the same end.
fn number_points(edges: &mut Edges, options: &GraphOptions) -> Result<Names> {
    let ids = || edges.sources.iter().chain(&edges.targets);
    let end = everyone()
        .gather(&[ids().max().map_or(0, |&last| last as usize + 1)])
        .into_iter()
        .max()
        .unwrap_or(0);
    let entries = everyone().sum(edges.values.len() as f64) as usize;
    ensure!(end > 0 || options.size.is_some(), "there are no points: the input holds no data");
    if let Some(base) = options.position_base() {
        let count = options.size.unwrap_or(end.max(options.least_size.unwrap_or(0)));
        check_size(count, entries)?;
        return Ok(Names::Counted { first: base.into(), count });
    }
    let occurring: Vec<u32> = if end <= 8 * entries {
        let mut bits = vec![0u8; end.div_ceil(8)];
        ids().for_each(|&id| bits[id as usize / 8] |= 1 << (id % 8));
        WORLD.combine(Numbers::Bits(&mut bits));
        (0..end).filter(|id| bits[id / 8] >> (id % 8) & 1 != 0).map(|id| id as u32).collect()
    } else {
        distinct(everyone().gather(&distinct(ids().copied().collect())))
    };
    let (first, is_counted) = (occurring[0], occurring.len() == end - occurring[0] as usize);
    let point = |id: u32| {
        if is_counted { id - first } else { occurring.partition_point(|&other| other < id) as u32 }
    };
    edges.sources.par_iter_mut().chain(&mut edges.targets).for_each(|id| *id = point(*id));
    Ok(Names::from_integers(occurring.into_iter().map(i128::from).collect()))
}

fn distinct(mut ids: Vec<u32>) -> Vec<u32> {
    ids.par_sort_unstable();
    ids.dedup();
    ids
}

/// A function from a row to the rank that holds it.
fn owners(rows: &Range<usize>) -> impl Fn(u32) -> usize + use<> {
    let ends = everyone().gather(&[rows.end]);
    move |row| ends.partition_point(|&end| end <= row as usize)
}

/// Gives each rank rows with about as many edges, and sends every edge there.
fn distribute(
    mut edges: Edges,
    points: usize,
    is_mirrored: bool,
) -> Result<(Similarities, Range<usize>)> {
    let (rank, ranks) = WORLD.rank();
    let mut lengths = vec![0.0; points];
    edges
        .sources
        .iter()
        .chain(edges.targets.iter().filter(|_| is_mirrored))
        .for_each(|&i| lengths[i as usize] += 1.0);
    WORLD.combine(Numbers::Doubles(&mut lengths));
    let ends = lengths.into_iter().scan(0, |end, length| {
        *end += length as usize;
        Some(*end)
    });
    let mut offsets: Vec<_> = [0].into_iter().chain(ends).collect();
    let rows = balanced_rows(&offsets, rank, ranks);
    let (own, owner) = (offsets[rows.start]..offsets[rows.end], owners(&rows));
    offsets.iter_mut().for_each(|offset| *offset = (*offset).clamp(own.start, own.end) - own.start);

    // Rows fill from their ends while the list is cut from its end, so the two never take full room together.
    let (mut columns, mut values) = (vec![0; own.len()], vec![0.0; own.len()]);
    let mut cursors = offsets[1..].to_vec();
    while everyone().sum(edges.values.len() as f64) > 0.0 {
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
        for edge in WORLD.trade(&outgoing).into_iter().rev() {
            let cursor = &mut cursors[edge.source as usize];
            *cursor -= 1;
            (columns[*cursor], values[*cursor]) = (edge.target, edge.value);
        }
    }
    Ok((Similarities::from_rows(offsets, columns, values, InputOrder::Forget)?, rows))
}

/// Asks the holders of reversed edges about them, batch by batch, until one is found.
fn has_mutual_pair(similarities: &Similarities, rows: &Range<usize>) -> bool {
    let (ranks, owner) = (WORLD.rank().1, owners(rows));
    let mut forward = similarities.triples().filter(|(i, k, _)| i < k).peekable();
    while everyone().sum(forward.peek().is_some().into()) > 0.0 {
        let mut outgoing = vec![Vec::new(); ranks];
        forward
            .by_ref()
            .take(BATCH.div_ceil(ranks))
            .for_each(|(i, k, _)| outgoing[owner(k)].push([k, i]));
        let is_found =
            WORLD.trade(&outgoing).iter().any(|&[k, i]| similarities.get(k, i).is_some());
        if everyone().sum(is_found.into()) > 0.0 {
            return true;
        }
    }
    false
}
