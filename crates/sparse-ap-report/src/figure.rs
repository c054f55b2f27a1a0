//! A picture as plain shapes on two axes, and its drawing as SVG or PNG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const SIZE: (u32, u32) = (760, 480);
/// A PNG has this many pixels for each unit of the layout, which keeps lines and text sharp.
const PNG_SCALE: u32 = 2;
const FONT: &str = "sans-serif";

pub(crate) type Point = [f64; 2];
pub(crate) const INK: RGBColor = RGBColor(34, 40, 49);
pub(crate) const FAINT: RGBColor = RGBColor(228, 231, 236);
/// Okabe and Ito's colours, which stay apart for most kinds of colour blindness, and three more.
const PALETTE: [u32; 10] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0xcc79a7, 0x56b4e9, 0x7f6a93, 0x999933, 0x882255,
    0x666666,
];

pub(crate) fn colour(index: usize) -> RGBColor {
    let [_, red, green, blue] = PALETTE[index % PALETTE.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

/// A picture could not be drawn.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the plot could not be drawn: {0}")]
pub struct Error(String);

fn failed(error: impl std::fmt::Display) -> Error {
    Error(error.to_string())
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Line(Vec<Point>, RGBAColor, u32),
    Dot(Point, RGBAColor, u32),
    Bar([Point; 2], RGBAColor),
    /// Text that starts just to the right of a point.
    Label(Point, String),
}

impl Shape {
    fn points(&self) -> &[Point] {
        match self {
            Self::Line(points, ..) => points,
            Self::Bar(corners, _) => corners,
            Self::Dot(point, ..) | Self::Label(point, _) => std::slice::from_ref(point),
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
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Panel {
    pub axes: [Axis; 2],
    pub shapes: Vec<Shape>,
}

/// A plot: panels, one above the other.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(crate) title: String,
    pub(crate) panels: Vec<Panel>,
}

impl Figure {
    /// As an SVG document.
    pub fn svg(&self) -> Result<String, Error> {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, self.size(1)).into_drawing_area(), 1)?;
        Ok(svg)
    }

    /// As a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        let (width, height) = self.size(PNG_SCALE);
        let (mut pixels, mut png) = (vec![0; 3 * (width * height) as usize], Vec::new());
        self.draw(
            &BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area(),
            PNG_SCALE,
        )?;
        let mut encoder = png::Encoder::new(&mut png, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&pixels))
            .map_err(failed)?;
        Ok(png)
    }

    fn size(&self, scale: u32) -> (u32, u32) {
        (SIZE.0 * scale, SIZE.1.max(220 * self.panels.len() as u32) * scale)
    }

    fn draw<B: DrawingBackend>(
        &self,
        area: &DrawingArea<B, Shift>,
        scale: u32,
    ) -> Result<(), Error> {
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| failed("the font is corrupt"))?;
        area.fill(&WHITE).map_err(failed)?;
        let body = area
            .margin(8 * scale, 0, 0, 0)
            .titled(&self.title, (FONT, 20 * scale).into_font().color(&INK))
            .map_err(failed)?;
        for (panel, area) in self.panels.iter().zip(body.split_evenly((self.panels.len(), 1))) {
            panel.draw(&area, scale).map_err(failed)?;
        }
        area.present().map_err(failed)
    }
}

impl Panel {
    /// Everything is placed on the unit square first, so that no range is too wide or narrow to draw.
    fn draw<B: DrawingBackend>(
        &self,
        area: &DrawingArea<B, Shift>,
        scale: u32,
    ) -> Result<(), DrawingAreaErrorKind<B::ErrorType>> {
        let ranges = [0, 1].map(|axis| {
            range_of(self.shapes.iter().flat_map(Shape::points).map(|point| point[axis]))
        });
        let ticks = [0, 1].map(|axis| {
            self.axes[axis].ticks.clone().unwrap_or_else(|| round_ticks(&ranges[axis]))
        });
        let left = 34
            + 8 * ticks[1].iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0) as i32;
        let has_labels = self.shapes.iter().any(|shape| matches!(shape, Shape::Label(..)));
        let (scale, (width, height)) = (scale as i32, area.dim_in_pixel());
        let (xs, ys) = (
            left * scale..width as i32 - if has_labels { 200 } else { 30 } * scale,
            10 * scale..height as i32 - 48 * scale,
        );
        let share = |value: f64, range: &Range<f64>| {
            (value / 2.0 - range.start / 2.0) / (range.end / 2.0 - range.start / 2.0)
        };
        let x = |value| xs.start + (share(value, &ranges[0]) * xs.len() as f64) as i32;
        let y = |value| ys.end - (share(value, &ranges[1]) * ys.len() as f64) as i32;
        let at = |point: &Point| (x(point[0]), y(point[1]));
        let text =
            |size: i32, h, v| (FONT, size * scale).into_font().color(&INK).pos(Pos::new(h, v));
        let rule = |ends: [(i32, i32); 2]| {
            area.draw(&PathElement::new(ends, FAINT.stroke_width(scale as u32)))
        };
        for (value, label) in &ticks[0] {
            rule([(x(*value), ys.start), (x(*value), ys.end)])?;
            area.draw_text(
                label,
                &text(14, HPos::Center, VPos::Top),
                (x(*value), ys.end + 6 * scale),
            )?;
        }
        for (value, label) in &ticks[1] {
            rule([(xs.start, y(*value)), (xs.end, y(*value))])?;
            area.draw_text(
                label,
                &text(14, HPos::Right, VPos::Center),
                (xs.start - 6 * scale, y(*value)),
            )?;
        }
        area.draw_text(
            &self.axes[0].title,
            &text(16, HPos::Center, VPos::Top),
            (xs.start.midpoint(xs.end), ys.end + 26 * scale),
        )?;
        let upright = text(16, HPos::Center, VPos::Center).transform(FontTransform::Rotate270);
        area.draw_text(&self.axes[1].title, &upright, (14 * scale, ys.start.midpoint(ys.end)))?;
        for shape in self
            .shapes
            .iter()
            .filter(|shape| shape.points().as_flattened().iter().all(|value| value.is_finite()))
        {
            match shape {
                Shape::Line(points, colour, width) => area.draw(&PathElement::new(
                    points.iter().map(at).collect::<Vec<_>>(),
                    colour.stroke_width(width * scale as u32),
                )),
                Shape::Dot(point, colour, radius) => {
                    area.draw(&Circle::new(at(point), radius * scale as u32, colour.filled()))
                }
                Shape::Bar(corners, colour) => {
                    area.draw(&Rectangle::new(corners.each_ref().map(at), colour.filled()))
                }
                Shape::Label(point, label) => area.draw_text(
                    label,
                    &text(13, HPos::Left, VPos::Center),
                    (at(point).0 + 6 * scale, at(point).1),
                ),
            }?;
        }
        Ok(())
    }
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

fn round_ticks(range: &Range<f64>) -> Vec<(f64, String)> {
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
