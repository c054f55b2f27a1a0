//! What a result keeps for `predict`, as plain R values that survive `saveRDS`.

use extendr_api::prelude::*;
use rayon::ThreadPool;
use sparse_ap_io::{Feature, ListedRow, Model, ModelRows, Names, StoredLevel};
use sparse_ap_job::{
    Dataset, Earlier, Error, Field, Fields, Input, OldPoints, Quantity, Result, Stored,
    level_fields,
};
use sparse_ap_points::Space;

use crate::arguments::Arguments;

/// `model` is `None` for a graph.
pub fn fields(input: &Input, model: Option<Model<Space>>) -> Result<Fields> {
    let Some(Model { space, features, exemplars, parts, .. }) = model else {
        return Ok(vec![
            ("distances", Field::Flag(input.quantity == Quantity::Distances)),
            ("paths", Field::Flag(matches!(input.data, Dataset::Paths(..)))),
        ]);
    };
    let mut fields = vec![
        ("space", Field::Text(serde_json::json!((&space, features)).to_string())),
        ("dimensions", Field::Count(space.dimensions)),
    ];
    fields.extend(row_fields(&exemplars)?);
    if let Some(parts) = parts {
        let mut own = row_fields(&parts)?;
        own.push(("levels", level_fields(parts.levels.into_iter().map(|level| level.groups))));
        fields.push(("parts", Field::Record(own)));
    }
    Ok(fields)
}

fn row_fields(rows: &ModelRows) -> Result<Fields> {
    let split = |row: ListedRow| {
        (Field::Reals(row.point), row.columns.map_or(Field::Absent, Field::Counts))
    };
    let (rows, places) = rows.listed()?.into_iter().map(split).unzip();
    Ok(vec![("rows", Field::List(rows)), ("places", Field::List(places))])
}

/// From the [`row_fields`].
fn rows(fields: &Arguments) -> Result<ModelRows> {
    let list = |name| fields.get(name).and_then(Robj::as_list).ok_or_else(corrupt);
    let row = |(row, places): (Robj, Robj)| {
        let columns = places.as_integer_slice().map(|places| bytemuck::cast_slice(places).into());
        Ok(ListedRow { point: row.as_real_vector().ok_or_else(corrupt)?, columns })
    };
    let rows = list("rows")?.values().zip(list("places")?.values()).map(row);
    Ok(ModelRows::from_listed(rows.collect::<Result<_>>()?, Vec::new())?)
}

fn corrupt() -> Error {
    Error::input("the result's model is corrupt")
}

/// The groups of the `targets`, from those of all old points or parts at each of the `levels`.
pub fn levels(arguments: &Arguments) -> Vec<StoredLevel> {
    let targets = arguments.positions("targets");
    arguments.levels().iter().map(|labels| StoredLevel::new(labels, &targets)).collect()
}

/// From the [`fields`]. After a graph, they come with its `size`, its `ids` and the `targets`.
pub fn earlier(arguments: &Arguments, pool: &ThreadPool) -> Result<Earlier> {
    let Some(space) = arguments.read::<String>("space")? else {
        let (ids, count) = (arguments.names("ids"), arguments.read("size")?.unwrap_or(0));
        return Ok(Earlier::Graph(OldPoints {
            has_ids: ids.is_some(),
            names: ids.unwrap_or(Names::Counted { first: 1, count }),
            targets: arguments.positions("targets"),
            distances: arguments.read("distances")?,
            are_negative: false,
        }));
    };
    let (space, mut features): (Space, Vec<Feature>) =
        serde_json::from_str(&space).map_err(|_| corrupt())?;
    if let Some(headings) = arguments.texts("headings").filter(|_| features.is_empty()) {
        let of = Some(space.dimensions);
        let feature = |(column, heading)| Feature { column, heading: Some(heading), of };
        features = (1..).zip(headings).map(feature).collect();
    }
    let parts = arguments.get("parts").and_then(Robj::as_list);
    let model = Model {
        space,
        features,
        names: Vec::new(),
        clusters: Vec::new(),
        exemplars: rows(arguments)?,
        parts: parts.map(|parts| rows(&Arguments::new(parts))).transpose()?,
        had_limits: false,
    };
    Ok(pool.install(|| Stored::of_model(model))?.earlier)
}
