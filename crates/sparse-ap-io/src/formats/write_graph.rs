//! Writes a graph in the format that its file's extension names.

use std::cmp::Reverse;
use std::io::Write;

use sparse_ap::share::Ranks;
use sparse_ap::{Edges, Similarities};

use crate::arrays::array::{Array, Entries, Triple};
use crate::arrays::mat::MatWriter;
use crate::arrays::numpy::{write_npy, write_npz};
use crate::bytes::output::Output;
use crate::error::{Result, fail};
use crate::formats::listing::NamedGraph;
use crate::formats::market::HOLDS_SIMILARITIES;
use crate::formats::sample::Sample;
use crate::ids::names::Names;
use crate::tables::cells::Cells;
use crate::tables::sheet::{Escape, Sheet};

/// The most points for which a full `.npy` matrix is written.
const MOST_FULL_POINTS: usize = 30_000;

/// Writes `graph`, and says whether its ids are in the file, rather than only its points' positions.
pub fn write_graph(graph: NamedGraph<'_>, output: &mut Output, escape: Escape) -> Result<bool> {
    let (similarities, points) = (graph.similarities, graph.names.len());
    let counts_from = |first| *graph.names == Names::Counted { first, count: points };
    let positions = Names::Counted { first: 1, count: points };
    output.write_with(|extension, writer| {
        match extension {
            "sap" => super::sap::write(graph, writer)?,
            "npz" => {
                write_npz(points as u64, &by_row(similarities), is_triangle(similarities), writer)?
            }
            "npy" => write_npy(&full(similarities)?, writer)?,
            "mat" => write_mat(graph, &positions, writer)?,
            "mtx" => {
                let edges: Edges =
                    as_listed(similarities).into_iter().chain(diagonal(similarities)).collect();
                writeln!(
                    writer,
                    "%%MatrixMarket matrix coordinate real general\n{HOLDS_SIMILARITIES}"
                )?;
                if is_triangle(similarities) {
                    writeln!(writer, "% kind: directed weighted graph")?;
                }
                writeln!(writer, "{points} {points} {}", edges.values.len())?;
                sheet(&edges, &positions).write_bare(escape, writer)?;
            }
            _ => sheet(&edge_list(similarities, graph.names), graph.names)
                .write(extension, escape, writer)?,
        }
        Ok(match extension {
            "npz" | "npy" => counts_from(0),
            "mtx" | "mat" => counts_from(1),
            _ => true,
        })
    })
}

/// A triangle would be read as undirected, unless it declares its direction.
fn is_triangle(similarities: &Similarities) -> bool {
    [true, false].into_iter().any(|side| similarities.triples().all(|(i, k, _)| (i < k) == side))
}

fn sheet<'a>(edges: &'a Edges, names: &'a Names) -> Sheet<'a> {
    let [sources, targets] =
        [&edges.sources, &edges.targets].map(|points| Cells::Names(names, points.into()));
    Sheet {
        columns: vec![
            ("source", sources),
            ("target", targets),
            ("similarity", Cells::Reals((&edges.values).into())),
        ],
    }
}

fn diagonal(similarities: &Similarities) -> impl Iterator<Item = Triple> + '_ {
    similarities.diagonal().iter().map(|&(i, value)| (i, i, value))
}

/// The edges in the order of the input, if that was kept.
fn as_listed(similarities: &Similarities) -> Vec<Triple> {
    let Some(ranks) = similarities.input_ranks() else { return similarities.triples().collect() };
    let mut ranked: Vec<_> = ranks.iter().zip(similarities.triples()).collect();
    rayon::slice::ParallelSliceMut::par_sort_unstable_by_key(&mut ranked[..], |&(&rank, _)| rank);
    ranked.into_iter().map(|(_, triple)| triple).collect()
}

fn by_row(similarities: &Similarities) -> Edges {
    let mut triples: Vec<_> = similarities.triples().chain(diagonal(similarities)).collect();
    triples.sort_by_key(|&(i, k, _)| (i, k));
    triples.into_iter().collect()
}

/// Triples that read back as the same graph, with the same points in the same order.
fn edge_list(similarities: &Similarities, names: &Names) -> Edges {
    let mut triples = as_listed(similarities);
    triples.extend(diagonal(similarities));
    let mut is_named = vec![false; names.len()];
    triples
        .iter()
        .for_each(|&(i, k, _)| (is_named[i as usize], is_named[k as usize]) = (true, true));
    let naming = |i: u32| (i, i, f64::NEG_INFINITY);
    triples.extend((0..names.len() as u32).filter(|&i| !is_named[i as usize]).map(naming));
    if names.has_words() && !names_points_in_order(&triples) {
        triples.sort_by_key(|&(i, k, _)| (i.max(k), Reverse(i.min(k)), i));
        if !names_points_in_order(&triples) {
            triples.splice(..0, (0..names.len() as u32).map(naming));
        }
    }
    // A list that would be read as undirected gets a pair with two values.
    let listed = Entries::Listed(triples.into_iter().collect());
    let is_plain = Sample::new(&Ranks::default(), &listed, names.len()).lists_each_way()
        || similarities.has_unequal_pair();
    let mut edges = listed.into_edges(names.len());
    let is_one_way = |&(i, k, _): &Triple| similarities.get(k, i).is_none();
    if !is_plain && let Some((i, k, _)) = similarities.triples().find(is_one_way) {
        edges.push(k, i, f64::NEG_INFINITY);
    }
    edges
}

fn names_points_in_order(triples: &[Triple]) -> bool {
    let mut ends = triples.iter().flat_map(|&(i, k, _)| [i, k]);
    ends.try_fold(0, |seen, point| (point <= seen).then(|| seen.max(point + 1))).is_some()
}

fn full(similarities: &Similarities) -> Result<Array> {
    let points = similarities.points();
    if points > MOST_FULL_POINTS {
        fail!(
            "a full matrix is limited to {MOST_FULL_POINTS} points, and there are {points}; choose .npz"
        );
    }
    let mut values = sparse_ap::memory::zeroed(points * points)?;
    values.fill(f64::NEG_INFINITY);
    for (i, k, value) in similarities.triples().chain(diagonal(similarities)) {
        values[i as usize * points + k as usize] = value;
    }
    Ok(Array { rows: points, columns: points, values })
}

fn write_mat(graph: NamedGraph<'_>, positions: &Names, output: &mut dyn Write) -> Result<()> {
    let edges = edge_list(graph.similarities, positions);
    let ids = edges.sources.iter().chain(&edges.targets).map(|&point| f64::from(point) + 1.0);
    let mut writer = MatWriter::new(output)?;
    writer.matrix("s", edges.values.len(), ids.chain(edges.values.iter().copied()))?;
    if let Some(preferences) = graph.preferences {
        writer.matrix("p", preferences.len(), preferences.iter().copied())?;
    }
    if graph.names != positions {
        writer.texts("names", (0..positions.len() as u32).map(|point| graph.names.get(point)))?;
    }
    Ok(())
}
