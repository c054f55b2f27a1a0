use std::fs;
use std::path::PathBuf;

use sparse_ap_io::Output;
use sparse_ap_job::{Error, Result};

use crate::summary::Summary;

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../matlab/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files!(
    "apcluster.m",
    "apclusterK.m",
    "apclusterSparse.m",
    "preferenceRange.m",
    "private/clusterWith.m",
    "private/parseOptions.m",
    "private/prepareInput.m",
    "private/runCommand.m",
    "private/scratchFolder.m",
    "private/sharedValue.m"
);

/// Each of them says this, and the original functions of the same names do not.
const MARK: &str = "sparse-ap";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sparse-ap matlab ~/matlab/sparse-ap")]
pub struct Args {
    /// Where to put them; it is made if need be
    folder: PathBuf,
}

impl Args {
    pub fn run(&self) -> Result<Summary> {
        for (name, _) in FILES {
            let path = self.folder.join(name);
            if path.exists() && !fs::read_to_string(&path).is_ok_and(|text| text.contains(MARK)) {
                let reason = "this is another function of that name; choose another folder";
                return Err(Error::input(reason).about(path.display()));
            }
        }
        fs::create_dir_all(self.folder.join("private"))
            .map_err(|error| Error::input(error).about(self.folder.display()))?;
        let write = |(name, text): &(&str, &str)| {
            let mut output = Output::create(&self.folder.join(name))?;
            output.write_with(|_, writer| Ok(writer.write_all(text.as_bytes())?))?;
            Ok(output)
        };
        Output::commit(FILES.iter().map(write).collect::<Result<Vec<_>>>()?)?;
        let folder = std::path::absolute(&self.folder).map_err(Error::input)?;
        let mut summary = Summary::default();
        let quoted = folder.to_string_lossy().replace('\'', "''");
        summary.headline = format!("in MATLAB or Octave, run: addpath('{quoted}')");
        Ok(summary)
    }
}
