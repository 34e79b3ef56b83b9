//! Machine-local hints. Each is checked before use, and one that is missing, torn or from a newer
//! wrapup reads as absent: that costs time, never content.

pub mod branches;
pub mod errors;
pub mod notices;
pub(crate) mod numbers;
pub mod process;
pub mod recent;
pub mod routed;
pub mod sessions;
pub mod watched;
pub mod written_files;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::IoContext;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::log::FORMAT;
use crate::{Env, Error, Result};

/// Each format has a folder of its own, so that versions never touch one another's hints.
pub(crate) fn dir(env: &Env) -> PathBuf {
    env.state_dir.join(format!("v{FORMAT}"))
}

/// The values of a hint, one a line.
struct Lines<R>(Option<R>);

impl Lines<BufReader<std::io::Take<File>>> {
    fn of(path: &Path) -> Self {
        let file = files::never_waiting(File::options().read(true)).open(path);
        Self(file.ok().map(|file| BufReader::new(file.take(MAX_DOCUMENT_BYTES))))
    }
}

impl<R: BufRead> Lines<R> {
    fn next<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut line = String::new();
        self.0.as_mut()?.read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }
}

fn line_of(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)
        .map_err(|error| Error::failed(format!("cannot store state: {error}"), ""))?;
    line.push(b'\n');
    Ok(line)
}

/// Overwrites a hint in place, which costs a fifth of a rename. A kill leaves at most old bytes
/// after the last line, where nobody reads.
pub(crate) fn overwrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = files::open_private(path, File::options().write(true))?;
    file.write_all(bytes).and_then(|()| file.set_len(bytes.len() as u64)).at("write", path)
}
