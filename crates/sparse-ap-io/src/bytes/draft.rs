//! A file that replaces its destination in one step, and leaves nothing behind if it never does.
//!
//! Where the system allows, a draft has no name until it is whole and on disk, so it vanishes with a
//! killed process. Otherwise its hidden name follows from the destination's, and the next run that
//! writes there removes it. Only a lock that is granted shows that a draft is abandoned. Where that
//! cannot be asked, the old draft stays, and the new one takes a name of its own.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

#[cfg(test)]
#[path = "../../tests/unit/draft.rs"]
mod tests;

/// The calls in which file systems differ.
#[derive(Clone, Copy)]
struct FileSystem {
    create_unnamed: fn(&Path) -> io::Result<File>,
    try_lock: fn(&File) -> Result<(), TryLockError>,
}

pub(crate) struct Draft {
    pub file: File,
    destination: PathBuf,
    name: PathBuf,
    is_named: bool,
}

impl Draft {
    /// `destination` is absolute, and no link.
    pub fn open(destination: PathBuf) -> io::Result<Self> {
        let system = FileSystem { create_unnamed: unnamed::create, try_lock: File::try_lock };
        Self::open_on(system, destination)
    }

    fn open_on(system: FileSystem, destination: PathBuf) -> io::Result<Self> {
        let hash = crc32fast::hash(destination.file_name().unwrap_or_default().as_encoded_bytes());
        let usual = destination.with_file_name(format!(".sparse-ap-{hash:08x}"));
        let name = if make_free(system, &usual)? { usual } else { unique(&usual) };
        let (file, is_named) = match (system.create_unnamed)(folder_of(&destination)) {
            Ok(file) => (file, false),
            Err(_) => (File::create_new(&name)?, true),
        };
        let draft = Self { file, destination, name, is_named };
        // Some network file systems have no locks, and writing must still work there.
        (system.try_lock)(&draft.file).ok();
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
        if self.is_named {
            self.claim()?;
        } else {
            unnamed::link(&self.file, &self.name)?;
            self.is_named = true;
        }
        fs::rename(&self.name, &self.destination)?;
        self.is_named = false;
        // Not every system can open a folder, and the file is whole either way.
        File::open(folder_of(&self.destination)).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }

    /// Where locks do not reach other hosts, another run may have put its draft in place of ours.
    /// Under a name that no other run knows, that cannot happen after the check.
    fn claim(&mut self) -> io::Result<()> {
        let own = unique(&self.name);
        if is_at(&self.file, &self.name) {
            fs::rename(&self.name, &own)?;
            if is_at(&self.file, &own) {
                self.name = own;
                return Ok(());
            }
            fs::rename(&own, &self.name)?;
        }
        Err(busy())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if self.is_named && is_at(&self.file, &self.name) {
            fs::remove_file(&self.name).ok();
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn busy() -> io::Error {
    io::Error::other("another run is writing this file")
}

fn unique(name: &Path) -> PathBuf {
    name.with_extension(format!("{:016x}", RandomState::new().hash_one(std::process::id())))
}

/// Whether `name` still leads to `file`.
fn is_at(file: &File, name: &Path) -> bool {
    let own = file.try_clone().and_then(Handle::from_file);
    own.is_ok_and(|own| Handle::from_path(name).is_ok_and(|named| named == own))
}

/// Removes an abandoned draft, and says whether its `name` is free.
fn make_free(system: FileSystem, name: &Path) -> io::Result<bool> {
    // NFS grants an exclusive lock only on a file that is open for writing.
    let file = match File::options().write(true).open(name) {
        Ok(file) => file,
        Err(error) => return Ok(error.kind() == io::ErrorKind::NotFound),
    };
    match (system.try_lock)(&file) {
        Ok(()) => Ok(is_at(&file, name) && fs::remove_file(name).is_ok()),
        Err(TryLockError::WouldBlock) => Err(busy()),
        Err(TryLockError::Error(_)) => Ok(false),
    }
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
