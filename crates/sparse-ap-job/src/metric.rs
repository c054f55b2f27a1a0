//! Which metric a table of features gets.

use sparse_ap::Vectors;
use sparse_ap_io::{FeatureTable, Setting as Reading};
use sparse_ap_points::{MOST_DEGREES, Metric};

use crate::error::{Error, Result};
use crate::note::Note;
use crate::request::Request;
use crate::setting::Setting;

/// The metric that is asked for, or else the one that suits the `table`. For places on the Earth, the
/// latitude is put first, and a note says which column that is.
pub(crate) fn settle_metric(
    table: &mut FeatureTable,
    request: &Request,
) -> Result<(Metric, Option<Note>)> {
    let metric = request.metric.map_or_else(|| usual_metric(table, request), Ok)?;
    if metric != Metric::Haversine {
        return Ok((metric, None));
    } else if table.features.len() > 2 {
        let message = format!(
            "haversine takes two columns, a latitude and a longitude, but there are {} features",
            table.features.len()
        );
        let columns = table.place_features().map_or(Reading::Columns, |pair| choice(table, pair));
        return Err(Error::input(message).advise("to choose two", Setting::Reading(columns)));
    }
    table.put_latitude_first(&request.feature_options()?)?;
    let [latitude, longitude] = [0, 1].map(|place| match table.features.get(place) {
        Some(feature) => match &feature.heading {
            Some(heading) => format!("{heading:?}"),
            None => format!("column {}", feature.column),
        },
        None => format!("column {}", place + 1),
    });
    Ok((metric, Some(Note::Places { latitude, longitude, is_guessed: request.metric.is_none() })))
}

fn usual_metric(table: &FeatureTable, request: &Request) -> Result<Metric> {
    match table.metric.as_deref() {
        None if matches!(table.values, Vectors::Bits(_)) => Ok(Metric::Tanimoto),
        None => match table.place_features() {
            Some(pair) => check_places(table, pair, request).map(|()| Metric::Haversine),
            None => Ok(Metric::SqEuclidean),
        },
        Some("EUC_2D" | "EUC_3D" | "CEIL_2D" | "EXACT_2D") => Ok(Metric::SqEuclidean),
        // ATT is the Euclidean distance over the root of 10, and only a threshold depends on the scale.
        Some("ATT") if !request.has_threshold() => Ok(Metric::SqEuclidean),
        Some("MAN_2D" | "MAN_3D") => Ok(Metric::Manhattan),
        Some(declared) => {
            let message = format!(
                "this TSPLIB file declares {declared} distances, which are none of our metrics"
            );
            Err(Error::input(message)
                .advise("to compare its coordinates as plain numbers", Setting::Euclidean))
        }
    }
}

/// Asks what is meant, unless the `pair` of features can only be a place on the Earth.
fn check_places(table: &FeatureTable, pair: [usize; 2], request: &Request) -> Result<()> {
    let [latitude, longitude] = headings(table, pair);
    let doubt = |reason: &str| {
        Error::input(format!(
            "{latitude:?} and {longitude:?} are headed as a latitude and a longitude, but {reason}"
        ))
    };
    let values = if let Vectors::Doubles(values) = &table.values { &values[..] } else { &[] };
    let is_beyond = |&(place, x): &(usize, &f64)| x.abs() > MOST_DEGREES[pair[place % 2]];
    let error = if table.dimensions > 2 {
        doubt("there are other features too")
            .advise("for kilometres on the Earth", Setting::Reading(choice(table, pair)))
    } else if let Some((place, value)) = values.iter().enumerate().find(is_beyond) {
        let heading = [&latitude, &longitude][pair[place % 2]];
        doubt(&format!(
            "row {} has {value} for {heading:?}, which is none in degrees",
            place / 2 + 1
        ))
        .advise("to choose other columns", Setting::Reading(Reading::Columns))
    } else if request.standardize {
        doubt("kilometres on the Earth take no `standardize`").naming(["standardize"])
    } else {
        return Ok(());
    };
    Err(error.advise("to compare all features as plain numbers", Setting::Euclidean))
}

fn headings(table: &FeatureTable, pair: [usize; 2]) -> [String; 2] {
    pair.map(|place| table.features[place].heading.clone().unwrap_or_default())
}

fn choice(table: &FeatureTable, pair: [usize; 2]) -> Reading {
    Reading::TheseColumns(headings(table, pair).into())
}
