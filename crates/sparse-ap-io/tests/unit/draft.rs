//! Two runs write one output on a file system without unnamed files, whose locks work in some way.

use std::io::Write;

use super::*;

type TryLock = fn(&File) -> Result<(), TryLockError>;

/// As NFS does, refuses a file that is not open for writing.
fn needs_writing(file: &File) -> Result<(), TryLockError> {
    file.set_len(file.metadata().unwrap().len()).map_err(TryLockError::Error)?;
    file.try_lock()
}

fn no_locks(_: &File) -> Result<(), TryLockError> {
    Err(TryLockError::Error(io::ErrorKind::Unsupported.into()))
}

/// Each run is on a host of its own, and locks stay there.
fn local_locks(_: &File) -> Result<(), TryLockError> {
    Ok(())
}

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::write(folder.0.path().join("out"), "earlier").unwrap();
        folder
    }

    fn draft(&self, try_lock: TryLock, text: &str) -> io::Result<Draft> {
        let create_unnamed = |_: &Path| Err(io::ErrorKind::Unsupported.into());
        let system = FileSystem { create_unnamed, try_lock };
        let mut draft = Draft::open_on(system, self.0.path().join("out"))?;
        draft.file.write_all(text.as_bytes()).map(|()| draft)
    }

    /// The output, and the number of hidden files.
    fn state(&self) -> (String, usize) {
        let output = fs::read_to_string(self.0.path().join("out")).unwrap();
        (output, fs::read_dir(&self.0).unwrap().count() - 1)
    }
}

#[test]
fn a_living_draft_keeps_other_runs_out() {
    let folder = Folder::new();
    let first = folder.draft(needs_writing, "first").unwrap();
    let refusal = folder.draft(needs_writing, "").err().unwrap();
    assert!(refusal.to_string().contains("another run"));
    first.commit().unwrap();
    assert_eq!(folder.state(), ("first".into(), 0));
}

#[test]
fn an_abandoned_draft_is_removed() {
    let folder = Folder::new();
    let name = folder.draft(needs_writing, "").unwrap().name.clone();
    fs::write(name, "left by a killed run").unwrap();
    folder.draft(needs_writing, "next").unwrap().commit().unwrap();
    assert_eq!(folder.state(), ("next".into(), 0));
}

#[test]
fn without_locks_each_run_publishes_its_own_draft() {
    let folder = Folder::new();
    let [first, second] = ["first", "second"].map(|text| folder.draft(no_locks, text).unwrap());
    first.commit().unwrap();
    assert_eq!(folder.state(), ("first".into(), 1));
    second.commit().unwrap();
    assert_eq!(folder.state(), ("second".into(), 0));
}

#[test]
fn a_run_whose_draft_was_replaced_leaves_the_other_alone() {
    let folder = Folder::new();
    let [first, second] = ["first", "second"].map(|text| folder.draft(local_locks, text).unwrap());
    assert!(first.commit().unwrap_err().to_string().contains("another run"));
    assert_eq!(folder.state(), ("earlier".into(), 1));
    second.commit().unwrap();
    assert_eq!(folder.state(), ("second".into(), 0));
}
