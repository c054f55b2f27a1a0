//! A graph as a file or a program gave it, before any rule has been applied to it.

use std::path::PathBuf;
use std::sync::Arc;

use sparse_ap::Similarities;

use crate::arrays::array::{Array, Entries};
use crate::error::{Result, fail};
use crate::formats::conditions::Condition;
use crate::formats::evidence::Evidence;
use crate::formats::id_list::IdList;
use crate::formats::looks::Sample;
use crate::formats::triangle::{is_one_sided, mirror_half};
use crate::ids::names::Names;
use crate::ids::positions::{Positions, check_size};
use crate::note::Note;
use crate::setting::{GraphFormat, Sense, Setting};
use crate::tables::text::table::TextOptions;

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
    /// What a row of an edge list must meet to be an edge.
    pub conditions: Vec<Condition>,
    /// All the points, in their order.
    pub ids: Option<Arc<IdList>>,
    /// Ids are positions, and there are this many points.
    pub size: Option<usize>,
    /// Ids are positions, counted from here.
    pub index_base: Option<u32>,
    /// Where a `.mat` or `.npz` file keeps the similarities.
    pub variable: Option<String>,
    /// Where it keeps the preferences.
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
    /// What speaks against a given option is noted, since the user had to give one.
    pub objections: bool,
}

impl GraphOptions {
    pub(crate) fn positions(&self, base: u32) -> Positions {
        Positions { base: self.index_base.unwrap_or(base), size: self.size }
    }

    pub(crate) fn prefers_positions(&self) -> bool {
        self.needs.positions && self.ids.is_none()
    }

    /// Fails if there are conditions, for an input that cannot meet any.
    pub(crate) fn refuse_conditions(&self) -> Result<()> {
        if !self.conditions.is_empty() {
            fail!("conditions on rows need a table that lists edges");
        }
        Ok(())
    }
}

/// What kind of thing the entries came as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    List,
    Matrix,
    Neighbours,
}

/// Entries between named points, and what their format says about them.
#[derive(Clone, Debug)]
pub struct Listing {
    /// With points counted from 0.
    pub entries: Entries,
    /// One for each point.
    pub names: Names,
    /// Which way is better.
    pub sense: Sense,
    /// Without weights, every value is 1.
    pub is_weighted: bool,
    /// Whether edges run one way only. `None` leaves that to their pattern.
    pub is_directed: Option<bool>,
    /// One preference or one per point, if the file held them too.
    pub preferences: Option<Vec<f64>>,
    /// The decisions that were taken for the user.
    pub notes: Vec<Note>,
    pub(crate) form: Form,
    pub(crate) evidence: Evidence,
}

impl Listing {
    /// Weighted, directed entries.
    pub fn new(entries: Entries, names: Names, sense: Sense, notes: Vec<Note>) -> Self {
        Self {
            entries,
            names,
            sense,
            is_weighted: true,
            is_directed: Some(true),
            preferences: None,
            notes,
            form: Form::List,
            evidence: Evidence::new([]),
        }
    }

    /// Decides what the entries leave open: whether a triangle stands for both, and which way is better.
    pub fn settle(mut self, options: &GraphOptions) -> Result<Self> {
        let points = self.names.len();
        let is_as_given = options.is_directed.unwrap_or(options.needs.values_as_given);
        if let Entries::Full(values) = &mut self.entries {
            if options.is_directed != Some(true) && mirror_half(values, points, !is_as_given) {
                self.notes.push(Note::Triangle);
            }
        } else if self.form == Form::Matrix && self.is_directed.is_none() {
            let is_triangle = !options.needs.values_as_given && is_one_sided(&self.entries);
            self.is_directed = Some(!is_triangle);
            match options.is_directed {
                None if is_triangle => self.notes.push(Note::Triangle),
                Some(true) if is_triangle && options.needs.objections && points > 2 => {
                    self.notes.push(Note::OneWayTriangle)
                }
                _ => {}
            }
        }
        let is_open = options.sense.is_none() || options.needs.objections;
        let sample = if is_open && self.is_weighted && self.form != Form::Neighbours {
            Sample::new(&self.entries, points, self.entries.values().len())
        } else {
            Sample::default()
        };
        self.judge(&sample, options)
    }

    /// Decides which way is better, by what the file says and by a `sample` of the whole graph.
    pub(crate) fn judge(mut self, sample: &Sample, options: &GraphOptions) -> Result<Self> {
        let clues = sample.clues(self.form == Form::Matrix, options.needs.has_preference);
        self.evidence.clues.extend(clues);
        let (sense, note) = self.evidence.decide(options)?;
        self.notes.extend(note);
        if let Entries::Listed(edges) = &mut self.entries
            && self.form == Form::List
            && sense != self.sense
        {
            // The pairs without an edge were marked for the other sense.
            edges
                .values
                .iter_mut()
                .filter(|value| value.is_infinite())
                .for_each(|value| *value = -*value);
        }
        Ok(Self { sense, ..self })
    }

    /// The entries of a matrix, whose rows are named by their positions from `base`.
    pub fn of_matrix(
        mut entries: Entries,
        (rows, columns): (usize, usize),
        base: u32,
        options: &GraphOptions,
    ) -> Result<Self> {
        check_square(rows, columns)?;
        let (count, is_full) = (options.size.unwrap_or(rows), matches!(entries, Entries::Full(_)));
        if count < rows || is_full && count > rows {
            fail!("the size is given as {count}, but the matrix has {rows} rows");
        }
        check_size(count, entries.values().len())?;
        if let Entries::Rows(offsets, _, values) = &mut entries {
            offsets.resize(count + 1, values.len());
        }
        let names = Names::Counted { first: options.positions(base).base.into(), count };
        let note = if is_full { Note::FullMatrix } else { Note::SparseMatrix };
        let listing = Self::new(entries, names, Sense::Similarities, vec![note]);
        Ok(Self { form: Form::Matrix, is_directed: is_full.then_some(true), ..listing })
    }

    pub(crate) fn of_full(array: Array, base: u32, options: &GraphOptions) -> Result<Self> {
        Self::of_matrix(Entries::Full(array.values), (array.rows, array.columns), base, options)
    }
}

/// A finished graph, to be written.
#[derive(Clone, Copy, Debug)]
pub struct NamedGraph<'a> {
    /// Its edges.
    pub similarities: &'a Similarities,
    /// One for each point.
    pub names: &'a Names,
    /// One preference, or one per point.
    pub preferences: Option<&'a [f64]>,
}

pub(crate) fn check_square(rows: usize, columns: usize) -> Result<()> {
    if rows != columns {
        fail!("a similarity matrix must be square, but this one is {rows} x {columns}"; "for rows of features" => Setting::Points);
    } else if rows > sparse_ap::MAX_POINTS {
        return Err(sparse_ap::Error::TooManyPoints { points: rows }.into());
    }
    Ok(())
}
