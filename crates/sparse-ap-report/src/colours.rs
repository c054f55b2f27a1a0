//! Colours for things that differ in kind, and for those that differ in degree.

use plotters::style::{Color, HSLColor, RGBColor};

pub(crate) const INK: RGBColor = RGBColor(34, 40, 49);
pub(crate) const FAINT: RGBColor = RGBColor(228, 231, 236);
/// The colour of a point without a label.
pub(crate) const NEUTRAL: RGBColor = RGBColor(200, 204, 210);
/// After so many, colours repeat.
pub(crate) const KINDS: usize = 60;
/// Okabe and Ito's colours, which stay apart for most kinds of colour blindness, and four more.
const PALETTE: [u32; 10] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0xcc79a7, 0x56b4e9, 0x6a4c9c, 0x999933, 0x882255,
    0x555555,
];
/// From light to dark, so that it also reads in grey.
const RAMP: [u32; 5] = [0xfdf3cf, 0xf8c46b, 0xe8743f, 0xa92e5e, 0x2f1163];

fn from_hex(value: u32) -> RGBColor {
    let [_, red, green, blue] = value.to_be_bytes();
    RGBColor(red, green, blue)
}

/// Beyond the palette, hues are the golden angle apart, in three shades.
pub(crate) fn colour(index: usize) -> RGBColor {
    let index = index % KINDS;
    PALETTE.get(index).map(|&value| from_hex(value)).unwrap_or_else(|| {
        let hue = (index as f64 * 0.381_966).fract();
        let (red, green, blue) = HSLColor(hue, 0.62, [0.34, 0.48, 0.62][index % 3]).rgb();
        RGBColor(red, green, blue)
    })
}

/// `strength` runs from 0 to 1.
pub(crate) fn shade(strength: f64) -> RGBColor {
    let place = strength.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let below = (place as usize).min(RAMP.len() - 2);
    blend(from_hex(RAMP[below]), from_hex(RAMP[below + 1]), place - below as f64)
}

pub(crate) fn blend(from: RGBColor, to: RGBColor, share: f64) -> RGBColor {
    let mix = |a: u8, b: u8| (f64::from(a) + share * (f64::from(b) - f64::from(a))).round() as u8;
    RGBColor(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
}

pub(crate) fn css(RGBColor(red, green, blue): RGBColor) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
