//! The similarities as coloured cells, with each cluster a block on the diagonal.

mod margins;

use plotters::prelude::{DrawingBackend, RGBColor, WHITE};
use rayon::prelude::*;
use sparse_ap::Similarities;

use crate::clustered::Clustered;
use crate::colours::{MUTED, NAMED, blend, shade};
use crate::figure::{Body, Canvas, Error, Figure};
use crate::numbers::{counted, grouped};
use crate::partition::Partition;
pub(crate) use margins::Margins;

/// On each side. More points share cells.
const MOST_CELLS: usize = 300;
/// The points of a close-up, whose cells are then large enough to see.
const CLOSE_UP: usize = 120;
/// With more blocks than this, an overview does not show them.
const MOST_BLOCKS: usize = 60;
/// The pairs that stand for a cell, where all are known.
const SAMPLE: usize = 3;
/// Beside the largest blocks, all others get at most one in so many cells, and this share of their colour.
const REST: usize = 10;
const REST_STRENGTH: f64 = 0.35;

/// Where similarities come from.
#[derive(Clone, Copy)]
pub enum SimilaritySource<'a> {
    /// Only these are known.
    Edges(&'a Similarities),
    /// The similarity of any two points.
    All(&'a (dyn Fn(u32, u32) -> f64 + Sync)),
}

#[derive(Clone, Debug)]
pub(crate) struct Heatmap {
    /// Row by row.
    colours: Vec<RGBColor>,
    pub margins: Margins,
}

impl Figure {
    /// The similarities of all points, in this `order`. Of very many groups or clusters, the largest take most of the room.
    pub fn heatmap(subject: &Clustered<'_>, order: &[u32], pairs: SimilaritySource<'_>) -> Self {
        let (points, clusters) = (subject.clustering.points(), subject.clustering.count());
        let groups = subject.by_group(0).filter(|_| clusters > NAMED);
        let blocks = groups.unwrap_or_else(|| subject.by_cluster());
        let (shown, rest): (Vec<_>, Vec<_>) = order
            .iter()
            .partition(|&&point| blocks.count() <= MOST_BLOCKS || blocks.is_named(point));
        let all = counted(blocks.count(), &blocks.noun);
        let title = match (rest.is_empty(), subject.clustering.sites()) {
            (false, _) => format!("Heat map of the {NAMED} largest of {all}"),
            (_, 0) => format!("Heat map of {} in {all}", counted(points, "point")),
            _ => format!(
                "Heat map of {} and {}",
                counted(points, "point"),
                counted(clusters, "open site")
            ),
        };
        Self { title, body: Body::Heatmap(Heatmap::new(subject, &blocks, [&shown, &rest], pairs)) }
    }

    /// Some neighbouring clusters of a usual size, if all of them are too many to tell apart.
    pub fn close_up(
        subject: &Clustered<'_>,
        order: &[u32],
        pairs: SimilaritySource<'_>,
    ) -> Option<Self> {
        let assignment = subject.clustering.assignment();
        let is_same = |a: &u32, b: &u32| assignment[*a as usize] == assignment[*b as usize];
        let sizes: Vec<_> = order.chunk_by(is_same).map(<[u32]>::len).collect();
        if sizes.len() <= MOST_BLOCKS || order.len() <= CLOSE_UP {
            return None;
        }
        let mut by_point = sizes.clone();
        by_point.sort_unstable();
        let mut passed = 0;
        let usual = by_point.into_iter().find(|size| {
            passed += size;
            2 * passed >= order.len()
        })?;
        let first = sizes.iter().position(|&size| size >= usual.max(CLOSE_UP / 10)).unwrap_or(0);
        let length = CLOSE_UP.max(8 * usual).min(order.len());
        let start = sizes[..first].iter().sum::<usize>().min(order.len() - length);
        let title = format!("Close-up of {} points in clusters of a usual size", grouped(length));
        let shown = &order[start..start + length];
        let heatmap = Heatmap::new(subject, &subject.by_cluster(), [shown, &[]], pairs);
        Some(Self { title, body: Body::Heatmap(heatmap) })
    }
}

impl Heatmap {
    fn new(
        subject: &Clustered<'_>,
        blocks: &Partition<'_>,
        [shown, rest]: [&[u32]; 2],
        pairs: SimilaritySource<'_>,
    ) -> Self {
        let own = shown.len().min(MOST_CELLS);
        let muted = (own * rest.len()).div_ceil(shown.len()).min(own.div_ceil(REST));
        let rows: Vec<_> = cut(shown, own).chain(cut(rest, muted)).collect();
        let (cells, is_muted) =
            (rows.len(), |place: usize| (place / rows.len()).max(place % rows.len()) >= own);
        let means = match pairs {
            SimilaritySource::Edges(graph) => of_edges(graph, &rows),
            SimilaritySource::All(similarity) => of_samples(similarity, &rows),
        };
        let mut values: Vec<_> =
            means.iter().filter(|cell| cell.1 > 0).map(|cell| cell.0).collect();
        values.par_sort_unstable_by(f64::total_cmp);
        let is_sparse = 10 * values.len() < 9 * cells * (cells - 1);
        let counts_edges = is_sparse && shown.len() > own;
        // Colours go by rank, so that no outlier takes them all. Of all pairs only the best few
        // matter, while a graph holds just those, and even its worst must stand out from white.
        let (lightest, power) = if is_sparse { (0.2, 1.0) } else { (0.0, 3.0) };
        let bright = (0..means.len()).filter(|&place| !is_muted(place));
        let most = bright.map(|place| means[place].1).max().unwrap_or(0).max(1);
        let tint = |(place, &(mean, count)): (usize, &(f64, u32))| {
            if count == 0 {
                let is_own = place % (cells + 1) == 0 && shown.len() < 2 * own;
                return if is_own && !is_muted(place) { MUTED } else { WHITE };
            }
            let rank = values.partition_point(|&value| value <= mean) as f64 / values.len() as f64;
            let density = f64::from(count).ln_1p() / f64::from(most).ln_1p();
            let full = shade(lightest + (1.0 - lightest) * rank.powf(power));
            let strength = if counts_edges { density.min(1.0) } else { 1.0 };
            blend(WHITE, full, if is_muted(place) { REST_STRENGTH * strength } else { strength })
        };
        let value_at = |step: u8| {
            let strength = (f64::from(step) / 4.0 - lightest).max(0.0) / (1.0 - lightest);
            let place = strength.powf(power.recip()) * values.len().saturating_sub(1) as f64;
            values.get(place as usize).map(|&value| subject.measure.of(value))
        };
        let name = subject.measure.name;
        let caption = match (counts_edges, is_sparse) {
            (true, _) => [format!("mean {name}"), " Fewer edges are paler.".into()],
            (_, true) => [name.into(), " White has no edge.".into()],
            _ => [name.into(), String::new()],
        };
        let middles: Vec<_> = rows[..own].iter().map(|points| points[points.len() / 2]).collect();
        let scale = (0..=4).filter_map(value_at).collect();
        Self {
            colours: means.par_iter().enumerate().map(tint).collect(),
            margins: Margins::new(subject, blocks, &middles, cells, scale, caption),
        }
    }

    pub fn pixels(&self) -> Vec<u8> {
        self.colours.iter().flat_map(|&RGBColor(red, green, blue)| [red, green, blue]).collect()
    }

    pub fn draw_cells(&self, canvas: &Canvas<impl DrawingBackend>) -> Result<(), Error> {
        let [x, y] = self.margins.edges(canvas);
        self.colours.iter().enumerate().try_for_each(|(place, colour)| {
            let (row, column) = (place / self.margins.cells, place % self.margins.cells);
            canvas.bar([(x(column), y(row)), (x(column + 1), y(row + 1))], colour)
        })
    }
}

/// The `points` in so many even `cells`.
fn cut(points: &[u32], cells: usize) -> impl Iterator<Item = &[u32]> {
    let start = move |cell: usize| cell * points.len() / cells;
    (0..cells).map(move |cell| &points[start(cell)..start(cell + 1)])
}

/// The mean similarity and the number of the edges in each cell. `rows` holds each one's points.
fn of_edges(graph: &Similarities, rows: &[&[u32]]) -> Vec<(f64, u32)> {
    let mut cell_of = vec![u16::MAX; graph.points()];
    for (cell, points) in (0..).zip(rows) {
        points.iter().for_each(|&point| cell_of[point as usize] = cell);
    }
    let row = |points: &&[u32]| {
        let mut cells = vec![(0.0, 0); rows.len()];
        for (columns, values) in points.iter().map(|&point| graph.row(point as usize)) {
            for (&other, value) in columns.iter().zip(values) {
                if let Some((sum, count)) = cells.get_mut(usize::from(cell_of[other as usize])) {
                    (*sum, *count) = (*sum + value, *count + 1);
                }
            }
        }
        cells.into_iter().map(|(sum, count)| (sum / f64::from(count), count))
    };
    rows.par_iter().flat_map_iter(row).collect()
}

/// Each cell's mean similarity and count, from a few pairs of different points.
fn of_samples(similarity: &(dyn Fn(u32, u32) -> f64 + Sync), rows: &[&[u32]]) -> Vec<(f64, u32)> {
    let cell = |row: &[u32], column: &[u32]| {
        let count = row.len().max(column.len()).min(SAMPLE);
        let member = |points: &[u32], turn: usize| points[turn % count * points.len() / count];
        let pairs = (0..count).map(|turn| (member(row, turn), member(column, turn + 1)));
        let values = pairs.filter(|(i, k)| i != k).map(|(i, k)| similarity(i, k));
        let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
        (sum / f64::from(count), count)
    };
    rows.par_iter().flat_map_iter(|row| rows.iter().map(|column| cell(row, column))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_holds_the_edges_from_its_row_to_its_column() {
        let triples =
            [(0, 1, 1.0), (1, 0, 5.0), (0, 2, 2.0), (1, 2, 8.0), (2, 3, 9.0), (3, 0, 9.0)];
        let graph = Similarities::from_triples(4, triples).unwrap();
        let cells = of_edges(&graph, &[&[2], &[1, 0]]);
        assert_eq!((cells[0].1, cells[1].1, &cells[2..]), (0, 0, &[(5.0, 2), (3.0, 2)][..]));
    }
}
