//! R's objects as a content.

use std::str::Utf8Chunk;

use extendr_api::prelude::*;
use rayon::ThreadPool;
use rayon::prelude::*;
use sparse_ap::memory::collected;
use sparse_ap_io::{DataFrame, Series};
use sparse_ap_job::{Content, Error, Matrix, Numbers, Result, Storage};

use crate::arguments::{Arguments, numbers, texts};

/// `x` is what R's `describe` gives. A frame is copied, and arrays are borrowed.
pub fn content<'a>(x: &'a Arguments, pool: &ThreadPool) -> Result<Content<'a>> {
    let size = |name| Ok::<_, Error>(x.read::<u32>(name)?.unwrap_or(0) as usize);
    let part = |name| x.get(name).and_then(numbers);
    let values = |name| part(name).ok_or_else(|| Error::input("the input must hold real numbers"));
    // These are the slots of a matrix that Matrix stores by column, by row or as triplets.
    let storage = match (part("p"), part("i"), part("j")) {
        (Some(offsets), Some(rows), _) => Storage::Csc { offsets, rows },
        (Some(offsets), _, Some(columns)) => Storage::Csr { offsets, columns },
        (_, Some(rows), Some(columns)) => Storage::Coo { rows, columns },
        _ => Storage::ByColumn,
    };
    let matrix = |name| -> Result<_> {
        Ok(Matrix {
            headings: x.texts("headings").unwrap_or_default(),
            is_symmetric: x.flag("symmetric")?,
            ..Matrix::new(size("rows")?, size("columns")?, values(name)?, storage)
        })
    };
    Ok(match &*x.read::<String>("kind")?.unwrap_or_default() {
        "file" => Content::File(x.read("path")?.unwrap_or_default()),
        "frame" => Content::Frame(frame(x, pool)?),
        "network" => Content::Network {
            edges: frame(x, pool)?,
            size: size("size")?,
            is_directed: x.flag("directed")?,
        },
        "lists" => Content::Lists(matrix("indices")?, matrix("values")?),
        "dist" => Content::Condensed(values("values")?),
        _ => Content::Matrix(matrix("values")?),
    })
}

/// `NA` becomes an empty text, and a byte that is not UTF-8 becomes `<e9>`, as in R's `utf8`.
fn of_strings(strings: &Strings, pool: &ThreadPool) -> Result<Series> {
    fn bytes(string: &Rstr) -> &[u8] {
        if string.is_na() { b"" } else { string.as_bytes() }
    }
    // SAFETY: the address is only compared and fetched ahead, while R holds the strings.
    let address = |string: &Rstr| unsafe { string.get() }.cast_const().cast();
    if let Ok(Some(series)) =
        Series::of_objects(strings.as_slice(), address, |s| Some(bytes(s)), pool)
    {
        return Ok(series);
    }
    let mended = |part: Utf8Chunk<'_>| {
        part.invalid()
            .iter()
            .fold(part.valid().into(), |text: String, byte| format!("{text}<{byte:02x}>"))
    };
    let mended = |string| bytes(string).utf8_chunks().map(mended).collect();
    Ok(strings.as_slice().iter().map(mended).collect::<Vec<String>>().into())
}

fn frame(x: &Arguments, pool: &ThreadPool) -> Result<DataFrame> {
    let series = |column: Robj| match (
        numbers(&column),
        column.get_attrib("levels").as_ref().and_then(texts),
    ) {
        (Some(Numbers::Integers(codes)), Some(levels)) => {
            let places = codes.par_iter().map(|&code| code.wrapping_sub(1) as u32);
            Ok(Series::Texts(pool.install(|| collected(places))?, levels))
        }
        (Some(times), _) if column.inherits("time") => {
            pool.install(|| times.to_reals().map(Series::Times))
        }
        (Some(values), _) => pool.install(|| values.to_series()),
        (None, _) if let Ok(strings) = Strings::try_from(&column) => of_strings(&strings, pool),
        (None, _) => {
            let cells =
                column.as_list().ok_or(Error::usage("a column must hold numbers or text"))?;
            let bytes = |cell: Robj| cell.as_raw_slice().unwrap_or_default().to_vec();
            Ok(Series::Bytes(
                (0..cells.len() as u32).collect(),
                cells.values().map(bytes).collect(),
            ))
        }
    };
    let columns = x.get("series").and_then(Robj::as_list).unwrap_or_default();
    let columns = columns.values().map(series).collect::<Result<_>>()?;
    let frame = DataFrame::new(x.texts("headings").unwrap_or_default(), columns)?;
    Ok(frame.with_index(&x.texts("stored_index").unwrap_or_default()))
}
