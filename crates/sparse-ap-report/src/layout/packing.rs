//! Sets the components of a map side by side.

use super::forces::Position;

/// Between components, where a point has an area of about 1.
const GAP: f32 = 1.5;
/// The width of a map, in units of its height.
const ASPECT: f32 = 1.3;

/// Turns a component so that it is widest along x, gives it an area of about 1 for each point, and
/// moves its corner to the origin. Returns its width and height.
pub(super) fn normalise(places: &mut [Position]) -> Position {
    let count = places.len() as f64;
    let mean = |term: &dyn Fn(f64, f64) -> f64| {
        places.iter().map(|&[x, y]| term(x.into(), y.into())).sum::<f64>() / count
    };
    let (mx, my) = (mean(&|x, _| x), mean(&|_, y| y));
    let (xx, yy) = (mean(&|x, _| (x - mx).powi(2)), mean(&|_, y| (y - my).powi(2)));
    let angle = 0.5 * (2.0 * mean(&|x, y| (x - mx) * (y - my))).atan2(xx - yy);
    // A full square has a mean squared radius of a sixth of its area.
    let scale = ((count - 1.0) / (6.0 * (xx + yy)).max(1e-12)).sqrt();
    let (sin, cos) = ((scale * angle.sin()) as f32, (scale * angle.cos()) as f32);
    places.iter_mut().for_each(|[x, y]| (*x, *y) = (cos * *x + sin * *y, cos * *y - sin * *x));
    [0, 1].map(|axis| {
        let low = places.iter().map(|place| place[axis]).fold(f32::INFINITY, f32::min);
        places.iter_mut().for_each(|place| place[axis] -= low);
        places.iter().map(|place| place[axis]).fold(0.0, f32::max)
    })
}

/// A corner for each box. They fill shelves, the tallest first, and stack up within a shelf.
pub(super) fn corners(boxes: &[Position]) -> Vec<Position> {
    let boxes: Vec<_> = boxes.iter().map(|sides| sides.map(|side| side + GAP)).collect();
    let area: f64 = boxes.iter().map(|[width, height]| f64::from(width * height)).sum();
    let mut order: Vec<_> = (0..boxes.len()).collect();
    order.sort_by(|&a, &b| boxes[b][1].total_cmp(&boxes[a][1]));
    let widest = boxes.iter().map(|sides| sides[0]).fold(0.0, f32::max);
    let full_width = (ASPECT * area as f32).sqrt().max(widest);
    let (mut top, mut bottom, mut left, mut right) = (0.0, 0.0, 0.0, 0.0);
    let (mut corners, mut y) = (vec![[0.0; 2]; boxes.len()], 0.0);
    for index in order {
        let [width, height] = boxes[index];
        if y + height > bottom {
            (left, y) = (right, top);
        }
        if y + height > bottom || left + width / 2.0 > full_width {
            (top, y, bottom, left, right) = (bottom, bottom, bottom + height, 0.0, 0.0);
        }
        corners[index] = [left, y];
        (y, right) = (y + height, f32::max(right, left + width));
    }
    corners
}
