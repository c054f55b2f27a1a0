//! Reads a table whose rows are feature vectors.

use std::path::Path;
use std::sync::Arc;

use sparse_ap::{Vectors, check_length};

use super::{fingerprints, market};
use crate::arrays::array::{Array, Entries, Value};
use crate::arrays::numpy::Precision;
use crate::arrays::workspace::Workspace;
use crate::error::{Error, Result, excerpt, fail, reading};
use crate::formats::feature_columns::{
    Feature, chosen_columns, columns_like, site_ids, usual_columns,
};
use crate::formats::id_list::IdList;
use crate::ids::labels::Labels;
use crate::ids::names::Names;
use crate::ids::numbers::is_missing;
use crate::ids::positions::check_size;
use crate::ids::vectors::parse_vector;
use crate::note::Note;
use crate::setting::Setting;
use crate::tables::content::FileContent;
use crate::tables::plan::{Allow, BLANK_TEXT, ReadPlan};
use crate::tables::reader::{ReadRows, TableReader, asking};
use crate::tables::schema::{Kind, SAMPLE};
use crate::tables::text::sniff::TextOptions;

const USUAL_NAMES: &[&str] = &["X", "x", "data", "points", "features", "embeddings"];

/// What the user says about a table of points.
#[derive(Clone, Debug, Default)]
pub struct FeatureOptions {
    /// How its text is written.
    pub text: TextOptions,
    /// Headings, numbers from 1, or ranges such as `2-5`. The default is every numeric column but an id.
    pub columns: Vec<String>,
    /// The column that names the points.
    pub id_column: Option<String>,
    /// The column that holds the points' weights, which is then no feature.
    pub weight_column: Option<String>,
    /// The column that holds the points' known classes, which is then no feature.
    pub label_column: Option<String>,
    /// The column that holds a text for each point, which is then no feature.
    pub text_column: Option<String>,
    /// Names for the rows, in their order.
    pub ids: Option<Arc<IdList>>,
    /// The id of the first row, where the rows have no ids. The default is 1, or 0 in NumPy's files.
    pub index_base: Option<u32>,
    /// Where a `.mat` or `.npz` file keeps the points.
    pub variable: Option<String>,
    /// The features of an earlier table. If this one has a header too, they are found by their headings.
    pub like: Vec<Feature>,
    /// The rows are sites, which may lack the points' columns of ids, weights, labels and texts.
    pub are_sites: bool,
}

/// Named points.
#[derive(Clone, Debug)]
pub struct FeatureTable {
    /// A row for each point. Only text is refused for a missing number; otherwise that is NaN.
    pub values: Vectors,
    /// The number of features.
    pub dimensions: usize,
    /// Where the columns came from. It is empty for sparse and binary rows.
    pub features: Vec<Feature>,
    /// The points' names.
    pub names: Names,
    /// The column of weights, if one was named.
    pub weights: Option<Vec<f64>>,
    /// The column of labels, if one was named.
    pub labels: Option<Labels>,
    /// The column of texts, if one was named.
    pub texts: Option<Vec<String>>,
    /// The distance that a TSPLIB file declares, such as `GEO`.
    pub metric: Option<String>,
    /// The decisions that were taken for the user.
    pub notes: Vec<Note>,
}

/// Reads points. The path `-` is standard input.
pub fn read_features(path: &Path, options: &FeatureOptions) -> Result<FeatureTable> {
    reading(path, || {
        let (variable, is_whole) = (options.variable.as_deref(), options.chosen_column().is_none());
        let precision = if is_whole { Precision::AsStored } else { Precision::Double };
        match FileContent::open_as(path, &options.text, precision)? {
            FileContent::Arrays(workspace) => FeatureTable::of_arrays(workspace, options),
            FileContent::MatrixMarket(chunks) => {
                FeatureTable::of_value(market::read_matrix(chunks)?, options)
            }
            FileContent::Fingerprints(chunks) => {
                let (vectors, bits, ids) = fingerprints::read(chunks)?;
                FeatureTable::of_vectors(vectors, bits, ids, options)
            }
            content => asking(content.into_table(variable, USUAL_NAMES)?, |table| {
                FeatureTable::of_table(table, options)
            }),
        }
    })
}

impl FeatureOptions {
    fn chosen_column(&self) -> Option<&String> {
        let named = [&self.id_column, &self.weight_column, &self.label_column, &self.text_column];
        self.columns.iter().chain(named.into_iter().flatten()).next().filter(|_| !self.are_sites)
    }

    /// The names of `count` rows that have these `ids`, or none.
    fn names(&self, ids: Vec<String>, count: usize) -> Result<Names> {
        match (&self.ids, ids.is_empty()) {
            (None, true) => {
                Ok(Names::Counted { first: self.index_base.unwrap_or(1).into(), count })
            }
            (Some(list), true) => list.name_rows(count),
            (None, false) => Names::distinct(ids),
            (Some(_), false) => fail!("the rows have ids of their own, so no list of ids applies"),
        }
    }
}

impl FeatureTable {
    /// The labels and the texts may be arrays of their own.
    fn of_arrays(mut workspace: Workspace, options: &FeatureOptions) -> Result<Self> {
        let mut options = options.clone();
        options.index_base.get_or_insert(workspace.base);
        let mut take = |column: &mut Option<String>| {
            let name = column.take_if(|name| workspace.has_any(name));
            name.map(|name| workspace.take_as_texts(&name)).transpose()
        };
        let (labels, texts) = (take(&mut options.label_column)?, take(&mut options.text_column)?);
        let Some(value) = workspace.take_array(options.variable.as_deref(), USUAL_NAMES, true)?
        else {
            return Err(workspace.complaint("no numeric array"));
        };
        let table = Self::of_value(value, &options)?;
        let labels = labels.map(|labels| Labels::new(labels.iter().map(String::as_str)));
        texts.iter().try_for_each(|texts| check_length("texts", table.names.len(), texts.len()))?;
        Ok(Self { labels: labels.or(table.labels), texts: texts.or(table.texts), ..table })
    }

    fn of_value(value: Value, options: &FeatureOptions) -> Result<Self> {
        let (rows, columns) = value.shape();
        let vectors = match value {
            Value::Dense(array) => return Self::of_table(Box::new(array.into_table()?), options),
            Value::Narrow { vectors, .. } => {
                let widened = |rows: usize, options: &FeatureOptions| {
                    let mut values = sparse_ap::memory::zeroed(rows * columns)?;
                    (0..rows).for_each(|row| {
                        vectors.visit(columns, row, |j, x| values[row * columns + j as usize] = x)
                    });
                    Self::of_value(Value::Dense(Array { rows, columns, values }), options)
                };
                // The first rows show whether every column is a feature, as nearly always.
                match widened(rows.min(SAMPLE), &FeatureOptions { ids: None, ..options.clone() }) {
                    Ok(Self { dimensions, features, .. }) if dimensions == columns => {
                        let table = Self::of_vectors(vectors, columns, Vec::new(), options)?;
                        return Ok(Self { features, ..table });
                    }
                    _ => return widened(rows, options),
                }
            }
            Value::Sparse { entries: Entries::Rows(offsets, columns, values), .. } => {
                Vectors::Sparse(offsets, columns, values)
            }
            Value::Sparse { entries, .. } => {
                check_size(rows, entries.values().len())?;
                Vectors::from_entries(rows, &entries.triples().collect())?
            }
        };
        Self::of_vectors(vectors, columns, Vec::new(), options)
    }

    /// From rows whose columns are all features. They have these `ids`, or none.
    pub fn of_vectors(
        values: Vectors,
        dimensions: usize,
        ids: Vec<String>,
        options: &FeatureOptions,
    ) -> Result<Self> {
        if let Some(column) = options.chosen_column() {
            fail!("column {column:?} cannot be chosen: sparse and binary rows are used whole");
        }
        let Some(count) = values.rows(dimensions) else {
            fail!("the matrix is corrupt: its entries do not fit {dimensions} columns")
        };
        let names = options.names(ids, count)?;
        Ok(Self {
            values,
            dimensions,
            features: Vec::new(),
            names,
            weights: None,
            labels: None,
            texts: None,
            metric: None,
            notes: Vec::new(),
        })
    }

    pub(crate) fn of_table(table: Box<dyn TableReader>, options: &FeatureOptions) -> Result<Self> {
        let schema = table.schema();
        if schema.sampled == 0 {
            fail!("there are no points: the file holds no data");
        }
        if options.text.header.is_none()
            && schema.headers.is_none()
            && schema.is_text
            && (0..3).all(|column| schema.number(0, column) == column as f64)
        {
            fail!(
                "the first row, 0 1 2, may be a header from pandas or a point"; "" => Setting::Header(true), "" => Setting::Header(false)
            );
        }
        // A vector as long as the earlier features is one point, unless it is headed as one of them.
        let is_feature = |heading| {
            options.like.iter().filter(|own| own.heading.as_deref() == Some(heading)).count() == 1
        };
        let is_one_point = schema.width() == 1
            && !schema.header(0).is_some_and(is_feature)
            && schema.is_numeric(0)
            && options.like.len() > 1
            && schema.rows == Some(options.like.len());
        let (mut notes, metric) = (schema.notes.clone(), schema.metric.clone());
        let find = |name: &Option<String>| {
            let found = name.as_ref().map(|name| schema.find(name));
            found.filter(|found| found.is_ok() || !options.are_sites).transpose()
        };
        let mut id = find(&options.id_column)?.or(schema.id_column);
        if let Some(missing) = options.id_column.clone().filter(|_| id.is_none()) {
            id = site_ids(schema, &options.like);
            notes.push(Note::SiteIds { missing, named_by: id.map(|id| schema.describe(id)) });
        }
        let (weight, label) = (find(&options.weight_column)?, find(&options.label_column)?);
        let text = find(&options.text_column)?;
        let taken: Vec<_> = [id, weight, label, text].into_iter().flatten().collect();
        let [weight, label] = [weight, label].map(|column| column.filter(|_| !options.are_sites));
        let mut chosen = match &options.columns[..] {
            [] if options.like.is_empty() || is_one_point => {
                usual_columns(schema, &taken, &mut notes)?
            }
            [] => columns_like(schema, &taken, &options.like, options.are_sites)?,
            names => names
                .iter()
                .map(|name| chosen_columns(schema, name))
                .collect::<Result<Vec<_>>>()?
                .concat(),
        };
        chosen.retain(|&column| ![weight, label, text].contains(&Some(column)));
        chosen.dedup_by(|a, b| a == b && schema.kinds[*a] == Kind::Text);
        if chosen.is_empty() {
            fail!("there is no column of numbers to use as a feature");
        }
        let lengths: Vec<_> = chosen.iter().map(|&column| schema.vector_length(column)).collect();
        let (mut features, mut numbers, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        for (&column, length) in chosen.iter().zip(&lengths) {
            let heading = schema.header(column).map(String::from);
            let feature = Feature { column: column + 1, heading, of: Some(schema.width()) };
            features.extend(std::iter::repeat_n(feature, length.unwrap_or(1)));
            if length.is_some() { &mut texts } else { &mut numbers }.push(column);
        }
        numbers.extend(weight);
        let has_words = numbers.iter().any(|&column| {
            schema.kinds[column] == Kind::Text && schema.truths.binary_search(&column).is_err()
        });
        // A column that has two uses is read once.
        let mut blank_ids = texts;
        blank_ids.extend(label);
        blank_ids.extend(text.filter(|_| ![id, label].contains(&text)));
        let ids: Vec<_> = id.into_iter().chain(blank_ids.iter().copied()).collect();
        // Only the reader of a text knows the line of a missing number.
        let allow = if schema.is_text { Allow::Finite } else { Allow::Anything };
        let plan = ReadPlan { blank_ids, allow, ..ReadPlan::of_any(ids, numbers) };
        let plan = ReadPlan { text: text.filter(|_| text != id), ..plan };
        let as_text =
            |error: Error| error.advise("for text that is only shown", Setting::TextColumn);
        let mut read = table.read(&plan).map_err(|e| if has_words { as_text(e) } else { e })?;
        let cells = |column: usize| {
            let mut cells = read.spellings(plan.ids.iter().rposition(|&own| own == column)?);
            cells.iter_mut().filter(|cell| *cell == BLANK_TEXT).for_each(String::clear);
            Some(cells)
        };
        let (labels, texts) = (label.and_then(cells), text.and_then(cells));
        let labels = labels.map(|labels| Labels::new(labels.iter().map(String::as_str)));
        let weights = weight.map(|_| read.take_last_numbers());
        if is_one_point {
            (features, read.rows) = (options.like.clone(), 1);
        }
        notes.extend(read.skipped.notes());
        let empty_rows = read.skipped.empty_rows_before(read.rows);
        notes.extend((id.is_none() && empty_rows > 0).then_some(Note::EmptyRows(empty_rows)));
        let names = options.names(id.map_or(Vec::new(), |_| read.spellings(0)), read.rows);
        let names = names.map_err(|e| if options.ids.is_none() { as_text(e) } else { e })?;
        if lengths.iter().any(Option::is_some) {
            read.numbers = with_vectors(&read, usize::from(id.is_some()), &lengths, &names)?;
        }
        check_totals(&read.numbers, features.len())?;
        Ok(FeatureTable {
            values: read.numbers.into(),
            dimensions: features.len(),
            features,
            names,
            weights,
            labels,
            texts,
            metric,
            notes,
        })
    }
}

/// The rows of features, where the columns with `lengths` were read as ids, from the `first` on.
fn with_vectors(
    read: &ReadRows,
    first: usize,
    lengths: &[Option<usize>],
    names: &Names,
) -> Result<Vec<f64>> {
    let (mut all, mut numbers) = (Vec::new(), read.numbers.iter());
    for row in 0..read.rows {
        let mut texts = read.ids[first..].iter().map(|keys| read.interner.spelling(keys[row]));
        for &length in lengths {
            let Some(length) = length else {
                all.extend(numbers.next());
                continue;
            };
            let (text, id) = (texts.next().unwrap_or_default(), names.get(row as u32));
            sparse_ap::memory::reserve(&mut all, length)?;
            match parse_vector(text.as_bytes()) {
                _ if text.contains("...") => fail!(
                    "the vector of point {id:?} was cut short at \"...\" when it was saved; save it again as a list, with tolist(), or in Parquet"
                ),
                Some(vector) if vector.len() == length => all.extend(vector),
                None if is_missing(text.as_bytes()) => all.resize(all.len() + length, f64::NAN),
                _ => fail!(
                    "point {id:?} has {}, which is no vector of {length} numbers; mend it, or drop the row", excerpt(text.as_bytes()); "to leave the column out" => Setting::Columns
                ),
            }
        }
    }
    Ok(all)
}

/// A spreadsheet's row of totals would be one far point, and would upset the scale of all the others.
fn check_totals(values: &[f64], width: usize) -> Result<()> {
    let (body, last) = values.split_at(values.len().saturating_sub(width));
    let is_total = |column: usize| {
        let cells = || body.iter().skip(column).step_by(width);
        (cells().sum::<f64>() - last[column]).abs() < 1e-6 * last[column].abs()
            && cells().filter(|&&cell| cell != 0.0).count() > 3
    };
    if (0..last.len()).all(is_total) && width > 1 {
        fail!("the last row is the total of the others, and no point; delete it");
    }
    Ok(())
}
