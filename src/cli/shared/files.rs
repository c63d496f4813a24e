//! The files that a command names: databases, and the place for its output.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

fn header(path: &Path) -> Option<[u8; 16]> {
    let mut header = [0; 16];
    // Reading a pipe would take its first bytes from whoever reads it next.
    let read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
    read.then_some(header)
}

pub fn is_database(path: &Path) -> bool {
    header(path) == Some(*b"SQLite format 3\0") || is_unfinished(path)
}

/// Whether a database's first transaction is under way, or was cut short. Its header is written last.
/// Opening it waits for the one, and empties the other.
pub fn is_unfinished(path: &Path) -> bool {
    let mut journal = path.as_os_str().to_owned();
    journal.push("-journal");
    header(path) == Some([0; 16]) && Path::new(&journal).exists()
}

/// To SQLite, an empty file is a database too.
pub fn require_database(path: &Path) -> Result<()> {
    let name = path.display();
    let size = path.metadata().ok().with_context(|| format!("{name}: there is no such database"))?.len();
    ensure!(
        size == 0 || is_database(path),
        "{name}: file is not a database. docword cluster and docword import make one from documents"
    );
    Ok(())
}

/// Standard output, or a file that takes its name only once it is whole, so that a failure spoils no earlier file.
pub struct Destination {
    out: BufWriter<Box<dyn Write + Send>>,
    /// The file that is being written, and the name that it will take.
    draft: Option<(NamedTempFile, PathBuf)>,
}

impl Destination {
    pub fn new(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::writing_to(io::stdout())) };
        let name = || path.display().to_string();
        // A pipe or a device is written to, never replaced.
        if path.exists() && !path.is_file() {
            return Ok(Self::writing_to(File::options().write(true).open(path).with_context(name)?));
        }
        ensure!(!is_database(path), "{} is a database, and is not written over", name());
        // A symbolic link stays one.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let draft = draft_beside(&target)?;
        let out = Self::writing_to(draft.as_file().try_clone()?).out;
        Ok(Self { out, draft: Some((draft, target)) })
    }

    fn writing_to(out: impl Write + Send + 'static) -> Self {
        Self { out: BufWriter::with_capacity(1 << 16, Box::new(out)), draft: None }
    }

    pub fn finish(mut self) -> Result<()> {
        self.out.flush()?;
        drop(self.out);
        let Some((draft, target)) = self.draft else { return Ok(()) };
        draft.persist(&target).map(drop).with_context(|| target.display().to_string())
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// A temporary file in the target's folder, with the permissions that the target has or would get.
fn draft_beside(target: &Path) -> Result<NamedTempFile> {
    let folder = target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "{}: there is no such folder", folder.display());
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(
        target.metadata().map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |old| old.permissions()),
    );
    builder.prefix(".docword").tempfile_in(folder).with_context(|| target.display().to_string())
}
