//! What a result keeps for `predict`, as plain R values that survive `saveRDS`.

use extendr_api::prelude::*;
use sparse_ap_io::{Exemplar, Feature, Model, Names};
use sparse_ap_job::{Dataset, Error, Input, Quantity, Result};
use sparse_ap_points::Space;

use crate::answer::integers;
use crate::arguments::Arguments;

/// What new points are compared with.
pub enum Earlier {
    Points(Model<Space>),
    /// The ids of the points that a new one may join.
    Graph(Names),
}

/// `model` is `None` for a graph.
pub fn to_r(input: &Input, model: Option<&Model<Space>>) -> List {
    let Some(Model { space, features, exemplars, .. }) = model else {
        let has_paths = matches!(input.data, Dataset::Paths(..));
        return list!(distances = input.quantity == Quantity::Distances, paths = has_paths);
    };
    let places = |exemplar: &Exemplar| match &exemplar.columns {
        Some(columns) => integers(columns.iter().map(|&column| column as i32)),
        None => ().into(),
    };
    list!(
        space = serde_json::json!((space, features)).to_string(),
        dimensions = space.dimensions,
        rows = List::from_values(exemplars.iter().map(|exemplar| Robj::from(&exemplar.point))),
        places = List::from_values(exemplars.iter().map(places))
    )
}

impl Earlier {
    /// From the fields that [`to_r`] gave, or from `targets`.
    pub fn new(arguments: &Arguments) -> Result<Self> {
        let Some(space) = arguments.text("space")? else {
            return Ok(Self::Graph(Names::from_texts(
                arguments.texts("targets")?.unwrap_or_default(),
            )));
        };
        let corrupt = || Error::input("the result's model is corrupt");
        let (space, mut features): (Space, Vec<Feature>) =
            serde_json::from_str(&space).map_err(|_| corrupt())?;
        if let Some(headings) = arguments.texts("headings")?.filter(|_| features.is_empty()) {
            features = (1..)
                .zip(headings)
                .map(|(column, heading)| Feature {
                    column,
                    heading: Some(heading),
                    of: Some(space.dimensions),
                })
                .collect();
        }
        let list = |name| arguments.get(name).and_then(Robj::as_list).ok_or_else(corrupt);
        let exemplar = |(row, places): (Robj, Robj)| {
            let columns =
                places.as_integer_slice().map(|places| bytemuck::cast_slice(places).into());
            Ok(Exemplar {
                name: String::new(),
                point: row.as_real_vector().ok_or_else(corrupt)?,
                columns,
            })
        };
        let exemplars = list("rows")?.values().zip(list("places")?.values()).map(exemplar);
        Ok(Self::Points(Model::new(space, features, exemplars.collect::<Result<_>>()?)))
    }
}
