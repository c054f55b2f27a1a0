//! Gives new points to the exemplars of an earlier result, for every front's `predict`.

use std::path::{Path, PathBuf};

use sparse_ap::{Cancel, Edges, NO_EXEMPLAR};
use sparse_ap_io::{
    Array, DataFrame, Exemplars, Feature, FeatureOptions, GraphOptions, Names, OfferTable,
    StoredLevel, read_offers,
};
use sparse_ap_points::{Metric, Points, assign, assign_within};

use crate::content::{Content, Matrix, column_points, neighbour_lists};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::request::Request;
use crate::source::{Source, row_names};
use crate::unusable::by_id;

/// What new points are compared with.
#[derive(Clone, Debug)]
pub enum Earlier {
    /// The exemplars of a result on features.
    Features {
        /// The exemplars' names.
        names: Names,
        /// The exemplars, with their metric and scaling.
        points: Box<Points>,
        /// The means of the [parts](sparse_ap_io::Model::parts), if groups split a cluster.
        parts: Option<Box<Points>>,
        /// The columns that they came from.
        columns: Vec<Feature>,
    },
    /// The points of a result on a graph.
    Graph(OldPoints),
}

/// The points of a result on a graph.
#[derive(Clone, Debug)]
pub struct OldPoints {
    /// The points' names.
    pub names: Names,
    /// Whether the names are more than positions.
    pub has_ids: bool,
    /// The points that a new one may follow: the exemplars, or all if paths go on from there.
    pub targets: Vec<u32>,
    /// Whether the graph held distances, if that is known. The new values are taken to be the same.
    pub distances: Option<bool>,
    /// Whether its similarities were negative, which casts doubt on new ones that are not.
    pub are_negative: bool,
}

/// New points, and where they belong.
#[derive(Clone, Debug)]
pub struct Assigned {
    /// The new points.
    pub names: Names,
    /// Each new point's place among the exemplars or targets, or [`NO_EXEMPLAR`] if none is within reach.
    pub choices: Vec<u32>,
    /// Each new point's similarity to its choice, or NaN.
    pub similarities: Vec<f64>,
    /// The new points' texts, if a column held them.
    pub texts: Option<Vec<String>>,
    /// Each assigned point's nearest part, if the earlier result has parts.
    parts: Option<Vec<u32>>,
}

impl Assigned {
    /// From each point's `best` target and its similarity, which counts if it reaches the `least`.
    fn new(names: Names, best: Vec<(u32, f64)>, least: Option<f64>) -> Self {
        // A point without any offer has -inf, which no threshold admits.
        let least = least.unwrap_or(f64::MIN).max(f64::MIN);
        let admitted = |(choice, similarity)| match similarity >= least {
            true => (choice, similarity),
            false => (NO_EXEMPLAR, f64::NAN),
        };
        let (choices, similarities) = best.into_iter().map(admitted).unzip();
        Self { names, choices, similarities, texts: None, parts: None }
    }

    /// Each new point's cluster, given those of all exemplars or targets. An unassigned point gets
    /// [`NO_EXEMPLAR`].
    pub fn inherited(&self, of_targets: &[u32]) -> Vec<u32> {
        picked(of_targets, &self.choices)
    }

    /// The new points' groups, given the [`levels`](Stored::levels) of the earlier result. Groups
    /// that none can get are counted in `notes`.
    pub fn groups(&self, levels: &[StoredLevel], notes: &mut Vec<Note>) -> Vec<Vec<u32>> {
        for (place, level) in levels.iter().enumerate() {
            let (groups, of) = (level.unreachable(), level.count);
            let note = (groups > 0).then_some(Note::UnreachableGroups { groups, of });
            notes.extend(note.map(|note| note.at_level(place, levels.len())));
        }
        let followed = self.parts.as_ref().unwrap_or(&self.choices);
        levels.iter().map(|level| picked(&level.groups, followed)).collect()
    }

    /// The positions of the new points that have no exemplar.
    pub fn unassigned(&self) -> Vec<u32> {
        (0..).zip(&self.choices).filter(|&(_, &k)| k == NO_EXEMPLAR).map(|(i, _)| i).collect()
    }
}

fn picked(numbers: &[u32], places: &[u32]) -> Vec<u32> {
    places
        .iter()
        .map(|&place| numbers.get(place as usize).copied().unwrap_or(NO_EXEMPLAR))
        .collect()
}

/// New points that no longer depend on the user's memory, and what they are compared with.
#[derive(Clone, Debug)]
pub struct Prediction(NewPoints);

#[derive(Clone, Debug)]
enum NewPoints {
    Features {
        source: Box<Source>,
        points: Box<Points>,
        parts: Option<Box<Points>>,
        columns: Vec<Feature>,
    },
    File(PathBuf, GraphOptions, Exemplars),
    Frame(Box<DataFrame>, GraphOptions, Exemplars),
    Offers(OfferTable),
}

/// An earlier result, from a file.
#[derive(Clone, Debug)]
pub struct Stored {
    /// What new points are compared with.
    pub earlier: Earlier,
    /// The number of each exemplar's cluster. A table skips those of sites without members.
    pub clusters: Vec<u32>,
    /// The groups of the parts if there are any, and else those of the exemplars.
    pub levels: Vec<StoredLevel>,
    /// What does not hold for new points.
    pub notes: Vec<Note>,
}

impl Stored {
    /// From the table that a clustering wrote, which does not say what its values were.
    pub fn read_result(path: &Path) -> Result<Self> {
        let (Exemplars { names, are_negative }, clusters, levels) =
            sparse_ap_io::read_exemplars(path)?;
        let targets = (0..names.len() as u32).collect();
        let old = OldPoints { names, has_ids: true, targets, distances: None, are_negative };
        Ok(Self { earlier: Earlier::Graph(old), clusters, levels, notes: Vec::new() })
    }
}

impl Prediction {
    /// After features, `content` holds features. After a graph, it holds the new points' values with
    /// the old ones: `new old value` rows, a matrix or neighbour lists. Its rows may have `names`.
    pub fn new(
        content: Content<'_>,
        names: Option<Names>,
        request: &Request,
        earlier: Earlier,
    ) -> Result<Self> {
        let old = match earlier {
            Earlier::Graph(old) => old,
            Earlier::Features { points, parts, columns, .. } => {
                let request = Request { points: Some(true), ..request.clone() };
                let source = Source::new(content, &request)?.named(names).into();
                return Ok(Self(NewPoints::Features { source, points, parts, columns }));
            }
        };
        request.has_features(Some(false))?;
        let places = old.places()?;
        let distances = request.distances.or(old.distances);
        let options = Request { distances, ..request.clone() }.graph_options()?;
        let (rows, edges, are_distances) = match content {
            Content::File(path) => {
                return Ok(Self(NewPoints::File(path, options, old.exemplars())));
            }
            Content::Frame(frame) => {
                return Ok(Self(NewPoints::Frame(frame.into(), options, old.exemplars())));
            }
            Content::Matrix(matrix) => {
                (matrix.rows, matrix_offers(&matrix, &old, places)?, distances == Some(true))
            }
            Content::Lists(first, second) => {
                let (indices, values) = neighbour_lists(&first, &second, places.len())?;
                let shown = || distances == Some(true) || are_rising(&indices, &values);
                let edges = list_offers(&indices, &values, request.first(), &places);
                (indices.rows, edges, request.distances.unwrap_or_else(shown))
            }
            _ => {
                return Err(Error::usage(
                    "after a graph, new points come with their values to the old ones: as a \
                     matrix, a table of edges or lists of neighbours",
                ));
            }
        };
        let names = row_names(names, rows, request)?;
        Ok(Self(NewPoints::Offers(OfferTable { names, edges, are_distances })))
    }

    /// Gives each new point to its best target, unless that is beyond the request's `within`.
    pub fn run(self, request: &Request, cancel: &Cancel) -> Result<Assigned> {
        let offers = match self.0 {
            NewPoints::Features { source, points, parts, columns } => {
                return assign_rows(*source, (&points, parts.as_deref()), columns, request, cancel);
            }
            NewPoints::File(path, options, exemplars) => read_offers(&path, &options, &exemplars)?,
            NewPoints::Frame(frame, options, exemplars) => {
                frame.into_offers(&options, &exemplars)?
            }
            NewPoints::Offers(offers) => offers,
        };
        best_offers(offers, request.within)
    }
}

/// Gives the rows of a `source` to the `exemplars`, which came from the columns `like`. If there
/// are `parts`, they have their groups from the nearest of those.
pub(crate) fn assign_rows(
    source: Source,
    (exemplars, parts): (&Points, Option<&Points>),
    like: Vec<Feature>,
    request: &Request,
    cancel: &Cancel,
) -> Result<Assigned> {
    let (path, space) = (source.path().map(PathBuf::from), exemplars.space());
    let least = request.within.map(|within| space.metric.least_similarity(within)).transpose()?;
    let options = FeatureOptions { like, ..request.feature_options()? };
    let mut table = source.into_features(request, options.clone())?;
    if space.metric == Metric::Haversine {
        let turned = table.put_latitude_first(&options);
        turned.map_err(|error| Error::from(error).in_any_file(path.as_deref()))?;
    }
    let points = Points::in_space(table.values, table.dimensions, space.clone());
    let points = points.map_err(|error| {
        by_id(error, &table.names, &table.features).in_any_file(path.as_deref())
    })?;
    let best = assign_within(&points, exemplars, least, cancel)?;
    let mut assigned = Assigned { texts: table.texts, ..Assigned::new(table.names, best, least) };
    if let Some(parts) = parts {
        let nearest = assign(&points, parts, cancel)?.into_iter().zip(&assigned.choices);
        let part = |((part, _), &choice)| if choice == NO_EXEMPLAR { choice } else { part };
        assigned.parts = Some(nearest.map(part).collect());
    }
    Ok(assigned)
}

impl OldPoints {
    /// The targets, as a table names them.
    fn exemplars(&self) -> Exemplars {
        let ids = self.targets.iter().map(|&point| self.names.get(point).into()).collect();
        Exemplars { names: Names::from_texts(ids), are_negative: self.are_negative }
    }

    /// Each point's place among the targets.
    fn places(&self) -> Result<Vec<Option<u32>>> {
        let (points, mut places) = (self.names.len(), vec![None; self.names.len()]);
        for (place, &point) in (0..).zip(&self.targets) {
            let slot = places.get_mut(point as usize);
            *slot.ok_or(sparse_ap::Error::PointOutOfRange { point: point as usize, points })? =
                Some(place);
        }
        Ok(places)
    }
}

/// There is a column for each old point, or the headings are ids of old points.
fn matrix_offers(matrix: &Matrix<'_>, old: &OldPoints, places: Vec<Option<u32>>) -> Result<Edges> {
    matrix.check()?;
    let places = match column_points(&matrix.headings, &old.names, old.has_ids)? {
        Some(points) => points.iter().map(|&point| places[point as usize]).collect(),
        None if matrix.columns == places.len() => places,
        None => {
            return Err(Error::input(format!(
                "the new values must have a column for each of {} points, or their ids as headings, \
                 but have the shape ({}, {})",
                places.len(),
                matrix.rows,
                matrix.columns
            )));
        }
    };
    if !matrix.is_full() {
        let offer = |(row, column, value)| Some((row, (*places.get(column as usize)?)?, value));
        let entries = matrix.to_entries()?;
        entries.check_shape(matrix.rows, matrix.columns)?;
        return Ok(matrix.cells(&entries).filter_map(offer).collect());
    }
    let used: Vec<_> =
        (0..).zip(places).filter_map(|(column, place)| Some((column, place?))).collect();
    let row =
        |row| used.iter().map(move |&(column, place)| (row as u32, place, matrix.get(row, column)));
    Ok((0..matrix.rows).flat_map(row).collect())
}

/// Padding is an index before the `first` point or beyond the last.
fn list_offers(indices: &Array, values: &Array, first: u32, places: &[Option<u32>]) -> Edges {
    let offer = |(cell, (&index, &value)): (usize, (&f64, &f64))| {
        let point = usize::try_from(index as i64 - i64::from(first)).ok()?;
        Some(((cell / indices.columns) as u32, (*places.get(point)?)?, value))
    };
    indices.values.iter().zip(&values.values).enumerate().filter_map(offer).collect()
}

/// Neighbours are listed from the best on, so values that rise are distances.
fn are_rising(indices: &Array, values: &Array) -> bool {
    let is_step = |&cell: &usize| cell % values.columns > 0 && indices.values[cell] >= 0.0;
    let steps = (0..values.values.len()).filter(is_step);
    let mut steps = steps.map(|cell| values.values[cell] - values.values[cell - 1]);
    steps.clone().any(|step| step > 0.0) && !steps.any(|step| step < 0.0)
}

/// A tie goes to the first target, and a value of NaN is no offer.
fn best_offers(
    OfferTable { names, edges, are_distances }: OfferTable,
    within: Option<f64>,
) -> Result<Assigned> {
    if within.is_some_and(f64::is_nan) {
        return Err(Error::usage("the threshold must be a number, but is NaN"));
    }
    let (signed, points) =
        (|value: f64| if are_distances { 0.0 - value } else { value }, names.len());
    let mut choices = vec![(0, f64::NEG_INFINITY); points];
    for ((&point, &target), &value) in edges.sources.iter().zip(&edges.targets).zip(&edges.values) {
        let similarity = signed(value);
        let best = choices
            .get_mut(point as usize)
            .ok_or(sparse_ap::Error::PointOutOfRange { point: point as usize, points })?;
        if similarity > best.1 || similarity == best.1 && target < best.0 {
            *best = (target, similarity);
        }
    }
    Ok(Assigned::new(names, choices, within.map(signed)))
}
