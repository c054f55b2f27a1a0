//! A file that replaces its destination in one step, and leaves nothing behind if it never does.
//!
//! Where the system allows, a draft has no name until it is whole and on disk, so it vanishes with a
//! killed process. Otherwise its hidden name follows from the destination's, and the next run that
//! writes there removes it. A lock tells a living run's draft from an abandoned one.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

pub(crate) struct Draft {
    pub file: File,
    destination: PathBuf,
    name: PathBuf,
    is_named: bool,
}

impl Draft {
    /// `destination` is absolute, and no link.
    pub fn open(destination: PathBuf) -> io::Result<Self> {
        let hash = crc32fast::hash(destination.file_name().unwrap_or_default().as_encoded_bytes());
        let name = destination.with_file_name(format!(".sparse-ap-{hash:08x}"));
        remove_abandoned(&name)?;
        let (file, is_named) = match unnamed::create(folder_of(&destination)) {
            Ok(file) => (file, false),
            Err(_) => (File::create_new(&name)?, true),
        };
        let draft = Self { file, destination, name, is_named };
        // Some network file systems have no locks, and writing must still work there.
        draft.file.try_lock().ok();
        if let Ok(earlier) = fs::metadata(&draft.destination) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                fchown(&draft.file, Some(earlier.uid()), Some(earlier.gid())).ok();
            }
            draft.file.set_permissions(earlier.permissions()).ok();
        }
        Ok(draft)
    }

    pub fn commit(mut self) -> io::Result<()> {
        self.file.sync_data()?;
        if !self.is_named {
            unnamed::link(&self.file, &self.name)?;
            self.is_named = true;
        }
        fs::rename(&self.name, &self.destination)?;
        self.is_named = false;
        // Not every system can open a folder, and the file is whole either way.
        File::open(folder_of(&self.destination)).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if self.is_named {
            fs::remove_file(&self.name).ok();
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn remove_abandoned(name: &Path) -> io::Result<()> {
    let Ok(file) = File::open(name) else { return Ok(()) };
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Err(io::Error::other("another run is writing this file"));
    }
    fs::remove_file(name)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    use super::{File, Path, PathBuf, io};

    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(open(folder, flags, Mode::from_raw_mode(0o666))?);
        handle(&file).metadata().map(|_| file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, Path, io};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
