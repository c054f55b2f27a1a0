//! From Python's objects to a request and a content, and from fields to Python's objects.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use sparse_ap::NO_EXEMPLAR;
use sparse_ap_io::{DataFrame, Names, Series};
use sparse_ap_job::{
    Argument, Content, Field, Fields, HeldResult, Matrix, Numbers, Request, Storage,
};

use crate::pool::in_pool;
use crate::words::{RENAMED, exception};

/// What Python's `_argument` gives.
#[derive(FromPyObject)]
enum GivenArgument<'py> {
    Result(GivenResult<'py>),
    ById { ids: Vec<String>, values: Bound<'py, PyAny> },
    ByNumber { numbers: Vec<i128>, values: Bound<'py, PyAny> },
    Numbers(PyReadonlyArray1<'py, f64>),
    Mask(PyReadonlyArray1<'py, bool>),
    Flag(bool),
    Whole(i128),
    Texts(Vec<String>),
    File(PathBuf),
}

/// The fields of Python's `Earlier`.
#[derive(FromPyObject)]
struct GivenResult<'py> {
    assignment: NumberArray<'py>,
    exemplars: NumberArray<'py>,
    clusters: NumberArray<'py>,
    levels: Vec<NumberArray<'py>>,
    names: Bound<'py, PyAny>,
    site_names: Bound<'py, PyAny>,
}

impl GivenResult<'_> {
    fn held(&self, py: Python<'_>) -> PyResult<HeldResult> {
        let points = |array: &NumberArray<'_>| array.to_points(py, 0);
        Ok(HeldResult {
            names: names(&self.names)?,
            site_names: names(&self.site_names)?,
            assignment: points(&self.assignment)?,
            exemplars: points(&self.exemplars)?,
            clusters: points(&self.clusters)?,
            levels: self.levels.iter().map(points).collect::<PyResult<_>>()?,
        })
    }
}

fn argument(given: &Bound<'_, PyAny>) -> PyResult<Argument> {
    Ok(match given.extract()? {
        GivenArgument::Result(result) => Argument::Result(result.held(given.py())?.into()),
        GivenArgument::ById { ids, values } => Argument::ById(ids, argument(&values)?.into()),
        GivenArgument::ByNumber { numbers, values } => {
            Argument::ByNumber(numbers, argument(&values)?.into())
        }
        GivenArgument::Numbers(values) => Argument::Numbers(values.as_array().to_vec()),
        GivenArgument::Mask(flags) => Argument::Mask(flags.as_array().to_vec()),
        GivenArgument::Flag(flag) => Argument::Flag(flag),
        GivenArgument::Whole(number) => Argument::Whole(number),
        GivenArgument::Texts(texts) => Argument::Texts(texts),
        GivenArgument::File(path) => Argument::File(path),
    })
}

/// From what Python's `arguments` gives.
pub fn request(options: &Bound<'_, PyDict>) -> PyResult<Request> {
    let mut request = Request::default();
    for (name, value) in options {
        let name: String = name.extract()?;
        let own =
            RENAMED.iter().find(|(_, keyword)| *keyword == name).map_or(&*name, |(own, _)| own);
        request.set(own, argument(&value)?).map_err(exception)?;
    }
    Ok(request)
}

/// A contiguous array.
#[derive(FromPyObject)]
pub enum NumberArray<'py> {
    Doubles(PyReadonlyArrayDyn<'py, f64>),
    Singles(PyReadonlyArrayDyn<'py, f32>),
    Integers(PyReadonlyArrayDyn<'py, i32>),
    Longs(PyReadonlyArrayDyn<'py, i64>),
    Bytes(PyReadonlyArrayDyn<'py, u8>),
}

impl NumberArray<'_> {
    fn numbers(&self) -> PyResult<Numbers<'_>> {
        Ok(match self {
            Self::Doubles(array) => Numbers::Doubles(array.as_slice()?),
            Self::Singles(array) => Numbers::Singles(array.as_slice()?),
            Self::Integers(array) => Numbers::Integers(array.as_slice()?),
            Self::Longs(array) => Numbers::Longs(array.as_slice()?),
            Self::Bytes(array) => Numbers::Bytes(array.as_slice()?),
        })
    }

    /// A negative index means "no point".
    pub fn to_points(&self, py: Python<'_>, threads: usize) -> PyResult<Vec<u32>> {
        let numbers = self.numbers()?;
        in_pool(py, threads, || numbers.to_points())
    }
}

/// The fields of Python's `Matrix`.
#[derive(FromPyObject)]
pub struct GivenMatrix<'py> {
    shape: (usize, usize),
    values: NumberArray<'py>,
    headings: Vec<String>,
    columns: Option<NumberArray<'py>>,
    offsets: Option<NumberArray<'py>>,
    rows: Option<NumberArray<'py>>,
}

impl GivenMatrix<'_> {
    pub fn matrix(&self) -> PyResult<Matrix<'_>> {
        let storage = match (&self.columns, &self.offsets, &self.rows) {
            (Some(columns), Some(offsets), _) => {
                Storage::Csr { offsets: offsets.numbers()?, columns: columns.numbers()? }
            }
            (Some(columns), _, Some(rows)) => {
                Storage::Coo { rows: rows.numbers()?, columns: columns.numbers()? }
            }
            _ => Storage::ByRow,
        };
        let matrix = Matrix::new(self.shape.0, self.shape.1, self.values.numbers()?, storage);
        Ok(Matrix { headings: self.headings.clone(), ..matrix })
    }
}

/// The fields of Python's `Chunk`.
#[derive(FromPyObject)]
pub struct GivenChunk<'py> {
    rows: usize,
    offsets: NumberArray<'py>,
    utf8: PyReadonlyArray1<'py, u8>,
}

/// A column of a data frame: Python's `Texts`, `Strings`, `Objects`, `Coded` or `Times`, or an array.
#[derive(FromPyObject)]
pub enum GivenSeries<'py> {
    Numbers(NumberArray<'py>),
    Times { times: NumberArray<'py> },
    Texts { codes: NumberArray<'py>, texts: Vec<String> },
    Bytes { codes: NumberArray<'py>, texts: Vec<Vec<u8>> },
    Strings { chunks: Vec<GivenChunk<'py>> },
    Objects { objects: PyReadonlyArray1<'py, Py<PyAny>>, otherwise: Bound<'py, PyAny> },
    Coded { codes: NumberArray<'py>, levels: Bound<'py, PyAny> },
}

impl GivenSeries<'_> {
    fn copy(self, py: Python<'_>, threads: usize) -> PyResult<Series> {
        match self {
            Self::Numbers(array) => {
                let numbers = array.numbers()?;
                in_pool(py, threads, || numbers.to_series())
            }
            Self::Times { times } => {
                let times = times.numbers()?;
                in_pool(py, threads, || times.to_reals().map(Series::Times))
            }
            Self::Texts { codes, texts } => Ok(Series::Texts(codes.to_points(py, threads)?, texts)),
            Self::Bytes { codes, texts } => Ok(Series::Bytes(codes.to_points(py, threads)?, texts)),
            Self::Strings { chunks } => {
                let lengths: Vec<_> = chunks.iter().map(|own| own.rows).collect();
                let chunks =
                    chunks.iter().map(|own| Ok((own.offsets.numbers()?, own.utf8.as_slice()?)));
                let chunks = chunks.collect::<PyResult<Vec<_>>>()?;
                let text = |chunk: usize, row: usize| match chunks[chunk] {
                    (Numbers::Integers(ends), utf8) => {
                        utf8.get(ends[row] as usize..ends[row + 1] as usize)
                    }
                    (Numbers::Longs(ends), utf8) => {
                        utf8.get(ends[row] as usize..ends[row + 1] as usize)
                    }
                    _ => None,
                };
                in_pool(py, threads, || {
                    Ok(Series::of_texts(&lengths, |chunk, row| {
                        text(chunk, row).unwrap_or_default()
                    })?)
                })
            }
            Self::Objects { objects, otherwise } => {
                let pool = sparse_ap_job::pool(threads).map_err(exception)?;
                let found = Series::of_objects(
                    objects.as_slice()?,
                    |cell| cell.as_ptr().cast(),
                    |cell| {
                        Some(cell.bind(py).cast_exact::<PyString>().ok()?.to_str().ok()?.as_bytes())
                    },
                    &pool,
                );
                let others = || otherwise.call0()?.extract::<GivenSeries<'_>>()?.copy(py, threads);
                found.map_err(exception)?.map_or_else(others, Ok)
            }
            Self::Coded { codes, levels } => {
                let levels = levels.extract::<GivenSeries<'_>>()?.copy(py, threads)?;
                let codes = codes.to_points(py, threads)?;
                in_pool(py, threads, || Ok(levels.picked(codes)?))
            }
        }
    }
}

/// The fields of Python's `Frame`.
#[derive(FromPyObject)]
pub struct GivenFrame<'py> {
    headings: Vec<String>,
    series: Vec<GivenSeries<'py>>,
    stored_index: Vec<String>,
}

impl GivenFrame<'_> {
    pub fn take(&mut self, py: Python<'_>, threads: usize) -> PyResult<DataFrame> {
        let series = self.series.drain(..).map(|given| given.copy(py, threads));
        let series = series.collect::<PyResult<_>>()?;
        let frame =
            DataFrame::new(std::mem::take(&mut self.headings), series).map_err(exception)?;
        Ok(frame.with_index(&self.stored_index))
    }
}

/// What Python's `read` and `offers_of` make of an input.
#[derive(FromPyObject)]
pub enum GivenContent<'py> {
    File(PathBuf),
    Condensed(NumberArray<'py>),
    Matrix(GivenMatrix<'py>),
    Frame(GivenFrame<'py>),
    Network { edges: GivenFrame<'py>, size: usize, directed: bool },
    Lists(GivenMatrix<'py>, GivenMatrix<'py>),
}

impl GivenContent<'_> {
    /// A frame is copied and used up, and arrays are borrowed.
    pub fn content(&mut self, py: Python<'_>, threads: usize) -> PyResult<Content<'_>> {
        Ok(match self {
            Self::File(path) => Content::File(path.clone()),
            Self::Condensed(pairs) => Content::Condensed(pairs.numbers()?),
            Self::Matrix(matrix) => Content::Matrix(matrix.matrix()?),
            Self::Frame(frame) => Content::Frame(frame.take(py, threads)?),
            &mut Self::Network { ref mut edges, size, directed } => {
                Content::Network { edges: edges.take(py, threads)?, size, is_directed: directed }
            }
            Self::Lists(first, second) => Content::Lists(first.matrix()?, second.matrix()?),
        })
    }
}

/// From what Python's `id_keys` gives.
pub fn names(ids: &Bound<'_, PyAny>) -> PyResult<Option<Names>> {
    if let Ok(ids) = ids.extract::<PyReadonlyArray1<'_, i64>>() {
        let ids = ids.as_array().iter().map(|&id| id.into()).collect();
        return Ok(Some(Names::from_integers(ids)));
    }
    Ok(ids.extract::<Option<_>>()?.map(Names::Texts))
}

/// Python's indices are signed, and -1 is a missing one.
pub fn indices<'py>(py: Python<'py>, points: &[u32]) -> Bound<'py, PyArray1<i64>> {
    let signed = |&point: &u32| if point == NO_EXEMPLAR { -1 } else { i64::from(point) };
    PyArray1::from_iter(py, points.iter().map(signed))
}

pub fn dict(py: Python<'_>, fields: Fields) -> PyResult<Bound<'_, PyDict>> {
    let dict = PyDict::new(py);
    fields.into_iter().try_for_each(|(name, field)| dict.set_item(name, object(py, field)?))?;
    Ok(dict)
}

fn object(py: Python<'_>, field: Field) -> PyResult<Py<PyAny>> {
    match field {
        Field::Absent => Ok(py.None()),
        Field::Flag(flag) => flag.into_py_any(py),
        Field::Count(count) => count.into_py_any(py),
        Field::Real(number) => number.into_py_any(py),
        Field::Text(text) => text.into_py_any(py),
        Field::Texts(texts) => texts.into_py_any(py),
        Field::Flags(flags) => flags.into_pyarray(py).into_py_any(py),
        Field::Reals(numbers) => numbers.into_pyarray(py).into_py_any(py),
        Field::Counts(values) | Field::Indices(values) => indices(py, &values).into_py_any(py),
        Field::List(fields) => {
            let objects = fields.into_iter().map(|field| object(py, field));
            objects.collect::<PyResult<Vec<_>>>()?.into_py_any(py)
        }
        Field::Record(fields) => dict(py, fields)?.into_py_any(py),
    }
}
