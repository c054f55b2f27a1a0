//! An input, and what R's arguments say about reading it.

use std::path::Path;
use std::sync::Arc;

use rayon::ThreadPool;
use sparse_ap::{Cancel, check_length};
use sparse_ap_io::{
    FeatureOptions, GraphFormat, GraphOptions, IdList, Names, Needs, Sense, TextOptions,
};
use sparse_ap_job::{
    Assigned, Content, Error, Input, NeighbourGraph, PathOptions, PointOptions, Purpose, Reading,
    Result,
};
use sparse_ap_points::Links;

use crate::arguments::{Arguments, POSITIVE};
use crate::content::content;
use crate::model::Earlier;

/// An input that no longer depends on R's memory, and how to read it.
pub struct Source {
    content: Content,
    reading: Reading,
    names: Option<Vec<String>>,
    paths: Option<PathOptions>,
    /// Equal values stay as they are, as in R's apcluster.
    is_as_given: bool,
}

impl Source {
    /// `x` is what R's `describe` gives.
    pub fn new(x: &Arguments, arguments: &Arguments, pool: &ThreadPool) -> Result<Self> {
        let content = content(x, pool)?;
        let has_points =
            arguments.choice("points")?.map_or_else(|| content.holds_features(), Ok)?;
        let (is_directed, are_squared) = (arguments.flag("directed")?, arguments.flag("squared")?);
        let paths = arguments.flag("paths")?.then_some(PathOptions { are_squared, is_directed });
        if are_squared && paths.is_none() {
            return Err(Error::usage("`squared` says how paths add up, so it needs paths = TRUE"));
        }
        let reading = match has_points {
            true => Reading::Points(feature_options(arguments)?, point_options(arguments)?),
            false => Reading::Graph(graph_options(x, arguments)?),
        };
        // The rows of a data frame are named for its points only if they are features.
        let is_named_by_rows =
            has_points && arguments.get("id_column").or(arguments.get("ids")).is_none();
        let names = x.texts("names")?.or(x.texts("row_names")?.filter(|_| is_named_by_rows));
        Ok(Self { content, reading, names, paths, is_as_given: x.flag("as_given")? })
    }

    /// The file that is read, if it is one.
    pub fn path(&self) -> Option<&Path> {
        if let Content::File(path) = &self.content { Some(path) } else { None }
    }

    pub fn read(self, purpose: Purpose, cancel: &Cancel) -> Result<Input> {
        let purpose = match purpose {
            _ if self.paths.is_some() => Purpose::Covering,
            Purpose::Clustering { preset, least_size, .. } if self.is_as_given => {
                Purpose::Clustering { preset, least_size, has_preference: true }
            }
            other => other,
        };
        let mut input = self.content.read(&self.reading, purpose, cancel)?;
        if let Some(names) = self.names {
            check_length("ids", input.names.len(), names.len())?;
            input.names = Names::Texts(names);
        }
        match self.paths {
            Some(options) => input.along_paths(options),
            None => Ok(input),
        }
    }

    /// Takes the rows as new points, and gives them to the exemplars of an `earlier` result.
    pub fn assign(
        self,
        earlier: Earlier,
        within: Option<f64>,
        cancel: &Cancel,
    ) -> Result<Assigned> {
        let assigned = match (earlier, self.reading) {
            (Earlier::Points(model), Reading::Points(options, _)) => {
                self.content.assign_features(options, model, within, cancel)?
            }
            (Earlier::Graph(targets), Reading::Graph(options)) => {
                self.content.assign_offers(&options, targets, within)?
            }
            _ => return Err(Error::usage("`newdata` must be of the kind that was clustered")),
        };
        Ok(Assigned { names: self.names.map_or(assigned.names, Names::Texts), ..assigned })
    }
}

fn text_options(arguments: &Arguments) -> Result<TextOptions> {
    let (encoding, header) = (arguments.text("encoding")?, arguments.choice("header")?);
    Ok(TextOptions { encoding, header, ..TextOptions::default() })
}

fn id_list(arguments: &Arguments) -> Result<Option<Arc<IdList>>> {
    let list = match arguments.text("id_file")? {
        Some(path) => Some(IdList::read(path.as_ref(), &text_options(arguments)?)?),
        None => arguments.texts("ids")?.map(IdList::new),
    };
    Ok(list.map(Arc::new))
}

/// What the object says of itself counts where the arguments say nothing.
fn graph_options(x: &Arguments, arguments: &Arguments) -> Result<GraphOptions> {
    let shapes = [
        ("edges", GraphFormat::Edges),
        ("matrix", GraphFormat::Matrix),
        ("condensed", GraphFormat::Condensed),
    ];
    let conditions = arguments.texts("where")?.unwrap_or_default();
    let are_distances = match (arguments.choice("distances")?, arguments.choice("similarities")?) {
        (Some(one), Some(other)) if one == other => {
            return Err(Error::usage("`distances` and `similarities` contradict each other"));
        }
        (one, other) => one.or(other.map(|is| !is)).or(x.choice("distances")?),
    };
    let is_directed = match x.flag("symmetric")? {
        true => Some(false),
        false => arguments.choice("directed")?.or(x.choice("directed")?),
    };
    let size = x.count("size", POSITIVE)?;
    Ok(GraphOptions {
        text: text_options(arguments)?,
        shape: arguments.one_of("format", &shapes)?,
        columns: x.texts("chosen")?.or(arguments.texts("columns")?).unwrap_or_default(),
        sense: are_distances.map(|is| if is { Sense::Distances } else { Sense::Similarities }),
        is_directed,
        conditions: conditions.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
        ids: id_list(arguments)?,
        size,
        index_base: size.map(|_| 1),
        variable: arguments.text("variable")?,
        needs: Needs { objections: x.flag("as_given")?, ..Needs::default() },
        ..GraphOptions::default()
    })
}

fn feature_options(arguments: &Arguments) -> Result<FeatureOptions> {
    Ok(FeatureOptions {
        text: text_options(arguments)?,
        columns: arguments.texts("columns")?.unwrap_or_default(),
        id_column: arguments.text("id_column")?,
        label_column: arguments.text("label_column")?,
        weight_column: arguments.text("weight_column")?,
        ids: id_list(arguments)?,
        variable: arguments.text("variable")?,
        ..FeatureOptions::default()
    })
}

fn point_options(arguments: &Arguments) -> Result<PointOptions> {
    let kinds = [("directed", Links::Directed), ("union", Links::Union), ("mutual", Links::Mutual)];
    let is_undirected = arguments.choice("directed")? == Some(false);
    let usual = if is_undirected { Links::Union } else { Links::Directed };
    let (links, is_exact) = (arguments.one_of("links", &kinds)?, arguments.choice("exact")?);
    let graph = |count| NeighbourGraph { count, links: links.unwrap_or(usual), is_exact };
    let neighbours = arguments.count("neighbors", POSITIVE)?.map(graph);
    if neighbours.is_none() && (links.is_some() || is_exact.is_some()) {
        return Err(Error::usage("`links` and `exact` need `neighbors`"));
    }
    Ok(PointOptions {
        metric: arguments.parsed("metric")?,
        standardize: arguments.flag("standardize")?,
        neighbours,
    })
}
