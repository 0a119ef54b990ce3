//! Writing files. Each is written beside its place and then renamed, so a failure leaves an earlier one whole.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{LockResult, RwLock, RwLockWriteGuard};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

use super::inputs::{Inputs, is_same_file};
use crate::usage::ignore_closed_pipe;

/// This lock is held for reading while a half-made file lies on the disk.
static WRITING: RwLock<()> = RwLock::new(());

/// What an output path leads to.
enum Destination {
    /// A regular file, or the place for one. The path is absolute and has no links left in it.
    File(PathBuf),
    /// The program's own streams are written through their open handles, which may be appending to a file.
    Stdout,
    Stderr,
    /// A device, a FIFO, or an open file that has no name. It is written in place.
    Special,
}

impl Destination {
    fn of(path: &Path) -> Result<Self> {
        let ends_in_separator = path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!path.is_dir() && !ends_in_separator, "it is a folder");
        Ok(if is_same_file(path, Path::new("/dev/stdout")) {
            Self::Stdout
        } else if is_same_file(path, Path::new("/dev/stderr")) {
            Self::Stderr
        } else if path.exists() && !fs::canonicalize(path).is_ok_and(|real| real.is_file()) {
            Self::Special
        } else {
            Self::File(follow_links(&std::path::absolute(path)?)?)
        })
    }
}

/// Like `fs::canonicalize`, but the file and its folders may be missing, and a link may point to what is missing.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let missing = match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => error,
        found => return found,
    };
    // A path that ends in `..` has no name. Leaving a folder that is not there is an error, as it is in a shell.
    let Some(name) = path.file_name() else { return Err(missing) };
    let Some(folder) = path.parent() else { return Err(missing) };
    let folder = follow_links(folder)?;
    match fs::read_link(folder.join(name)) {
        Ok(target) => follow_links(&folder.join(target)),
        Err(_) => Ok(folder.join(name)),
    }
}

/// Writes through links, makes missing folders, and keeps the permissions of a file that it replaces.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        match Destination::of(path)? {
            Destination::File(target) => replace(&target, bytes)?,
            Destination::Stdout => write_stream(io::stdout(), bytes)?,
            Destination::Stderr => write_stream(io::stderr(), bytes)?,
            Destination::Special => File::options().write(true).open(path)?.write_all(bytes)?,
        }
        Ok(())
    };
    write().with_context(|| cannot_write(path))
}

fn replace(target: &Path, bytes: &[u8]) -> io::Result<()> {
    let _writing = WRITING.read();
    fs::create_dir_all(target.with_file_name(""))?;
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(bytes)?;
    file.commit()
}

fn write_stream(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    ignore_closed_pipe(stream.write_all(bytes))?;
    ignore_closed_pipe(stream.flush())
}

/// Returns false, and writes nothing, if there is a file of that name. Another program cannot slip one in between.
pub fn write_new_file(path: &Path, bytes: &[u8]) -> Result<bool> {
    let write = || -> Result<bool> {
        let Destination::File(target) = Destination::of(path)? else { return Ok(false) };
        let _writing = WRITING.read();
        let folder = target.with_file_name("");
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        match file.persist_noclobber(target) {
            Ok(_) => Ok(true),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(failure) => Err(failure.error.into()),
        }
    };
    write().with_context(|| cannot_write(path))
}

/// Fails now, and not after a long render, if an output is an input or cannot be written. It leaves no trace.
pub fn check_outputs(outputs: impl IntoIterator<Item = impl AsRef<Path>>, inputs: &Inputs) -> Result<()> {
    let mut folders_with_new_files = HashSet::new();
    let mut tried_folders = HashSet::new();
    for output in outputs {
        let output = output.as_ref();
        // A range may have millions of frames, and one new file in a folder is as good as the next.
        let is_new = output.symlink_metadata().is_err();
        if is_new && !folders_with_new_files.insert(output.with_file_name("")) {
            continue;
        }
        inputs.refuse_as_output(output)?;
        let destination = Destination::of(output).with_context(|| cannot_write(output))?;
        if let Destination::File(target) = destination
            && tried_folders.insert(target.with_file_name(""))
        {
            try_writing(&target).with_context(|| cannot_write(output))?;
        }
    }
    Ok(())
}

/// Makes and discards a temporary file. Where folders are missing, it stands in for the first of them.
fn try_writing(target: &Path) -> io::Result<()> {
    let first_to_make = target.ancestors().find(|path| path.parent().is_some_and(Path::exists)).unwrap_or(target);
    let _writing = WRITING.read();
    AtomicWriteFile::open(first_to_make)?.discard()
}

/// Waits for the file that is being written, and lets no other be started.
pub fn stop_writing() -> LockResult<RwLockWriteGuard<'static, ()>> {
    WRITING.write()
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
