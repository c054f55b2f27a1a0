//! How values travel to the page's script, in little room.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::write::GzEncoder;
use rayon::prelude::*;
use serde::Serialize;

use crate::figure::{Error, failed};
use crate::map::Coordinate;
use crate::numbers::shortened;

/// The fewest steps across the bulk of a coordinate that is only drawn, and of one whose values are read.
const RESOLUTIONS: [f64; 2] = [1e4, 1e6];

/// JSON, compressed and in base64, in which no name can end a script.
pub(super) fn pack(value: &impl Serialize) -> Result<String, Error> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::new(2));
    encoder.write_all(&serde_json::to_vec(value).map_err(failed)?).map_err(failed)?;
    Ok(BASE64_STANDARD.encode(encoder.finish().map_err(failed)?))
}

/// Lists of texts, packed.
pub(super) struct Packed {
    pub text: String,
    /// If any was cut short, the characters that are left of it.
    pub length: Option<usize>,
}

impl Packed {
    /// Cuts each text to at most `most` characters, and further until all take at most `room` bytes.
    pub fn new(lists: &[&[String]], most: usize, room: usize) -> Result<Self, Error> {
        let lengths = lists.iter().copied().flatten().map(|text| text.chars().count());
        let longest = lengths.max().unwrap_or(0);
        let mut length = longest.min(most);
        loop {
            let cut = |texts: &&[String]| -> Vec<_> {
                let short = |text: &String| {
                    if length > 0 { shortened(text, length) } else { String::new() }
                };
                texts.par_iter().map(short).collect()
            };
            let text = pack(&Vec::from_iter(lists.iter().map(cut)))?;
            if text.len() <= room || length == 0 {
                return Ok(Self { text, length: (length < longest).then_some(length) });
            }
            // Most texts are far shorter than the longest, so small steps would save nothing.
            length = (length * room / text.len()).min(length * 9 / 10);
        }
    }
}

/// Five digits are more than the page shows, and take a third of the room.
pub(super) fn significant(value: f64) -> f64 {
    let scale = 10f64.powi(4 - value.abs().log10().floor().clamp(-300.0, 300.0) as i32);
    if scale >= 1.0 {
        (value * scale).round() / scale
    } else {
        (value * scale).round() * scale.recip().round()
    }
}

/// A coordinate in whole steps from its middle. A step is a power of ten, so round values stay round.
#[derive(Serialize)]
pub(super) struct Grid<'a> {
    title: Option<&'a str>,
    unit: f64,
    power: i32,
    middle: f64,
    steps: Vec<i64>,
}

impl<'a> Grid<'a> {
    /// For some `points`. Outliers do not make it coarse.
    pub fn new(Coordinate { title, values, unit }: &'a Coordinate, points: &[u32]) -> Self {
        let own = || points.iter().map(|&point| values[point as usize]);
        let mut sorted: Vec<_> = own().collect();
        sorted.par_sort_unstable_by(f64::total_cmp);
        let (span, middle) = (
            |tail: usize| sorted[sorted.len() - 1 - tail] - sorted[tail],
            sorted[sorted.len() / 2],
        );
        let bulk = [span(sorted.len() / 100), span(0), 1.0].into_iter().find(|&span| span > 0.0);
        let resolution = RESOLUTIONS[usize::from(title.is_some())];
        // Finer steps would count beyond the integers that a script holds.
        let step = (bulk.unwrap_or(1.0) / resolution).max(1e-14 * span(0).max(middle.abs()));
        let power = step.log10().floor().clamp(-300.0, 300.0) as i32;
        let steps = |value: f64| (value / 10f64.powi(power)).round();
        let middle = steps(middle);
        let steps = own().map(|value| (steps(value) - middle) as i64).collect();
        Self { title: title.as_deref(), unit: *unit, power, middle, steps }
    }
}
