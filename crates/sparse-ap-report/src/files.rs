//! A picture as SVG or PNG.

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use crate::figure::{Body, Canvas, Error, FONT, Figure, failed};
use crate::heatmap::Margins;
use crate::panel::Panel;

const WIDTH: u32 = 760;
/// On a page, figures stand side by side, and must stay legible in a narrow window.
const PAGE_WIDTH: u32 = 520;
const TITLE_HEIGHT: u32 = 36;
/// A PNG has this many pixels for each unit of the layout, which keeps lines and text sharp.
const PNG_SCALE: u32 = 2;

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
            let cells = heatmap.margins.cells as u32;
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
