//! The similarities as coloured cells, with each cluster a block on the diagonal.

use std::ops::Range;

use plotters::prelude::{Color, DrawingBackend, RGBColor, WHITE};
use plotters::style::text_anchor::HPos;
use rayon::prelude::*;
use sparse_ap::{NO_EXEMPLAR, Similarities};

use crate::clustered::Clustered;
use crate::colours::{INK, NEUTRAL, blend, colour, shade};
use crate::figure::{Body, Canvas, Error, Figure, label};
use crate::numbers::{counted, grouped, rounded};

/// On each side. More points share cells.
const MOST_CELLS: usize = 300;
/// The points of a close-up, whose cells are then large enough to see.
const CLOSE_UP: usize = 120;
/// With more blocks than this, an overview does not show them.
const MOST_BLOCKS: usize = 60;
/// The pairs that stand for a cell, where all are known.
const SAMPLE: usize = 3;
const LONGEST_LABEL: usize = 14;
/// The margins around the cells.
const LEFT: i32 = 136;
const TOP: i32 = 32;
const RIGHT: i32 = 12;
const BOTTOM: i32 = 62;
const BAND: f64 = 8.0;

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
    pub cells: usize,
    /// Row by row.
    colours: Vec<RGBColor>,
    /// Colours for the rows and columns: by cluster, by group and by class.
    bands: Vec<(&'static str, Vec<RGBColor>)>,
    /// The cells of each cluster, or if those are too small of each group, and its name.
    blocks: Vec<(Range<usize>, String)>,
    /// Values at even steps from the lightest colour to the darkest.
    scale: Vec<f64>,
    legend: String,
}

impl Figure {
    /// The similarities of all points, in this `order`.
    pub fn heatmap(subject: &Clustered<'_>, order: &[u32], pairs: SimilaritySource<'_>) -> Self {
        let by = if subject.groups.is_some() { "group and cluster" } else { "cluster" };
        let (points, clusters) = (subject.clustering.points(), subject.clustering.count());
        let sites = match subject.clustering.sites() {
            0 => String::new(),
            _ => format!(" and {}", counted(clusters, "open site")),
        };
        let title = format!("Heat map of {} points{sites}, by {by}", grouped(points));
        Self { title, body: Body::Heatmap(Heatmap::new(subject, order, pairs)) }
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
        let title = format!("Heat map of {} of those points", grouped(length));
        let heatmap = Heatmap::new(subject, &order[start..start + length], pairs);
        Some(Self { title, body: Body::Heatmap(heatmap) })
    }
}

impl Heatmap {
    fn new(subject: &Clustered<'_>, order: &[u32], pairs: SimilaritySource<'_>) -> Self {
        let cells = order.len().min(MOST_CELLS);
        let start = |cell: usize| cell * order.len() / cells;
        let rows: Vec<_> = (0..cells).map(|cell| &order[start(cell)..start(cell + 1)]).collect();
        let means = match pairs {
            SimilaritySource::Edges(graph) => of_edges(graph, &rows),
            SimilaritySource::All(similarity) => of_samples(similarity, &rows),
        };
        let mut values: Vec<_> =
            means.iter().filter(|cell| cell.1 > 0).map(|cell| cell.0).collect();
        values.par_sort_unstable_by(f64::total_cmp);
        let is_sparse = 10 * values.len() < 9 * cells * (cells - 1);
        let counts_edges = is_sparse && order.len() > cells;
        // Colours go by rank, so that no outlier takes them all. Of all pairs only the best few
        // matter, while a graph holds just those, and even its worst must stand out from white.
        let (lightest, power) = if is_sparse { (0.2, 1.0) } else { (0.0, 3.0) };
        let most = means.iter().map(|cell| cell.1).max().unwrap_or(0);
        let tint = |(place, &(mean, count)): (usize, &(f64, u32))| {
            if count == 0 {
                let is_own = place % (cells + 1) == 0 && order.len() < 2 * cells;
                return if is_own { NEUTRAL } else { WHITE };
            }
            let rank = values.partition_point(|&value| value <= mean) as f64 / values.len() as f64;
            let density = f64::from(count).ln_1p() / f64::from(most).ln_1p();
            let full = shade(lightest + (1.0 - lightest) * rank.powf(power));
            if counts_edges { blend(WHITE, full, density) } else { full }
        };
        let value_at = |step: u8| {
            let strength = (f64::from(step) / 4.0 - lightest).max(0.0) / (1.0 - lightest);
            let place = strength.powf(power.recip()) * values.len().saturating_sub(1) as f64;
            values.get(place as usize).map(|&value| subject.measure.of(value))
        };
        let name = subject.measure.name;
        let middles: Vec<_> = rows.iter().map(|points| points[points.len() / 2] as usize).collect();
        Self {
            cells,
            colours: means.par_iter().enumerate().map(tint).collect(),
            bands: bands(subject, &middles),
            blocks: blocks(subject, &middles),
            scale: (0..=4).filter_map(value_at).collect(),
            legend: match (counts_edges, is_sparse) {
                (true, _) => format!("mean {name}; paler with fewer edges"),
                (_, true) => format!("{name}; white without an edge"),
                _ => name.into(),
            },
        }
    }

    /// The corner and the side of the cells' square, in a figure of this width.
    pub fn square(width: u32) -> ([i32; 2], i32) {
        ([LEFT, TOP], width as i32 - LEFT - RIGHT)
    }

    pub fn height(width: u32) -> u32 {
        (TOP + Self::square(width).1 + BOTTOM) as u32
    }

    pub fn pixels(&self) -> Vec<u8> {
        self.colours.iter().flat_map(|&RGBColor(red, green, blue)| [red, green, blue]).collect()
    }

    /// Where a cell begins, across and down.
    fn edges(&self, canvas: &Canvas<impl DrawingBackend>) -> [impl Fn(usize) -> f64; 2] {
        let (corner, side) = Self::square(canvas.size().0 as u32);
        let step = f64::from(side) / self.cells as f64;
        corner.map(|start| move |cell: usize| f64::from(start) + step * cell as f64)
    }

    pub fn draw_cells(&self, canvas: &Canvas<impl DrawingBackend>) -> Result<(), Error> {
        let [x, y] = self.edges(canvas);
        self.colours.iter().enumerate().try_for_each(|(place, colour)| {
            let (row, column) = (place / self.cells, place % self.cells);
            canvas.bar([(x(column), y(row)), (x(column + 1), y(row + 1))], colour)
        })
    }

    pub fn draw_margins(&self, canvas: &Canvas<impl DrawingBackend>) -> Result<(), Error> {
        let [x, y] = self.edges(canvas);
        let kinds: Vec<_> = self.bands.iter().map(|band| band.0).collect();
        canvas.text(&kinds.join(", "), 11, HPos::Right, (x(0) - 4.0, y(0) - 12.0))?;
        for (band, (_, colours)) in (1..).zip(&self.bands) {
            let (far, mut start) = (f64::from(band) * (BAND + 1.0) + 1.0, 0);
            for run in colours.chunk_by(PartialEq::eq) {
                let end = start + run.len();
                canvas.bar([(x(0) - far, y(start)), (x(0) - far + BAND, y(end))], run[0])?;
                canvas.bar([(x(start), y(0) - far), (x(end), y(0) - far + BAND)], run[0])?;
                start = end;
            }
        }
        let outline = |Range { start, end }: Range<usize>, strength: f64| {
            let corners = [(start, start), (end, start), (end, end), (start, end), (start, start)];
            canvas.line(corners.map(|(column, row)| (x(column), y(row))), INK.mix(strength), 1)
        };
        outline(0..self.cells, 0.2)?;
        let (mut free, indent) = (0.0, self.bands.len() as f64 * (BAND + 1.0) + 5.0);
        for (cells, name) in
            self.blocks.iter().filter(|(cells, _)| y(cells.end) - y(cells.start) > 5.0)
        {
            outline(cells.clone(), 0.6)?;
            let middle = y(cells.start).midpoint(y(cells.end));
            if middle >= free {
                canvas.text(name, 13, HPos::Right, (x(0) - indent, middle))?;
                free = middle + 13.0;
            }
        }
        let along = |share: f64| x(0) + 24.0 + share * (x(self.cells) - x(0) - 48.0);
        let top = y(self.cells) + 10.0;
        for step in 0..64 {
            let from = f64::from(step) / 64.0;
            canvas.bar([(along(from), top), (along(1.0), top + 10.0)], shade(from))?;
        }
        for (step, &value) in (0..).zip(&self.scale) {
            canvas.text(
                &rounded(value),
                13,
                HPos::Center,
                (along(f64::from(step) / 4.0), top + 21.0),
            )?;
        }
        canvas.text(&self.legend, 15, HPos::Center, (along(0.5), top + 40.0))
    }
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

fn bands(subject: &Clustered<'_>, points: &[usize]) -> Vec<(&'static str, Vec<RGBColor>)> {
    let band = |kind: &dyn Fn(usize) -> Option<u32>| -> Vec<_> {
        points
            .iter()
            .map(|&point| kind(point).map_or(NEUTRAL, |kind| colour(kind as usize)))
            .collect()
    };
    let clusters = subject.clustering.labels();
    let by_cluster = Some(band(&|point| {
        Some(subject.cluster_number(clusters[point])).filter(|&k| k != NO_EXEMPLAR)
    }))
    .filter(|band| band.chunk_by(PartialEq::eq).count() <= 2 * MOST_BLOCKS);
    let by_group =
        subject.groups.map(|groups| band(&|point| Some(subject.group_number(groups[point]))));
    let by_class = subject.classes.map(|classes| band(&|point| classes.of_points[point]));
    let bands = [("cluster", by_cluster), ("group", by_group), ("label", by_class)];
    bands.into_iter().filter_map(|(kind, band)| Some((kind, band?))).collect()
}

fn blocks(subject: &Clustered<'_>, points: &[usize]) -> Vec<(Range<usize>, String)> {
    let runs = |parts: &[u32], name: &dyn Fn(u32) -> String| -> Vec<_> {
        let mut end = 0;
        let block = |run: &[usize]| {
            end += run.len();
            (end - run.len()..end, label(&name(parts[run[0]]), LONGEST_LABEL))
        };
        points.chunk_by(|&a, &b| parts[a] == parts[b]).map(block).collect()
    };
    let name = |k: u32| if k == NO_EXEMPLAR { "unassigned".into() } else { (subject.name)(k) };
    let clusters = runs(subject.clustering.assignment(), &name);
    match subject.groups {
        Some(groups) if clusters.len() > MOST_BLOCKS => {
            runs(groups, &|group| format!("group {}", subject.group_number(group)))
        }
        _ => clusters,
    }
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
