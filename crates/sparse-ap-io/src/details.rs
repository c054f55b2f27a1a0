//! Writes what each iteration of a run gave.

use sparse_ap::Scores;

use crate::arrays::mat::MatWriter;
use crate::error::Result;
use crate::output::Output;
use crate::sheet::number_text;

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
    let idx =
        |column: &[u32], point: usize| column.get(point).map_or(f64::NAN, |&k| f64::from(k) + 1.0);
    output.write_with(|extension, writer| match extension {
        "mat" => MatWriter::new(writer)?.matrix(
            "idx",
            result.len(),
            columns().flat_map(|column| (0..result.len()).map(move |i| idx(column, i))),
        ),
        _ => (0..result.len()).try_for_each(|i| {
            Ok(writeln!(
                writer,
                "{}",
                columns().map(|column| number_text(idx(column, i))).collect::<Vec<_>>().join(",")
            )?)
        }),
    })
}
