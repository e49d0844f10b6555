//! Opening files, and replacing them all at once.

use super::failure;
use crate::error::Result;
use std::fs::{self, File, Metadata, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

/// A regular file and its size. A pipe or a device has no size to check a header against, and may never open.
pub fn open(path: &Path) -> Result<(File, u64)> {
    check_regular(&fs::metadata(path).map_err(failure)?)?;
    let file = File::open(path).map_err(failure)?;
    let size = file.metadata().map_err(failure)?.len();
    Ok((file, size))
}

/// Lets `write` fill a new file, which takes the place of any old one only when it is complete.
pub fn replace(path: &Path, write: impl FnOnce(&File) -> Result) -> Result {
    let old = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        found => Some(found.map_err(failure)?),
    };
    if let Some(old) = &old {
        check_regular(old)?;
        // Renaming would replace even a file that the caller may not write.
        File::options().write(true).open(path).map_err(failure)?;
    }
    let target = std::path::absolute(follow_links(path)).map_err(failure)?;
    let folder = target.parent().unwrap_or(&target);
    let mode = old.as_ref().map_or(0o666, |_| 0o600);
    let draft = tempfile::Builder::new()
        .prefix(".ndops")
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder)
        .map_err(failure)?;
    write(draft.as_file())?;
    if let Some(old) = old {
        // Only root may give a file away, but anyone may keep a group that they are in.
        let _ = fchown(&draft, None, Some(old.gid()));
        let _ = fchown(&draft, Some(old.uid()), None);
        draft.as_file().set_permissions(old.permissions()).map_err(failure)?;
        // Some file systems report a full disk only now, and a crash must not leave an empty file.
        draft.as_file().sync_data().map_err(failure)?;
    }
    draft.persist(&target).map_err(|refusal| failure(refusal.error))?;
    Ok(())
}

fn check_regular(metadata: &Metadata) -> Result {
    ensure!(!metadata.is_dir(), "it is a folder, not a file");
    ensure!(metadata.is_file(), "it is not a regular file");
    Ok(())
}

/// Where the links lead, which need not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    /// Linux follows no more.
    const MAX_LINKS: usize = 40;

    (0..MAX_LINKS)
        .fold(path.to_owned(), |path, _| fs::read_link(&path).map(|to| path.with_file_name(to)).unwrap_or(path))
}
