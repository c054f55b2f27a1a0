//! MATLAB's outputs: `idx`, and what each iteration of a run gave.

use sparse_ap::{NO_EXEMPLAR, Scores};

use crate::arrays::array::Array;
use crate::arrays::mat::MatWriter;
use crate::arrays::numpy::write_entry;
use crate::bytes::output::Output;
use crate::error::Result;
use crate::ids::numbers::number_text;
use crate::tables::cells::Cells;
use crate::tables::sheet::{Escape, Sheet, write_array};

/// CSV with a row for each iteration and a `final` one, or for `.mat` three such row vectors.
pub fn write_details(history: &[Scores], result: Scores, output: &mut Output) -> Result<()> {
    let rows = || {
        history.iter().chain([&result]).map(|scores| [scores.netsim, scores.dpsim, scores.expref])
    };
    output.write_with(|extension, writer| {
        if extension == "mat" {
            let mut writer = MatWriter::new(writer)?;
            let mut names = ["netsim", "dpsim", "expref"].into_iter().enumerate();
            return names.try_for_each(|(column, name)| {
                writer.matrix(name, 1, rows().map(|row| row[column]))
            });
        }
        writeln!(writer, "iteration,netsim,dpsim,expref")?;
        let labels =
            (1..=history.len()).map(|iteration| iteration.to_string()).chain(["final".into()]);
        labels.zip(rows()).try_for_each(|(label, row)| {
            Ok(writeln!(writer, "{label},{}", row.map(number_text).join(","))?)
        })
    })
}

/// MATLAB's `idx` with `details`: a row for each point, and a column for each iteration and the result.
///
/// An empty assignment stands for a column of NaN.
pub fn write_details_idx(
    assignments: &[Vec<u32>],
    result: &[u32],
    output: &mut Output,
) -> Result<()> {
    let columns = || assignments.iter().map(Vec::as_slice).chain([result]);
    let idx = |column: &[u32], point: usize| column.get(point).map_or(f64::NAN, |&k| idx_of(k));
    let mut values = Vec::new();
    sparse_ap::memory::reserve(&mut values, result.len() * columns().count())?;
    values.extend((0..result.len()).flat_map(|i| columns().map(move |column| idx(column, i))));
    let table = Array { rows: result.len(), columns: columns().count(), values };
    write_array(&table, "idx", ",", output)
}

/// The position of an `exemplar` from 1, or NaN for none.
pub fn idx_of(exemplar: u32) -> f64 {
    if exemplar == NO_EXEMPLAR { f64::NAN } else { f64::from(exemplar) + 1.0 }
}

/// MATLAB's `idx`: for each point, the position of its exemplar from 1. Without one it has NaN, or -1 in `npy`.
pub fn write_idx(assignment: &[u32], output: &mut Output) -> Result<()> {
    let idx = || assignment.iter().copied().map(idx_of);
    let whole = |position: f64| if position.is_nan() { -1 } else { position as i64 };
    let sheet = Sheet { columns: vec![("idx", Cells::Reals(idx().collect()))] };
    output.write_with(|extension, writer| match extension {
        "npy" => write_entry(writer, &[assignment.len() as u64], idx().map(whole)),
        "mat" => sheet.write(extension, Escape::Nothing, writer),
        _ => sheet.write_bare(Escape::Nothing, writer),
    })
}
