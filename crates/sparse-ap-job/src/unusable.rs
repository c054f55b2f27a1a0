//! Says which point has features that cannot be used, and what would help.

use sparse_ap_io::{Feature, Names};
use sparse_ap_points::{Error as PointsError, MOST_DEGREES};

use crate::error::Error;
use crate::setting::Setting;

/// The `error` of rows that have these `names`, and these `features` if they came from a table.
pub(crate) fn by_id(error: PointsError, names: &Names, features: &[Feature]) -> Error {
    let point = |row: usize| match names {
        Names::Counted { first: 1, .. } => format!("row {row}"),
        Names::Counted { .. } => format!("point {:?}", names.get(row as u32 - 1)),
        _ => format!("point {:?} in row {row}", names.get(row as u32 - 1)),
    };
    let place = |column: usize| match features.get(column - 1) {
        Some(Feature { heading: Some(heading), column, .. }) => {
            format!("column {column} ({heading:?})")
        }
        feature => format!("column {}", feature.map_or(column, |feature| feature.column)),
    };
    match error {
        PointsError::NoDirection { row, metric } => {
            let fault = match metric {
                "correlation" => "is constant, so it has no correlation",
                _ => "is a zero vector, so it has no cosine",
            };
            Error::input(format!("{} {fault} with any other; drop the row", point(row)))
                .advise("to keep it, with a Euclidean distance", Setting::Euclidean)
        }
        PointsError::BadValue { row, column, value } => {
            let fault = match value.is_nan() {
                true => "is missing or NaN; fill it in".into(),
                false => format!("is {value:e}; put a number between -1e150 and 1e150 there"),
            };
            let message = format!("{}: the value in {} {fault}", point(row), place(column));
            let error = Error::input(message + ", or drop the row");
            if features.iter().all(|feature| feature.heading.is_none()) {
                return error;
            }
            error
                .advise("to leave the column out", Setting::Reading(sparse_ap_io::Setting::Columns))
        }
        PointsError::NotDegrees { row, column, value } => {
            let (name, most) = (["latitude", "longitude"][column - 1], MOST_DEGREES[column - 1]);
            let error = Error::input(format!(
                "{}: the value in {} is {value}, but a {name} is from -{most} to {most} degrees",
                point(row),
                place(column)
            ));
            if column == 2 || features.iter().any(|feature| feature.heading.is_some()) {
                return error;
            }
            let columns = Setting::Reading(sparse_ap_io::Setting::Columns);
            error.advise("if the longitude comes first, to choose the latitude before it", columns)
        }
        PointsError::NotBinary { row, column, value } => Error::input(format!(
            "{}: the value in {} is {value}, but this metric takes only 0 and 1; \
             turn counts into those, or unpack packed bits",
            point(row),
            place(column)
        )),
        other => other.into(),
    }
}
