//! A picture, and its drawing as SVG or PNG.

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::colours::INK;
use crate::heatmap::{Heatmap, Margins};
use crate::numbers::shortened;
use crate::panel::Panel;

const WIDTH: u32 = 760;
/// On a page, figures stand side by side, and must stay legible in a narrow window.
const PAGE_WIDTH: u32 = 520;
const TITLE_HEIGHT: u32 = 36;
/// A PNG has this many pixels for each unit of the layout, which keeps lines and text sharp.
const PNG_SCALE: u32 = 2;
const FONT: &str = "sans-serif";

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

impl Figure {
    /// As an SVG document.
    pub fn svg(&self) -> Result<String, Error> {
        self.svg_of(WIDTH, TITLE_HEIGHT)
    }

    /// Without its title, which a page sets as text.
    pub(crate) fn svg_for_page(&self) -> Result<String, Error> {
        self.svg_of(PAGE_WIDTH, 0)
    }

    fn svg_of(&self, width: u32, top: u32) -> Result<String, Error> {
        let (mut svg, size) = (String::new(), (width, top + self.height(width)));
        self.draw(&SVGBackend::with_string(&mut svg, size).into_drawing_area(), top, 1)?;
        let mut backdrop = String::from(r#"<rect width="100%" height="100%" fill="white"/>"#);
        // The cells are one image, where plotters would write an element for each.
        if let Body::Heatmap(heatmap) = &self.body {
            let ([x, y], side) = Margins::square(width);
            let cells = heatmap.cells as u32;
            let png = BASE64_STANDARD.encode(encode_png(&heatmap.pixels(), (cells, cells))?);
            backdrop += &format!(
                r#"<image x="{x}" y="{}" width="{side}" height="{side}" style="image-rendering:pixelated" href="data:image/png;base64,{png}"/>"#,
                y + top as i32
            );
        }
        svg.insert_str(svg.find('>').map_or(0, |end| end + 1), &backdrop);
        Ok(svg)
    }

    /// As a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        let size = (WIDTH * PNG_SCALE, (TITLE_HEIGHT + self.height(WIDTH)) * PNG_SCALE);
        let mut pixels = vec![u8::MAX; 3 * (size.0 * size.1) as usize];
        let area = BitMapBackend::with_buffer(&mut pixels, size).into_drawing_area();
        if let Body::Heatmap(heatmap) = &self.body {
            let area = area.margin(TITLE_HEIGHT * PNG_SCALE, 0, 0, 0);
            heatmap.draw_cells(&Canvas { area, scale: PNG_SCALE as i32 })?;
        }
        self.draw(&area, TITLE_HEIGHT, PNG_SCALE)?;
        drop(area);
        encode_png(&pixels, size)
    }

    fn height(&self, width: u32) -> u32 {
        match &self.body {
            Body::Panels(panels) => {
                let rows = panels.iter().map(Panel::least_height).sum();
                (width * 3 / 5).max(rows)
            }
            Body::Heatmap(heatmap) => heatmap.margins.height(width),
        }
    }

    fn draw<B: DrawingBackend>(
        &self,
        area: &DrawingArea<B, Shift>,
        top: u32,
        scale: u32,
    ) -> Result<(), Error> {
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| failed("the font is corrupt"))?;
        let canvas = |area| Canvas { area, scale: scale as i32 };
        let (head, body) = area.split_vertically(top * scale);
        if top > 0 {
            let middle = (WIDTH as i32 / 2, top as i32 / 2);
            canvas(head).text(&self.title, 20, HPos::Center, middle)?;
        }
        match &self.body {
            Body::Panels(panels) => (panels.iter().zip(body.split_evenly((panels.len(), 1))))
                .try_for_each(|(panel, area)| panel.draw(&canvas(area)))?,
            Body::Heatmap(heatmap) => heatmap.margins.draw(&canvas(body))?,
        }
        area.present().map_err(failed)
    }
}

fn encode_png(pixels: &[u8], (width, height): (u32, u32)) -> Result<Vec<u8>, Error> {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(pixels))
        .map_err(failed)?;
    Ok(png)
}

/// A name that fits on one short line.
pub(crate) fn label(name: &str, length: usize) -> String {
    let is_unfit = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    shortened(name, length).replace(is_unfit, " ")
}

/// A part of a picture, measured in the units of the layout. Places may lie between those.
pub(crate) struct Canvas<B: DrawingBackend> {
    area: DrawingArea<B, Shift>,
    scale: i32,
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
