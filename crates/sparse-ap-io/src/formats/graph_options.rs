//! How a graph is to be read.

use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Result, fail};
use crate::formats::conditions::Condition;
use crate::formats::id_list::IdList;
use crate::ids::positions::Positions;
use crate::setting::{GraphFormat, Sense};
use crate::tables::text::sniff::TextOptions;

/// What the user says about a graph's file.
#[derive(Clone, Debug, Default)]
pub struct GraphOptions {
    /// How its text is written.
    pub text: TextOptions,
    /// What the rows of a table mean.
    pub shape: Option<GraphFormat>,
    /// Two or three headings or numbers from 1.
    pub columns: Vec<String>,
    /// Which way is better. `None` goes by the evidence.
    pub sense: Option<Sense>,
    /// Whether edges run one way only. `None` leaves that to the format and their pattern.
    pub is_directed: Option<bool>,
    /// The first ends, or the rows, are points, and the others are sites with ids of their own.
    pub is_bipartite: bool,
    /// The column of a table of points and sites that has each point's weight.
    pub weight_column: Option<String>,
    /// What a row of an edge list must meet to be an edge.
    pub conditions: Vec<Condition>,
    /// All the points, in their order.
    pub ids: Option<Arc<IdList>>,
    /// The points have preferences of their own, by which the user can say who may lead.
    pub has_roles: bool,
    /// Ids are positions, and there are this many points.
    pub size: Option<usize>,
    /// Ids are positions, counted from here.
    pub index_base: Option<u32>,
    /// Where a `.mat` or `.npz` file keeps the similarities.
    pub variable: Option<String>,
    /// Where such a file keeps the preferences.
    pub preference_variable: Option<String>,
    /// Makes the input the indices of a kNN list, and this file or array its values.
    pub neighbour_values: Option<PathBuf>,
    /// What follows from the job, rather than from the file.
    pub needs: Needs,
}

/// What a job asks of a reader.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// Integer ids are positions, even without a size or a base.
    pub positions: bool,
    /// Where ids are positions, there are at least this many points.
    pub least_size: Option<usize>,
    /// A stored graph comes with the order in which its edges were once listed.
    pub input_order: bool,
    /// Preferences in the file are not wanted.
    pub has_preference: bool,
    /// Values and directions are taken as they are, as MATLAB takes them.
    pub values_as_given: bool,
    /// A given direction is the front's convention, so what speaks against it is noted.
    pub objections: bool,
    /// The values are similarities, unless a name, a format or a diagonal states that they are not.
    pub presumes_similarities: bool,
    /// The columns are a network's attributes, some of which only describe its edges.
    pub are_attributes: bool,
    /// The values are wanted as the lengths of paths, which people call weights too.
    pub lengths: bool,
}

impl GraphOptions {
    pub(crate) fn positions(&self, base: u32) -> Positions {
        Positions { base: self.index_base.unwrap_or(base), size: self.size }
    }

    /// Whether the options say that the ids of a list name one set of points.
    pub(crate) fn promise_one_set(&self) -> bool {
        let are_positions = self.size.is_some() || self.index_base.is_some();
        are_positions
            || self.has_roles
            || self.shape.is_some()
            || self.is_directed.is_some()
            || self.ids.is_some()
            || self.needs.values_as_given
    }

    /// Fails if there are to be sites, for an input of this `kind`, which has none.
    pub(crate) fn refuse_sites(&self, kind: &str) -> Result<()> {
        if self.is_bipartite {
            fail!("points and sites need a list of pairs or a matrix, but this is {kind}");
        }
        Ok(())
    }

    /// Fails if there are conditions, for an input that lists no edges.
    pub(crate) fn refuse_conditions(&self) -> Result<()> {
        if !self.conditions.is_empty() {
            fail!("conditions on rows need a table that lists edges");
        }
        Ok(())
    }
}
