//! Decides what a content is, and reads it. Every input of every front takes this road.

use std::path::Path;

use sparse_ap::{Cancel, Preference, check_length};
use sparse_ap_io::{
    Array, DataFrame, Entries, FeatureOptions, FeatureTable, GraphOptions, Listing, Names, Sense,
    expand_condensed, holds_fingerprints, read_features, read_graph,
};
use sparse_ap_points::Metric;

use crate::content::{Content, column_points, neighbour_lists};
use crate::error::{Error, Result};
use crate::held::{Held, align, hold_matrix, holds_counts, may_be_triples};
use crate::input::Input;
use crate::metric::settle_metric;
use crate::note::Note;
use crate::purpose::Purpose;
use crate::request::{Need, Request};
use crate::setting::Setting;
use crate::sites::check_sites;

/// A content whose kind is known, and that no longer depends on the user's memory.
#[derive(Clone, Debug)]
pub struct Source {
    held: Held,
    has_features: bool,
    /// Whether nothing but a frame's own columns said what it holds.
    is_guessed: bool,
    /// Why rows that were taken as features could be edges too.
    doubt: Option<Note>,
    names: Option<Names>,
    sites: Option<Box<Source>>,
    /// Whether each row or node is a point without an id, so that [`named`](Self::named) applies.
    pub rows_are_points: bool,
    /// Whether the points have ids that the content or the request lists.
    pub has_ids: bool,
}

impl Source {
    /// Checks that the `request` suits the `content`, and copies any arrays on the current threads.
    pub fn new(content: Content<'_>, request: &Request) -> Result<Self> {
        request.check()?;
        refuse_unfit_options(&content, request)?;
        let known = match &content {
            Content::File(path) => request.points.or(holds_fingerprints(path).then_some(true)),
            Content::Frame(_) | Content::Matrix(_) => request.points,
            Content::Condensed(_)
                if request.takes_arrays_as_given
                    && request.has_features(request.points)? != Some(false) =>
            {
                let error = Error::input("features must have two dimensions, but this is a vector");
                let distances = Setting::Reading(sparse_ap_io::Setting::Distances);
                return Err(error.advise("if it holds the distances of all pairs", distances));
            }
            _ if request.points == Some(true) => {
                return Err(
                    Error::usage("`points` is true, but this is a graph").naming(["points"])
                );
            }
            _ => Some(false),
        };
        let (mut said, mut doubt) = (request.has_features(known)?, None);
        let held = match content {
            Content::File(path) => Held::File(path),
            Content::Frame(frame) => Held::Frame(frame),
            Content::Network { edges, size, is_directed } => {
                Held::Network { edges, size, is_directed }
            }
            Content::Matrix(matrix) => {
                matrix.check()?;
                // An `index_base` shows a graph, wherever the matrix could be one.
                let may_be_graph = matrix.rows == matrix.columns
                    || matrix.is_full()
                        && matrix.columns > 1
                        && (0..2).all(|c| holds_counts(&matrix, c))
                        && (matrix.columns == 3 || !request.takes_arrays_as_given);
                said = said.or((request.index_base.is_some() && may_be_graph).then_some(false));
                if said.is_none() && request.takes_arrays_as_given && may_be_triples(&matrix) {
                    doubt = Some(Note::MayBeTriples);
                }
                hold_matrix(matrix, said, request)?
            }
            Content::Condensed(pairs) => {
                let Array { rows: points, values, .. } = expand_condensed(&pairs.reals()?)?;
                let entries = Entries::Full(values);
                Held::Pairs { entries, points, headings: Vec::new(), is_symmetric: false }
            }
            Content::Lists(first, second) => {
                let (indices, values) = neighbour_lists(&first, &second, first.rows)?;
                Held::Lists { indices, values }
            }
        };
        let has_features = match (&held, said) {
            (_, Some(has_features)) => has_features,
            (Held::Frame(frame), None) => {
                match frame.holds_features(&request.columns, request.index_base.is_some()) {
                    Err(reason) if request.takes_arrays_as_given && favours_points(&reason) => {
                        doubt = Some(Note::MayBeEdges { reason: reason.to_string() });
                        true
                    }
                    found => found?,
                }
            }
            _ => matches!(held, Held::Features { .. }),
        };
        let rows_are_points = match held {
            Held::File(_) | Held::Triples(_) => false,
            Held::Frame(_) => has_features && request.id_column.is_none(),
            _ => true,
        };
        let has_ids = request.ids.is_some()
            || has_features && request.index_base.is_some()
            || !rows_are_points && !matches!(held, Held::Triples(_));
        let is_guessed = said.is_none() && matches!(held, Held::Frame(_));
        let (names, sites) = (None, None);
        Ok(Self { held, has_features, is_guessed, doubt, names, sites, rows_are_points, has_ids })
    }

    /// With the features of sites, whose rows may have `names`. The `request` must say that it
    /// [`has_site_rows`](Request::has_site_rows).
    pub fn with_sites(
        self,
        content: Content<'_>,
        names: Option<Names>,
        request: &Request,
    ) -> Result<Self> {
        let sites =
            Self::new(content, &of_sites(request)).map_err(|error| error.about("the sites"))?;
        Ok(Self { sites: Some(sites.named(names).into()), ..self })
    }

    /// With the names of its rows or nodes, which count only if those are the points.
    pub fn named(self, names: Option<Names>) -> Self {
        Self { names: names.filter(|_| self.rows_are_points), ..self }
    }

    /// The file that is read, if it is one.
    pub fn path(&self) -> Option<&Path> {
        if let Held::File(path) = &self.held { Some(path) } else { None }
    }

    /// The input, as the `request` that made this source says and the `purpose` needs.
    pub fn read(mut self, request: &Request, purpose: Purpose, cancel: &Cancel) -> Result<Input> {
        let purpose = match purpose {
            // Along paths, the edges are only lengths.
            _ if request.paths => Purpose::Covering,
            Purpose::Clustering { preset, least_size, .. } if request.keeps_equal_values => {
                Purpose::Clustering { preset, least_size, has_preference: true }
            }
            other => other,
        };
        if purpose == Purpose::Converting && request.has_sites() {
            return Err(Error::usage("no written graph could say which of its points are sites"));
        } else if request.has_site_rows != self.sites.is_some() {
            return Err(Error::usage("`has_site_rows` must be true just if the source has sites"));
        } else if let Some(path) = &request.sites {
            self = self.with_sites(Content::File(path.clone()), None, request)?;
        }
        let (doubt, path) = (self.doubt.clone(), self.path().map(Path::to_owned));
        let input = if self.has_features {
            let sites = self.sites.take();
            let mut table = self.into_features(request, request.feature_options()?)?;
            let metric = settle_metric(&mut table, request);
            let metric = metric.map_err(|error| error.in_any_file(path.as_deref()))?;
            let sites = sites.map(|sites| sites.into_sites(request, &table, metric.0));
            Input::from_table(table, sites.transpose()?, metric, request, cancel)
        } else {
            let mut options = purpose.complete(&request.graph_options()?);
            Input::from_listing(
                self.into_listing(request, &mut options)?,
                options.is_directed,
                purpose,
            )
        };
        let mut input = input.map_err(|error| error.in_any_file(path.as_deref()))?;
        input.notes.extend(doubt);
        if request.paths { input.along_paths(request) } else { Ok(input) }
    }

    pub(crate) fn into_features(
        self,
        request: &Request,
        options: FeatureOptions,
    ) -> Result<FeatureTable> {
        let mut table = match self.held {
            Held::File(path) => return Ok(read_features(&path, &options)?),
            Held::Frame(frame) => {
                let index_base = options.index_base.or(Some(request.first()));
                frame.into_features(&FeatureOptions { index_base, ..options })?
            }
            Held::Features { vectors, dimensions } => {
                FeatureTable::of_vectors(vectors, dimensions, Vec::new(), &options)?
            }
            _ => return Err(Error::usage("this needs features, not a graph")),
        };
        if !self.has_ids {
            table.names = row_names(self.names, table.names.len(), request)?;
        }
        Ok(table)
    }

    /// The sites, with the features of these `points`.
    fn into_sites(
        mut self,
        request: &Request,
        points: &FeatureTable,
        metric: Metric,
    ) -> Result<FeatureTable> {
        let path = self.path().map(Path::to_owned);
        let blame = |error: Error| match &path {
            Some(path) => error.in_file(path),
            None => error.about("the sites"),
        };
        let options = FeatureOptions {
            like: points.features.clone(),
            are_sites: true,
            columns: Vec::new(),
            variable: None,
            ..Request { ids: None, ..request.clone() }.feature_options()?
        };
        self.has_ids |= options.id_column.is_some() && matches!(self.held, Held::Frame(_));
        // The reader of a file names it.
        let read = self.into_features(request, options.clone());
        let mut table = read.map_err(|error| if path.is_some() { error } else { blame(error) })?;
        if metric == Metric::Haversine {
            table.put_latitude_first(&options).map_err(|error| blame(error.into()))?;
        }
        // A row that has no direction may gain one by the scaling.
        let unscaled = if request.standardize { Metric::SqEuclidean } else { metric };
        check_sites(&table, points.dimensions, unscaled).map_err(blame)?;
        Ok(table)
    }

    /// The `options` gain what the content says of itself, where they say nothing.
    fn into_listing(self, request: &Request, options: &mut GraphOptions) -> Result<Listing> {
        let mut names = self.names;
        let is_array = matches!(
            self.held,
            Held::Triples(_) | Held::Pairs { .. } | Held::Rectangle { .. } | Held::Lists { .. }
        );
        // Between points and sites, nothing would speak against a convention that does not hold.
        let is_as_given = is_array && request.takes_arrays_as_given && !request.bipartite;
        options.needs.objections = is_as_given;
        options.needs.presumes_similarities = request.presumes_similarities && !request.bipartite;
        options.needs.are_attributes = matches!(self.held, Held::Network { .. });
        if is_as_given && !matches!(self.held, Held::Lists { .. }) {
            options.sense.get_or_insert(Sense::Similarities);
        }
        if is_array {
            options.index_base.get_or_insert(request.first());
        }
        // Lists and networks have all their points already, so a list of ids only names them.
        let ids =
            options.ids.take_if(|_| matches!(self.held, Held::Lists { .. } | Held::Network { .. }));
        let mut listing = match self.held {
            Held::File(path) => read_graph(&path, options)?,
            Held::Frame(frame) if self.is_guessed => {
                frame.into_graph(options).map_err(or_points)?
            }
            Held::Frame(frame) => frame.into_graph(options)?,
            Held::Triples(frame) => {
                // Points without any edge at the end show only in the number of preferences.
                if let Some(Preference::PerPoint(preferences)) = &request.preference {
                    options.needs.least_size = Some(preferences.len());
                }
                options.columns = ["1", "2", "3"].map(String::from).into();
                frame.into_graph(options)?
            }
            Held::Network { edges, size, is_directed } => {
                options.is_directed.get_or_insert(is_directed);
                (options.size, options.index_base) = (Some(size), Some(request.first()));
                edges.into_graph(options)?
            }
            Held::Pairs { mut entries, points, headings, is_symmetric } => {
                if names.is_none() && !is_as_given && !headings.is_empty() {
                    names = Some(Names::Texts(headings));
                } else if !headings.is_empty() {
                    let rows = row_names(names.clone(), points, request)?;
                    if let Some(columns) = column_points(&headings, &rows, names.is_some())? {
                        align(&mut entries, &columns);
                    }
                }
                if is_symmetric {
                    options.is_directed = Some(false);
                } else if is_as_given && !matches!(entries, Entries::Full(_)) {
                    options.is_directed.get_or_insert(true);
                }
                Listing::in_memory(entries, points, options)?
            }
            Held::Rectangle { entries, shape, headings } => {
                Listing::of_sites(entries, shape, headings, options)?
            }
            Held::Lists { indices, values } => Listing::of_neighbours(&indices, &values, options)?,
            Held::Features { .. } => return Err(Error::usage("this needs a graph, not features")),
        };
        if let Some(ids) = ids {
            listing.names = ids.name_rows(listing.names.len())?;
        } else if !self.has_ids {
            listing.name_points(row_names(names, listing.names.len() - listing.sites, request)?);
        }
        Ok(listing)
    }
}

impl Input {
    /// Reads a file of any format. The path `-` is standard input.
    pub fn read(path: &Path, request: &Request, purpose: Purpose, cancel: &Cancel) -> Result<Self> {
        Source::new(Content::File(path.into()), request)?.read(request, purpose, cancel)
    }
}

/// What a `request` says of the sites' table. Its columns are found by those of the points.
fn of_sites(request: &Request) -> Request {
    let Request { counts_from_one, takes_arrays_as_given, index_base, .. } = *request;
    Request {
        points: Some(true),
        counts_from_one,
        takes_arrays_as_given,
        index_base,
        ..Request::default()
    }
}

/// The `given` names of `count` rows, or else their positions.
pub(crate) fn row_names(given: Option<Names>, count: usize, request: &Request) -> Result<Names> {
    let names = given.unwrap_or(Names::Counted { first: request.first().into(), count });
    check_length("names", count, names.len())?;
    Ok(names)
}

/// A question about the columns of supposed edges gains the answer that there are no edges.
fn or_points(mut error: sparse_ap_io::Error) -> sparse_ap_io::Error {
    if let [(_, sparse_ap_io::Setting::TheseColumns(_))] = error.advice[..] {
        error.advice.push(("for rows of features", sparse_ap_io::Setting::Points));
    }
    error
}

/// Whether the rows of a frame are edges, or likelier those than features.
pub fn favours_edges(frame: &DataFrame) -> bool {
    frame.holds_features(&[], false).map_or_else(|doubt| !favours_points(&doubt), |holds| !holds)
}

/// Whether a `question` proposes features before anything else.
fn favours_points(question: &sparse_ap_io::Error) -> bool {
    matches!(question.advice.first(), Some((_, sparse_ap_io::Setting::Points)))
}

fn refuse_unfit_options(content: &Content<'_>, request: &Request) -> Result<()> {
    if request.bipartite
        && matches!(content, Content::Network { .. } | Content::Condensed(_) | Content::Lists(..))
    {
        let message =
            "`bipartite` needs a list of pairs or a matrix, but this is one set of points";
        let error = Error::usage(message).naming(["bipartite"]);
        return Err(error.advise("to say which of them may lead", Setting::Named("candidates")));
    }
    let (kind, unfit): (_, &[_]) = match content {
        Content::File(_) => return Ok(()),
        Content::Frame(_) => ("a data frame", &[Need::File]),
        Content::Network { .. } => ("a network", &[Need::File]),
        Content::Matrix(matrix) if matrix.is_full() && !request.takes_arrays_as_given => {
            ("an array", &[Need::File])
        }
        _ => ("an array", &[Need::Table, Need::File]),
    };
    for &need in unfit {
        if let Some(name) = request.needing(need) {
            let wanted = if need == Need::File { "a file" } else { "a file or a data frame" };
            let error = Error::usage(format!("`{name}` is for {wanted}, but this is {kind}"));
            return Err(error.naming([name]));
        }
    }
    Ok(())
}
