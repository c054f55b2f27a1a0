//! Places on the Earth, as vectors of length 1.
//!
//! The chord between two places orders pairs as their great circle does. So every search treats them
//! as points in three dimensions, and only a value that is reported becomes kilometres.

use std::f64::consts::PI;

use rayon::prelude::*;
use sparse_ap::memory::zeroed;

use crate::error::Error;

/// The Earth's mean radius, in kilometres.
const RADIUS: f64 = 6371.0088;
/// The coordinates of a place.
pub(crate) const WIDTH: usize = 3;
/// The largest latitude and longitude, either way. Longitudes may run from 0 to 360.
pub const MOST_DEGREES: [f64; 2] = [90.0, 360.0];
/// Beyond this squared chord, of at most 4, it changes too little with the angle to give all digits.
pub(crate) const NEARLY_OPPOSITE: f64 = 3.9;

/// The power series of `asin(x) / x` in `x²`.
const SERIES: [f64; 8] = {
    let (mut terms, mut n) = ([1.0; 8], 1);
    while n < terms.len() {
        let odd = (2 * n - 1) as f64;
        terms[n] = terms[n - 1] * odd * odd / ((odd + 1.0) * (odd + 2.0));
        n += 1;
    }
    terms
};
/// Up to this squared chord, of about 1,300 km, the series gives all digits, and sooner than `asin`.
const SHORT: f64 = 0.04;
/// The same function through 7 Chebyshev nodes, which is right to a millionth a quarter of the way round.
const FITTED: [f64; 7] =
    [1.00000008, 0.16665098, 0.07549074, 0.03901379, 0.06012428, -0.05354248, 0.09990711];
/// Enough values at a time that their series need not wait for each other.
const LANES: usize = 32;

/// From rows of a latitude and a longitude in degrees.
pub(crate) fn unit_vectors(degrees: &[f64]) -> Result<Vec<f64>, Error> {
    let is_beyond = |&(place, x): &(usize, &f64)| x.abs() > MOST_DEGREES[place % 2];
    if let Some((place, &value)) = degrees.iter().enumerate().find(is_beyond) {
        return Err(Error::NotDegrees { row: place / 2 + 1, column: place % 2 + 1, value });
    }
    let mut vectors = zeroed(degrees.len() / 2 * WIDTH)?;
    let rows = vectors.par_chunks_mut(WIDTH).zip(degrees.par_chunks(2));
    rows.with_min_len(1 << 10).for_each(|(vector, place)| {
        let ((up, out), (east, ahead)) = (sin_cos(place[0]), sin_cos(place[1]));
        // Adding 0 makes the two zeros one.
        vector.copy_from_slice(&[out * ahead, out * east, up].map(|x| x + 0.0));
    });
    Ok(vectors)
}

/// Quarter turns come off exactly, so 180 and -180 are one place, and so is a pole at any longitude.
fn sin_cos(degrees: f64) -> (f64, f64) {
    let quarters = (degrees / 90.0 + 0.5).floor();
    let (sin, cos) = (degrees - 90.0 * quarters).to_radians().sin_cos();
    [(sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin)][(quarters as i32 & 3) as usize]
}

/// The longitude, from -180 to 180, and the latitude.
pub(crate) fn degrees(vector: &[f64]) -> [f64; 2] {
    [vector[1].atan2(vector[0]), vector[2].atan2(vector[0].hypot(vector[1]))].map(f64::to_degrees)
}

/// The great-circle distance of two places with this squared chord.
#[inline]
pub(crate) fn kilometres(squared_chord: f64) -> f64 {
    let (chord, square) = (squared_chord.sqrt(), 0.25 * squared_chord);
    if squared_chord > SHORT {
        return 2.0 * RADIUS * (0.5 * chord).min(1.0).asin();
    }
    RADIUS * chord * SERIES.iter().rfold(0.0, |sum, term| sum * square + term)
}

/// The distance of two places that are [`NEARLY_OPPOSITE`], from the chord to the other's antipode.
#[cold]
pub(crate) fn kilometres_across(a: &[f64], b: &[f64]) -> f64 {
    PI * RADIUS - kilometres(a.iter().zip(b).map(|(a, b)| (a + b) * (a + b)).sum())
}

/// Turns squared chords into negated [`kilometres`], in single precision and in vector lanes.
#[inline(always)]
pub(crate) fn make_similarities(values: &mut [f64]) {
    let (whole, rest) = values.as_chunks_mut::<LANES>();
    for values in whole {
        let mut squares = [0.0; LANES];
        let mut is_short = true;
        for lane in 0..LANES {
            squares[lane] = 0.25 * values[lane] as f32;
            is_short &= squares[lane] <= 0.25 * SHORT as f32;
        }
        match is_short {
            true => put_arcs(&squares, &SERIES[..SERIES.len() / 2], values),
            false => put_arcs(&squares, &FITTED, values),
        }
    }
    rest.iter_mut().for_each(|value| *value = 0.0 - kilometres(*value));
}

/// From the `squares` of half chords. A place in the far hemisphere is measured from the antipode.
#[inline(always)]
fn put_arcs(squares: &[f32; LANES], series: &[f64], values: &mut [f64; LANES]) {
    for lane in 0..LANES {
        let is_far = squares[lane] > 0.5;
        let square = if is_far { (1.0 - squares[lane]).max(0.0) } else { squares[lane] };
        let sum = series.iter().rfold(0.0, |sum, &term| sum * square + term as f32);
        let arc = (2.0 * RADIUS) as f32 * square.sqrt() * sum;
        values[lane] = f64::from(if is_far { arc - (PI * RADIUS) as f32 } else { 0.0 - arc });
    }
}

/// The squared chord of two places that are so far apart.
pub(crate) fn squared_chord(kilometres: f64) -> f64 {
    (2.0 * (0.5 * (kilometres / RADIUS).min(PI)).sin()).powi(2)
}
