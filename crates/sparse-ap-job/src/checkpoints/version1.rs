//! Migrates a version-1 checkpoint, whose arrays are the solver's memory as it then was.
//!
//! So the layout, the order of the points and the default preference of that version are part of the
//! format. They are spelt out here, where no change to the solver can reach them.

use std::cmp::Reverse;

use serde::Deserialize;
use sparse_ap::Similarities;
use sparse_ap::memory::zeroed;
use sparse_ap::messages::ClassicState;
use sparse_ap::share::Ranks;
use sparse_ap_driver::{Growth, Snapshot, State, Tally};
use sparse_ap_io::Result;
use sparse_ap_io::frame::{Reader, corrupt};

use super::fingerprint::Fingerprint;

const LANES: usize = 8;
/// The rows plus edges that end a block.
const BLOCK: usize = 8192;
const LONGEST_SHORT_ROW: usize = 128;
const FEWEST_RENUMBERED: usize = 8192;
const FORBIDDEN_GAP: f64 = 10_000.0;

#[derive(Deserialize)]
pub(super) struct OldHeader {
    pub fingerprint: Fingerprint,
    stage: OldStage,
    pub recorded_iterations: usize,
    /// The length of each array, in bytes.
    arrays: Vec<usize>,
}

#[derive(Clone, Copy, Deserialize)]
enum OldStage {
    Passing,
    Searching,
    Growing,
}

impl OldHeader {
    /// Whether all that it holds is the turn of several processes.
    pub fn is_turn(&self) -> bool {
        self.arrays == [1]
    }

    /// The MATLAB preset gets every message back. The default one searches on from its exemplars.
    pub fn migrate(
        &self,
        reader: &mut Reader,
        graph: Option<&Similarities>,
        is_classic: bool,
    ) -> Result<Snapshot> {
        let [iterations, converged, repaired, _, quiet_steps, _] =
            reader.array::<[usize; 6]>(1)?[0];
        let tally = Tally {
            iterations,
            stable_iterations: quiet_steps,
            converged: converged != 0,
            repaired,
        };
        let state = match (self.stage, self.arrays.get(2..).unwrap_or_default()) {
            (OldStage::Passing, &[cells, own, _, _]) if is_classic => {
                let cells = reader.array(cells / size_of::<MessageCell>())?;
                State::Classic(ClassicState {
                    edges: by_edge(&cells, graph.ok_or_else(corrupt)?)?,
                    self_availabilities: reader.array(own / 8)?,
                    self_responsibilities: reader.array(own / 8)?,
                    totals: reader.array(own / 8)?,
                })
            }
            (OldStage::Passing, &[cells, own, _, totals]) => {
                reader.array::<u8>(cells)?;
                let (a, r) = (reader.array::<f32>(own / 4)?, reader.array::<f32>(own / 4)?);
                reader.array::<u8>(totals)?;
                searching(a.iter().zip(r).map(|(a, r)| a + r > 0.0).collect(), graph)
            }
            (OldStage::Searching, &[points]) => searching(flags(reader, points)?, graph),
            (OldStage::Growing, &[points]) => {
                State::Growing { growth: Growth::default(), is_exemplar: flags(reader, points)? }
            }
            _ => return Err(corrupt()),
        };
        Ok(Snapshot { tally, state })
    }
}

/// A byte for each of so many `points`, as every version stores who is an exemplar.
pub(super) fn flags(reader: &mut Reader, points: usize) -> Result<Vec<bool>> {
    Ok(reader.array::<u8>(points)?.into_iter().map(|flag| flag != 0).collect())
}

/// The availabilities, and then the responsibilities, of one edge in each lane.
type MessageCell = [[f64; LANES]; 2];

/// Each block has its rows by falling length: a long one across all lanes, short ones side by side.
fn by_edge(mut cells: &[MessageCell], graph: &Similarities) -> Result<Vec<[f64; 2]>> {
    let offsets = graph.matrix().into_raw_storage().0;
    let length = |i: usize| offsets[i + 1] - offsets[i];
    let (mut edges, mut start) = (zeroed(graph.edges())?, 0);
    for end in 1..=graph.points() {
        if offsets[end] - offsets[start] + end - start < BLOCK && end < graph.points() {
            continue;
        }
        let mut rows: Vec<_> = (start..end).filter(|&i| length(i) > 0).collect();
        rows.sort_by_key(|&i| Reverse(length(i)));
        let (long, short) = rows.split_at(rows.partition_point(|&i| length(i) > LONGEST_SHORT_ROW));
        for rows in long.chunks(1).chain(short.chunks(LANES)) {
            let width = if rows.len() == 1 { LANES } else { 1 };
            let slice = cells.split_off(..length(rows[0]).div_ceil(width)).ok_or_else(corrupt)?;
            for (lane, &i) in rows.iter().enumerate() {
                for place in 0..length(i) {
                    edges[offsets[i] + place] =
                        slice[place / width].map(|messages| messages[lane + place % width]);
                }
            }
        }
        start = end;
    }
    Ok(edges)
}

/// A large graph in one process had its points in breadth-first order.
fn searching(flags: Vec<bool>, graph: Option<&Similarities>) -> State {
    let is_renumbered = |graph: &&Similarities| {
        graph.share().is_whole()
            && flags.len() == graph.points()
            && flags.len() >= FEWEST_RENUMBERED
    };
    let Some(graph) = graph.filter(is_renumbered) else {
        return State::Searching { passes: 0, is_exemplar: flags };
    };
    let (mut order, mut is_seen) = (Vec::new(), vec![false; flags.len()]);
    let (mut is_exemplar, mut roots) = (vec![false; flags.len()], 0..flags.len());
    for (place, flag) in flags.into_iter().enumerate() {
        if place == order.len() {
            order.extend(roots.find(|&root| !std::mem::replace(&mut is_seen[root], true)));
        }
        is_exemplar[order[place]] = flag;
        let neighbours = graph.row(order[place]).0.iter().map(|&k| k as usize);
        order.extend(neighbours.filter(|&k| !std::mem::replace(&mut is_seen[k], true)));
    }
    State::Searching { passes: 0, is_exemplar }
}

/// The median over all pairs, with unknown ones at the lowest value that does not mean "forbidden".
pub(super) fn auto_preference(ranks: &Ranks, graph: &Similarities) -> f64 {
    let (known, points) = (graph.values(), graph.share().whole_points(graph.points()));
    let (count, (mut lowest, highest)) = (ranks.total(known.len()), ranks.range(known));
    if count == 0 {
        return 0.0;
    }
    // Gaps counted between bins of values that share their sign and the first ten bits of their exponent.
    let (mut first, mut start) = (lowest, 0);
    while let Some(after) = ranks.least_above(known, bin_end(first)) {
        let below = ranks.count_below(known, after);
        let before = ranks.pair_at(known, below - 1).0;
        let spread = if after < highest { highest - after } else { highest.abs().max(1.0) };
        let is_marker = first == before && (below - start) * 2 >= below;
        if after - before > FORBIDDEN_GAP * spread && (below * 2 <= count || is_marker) {
            lowest = after;
        }
        (first, start) = (after, below);
    }
    let pairs = points * (points - 1);
    let (below, above) = match (pairs / 2).checked_sub(pairs - count) {
        None => (lowest, lowest),
        Some(0) => (lowest, ranks.pair_at(known, 0).0),
        Some(rank) => ranks.pair_at(known, rank - 1),
    };
    below.max(lowest).midpoint(above.max(lowest))
}

/// The largest number in a value's bin.
fn bin_end(value: f64) -> f64 {
    const REST: u64 = (1 << 53) - 1;
    f64::from_bits(if value.is_sign_negative() {
        value.to_bits() & !REST
    } else {
        value.to_bits() | REST
    })
    .min(f64::MAX)
}
