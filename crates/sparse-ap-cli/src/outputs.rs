//! Opens a command's output files before its work, and commits them together after it.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use sparse_ap_io::{Escape, Members, Output, Sheet};
use sparse_ap_job::{Error, Result};
use sparse_ap_report::Figure;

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
    /// Write names as they are: no apostrophe before formulas, and quotes only where the delimiter needs them
    #[arg(long)]
    raw_names: bool,
}

/// Other views of a clustering.
#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub struct ListArgs {
    /// In place of the table: `exemplar point` pairs as MMseqs2 writes, or a line for each cluster as mcl writes
    #[arg(long, value_name = "pairs|lines")]
    output_format: Option<Members>,
    /// A row for each cluster, largest first, with its exemplar, size, mean and worst similarity, and any weight
    #[arg(long, value_name = "FILE")]
    pub exemplars: Option<PathBuf>,
}

impl ListArgs {
    /// What `--output` gets.
    pub fn main(&self) -> Product {
        self.output_format.map_or(Product::Table, Product::Members)
    }
}

/// A file that a command can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Table,
    Members(Members),
    Exemplars,
    Graph,
    Text,
    Summary,
    Names,
    Idx,
    Details,
    DetailsIdx,
    Centres,
    Groups,
    Unassigned,
    Model,
    Linkage,
    Newick,
    Plot,
    ScatterPlot,
    SizesPlot,
    DendrogramPlot,
    Heatmap,
    Report,
    Checkpoint,
}

/// Extensions that promise a format, so that a file with one must be in it. Others get the usual text.
const FORMATS: &[&str] = &[
    "arrow", "avro", "bz2", "clstr", "eps", "fa", "faa", "fasta", "fastq", "feather", "fna", "fps",
    "gexf", "gif", "gml", "graphml", "h5", "h5ad", "hdf5", "html", "jpeg", "jpg", "json", "jsonl",
    "loom", "mat", "mtx", "ndjson", "newick", "npy", "npz", "nwk", "ods", "orc", "parquet", "pdf",
    "pickle", "pkl", "png", "rda", "rdata", "rds", "sap", "sdf", "smi", "sqlite", "svg", "tar",
    "tif", "tiff", "uc", "xls", "xlsx", "xml", "xz", "yaml", "zip",
];
const PLOT_FORMATS: &[&str] = &["svg", "png"];

impl Product {
    /// What it is called, and the extensions that it can be written as.
    fn formats(self) -> (&'static str, &'static [&'static str]) {
        const TABLE: &[&str] = &["tsv", "csv", "json", "parquet", "mat"];
        match self {
            Self::Table
            | Self::Names
            | Self::Centres
            | Self::Groups
            | Self::Unassigned
            | Self::Exemplars => ("a table", TABLE),
            Self::Members(_) => ("pairs or lines", &["tsv", "txt"]),
            Self::Graph => {
                ("a graph", &["sap", "tsv", "csv", "json", "parquet", "mtx", "npz", "npy", "mat"])
            }
            Self::Summary => ("a summary", &["json"]),
            Self::Model => ("a model", &["model", "json"]),
            Self::Idx => ("idx", &["txt", "npy", "mat"]),
            Self::Details => ("the details", &["csv", "mat"]),
            Self::DetailsIdx => ("idx", &["csv", "npy", "mat"]),
            Self::Linkage => ("a linkage table", &["tsv", "csv", "npy", "mat"]),
            Self::Newick => ("a tree", &["nwk", "newick"]),
            Self::Plot
            | Self::ScatterPlot
            | Self::SizesPlot
            | Self::DendrogramPlot
            | Self::Heatmap => ("a plot", PLOT_FORMATS),
            Self::Report => ("a report", &["html"]),
            Self::Text | Self::Checkpoint => ("", FORMATS),
        }
    }

    fn open(self, path: &Path) -> Result<Output> {
        let output = Output::create(path)?;
        let (extension, (name, own)) = (output.extension(), self.formats());
        let is_promise = FORMATS.contains(&&*extension)
            || matches!(self, Self::Members(_)) && extension == "csv"
            || own == PLOT_FORMATS && !extension.is_empty();
        if is_promise && !own.contains(&&*extension) {
            return Err(Error::usage(format!(
                "{}: {name} cannot be written as .{extension}; choose .{}",
                path.display(),
                own.join(" or .")
            )));
        }
        // A run should not fail only at its end.
        if extension == "parquet" && !cfg!(feature = "parquet") {
            return Err(Error::usage("this build leaves out Parquet"));
        } else if own == PLOT_FORMATS && !cfg!(feature = "plots") {
            return Err(Error::usage("this build leaves out the plots"));
        }
        Ok(output)
    }
}

/// A further output, and its path if it was asked for.
pub type Wanted<'a> = (Product, &'a Option<PathBuf>);

pub struct Outputs {
    pub main: Output,
    /// What `main` gets.
    pub product: Product,
    pub escape: Escape,
    others: Vec<(Product, Output)>,
}

impl TableArgs {
    pub fn escape(&self) -> Escape {
        if self.raw_names { Escape::Nothing } else { Escape::Formulas }
    }

    /// Whether a person reads the main table, and no program.
    pub fn is_on_terminal(&self) -> bool {
        self.output.is_none() && std::io::stdout().is_terminal()
    }

    /// `main` is what `--output` gets.
    pub fn open(&self, main: Product, inputs: &[&Path], others: &[Wanted<'_>]) -> Result<Outputs> {
        let others = others.iter().copied().chain([(Product::Summary, &self.summary)]);
        let path = self.output.as_deref().unwrap_or(Path::new("-"));
        Outputs::open((main, path), self.escape(), inputs, others)
    }
}

impl Outputs {
    /// Text for people on standard output, and perhaps a `summary`.
    pub fn of_text(inputs: &[&Path], summary: &Option<PathBuf>) -> Result<Self> {
        let main = (Product::Text, Path::new("-"));
        Self::open(main, Escape::Nothing, inputs, [(Product::Summary, summary)])
    }

    pub fn open<'a>(
        (product, main): (Product, &Path),
        escape: Escape,
        inputs: &[&Path],
        others: impl IntoIterator<Item = Wanted<'a>>,
    ) -> Result<Self> {
        if inputs.iter().filter(|&&path| path == "-").count() > 1 {
            return Err(Error::usage("only one file can be standard input"));
        }
        let others: Vec<_> = others
            .into_iter()
            .filter_map(|(product, path)| Some((product, path.as_deref()?)))
            .collect();
        let paths: Vec<_> = others.iter().map(|&(_, path)| path).chain([main]).collect();
        Output::check_distinct(inputs, &paths)?;
        let others = others
            .into_iter()
            .map(|(product, path)| Ok((product, product.open(path)?)))
            .collect::<Result<_>>()?;
        Ok(Self { main: product.open(main)?, product, escape, others })
    }

    pub fn get(&mut self, product: Product) -> Option<&mut Output> {
        self.others.iter_mut().find(|(own, _)| *own == product).map(|(_, output)| output)
    }

    /// The main one, and then the others.
    pub fn iter(&self) -> impl Iterator<Item = (Product, &Output)> {
        let others = self.others.iter().map(|(product, output)| (*product, output));
        [(self.product, &self.main)].into_iter().chain(others)
    }

    /// Gives up an output, so that it is not committed with the others.
    pub fn release(&mut self, product: Product) {
        self.others.retain(|(own, _)| *own != product);
    }

    pub fn write_text(&mut self, text: &str) -> Result<()> {
        Ok(self.main.write_with(|_, writer| Ok(writer.write_all(text.as_bytes())?))?)
    }

    pub fn write_table(&mut self, sheet: &Sheet<'_>) -> Result<()> {
        Ok(self.main.write_with(|extension, writer| sheet.write(extension, self.escape, writer))?)
    }

    /// Writes a further table, if it was asked for.
    pub fn write_sheet<'a>(
        &mut self,
        product: Product,
        sheet: impl FnOnce() -> Result<Sheet<'a>>,
    ) -> Result<()> {
        let escape = self.escape;
        let Some(output) = self.get(product) else { return Ok(()) };
        let sheet = sheet()?;
        Ok(output.write_with(|extension, writer| sheet.write(extension, escape, writer))?)
    }

    pub fn write_bytes(
        &mut self,
        product: Product,
        bytes: impl FnOnce(&str) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let Some(output) = self.get(product) else { return Ok(()) };
        let bytes = bytes(&output.extension())?;
        Ok(output.write_with(|_, writer| Ok(writer.write_all(&bytes)?))?)
    }

    /// Draws a figure, if its output was asked for.
    pub fn write_plot(
        &mut self,
        product: Product,
        figure: impl FnOnce() -> Result<Figure>,
    ) -> Result<()> {
        self.write_bytes(product, |extension| {
            let bytes = if extension == "png" {
                figure()?.png()
            } else {
                figure()?.svg().map(String::into_bytes)
            };
            bytes.map_err(Error::input)
        })
    }

    pub fn commit(mut self, summary: Summary) -> Result<Summary> {
        if let Some(output) = self.get(Product::Summary) {
            summary.write(output)?;
        }
        crate::signals::finish()?;
        Output::commit(
            [self.main].into_iter().chain(self.others.into_iter().map(|(_, output)| output)),
        )?;
        Ok(summary)
    }
}
