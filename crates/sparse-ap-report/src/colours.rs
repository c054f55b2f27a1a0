//! Colours for things that differ in kind, and for those that differ in degree.

use plotters::style::RGBColor;

pub(crate) const INK: RGBColor = RGBColor(34, 40, 49);
pub(crate) const FAINT: RGBColor = RGBColor(228, 231, 236);
/// The colour of the labels and groups that are too small for one of their own.
pub(crate) const MUTED: RGBColor = RGBColor(182, 188, 198);
/// The colour of a point without a label, or without an exemplar.
pub(crate) const NEUTRAL: RGBColor = RGBColor(226, 216, 196);
/// The kinds that get a colour and a name. The eye can match no more with a legend.
pub(crate) const NAMED: usize = 20;
/// Okabe and Ito's six come first, since they stay apart for most kinds of colour blindness.
const PALETTE: [u32; NAMED] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0xcc79a7, 0x56b4e9, 0x6a4c9c, 0x999933, 0x882255,
    0x44d7b8, 0xe8d31c, 0x7d4a12, 0xee2255, 0x17226e, 0x74d130, 0xb79cf0, 0x14602e, 0xff9f94,
    0xc723d6, 0x0b6e75,
];
/// From light to dark, so that it also reads in grey.
const RAMP: [u32; 5] = [0xfdf3cf, 0xf8c46b, 0xe8743f, 0xa92e5e, 0x2f1163];

fn from_hex(value: u32) -> RGBColor {
    let [_, red, green, blue] = value.to_be_bytes();
    RGBColor(red, green, blue)
}

/// The colour of the kind with this `rank` by size, which is below [`NAMED`].
pub(crate) fn colour(rank: usize) -> RGBColor {
    from_hex(PALETTE[rank % NAMED])
}

/// The colour of a small cluster, which only sets it apart from its neighbours.
pub(crate) fn tint(rank: usize) -> RGBColor {
    blend(RGBColor(214, 218, 224), colour(rank), 0.25)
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
