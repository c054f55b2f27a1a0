//! A picture, and the canvas that it is drawn on.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::colours::INK;
use crate::heatmap::Heatmap;
use crate::numbers::shortened;
use crate::panel::Panel;

pub(crate) const FONT: &str = "sans-serif";

/// A picture could not be drawn.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the plot could not be drawn: {0}")]
pub struct Error(String);

pub(crate) fn failed(error: impl std::fmt::Display) -> Error {
    Error(error.to_string())
}

/// A plot.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(crate) title: String,
    pub(crate) body: Body,
}

#[derive(Clone, Debug)]
pub(crate) enum Body {
    /// One above the other.
    Panels(Vec<Panel>),
    Heatmap(Heatmap),
}

#[cfg(not(feature = "plots"))]
impl Figure {
    /// Fails, since the feature `plots` is off.
    pub fn svg(&self) -> Result<String, Error> {
        Err(failed("this build leaves out the plots"))
    }

    /// Fails likewise.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        self.svg().map(String::into_bytes)
    }

    pub(crate) fn svg_for_page(&self) -> Result<String, Error> {
        self.svg()
    }
}

/// A name that fits on one short line.
pub(crate) fn label(name: &str, length: usize) -> String {
    let is_unfit = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    shortened(name, length).replace(is_unfit, " ")
}

/// A part of a picture, measured in the units of the layout. Places may lie between those.
pub(crate) struct Canvas<B: DrawingBackend> {
    pub area: DrawingArea<B, Shift>,
    pub scale: i32,
}

impl<B: DrawingBackend> Canvas<B> {
    pub fn size(&self) -> (i32, i32) {
        let (width, height) = self.area.dim_in_pixel();
        (width as i32 / self.scale, height as i32 / self.scale)
    }

    fn pixel(&self, (x, y): (impl Into<f64>, impl Into<f64>)) -> (i32, i32) {
        let scaled = |value: f64| (value * f64::from(self.scale)).round() as i32;
        (scaled(x.into()), scaled(y.into()))
    }

    fn style(&self, size: i32, anchor: HPos) -> TextStyle<'static> {
        (FONT, size * self.scale).into_font().color(&INK).pos(Pos::new(anchor, VPos::Center))
    }

    pub fn text(
        &self,
        text: &str,
        size: i32,
        anchor: HPos,
        place: (impl Into<f64>, impl Into<f64>),
    ) -> Result<(), Error> {
        self.area.draw_text(text, &self.style(size, anchor), self.pixel(place)).map_err(failed)
    }

    pub fn upright_text(&self, text: &str, size: i32, place: (i32, i32)) -> Result<(), Error> {
        let style = self.style(size, HPos::Center).transform(FontTransform::Rotate270);
        self.area.draw_text(text, &style, self.pixel(place)).map_err(failed)
    }

    pub fn line(
        &self,
        places: impl IntoIterator<Item = (f64, f64)>,
        colour: impl Color,
        width: u32,
    ) -> Result<(), Error> {
        let pixels: Vec<_> = places.into_iter().map(|place| self.pixel(place)).collect();
        let style = colour.stroke_width(width * self.scale as u32);
        self.area.draw(&PathElement::new(pixels, style)).map_err(failed)
    }

    pub fn dot(&self, place: (f64, f64), colour: impl Color, radius: u32) -> Result<(), Error> {
        let circle = Circle::new(self.pixel(place), radius * self.scale as u32, colour.filled());
        self.area.draw(&circle).map_err(failed)
    }

    pub fn bar(&self, corners: [(f64, f64); 2], colour: impl Color) -> Result<(), Error> {
        let corners = corners.map(|corner| self.pixel(corner));
        self.area.draw(&Rectangle::new(corners, colour.filled())).map_err(failed)
    }
}
