//! Data frames and matrices that a program holds, in which NaN marks what is not known.

use crate::arrays::array::Entries;
use crate::error::{Result, excerpt, fail};
use crate::formats::assignments::Exemplars;
use crate::formats::ends::{find_ends, points_or_edges, share_ids};
use crate::formats::features::{FeatureOptions, FeatureTable};
use crate::formats::graph::{complete, replace_nan};
use crate::formats::graph_options::GraphOptions;
use crate::formats::listing::Listing;
use crate::formats::offers::OfferTable;
use crate::formats::site_table::site_names;
use crate::formats::table_graph;
use crate::setting::Setting;
use crate::tables::data_frame::DataFrame;
use crate::tables::reader::{TableReader, asking};
use crate::tables::schema::Kind;
use crate::tables::words::{self, Meaning};

impl DataFrame {
    /// Whether its rows are feature vectors, and not edges or the rows of a matrix. Only the
    /// `chosen` columns count, if there are any. Where ids are said to be positions, any two columns
    /// that could be ids are. Fails if the rows could be either.
    pub fn holds_features(&self, chosen: &[String], has_positions: bool) -> Result<bool> {
        let whole = self.schema();
        let found: Vec<_> = chosen.iter().filter_map(|name| whole.find(name).ok()).collect();
        let is_narrowed = chosen.len() > 1 && found.len() == chosen.len();
        let schema = if is_narrowed { &self.schema_of(&found) } else { whole };
        if schema.sampled == 0 {
            return Ok(false);
        } else if chosen.len() == 1 || chosen.len() > 3 {
            return Ok(true);
        }
        let says_id = |&column: &usize| {
            schema
                .header(column)
                .is_some_and(|name| words::is_id(name) || words::has_word(name, "id iid"))
        };
        let is_text = |&column: &usize| schema.kinds[column] == Kind::Text;
        let is_certain = is_narrowed && [0, 1].iter().all(says_id);
        let (ends, others) = match find_ends(schema, is_certain, false, &mut Vec::new()) {
            Ok(Some(found)) => found,
            Ok(None) if is_narrowed => return Ok(![0, 1].iter().any(is_text)),
            Ok(None) => {
                let numbers = (0..schema.width())
                    .filter(|&c| schema.is_numeric(c) && !schema.index.contains(&c));
                return Ok(!schema.is_matrix && schema.rows != Some(numbers.count()));
            }
            Err(error) => {
                return Ok(!has_positions && error.advice.iter().any(|h| h.1 == Setting::Points));
            }
        };
        let Some(headings) = schema.headers.as_ref().filter(|_| !has_positions) else {
            return Ok(false);
        };
        // Measurements may share values as ids do, but their pairs recur.
        let is_shared = share_ids(schema, ends);
        let is_network = is_shared && 10 * schema.pairs(&[ends]).len() > 9 * schema.sampled;
        let has_reals = others.iter().any(|&column| schema.kinds[column] == Kind::Real);
        let names_value = (others.iter().filter_map(|&column| words::meaning(&headings[column])))
            .any(|meaning| [Meaning::Similarity, Meaning::Distance].contains(&meaning));
        let are_twins = words::are_twins(headings, ends);
        let are_edges = words::edge_ends(headings) == Some(ends)
            || ends.iter().all(says_id)
            || are_twins && is_shared && has_reals
            || (are_twins || is_network) && names_value
            || ends.iter().all(is_text) && (others.len() < 2 || is_shared);
        let is_measured = |&end: &usize| words::is_measured(&headings[end]);
        if are_edges || is_narrowed && (!is_network || ends.iter().any(is_measured)) {
            return Ok(!are_edges);
        }
        let ends = ends.map(|end| if is_narrowed { found[end] } else { end });
        let names = whole.describe_all(&ends).join(" and ");
        let mut doubt =
            points_or_edges(names + " may be the ends of edges, or say something about points");
        // The likelier comes first.
        doubt
            .advice
            .rotate_left(usize::from(is_narrowed && !others.is_empty() || is_network && has_reals));
        Err(doubt.with_headings(&whole.headings()))
    }

    /// As [`read_graph`](crate::read_graph).
    pub fn into_graph(self, options: &GraphOptions) -> Result<Listing> {
        asking(Box::new(self), |table| {
            let listing = table_graph::read(table, 1, options)?;
            complete(Listing { may_have_gaps: true, ..listing }, options)
        })
    }

    /// As [`read_features`](crate::read_features).
    pub fn into_features(self, options: &FeatureOptions) -> Result<FeatureTable> {
        if options.columns.is_empty() && options.like.is_empty() && !options.are_sites {
            let named = [&options.id_column, &options.label_column, &options.text_column]
                .into_iter()
                .flatten();
            let named = named.map(|name| self.schema().find(name)).collect::<Result<Vec<_>>>()?;
            (0..self.schema().width())
                .filter(|column| !named.contains(column))
                .try_for_each(|column| self.check_text(column))
                .map_err(|error| error.with_headings(&self.schema().headings()))?;
        }
        asking(Box::new(self), |table| FeatureTable::of_table(table, options))
    }

    /// One cell such as `?` makes text of a whole column of measurements, which would be left out.
    fn check_text(&self, column: usize) -> Result<()> {
        let series = &self.columns[column];
        if let Some(row) = series.written_kind(false).and_then(|_| series.first_non_number()) {
            let (name, text) = (self.schema().describe(column), excerpt(series.text(row)));
            fail!("{name} holds numbers, but row {} has {text}", row + 1; "to leave it out" => Setting::Columns);
        }
        Ok(())
    }

    /// As [`read_offers`](crate::read_offers).
    pub fn into_offers(self, options: &GraphOptions, exemplars: &Exemplars) -> Result<OfferTable> {
        let mut offers =
            asking(Box::new(self), |t| OfferTable::of_table(t, 1, options, exemplars))?;
        let no_edge = if offers.are_distances { f64::INFINITY } else { f64::NEG_INFINITY };
        replace_nan(&mut offers.edges.values, no_edge);
        Ok(offers)
    }
}

impl Listing {
    /// A square matrix whose rows count from 0, read as one in a file is.
    pub fn in_memory(entries: Entries, points: usize, options: &GraphOptions) -> Result<Self> {
        entries.check(points)?;
        let mut listing = Self::of_matrix(entries, (points, points), 0, options)?;
        // The program knows that it gave a matrix.
        listing.notes.clear();
        complete(Self { may_have_gaps: true, ..listing }, options)
    }

    /// A matrix of this `shape`, with a row for each point and a column for each site. The sites have
    /// these `headings`, or none.
    pub fn of_sites(
        entries: Entries,
        shape: (usize, usize),
        headings: Vec<String>,
        options: &GraphOptions,
    ) -> Result<Self> {
        let options = &GraphOptions { is_bipartite: true, ..options.clone() };
        let mut listing = Self::of_matrix(entries, shape, 0, options)?;
        listing.notes.clear();
        if !headings.is_empty() {
            sparse_ap::check_length("headings", shape.1, headings.len())?;
            listing.site_names = Some(site_names(headings)?);
        }
        complete(listing, options)
    }
}
