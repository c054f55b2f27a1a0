//! Runs the real command.

mod assigning;
mod centres;
#[path = "../../../../fixtures/stored/checkpoints.rs"]
mod checkpoints;
mod combinations;
mod commands;
mod features;
mod files;
mod fingerprints;
#[path = "../../../../fixtures/fronts.rs"]
mod fronts;
mod ids;
mod instruction_sets;
mod labels;
mod leaders;
mod levels;
mod members;
mod models;
mod partial;
mod paths;
mod places;
mod promises;
mod reading;
mod representatives;
mod selecting;
mod specifications;
mod texts;
mod updating;
mod weights;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

fn fixture(name: &str) -> String {
    format!("{}/../../fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A folder to run in. In a command line, `@` stands for the folder of fixtures.
struct Desk(tempfile::TempDir);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(desk.path(name), text).unwrap());
        desk
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sparse-ap"));
        command.current_dir(&self.0).args(
            line.split_whitespace().map(|word| word.strip_prefix('@').map_or(word.into(), fixture)),
        );
        command
    }

    /// Standard output, of a run that must succeed.
    fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    fn summary(&self, line: &str) -> Value {
        self.run(&format!("{line} --summary summary.json"));
        serde_json::from_str(&self.read("summary.json")).unwrap()
    }

    fn fails(&self, line: &str, status: i32, cause: &str) {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && message.contains(cause),
            "{line}: {:?} {message}",
            output.status
        );
    }
}
