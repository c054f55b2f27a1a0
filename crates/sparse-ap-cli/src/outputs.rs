//! Opens a command's output files before its work, and commits them together after it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sparse_ap_driver::Clustering;
use sparse_ap_io::{Cells, Escape, MatWriter, Names, Output, Sheet};
use sparse_ap_points::Points;
use sparse_ap_report::Figure;

use crate::Usage;
use crate::summary::Summary;

/// The main table and the summary, which most commands write.
#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub struct TableArgs {
    /// Where the result goes, in the format of its extension [default: TSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The summary, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Put no apostrophe before names that a spreadsheet would run as formulas
    #[arg(long)]
    raw_names: bool,
}

/// A further output: what it is called, and its path if it was asked for.
pub type Wanted<'a> = (&'static str, &'a Option<PathBuf>);

pub struct Outputs {
    pub main: Output,
    pub escape: Escape,
    others: Vec<(&'static str, Output)>,
}

impl TableArgs {
    /// For a main output that is a table.
    pub fn open(&self, inputs: &[&Path], others: &[Wanted<'_>]) -> Result<Outputs> {
        let outputs = self.open_any(inputs, others)?;
        Sheet::check_extension(&outputs.main.extension())
            .map_err(|error| Usage(error.to_string()))?;
        Ok(outputs)
    }

    /// The names of plots end in `plot`.
    pub fn open_any(&self, inputs: &[&Path], others: &[Wanted<'_>]) -> Result<Outputs> {
        let others = others.iter().copied().chain([("summary", &self.summary)]);
        Outputs::open(
            self.output.as_deref().unwrap_or(Path::new("-")),
            self.raw_names,
            inputs,
            others,
        )
    }
}

impl Outputs {
    pub fn open<'a>(
        main: &Path,
        has_raw_names: bool,
        inputs: &[&Path],
        others: impl IntoIterator<Item = Wanted<'a>>,
    ) -> Result<Self> {
        let others: Vec<_> =
            others.into_iter().filter_map(|(name, path)| Some((name, path.as_deref()?))).collect();
        let paths: Vec<_> = others.iter().map(|&(_, path)| path).chain([main]).collect();
        Output::check_distinct(inputs, &paths)?;
        let open = |(name, path): (&'static str, &Path)| {
            let output = Output::create(path)?;
            if name.ends_with("plot") && !["svg", "png", ""].contains(&&*output.extension()) {
                anyhow::bail!(Usage(format!(
                    "--{name} writes .svg or .png, not {}",
                    path.display()
                )));
            }
            Ok((name, output))
        };
        let others = others.into_iter().map(open).collect::<Result<_>>()?;
        Ok(Self {
            main: Output::create(main)?,
            escape: if has_raw_names { Escape::Nothing } else { Escape::Formulas },
            others,
        })
    }

    pub fn get(&mut self, name: &str) -> Option<&mut Output> {
        self.others.iter_mut().find(|(own, _)| *own == name).map(|(_, output)| output)
    }

    /// Gives up an output, so that it is not committed with the others.
    pub fn release(&mut self, name: &str) {
        self.others.retain(|(own, _)| *own != name);
    }

    pub fn write_table(&mut self, sheet: &Sheet<'_>) -> Result<()> {
        Ok(self.main.write_with(|extension, writer| sheet.write(extension, self.escape, writer))?)
    }

    /// The table of a clustering. A `.mat` file also gets what MATLAB's function returns.
    pub fn write_clustering(
        &mut self,
        names: &Names,
        clustering: &Clustering,
        groups: Option<&[u32]>,
    ) -> Result<()> {
        let mut columns = vec![
            ("point", Cells::Names(names, (0..names.len() as u32).collect())),
            ("exemplar", Cells::Names(names, clustering.assignment().into())),
            ("cluster", Cells::Counts(clustering.labels().into())),
            ("similarity", Cells::Reals(clustering.similarities().into())),
        ];
        columns.extend(groups.map(|groups| ("group", Cells::Counts(groups.into()))));
        let (sheet, scores) = (Sheet { columns }, clustering.scores());
        if self.main.extension() != "mat" {
            self.write_table(&sheet)?;
        } else {
            self.main.write_with(|_, writer| {
                let mut writer = MatWriter::new(writer)?;
                sheet.write_mat(&mut writer)?;
                writer.matrix(
                    "idx",
                    names.len(),
                    clustering.assignment().iter().map(|&k| f64::from(k) + 1.0),
                )?;
                let scores =
                    [("netsim", scores.netsim), ("dpsim", scores.dpsim), ("expref", scores.expref)];
                scores.into_iter().try_for_each(|(name, score)| writer.matrix(name, 1, [score]))
            })?;
        }
        if let Some(output) = self.get("idx") {
            let sheet = Sheet {
                columns: vec![(
                    "idx",
                    Cells::Counts(clustering.assignment().iter().map(|k| k + 1).collect()),
                )],
            };
            output.write_with(|extension, mut writer| match extension {
                "mat" => sheet.write(extension, Escape::Nothing, writer),
                _ => sheet.write_rows(b' ', Escape::Nothing, &mut writer),
            })?;
        }
        Ok(())
    }

    pub fn write_bytes(
        &mut self,
        name: &str,
        bytes: impl FnOnce(&str) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let Some(output) = self.get(name) else { return Ok(()) };
        let bytes = bytes(&output.extension())?;
        Ok(output.write_with(|_, writer| Ok(writer.write_all(&bytes)?))?)
    }

    /// Draws a figure, if its output was asked for.
    pub fn write_plot(&mut self, name: &str, figure: impl FnOnce() -> Figure) -> Result<()> {
        self.write_bytes(name, |extension| {
            Ok(if extension == "png" { figure().png()? } else { figure().svg()?.into_bytes() })
        })
    }

    pub fn commit(mut self, summary: Summary) -> Result<Summary> {
        summary.write(self.get("summary"))?;
        Output::commit(
            [self.main].into_iter().chain(self.others.into_iter().map(|(_, output)| output)),
        )?;
        Ok(summary)
    }
}

/// Points joined to their exemplars, on their features' headings or their principal components.
pub fn scatter(
    points: &Points,
    features: &[sparse_ap_io::Feature],
    clustering: &Clustering,
    groups: &[u32],
) -> Figure {
    let heading = |place: usize| {
        features
            .get(place)
            .map_or(String::new(), |f| f.heading.clone().unwrap_or(format!("column {}", f.column)))
    };
    let axes = [0, 1].map(|axis| {
        if features.len() > 2 { format!("principal component {}", axis + 1) } else { heading(axis) }
    });
    Figure::clusters(&points.flattened(), [&axes[0], &axes[1]], clustering.assignment(), groups)
}
