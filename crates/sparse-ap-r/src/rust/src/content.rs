//! Copies R's objects, in the layout that the solver keeps.

use extendr_api::prelude::*;
use rayon::ThreadPool;
use sparse_ap::memory::copied;
use sparse_ap::{Edges, Vectors, rows_of_columns};
use sparse_ap_io::{Array, DataFrame, Entries, Series, expand_condensed, row_by_row};
use sparse_ap_job::{Content, Error, Result};

use crate::arguments::{Arguments, Numbers, POSITIVE, texts, widened};

/// `x` is what R's `describe` gives.
pub fn content(x: &Arguments, pool: &ThreadPool) -> Result<Content> {
    let size = |name| Ok::<_, Error>(x.count(name, 0..=*POSITIVE.end())?.unwrap_or(0));
    let (rows, columns) = (size("rows")?, size("columns")?);
    let numbers = |name| x.numbers(name).map(|found| found.unwrap_or(Numbers::Reals(&[])));
    let full = |numbers| {
        pool.install(|| match numbers {
            Numbers::Reals(values) => row_by_row(rows, columns, values, f64::from),
            Numbers::Integers(values) => row_by_row(rows, columns, values, widened),
        })
    };
    let array = |numbers| full(numbers).map(|values| Array { rows, columns, values });
    if let Some(truths) = x.get("truths").and_then(Robj::as_logical_slice) {
        let bytes = pool.install(|| row_by_row(rows, columns, truths, |is| is.is_true().into()))?;
        return Ok(Content::Features(Vectors::Bytes(bytes), columns));
    }
    let (kind, values) = (x.text("kind")?.unwrap_or_default(), numbers("values")?);
    Ok(match (&*kind, values) {
        ("file", _) => Content::File(x.text("path")?.unwrap_or_default().into()),
        ("frame", _) => Content::Frame(frame(x, pool)?),
        ("features", Numbers::Reals(values)) if x.get("p").is_some() => {
            let Entries::Rows(offsets, indices, values) = sparse(x, rows, values, pool)? else {
                unreachable!("a matrix with offsets is compressed")
            };
            Content::Features(Vectors::Sparse(offsets, indices, values), columns)
        }
        ("features", _) => Content::Features(full(values)?.into(), columns),
        ("lists", _) => Content::Lists(array(numbers("indices")?)?, array(values)?),
        ("dense", _) => Content::Matrix(Entries::Full(full(values)?), rows),
        ("dist", Numbers::Reals(pairs)) => {
            Content::Matrix(Entries::Full(pool.install(|| expand_condensed(pairs))?.values), rows)
        }
        ("sparse", Numbers::Reals(values)) => Content::Matrix(sparse(x, rows, values, pool)?, rows),
        _ => return Err(Error::usage("the input must hold real numbers")),
    })
}

/// From the slots of a matrix that Matrix stores by column, by row or as triplets.
fn sparse(x: &Arguments, rows: usize, values: &[f64], pool: &ThreadPool) -> Result<Entries> {
    let offsets = x.indices("p")?.map(|p| p.iter().map(|&at| at as usize).collect::<Vec<_>>());
    let (i, j) = (x.indices("i")?, x.indices("j")?);
    pool.install(|| {
        Ok(match (offsets, i, j) {
            (Some(offsets), Some(i), _) => {
                let (offsets, columns, values) = rows_of_columns(rows, &offsets, i, values)?;
                Entries::Rows(offsets, columns, values)
            }
            (Some(offsets), _, Some(j)) => Entries::Rows(offsets, copied(j)?, copied(values)?),
            (_, i, j) => Entries::Listed(Edges {
                sources: copied(i.unwrap_or_default())?,
                targets: copied(j.unwrap_or_default())?,
                values: copied(values)?,
            }),
        })
    })
}

fn frame(x: &Arguments, pool: &ThreadPool) -> Result<DataFrame> {
    let series = |column: Robj| {
        let levels = column.get_attrib("levels").as_ref().and_then(texts);
        Ok(match (Numbers::of(&column), levels) {
            (Some(Numbers::Integers(codes)), Some(levels)) => {
                Series::Texts(codes.iter().map(|&c| c.wrapping_sub(1) as u32).collect(), levels)
            }
            (Some(Numbers::Integers(values)), None) => {
                Series::Integers(pool.install(|| copied(values))?)
            }
            (Some(Numbers::Reals(values)), _) => {
                let kind = if column.inherits("time") { Series::Times } else { Series::Numbers };
                kind(pool.install(|| copied(values))?)
            }
            (None, _) => return Err(Error::usage("a column must hold numbers or text")),
        })
    };
    let columns = x.get("series").and_then(Robj::as_list).unwrap_or_default();
    let columns = columns.values().map(series).collect::<Result<_>>()?;
    Ok(DataFrame::new(x.texts("headings")?.unwrap_or_default(), columns)?)
}
