//! What stands around a heat map's cells: bands of colour, the names of blocks, and the legends.

use std::cmp::Reverse;
use std::ops::Range;

use plotters::prelude::{Color, DrawingBackend, RGBColor};
use plotters::style::text_anchor::HPos;
use sparse_ap::NO_EXEMPLAR;

use crate::clustered::Clustered;
use crate::colours::{INK, NAMED, shade};
use crate::figure::{Canvas, Error, label};
use crate::numbers::rounded;
use crate::partition::Partition;

const LEFT: i32 = 196;
const TOP: i32 = 42;
const RIGHT: i32 = 12;
/// The height of the scale of colours, with its captions.
const SCALE: i32 = 80;
/// The width of a band with its gap, and the height of a line of names.
const BAND: f64 = 12.0;
const LINE: i32 = 14;
const LEGEND_COLUMNS: usize = 2;
const LONGEST_NAME: usize = 20;
const LONGEST_CAPTION: usize = 40;

#[derive(Clone, Debug)]
pub(crate) struct Margins {
    pub cells: usize,
    /// Colours for the rows and columns, each with what it shows. The first lies next to the cells.
    bands: Vec<(String, Vec<RGBColor>)>,
    /// The cells of each cluster or group, and the names of the largest.
    blocks: Vec<(Range<usize>, Option<String>)>,
    /// What the colours of the further bands stand for.
    legend: Vec<(RGBColor, String)>,
    /// Values at even steps from the lightest colour to the darkest.
    scale: Vec<f64>,
    /// What those values are, and what else decides a colour.
    caption: [String; 2],
}

impl Margins {
    /// `points` stand for the first of the `cells`. Any further cells hold all other points.
    pub fn new(
        subject: &Clustered<'_>,
        parts: &Partition<'_>,
        points: &[u32],
        cells: usize,
        scale: Vec<f64>,
        caption: [String; 2],
    ) -> Self {
        let (mut runs, mut end) = (Vec::new(), 0);
        for run in points.chunk_by(|&a, &b| parts.rank(a) == parts.rank(b)) {
            let mut name = parts.name(parts.rank(run[0]));
            let exemplar = subject.clustering.assignment()[run[0] as usize];
            if parts.is_by_cluster && exemplar != NO_EXEMPLAR {
                name = label(&format!("{name}: {}", (subject.name)(exemplar)), LONGEST_NAME);
            }
            runs.push((end..end + run.len(), Some(name)));
            end += run.len();
        }
        runs.sort_by_key(|(cells, _)| Reverse(cells.len()));
        runs.iter_mut().skip(NAMED).for_each(|(_, name)| *name = None);
        runs.sort_by_key(|(cells, _)| cells.start);
        runs.extend((end < cells).then(|| (end..cells, Some("all others".into()))));

        let groups = if parts.is_by_cluster { subject.by_group(0) } else { None };
        let further: Vec<_> = groups.into_iter().chain(subject.by_label()).collect();
        let band = |parts: &Partition<'_>| {
            let colours = points.iter().map(|&point| parts.colour(parts.rank(point)));
            (parts.noun.clone(), colours.collect())
        };
        let legend = further.iter().flat_map(|parts| parts.legend(points.iter().copied()));
        let bands = [parts].into_iter().chain(&further).map(band).collect();
        Self { cells, bands, blocks: runs, legend: legend.collect(), scale, caption }
    }

    /// The corner and the side of the cells' square, in a figure of this width.
    pub fn square(width: u32) -> ([i32; 2], i32) {
        ([LEFT, TOP], width as i32 - LEFT - RIGHT)
    }

    pub fn height(&self, width: u32) -> u32 {
        let legend = LINE * self.legend.len().div_ceil(LEGEND_COLUMNS) as i32;
        (TOP + Self::square(width).1 + SCALE + legend) as u32
    }

    /// Where a cell begins, across and down.
    pub fn edges(&self, canvas: &Canvas<impl DrawingBackend>) -> [impl Fn(usize) -> f64; 2] {
        let (corner, side) = Self::square(canvas.size().0 as u32);
        let step = f64::from(side) / self.cells as f64;
        corner.map(|start| move |cell: usize| f64::from(start) + step * cell as f64)
    }

    pub fn draw(&self, canvas: &Canvas<impl DrawingBackend>) -> Result<(), Error> {
        self.draw_bands(canvas)?;
        self.draw_blocks(canvas)?;
        self.draw_legends(canvas)
    }

    fn draw_bands(&self, canvas: &Canvas<impl DrawingBackend>) -> Result<(), Error> {
        let [x, y] = self.edges(canvas);
        for (band, (noun, colours)) in (1..).zip(&self.bands) {
            let (far, mut start) = (f64::from(band) * BAND, 0);
            let near = far - BAND + 2.0;
            canvas.text(noun, 12, HPos::Right, (x(0) - 4.0, y(0) - far.midpoint(near)))?;
            for run in colours.chunk_by(PartialEq::eq) {
                let end = start + run.len();
                canvas.bar([(x(0) - far, y(start)), (x(0) - near, y(end))], run[0])?;
                canvas.bar([(x(start), y(0) - far), (x(end), y(0) - near)], run[0])?;
                start = end;
            }
        }
        Ok(())
    }

    fn draw_blocks(&self, canvas: &Canvas<impl DrawingBackend>) -> Result<(), Error> {
        let [x, y] = self.edges(canvas);
        let outline = |&Range { start, end }: &Range<usize>, strength: f64| {
            let corners = [(start, start), (end, start), (end, end), (start, end), (start, start)];
            canvas.line(corners.map(|(column, row)| (x(column), y(row))), INK.mix(strength), 1)
        };
        outline(&(0..self.cells), 0.2)?;
        let (edge, line) = (x(0) - BAND * self.bands.len() as f64 - 1.0, f64::from(LINE));
        let mut left = self.blocks.iter().filter(|(_, name)| name.is_some()).count() as f64;
        let mut free = y(0) + line / 2.0;
        for (cells, name) in &self.blocks {
            if y(cells.end) - y(cells.start) > 5.0 {
                outline(cells, 0.6)?;
            }
            let Some(name) = name else { continue };
            // Names make way for each other, and a line leads from each to its block.
            let middle = y(cells.start).midpoint(y(cells.end));
            let place = middle.max(free).min(y(self.cells) - line * (left - 0.5));
            canvas.text(name, 13, HPos::Right, (edge - 20.0, place))?;
            canvas.line([(edge - 17.0, place), (edge, middle)], INK.mix(0.5), 1)?;
            (free, left) = (place + line, left - 1.0);
        }
        Ok(())
    }

    fn draw_legends(&self, canvas: &Canvas<impl DrawingBackend>) -> Result<(), Error> {
        let [x, y] = self.edges(canvas);
        let along = |share: f64| x(0) + 24.0 + share * (x(self.cells) - x(0) - 48.0);
        let top = y(self.cells) + 10.0;
        for step in 0..64 {
            let from = f64::from(step) / 64.0;
            canvas.bar([(along(from), top), (along(1.0), top + 10.0)], shade(from))?;
        }
        for (step, &value) in (0..).zip(&self.scale) {
            let place = (along(f64::from(step) / 4.0), top + 21.0);
            canvas.text(&rounded(value), 13, HPos::Center, place)?;
        }
        let [name, remark] = &self.caption;
        canvas.text(&label(name, LONGEST_CAPTION), 15, HPos::Center, (along(0.5), top + 38.0))?;
        let remark = format!("Colours go by rank, so the steps are uneven.{remark}");
        canvas.text(&remark, 12, HPos::Right, (x(self.cells), top + 54.0))?;
        let rows = self.legend.len().div_ceil(LEGEND_COLUMNS);
        for (place, (colour, name)) in self.legend.iter().enumerate() {
            let left = 8.0 + (place / rows) as f64 * x(self.cells) / LEGEND_COLUMNS as f64;
            let down = y(self.cells) + f64::from(SCALE + LINE * (place % rows) as i32) + 4.0;
            canvas.dot((left, down), colour, 4)?;
            canvas.text(name, 12, HPos::Left, (left + 9.0, down))?;
        }
        Ok(())
    }
}
