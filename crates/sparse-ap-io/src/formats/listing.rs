//! A graph as a file or a program gave it, before any rule has been applied to it.

use sparse_ap::share::Ranks;
use sparse_ap::{Edges, Similarities};

use crate::arrays::array::{Array, Entries};
use crate::error::{Result, fail};
use crate::formats::evidence::{Clue, Evidence, verdict};
use crate::formats::filler::refuse_filler;
use crate::formats::graph_options::GraphOptions;
use crate::formats::id_list::IdList;
use crate::formats::looks::Looks;
use crate::formats::one_set::{Ids, TwoKinds};
use crate::formats::triangle::{is_one_sided, mirror_half};
use crate::ids::names::Names;
use crate::ids::numbering::replace;
use crate::ids::positions::check_size;
use crate::note::Note;
use crate::setting::{Sense, Setting};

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
    /// The entries, with points counted from 0.
    pub entries: Entries,
    /// The names of the points, and then those of any sites.
    pub names: Names,
    /// How many sites follow the points.
    pub sites: usize,
    /// One weight per point, if a column held them.
    pub weights: Option<Vec<f64>>,
    /// Which way is better.
    pub sense: Sense,
    /// What the values are, if their heading says so.
    pub value_name: Option<String>,
    /// Without weights, every value is 1.
    pub is_weighted: bool,
    /// Whether edges run one way only. `None` leaves that to their pattern.
    pub is_directed: Option<bool>,
    /// Whether the pattern is that of directed edges. If not, only a pair with two values makes them so.
    pub lists_each_way: bool,
    /// One preference or one per point, if the file held them too.
    pub preferences: Option<Vec<f64>>,
    /// The decisions that were taken for the user.
    pub notes: Vec<Note>,
    pub(crate) form: Form,
    /// The sites, while they are still numbered apart from the points.
    pub(crate) site_names: Option<Names>,
    /// Whether NaN stands for a pair that is not known, rather than for a fault.
    pub(crate) may_have_gaps: bool,
    pub(crate) evidence: Evidence,
    pub(crate) ids: Ids,
}

impl Default for Listing {
    /// A weighted, directed list of no similarities.
    fn default() -> Self {
        Self {
            entries: Entries::Listed(Edges::default()),
            names: Names::Texts(Vec::new()),
            sites: 0,
            site_names: None,
            weights: None,
            sense: Sense::Similarities,
            value_name: None,
            is_weighted: true,
            is_directed: Some(true),
            lists_each_way: false,
            preferences: None,
            notes: Vec::new(),
            form: Form::List,
            may_have_gaps: false,
            ids: Ids::OfOneSet,
            evidence: Evidence::new(Sense::Similarities, []),
        }
    }
}

impl Listing {
    /// Decides what the entries leave open: whether a triangle stands for both, and which way is better.
    pub(crate) fn settle(mut self, options: &GraphOptions) -> Result<Self> {
        if let Some(sites) = self.site_names.as_ref().map(Names::len) {
            self.evidence.hear_values(self.entries.values());
            let listing = self.decide(options)?;
            if listing.sense == Sense::Distances {
                refuse_filler(&listing.entries, listing.names.len(), sites)?;
            }
            return Ok(listing);
        }
        let points = self.names.len();
        let is_as_given = options.is_directed.unwrap_or(options.needs.values_as_given);
        if let Entries::Full(values) = &mut self.entries {
            if options.is_directed != Some(true) && mirror_half(values, points, !is_as_given) {
                self.notes.push(Note::Triangle);
                self.may_have_gaps = true;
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
        if matches!(self.entries, Entries::Stored(_)) {
            return Ok(self);
        }
        let looks = Looks::of(
            &Ranks::default(),
            &self.entries,
            points,
            self.form == Form::List,
            options.sense,
        );
        self.judge(&looks, options)
    }

    /// Decides whether this is a graph and which way is better, by what the file says and how the whole graph `looks`.
    pub(crate) fn judge(mut self, looks: &Looks, options: &GraphOptions) -> Result<Self> {
        let two_kinds = looks.two_kinds.filter(|&sign| self.ids.allow(sign));
        if let Some(sign @ (TwoKinds::Apart | TwoKinds::Counted)) = two_kinds {
            return Err(sign.question());
        }
        self.lists_each_way = looks.lists_each_way;
        self.evidence.hear(looks, options);
        let listing = self.decide(options)?;
        // Points that are like their neighbours are of one set, however far each is from itself.
        match two_kinds.filter(|_| listing.sense == Sense::Distances && verdict(looks).is_none()) {
            Some(sign) => Err(sign.question()),
            None => Ok(listing),
        }
    }

    /// Decides which way is better, once all evidence has been heard.
    fn decide(mut self, options: &GraphOptions) -> Result<Self> {
        let (sense, note) = self.evidence.decide(options)?;
        self.notes.extend(note);
        if let Entries::Listed(edges) = &mut self.entries
            && self.form == Form::List
            && sense != self.sense
        {
            // The pairs without an edge were marked for the other sense.
            let missing = edges.values.iter_mut().filter(|value| value.is_infinite());
            missing.for_each(|value| *value = -*value);
        }
        Ok(Self { sense, ..self })
    }

    /// The listing with the points of `list`, in its order. The list also
    /// names the rows of a matrix that has no names.
    pub(crate) fn with_ids(mut self, list: &IdList) -> Result<Self> {
        let ((names, places), points) = (list.places_of(&self.names)?, self.names.len());
        let missing = places.iter().position(|&place| place == u32::MAX);
        let are_positions = match self.form {
            Form::List => {
                self.names.counts_up()
                    && names.len() == points
                    && places.iter().all(|&place| place == u32::MAX)
            }
            Form::Matrix | Form::Neighbours => {
                matches!(self.names, Names::Counted { .. })
                    && (names.len() == points || missing.is_some())
            }
        };
        if are_positions {
            self.notes.push(Note::NamedByPosition);
            return Ok(Self { names: list.name_rows(points)?, ..self });
        } else if let Some(point) = missing {
            return Err(list.lacks(&self.names.get(point as u32)));
        }
        let has_sites = self.site_names.is_some();
        if let Some(values) = self.preferences.as_mut().filter(|all| all.len() > 1 && !has_sites) {
            if names.len() != values.len() {
                fail!(
                    "the file holds {} preferences, but {} ids are listed",
                    values.len(),
                    names.len()
                );
            }
            for (&place, value) in places.iter().zip(values.clone()) {
                values[place as usize] = value;
            }
        }
        let mut edges = self.entries.into_edges(points);
        for ends in
            [&mut edges.sources, &mut edges.targets].into_iter().take(2 - usize::from(has_sites))
        {
            replace(ends, |point| places[point as usize]);
        }
        self.notes.extend((names.len() > points).then(|| Note::WithoutRows(names.len() - points)));
        Ok(Self { entries: Entries::Listed(edges), names, ..self })
    }

    /// The entries of a matrix, whose rows are named by their positions from `base`.
    pub(crate) fn of_matrix(
        mut entries: Entries,
        (rows, columns): (usize, usize),
        base: u32,
        options: &GraphOptions,
    ) -> Result<Self> {
        let (count, is_full) = (options.size.unwrap_or(rows), matches!(entries, Entries::Full(_)));
        let first = options.positions(base).base.into();
        let notes = vec![if is_full { Note::FullMatrix } else { Note::SparseMatrix }];
        let matrix = Self { notes, form: Form::Matrix, ..Self::default() };
        if options.is_bipartite {
            check_size(rows.max(columns), entries.values().len())?;
            let [names, sites] = [rows, columns].map(|count| Names::Counted { first, count });
            let (entries, site_names) = (entries.into_sparse(rows, columns)?, Some(sites));
            return Ok(Self { entries, names, site_names, ..matrix });
        }
        check_square(rows, columns)?;
        if count < rows || is_full && count > rows {
            fail!("the size is given as {count}, but the matrix has {rows} rows");
        }
        check_size(count, entries.values().len())?;
        if let Entries::Rows(offsets, _, values) = &mut entries {
            offsets.resize(count + 1, values.len());
        }
        let names = Names::Counted { first, count };
        let is_directed = is_full.then_some(true);
        let is_marked =
            is_full && entries.values().iter().take(count).any(|&value| value == f64::NEG_INFINITY);
        let clue = is_marked.then(|| Clue::Suggests("-inf stands for a missing similarity".into()));
        let evidence = Evidence::new(Sense::Similarities, clue);
        Ok(Self { entries, names, is_directed, evidence, ..matrix })
    }

    pub(crate) fn of_full(array: Array, base: u32, options: &GraphOptions) -> Result<Self> {
        Self::of_matrix(Entries::Full(array.values), (array.rows, array.columns), base, options)
    }
}

/// A finished graph, to be written.
#[derive(Clone, Copy, Debug)]
pub struct NamedGraph<'a> {
    /// The graph's edges.
    pub similarities: &'a Similarities,
    /// The points' names.
    pub names: &'a Names,
    /// One preference, or one per point.
    pub preferences: Option<&'a [f64]>,
}

pub(crate) fn check_square(rows: usize, columns: usize) -> Result<()> {
    if rows != columns {
        fail!("a similarity matrix must be square, but this one is {rows} x {columns}"; "for rows of features" => Setting::Points, "for rows of points and columns of sites" => Setting::Bipartite);
    } else if rows > sparse_ap::MAX_POINTS {
        return Err(sparse_ap::Error::TooManyPoints { points: rows }.into());
    }
    Ok(())
}
