//! Plain shapes on two axes.

use std::ops::Range;

use plotters::prelude::{DrawingBackend, RGBAColor, RGBColor};
use plotters::style::text_anchor::HPos;

use crate::colours::FAINT;
use crate::figure::{Body, Canvas, Error, Figure};

/// The height of a line of text, and about the width of a letter.
const LINE: i32 = 16;
const LETTER: i32 = 7;

pub(crate) type Point = [f64; 2];

#[derive(Clone, Debug)]
pub(crate) enum Glyph {
    Line(Vec<Point>, RGBAColor, u32),
    Dot(Point, RGBAColor, u32),
    /// From its top left to its bottom right. However low it is, it can be seen.
    Bar([Point; 2], RGBAColor),
    /// Text that starts just to the right of a point.
    Label(Point, String),
    /// Text just above a point.
    Caption(Point, String),
}

impl Glyph {
    fn points(&self) -> &[Point] {
        match self {
            Self::Line(points, ..) => points,
            Self::Bar(corners, _) => corners,
            Self::Dot(point, ..) | Self::Label(point, _) | Self::Caption(point, _) => {
                std::slice::from_ref(point)
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Axis {
    pub title: String,
    /// Places and their labels. The default is round numbers.
    pub ticks: Option<Vec<(f64, String)>>,
}

impl Axis {
    pub fn new(title: &str) -> Self {
        Self { title: title.into(), ticks: None }
    }

    pub fn with_ticks(title: &str, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        Self { title: title.into(), ticks: Some(ticks.into_iter().collect()) }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Panel {
    pub axes: [Axis; 2],
    pub shapes: Vec<Glyph>,
    /// What the colours stand for.
    pub legend: Vec<(RGBColor, String)>,
}

impl Panel {
    pub fn new(axes: [Axis; 2], shapes: Vec<Glyph>) -> Self {
        Self { axes, shapes, legend: Vec::new() }
    }

    pub fn titled(self, title: impl Into<String>) -> Figure {
        Figure { title: title.into(), body: Body::Panels(vec![self]) }
    }

    fn labels(&self) -> impl Iterator<Item = &String> {
        let labels = self.shapes.iter().filter_map(|shape| match shape {
            Glyph::Label(_, label) => Some(label),
            _ => None,
        });
        labels.chain(self.legend.iter().map(|(_, label)| label))
    }

    pub fn least_height(&self) -> u32 {
        (70 + LINE as u32 * self.labels().count() as u32).max(220)
    }

    /// Everything is placed on the unit square first, so that no range is too wide or narrow to draw.
    pub fn draw(&self, canvas: &Canvas<impl DrawingBackend>) -> Result<(), Error> {
        let ranges = [0, 1].map(|axis| {
            range_of(self.shapes.iter().flat_map(Glyph::points).map(|point| point[axis]))
        });
        let ticks = [0, 1].map(|axis| {
            let ticks = self.axes[axis].ticks.clone();
            let mut ticks = ticks.unwrap_or_else(|| round_ticks(&ranges[axis]));
            ticks.retain(|(value, _)| ranges[axis].contains(value));
            ticks
        });
        let (width, height) = canvas.size();
        let [across, up] = ticks.each_ref().map(|ticks| widest(ticks.iter().map(|tick| &tick.1)));
        // Half of a tick's label may lie beyond either end of its axis.
        let left = (34 + up).max(across / 2);
        let right = width - (28 + widest(self.labels())).max(across / 2);
        let (top, bottom) = (LINE, height - 48);
        let share = |value: f64, range: &Range<f64>| {
            (value / 2.0 - range.start / 2.0) / (range.end / 2.0 - range.start / 2.0)
        };
        let x = |value| f64::from(left) + share(value, &ranges[0]) * f64::from(right - left);
        let y = |value| f64::from(bottom) - share(value, &ranges[1]) * f64::from(bottom - top);
        let room = across + LETTER;
        let stride = 1 + (ticks[0].len() * room as usize) / (right - left + room).max(1) as usize;
        for (value, label) in ticks[0].iter().step_by(stride) {
            canvas.line([top, bottom].map(|end| (x(*value), end.into())), FAINT, 1)?;
            canvas.text(label, 14, HPos::Center, (x(*value), bottom + 12))?;
        }
        for (value, label) in &ticks[1] {
            canvas.line([left, right].map(|end| (end.into(), y(*value))), FAINT, 1)?;
            canvas.text(label, 14, HPos::Right, (left - 6, y(*value)))?;
        }
        let middle = left.midpoint(right).max(widest([&self.axes[0].title].into_iter()) / 2);
        canvas.text(&self.axes[0].title, 16, HPos::Center, (middle, bottom + 34))?;
        canvas.upright_text(&self.axes[1].title, 16, (14, top.midpoint(bottom)))?;
        for (row, (colour, label)) in (1..).zip(&self.legend) {
            canvas.dot(((right + 12).into(), (top + row * LINE).into()), colour, 4)?;
            canvas.text(label, 13, HPos::Left, (right + 21, top + row * LINE))?;
        }
        let is_finite =
            |shape: &&Glyph| shape.points().as_flattened().iter().all(|v| v.is_finite());
        let at = |point: &Point| (x(point[0]), y(point[1]));
        self.shapes.iter().filter(is_finite).try_for_each(|shape| match shape {
            Glyph::Line(points, colour, width) => {
                canvas.line(points.iter().map(at), colour, *width)
            }
            Glyph::Dot(point, colour, radius) => canvas.dot(at(point), colour, *radius),
            Glyph::Bar([high, low], colour) => {
                canvas.bar([(at(high).0, at(high).1.min(at(low).1 - 2.0)), at(low)], colour)
            }
            Glyph::Label(point, label) => {
                canvas.text(label, 13, HPos::Left, (at(point).0 + 6.0, at(point).1))
            }
            Glyph::Caption(point, label) => {
                canvas.text(label, 13, HPos::Center, (at(point).0, at(point).1 - 10.0))
            }
        })
    }
}

fn widest<'a>(labels: impl Iterator<Item = &'a String>) -> i32 {
    // East Asian scripts and emoji begin here, and take about two places.
    let places = |label: &String| label.chars().map(|c| 1 + i32::from(c >= '\u{2e80}')).sum();
    LETTER * labels.map(places).max().unwrap_or(0)
}

/// The span of the finite values, with a margin.
fn range_of(values: impl Iterator<Item = f64>) -> Range<f64> {
    let ends = values.filter(|value| value.is_finite()).map(|value| (value, value));
    let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
    let margin = if high > low {
        (high / 30.0 - low / 30.0).max(1e-13 * low.abs())
    } else {
        (0.05 * low.abs()).max(0.5)
    };
    (low - margin).max(f64::MIN)..(high + margin).min(f64::MAX)
}

pub(crate) fn round_ticks(range: &Range<f64>) -> Vec<(f64, String)> {
    let rough = range.end / 7.0 - range.start / 7.0;
    let power = rough.log10().floor();
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|digit| digit * 10f64.powf(power))
        .into_iter()
        .find(|&step| step >= rough)
        .unwrap_or(rough);
    let (last_digit, first_digit) =
        ((step * 1.01).log10().floor(), range.start.abs().max(range.end.abs()).log10().floor());
    let label = |value: f64| match first_digit {
        -4.0..8.0 => format!("{:.*}", (-last_digit).max(0.0) as usize, value + 0.0),
        _ => format!("{:.*e}", (first_digit - last_digit).clamp(0.0, 16.0) as usize, value + 0.0),
    };
    let values = (0..9).map(|place| ((range.start / step).ceil() + f64::from(place)) * step);
    values.filter(|value| range.contains(value)).map(|value| (value, label(value))).collect()
}
