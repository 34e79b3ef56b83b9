//! What the user keeps out of wrapup, and the markers that make every later reader leave it out.
//!
//! Invariant: a marker holds ids and no content. It lies outside every store and outside the state
//! folder, so neither a rollback of the logs nor a loss of the hints lifts it.
//!
//! ```text
//! sessions/TOKEN      the turns to leave out
//! roots/ROOT/TOKEN    finds a marker by the transcript's first row, which a fork shares
//! forgotten/TOKEN     the session is never stored again
//! pending/TOKEN       it is forgotten, and some of its files have yet to go
//! ```

mod filter;

use std::collections::BTreeSet;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::client::Client;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::hash;
use crate::{Env, Error, Result, transcript};
pub use filter::KeptOut;
use filter::Requests;
pub(crate) use filter::{Filter, FilterState};

const FORMAT: u32 = 1;
/// Stands for the root of a transcript that has no rows yet.
const NO_ROOT: &str = "unknown";

#[derive(Debug, Clone)]
pub struct Markers {
    dir: PathBuf,
}

/// One session's marker.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Marker {
    pub format: u32,
    pub session_id: Option<String>,
    pub transcript: Option<PathBuf>,
    pub root: Option<String>,
    /// The ids of the turns that are kept out.
    pub turns: BTreeSet<String>,
    /// While capture is off: the turns from before. Any other is kept out, listed or not.
    pub earlier: Option<BTreeSet<String>>,
}

impl Marker {
    pub(crate) fn is_off(&self) -> bool {
        self.earlier.is_some()
    }

    /// Keeps out every turn from now on. With `spare_earlier`, not those that are there already.
    pub(crate) fn turn_off(&mut self, spare_earlier: bool) -> Result<Requests> {
        let requests = self.requests()?;
        let spared = requests.ids.iter().filter(|_| spare_earlier);
        self.earlier.get_or_insert_with(|| spared.cloned().collect());
        self.list(&requests.ids);
        Ok(requests)
    }

    /// Lets later turns be kept again. With `spare_latest`, the one that has just ended too.
    pub(crate) fn turn_on(&mut self, spare_latest: bool) -> Result<()> {
        let mut ids = self.requests()?.ids;
        ids.truncate(ids.len().saturating_sub(spare_latest.into()));
        self.list(&ids);
        self.earlier = None;
        Ok(())
    }

    fn list(&mut self, ids: &[String]) {
        if let Some(earlier) = &self.earlier {
            self.turns.extend(ids.iter().filter(|id| !earlier.contains(*id)).cloned());
        }
    }

    /// Reads the transcript's requests, and learns its root.
    fn requests(&mut self) -> Result<Requests> {
        let Some(path) = &self.transcript else { return Ok(Requests::default()) };
        let Some(opening) = transcript::opening(path)? else {
            return Ok(Requests::default());
        };
        self.root = opening.root.or(self.root.take());
        Requests::of(path, opening.client)
    }

    /// A client may move a transcript, compress it, or go on in a second file.
    fn is_for(&self, path: &Path) -> bool {
        let stem = self.transcript.as_deref().and_then(|path| path.file_stem()?.to_str());
        let name = files::name_of(path);
        stem.into_iter().chain(self.session_id.as_deref()).any(|part| name.contains(part))
    }
}

impl Markers {
    pub fn new(env: &Env) -> Self {
        Self { dir: env.stores_dir.with_file_name("kept-out") }
    }

    fn path(&self, folder: &str, token: &str) -> PathBuf {
        self.dir.join(folder).join(if token.is_empty() { "-" } else { token })
    }

    fn root_dir(&self, root: Option<&str>) -> PathBuf {
        self.path("roots", &root.map_or(NO_ROOT.to_owned(), |root| hash::prefix(root, 16)))
    }

    pub fn is_forgotten(&self, token: &str) -> bool {
        self.path("forgotten", token).is_file()
    }

    /// Whether the session's latest turns were made with capture off.
    pub fn is_off(&self, token: &str) -> Result<bool> {
        Ok(self.read(token)?.is_some_and(|marker| marker.is_off()))
    }

    /// One that cannot be read is an error, so that nothing is stored in doubt.
    pub(crate) fn read(&self, token: &str) -> Result<Option<Marker>> {
        let path = self.path("sessions", token);
        let bytes = match files::read(&path, MAX_DOCUMENT_BYTES) {
            Err(error) if matches!(error.io_kind(), Some(NotFound | NotADirectory)) => {
                return Ok(None);
            }
            bytes => bytes?,
        };
        let marker: Marker = serde_json::from_slice(&bytes).map_err(|error| {
            let hint = "it lists turns to keep out; delete it only if they may be stored";
            Error::bad_file(&path, error.to_string(), hint)
        })?;
        if marker.format > FORMAT {
            return Err(Error::newer_format(&path, marker.format));
        }
        Ok(Some(marker))
    }

    pub(crate) fn save(&self, token: &str, marker: &Marker) -> Result<()> {
        let marker = Marker { format: FORMAT, ..marker.clone() };
        let json = serde_json::to_vec(&marker)
            .map_err(|error| Error::failed(format!("cannot store a marker: {error}"), ""))?;
        files::write(&self.path("sessions", token), &json)?;
        if marker.root.is_some() || (marker.is_off() && marker.transcript.is_some()) {
            touch(&self.root_dir(marker.root.as_deref()).join(token))?;
        }
        if marker.root.is_some() || !marker.is_off() {
            files::discard(&self.root_dir(None).join(token))?;
        }
        Ok(())
    }

    /// Keeps all of a session out for good, forks' copies of its turns included. `known` has what
    /// its files say of it. It is then [pending](Self::pending) in the project at `folder`.
    pub(crate) fn forget(&self, token: &str, known: Marker, folder: &Path) -> Result<()> {
        files::write(&self.path("pending", token), folder.to_string_lossy().as_bytes())?;
        touch(&self.path("forgotten", token))?;
        let old = self.read(token)?.unwrap_or_default();
        let mut marker = Marker {
            session_id: known.session_id.or(old.session_id),
            transcript: known.transcript.or(old.transcript),
            root: known.root.or(old.root),
            turns: &known.turns | &old.turns,
            ..Marker::default()
        };
        marker.turn_off(false)?;
        self.save(token, &marker)
    }

    /// The forgotten sessions whose files have not all been removed, each with its project's folder.
    pub(crate) fn pending(&self) -> Result<Vec<(String, PathBuf)>> {
        let mut tokens = files::names_in(&self.dir.join("pending"))?;
        tokens.retain(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        let with_folder = |token: String| {
            let folder = files::read_text(&self.path("pending", &token), MAX_DOCUMENT_BYTES)?;
            Ok((token, folder.into()))
        };
        tokens.into_iter().map(with_folder).collect()
    }

    pub(crate) fn clear_pending(&self, token: &str) -> Result<()> {
        files::discard(&self.path("pending", token))
    }

    /// What a session's own marker keeps out. That is all, for one that is no fork.
    pub(crate) fn of_session(&self, token: &str, client: Client) -> Result<KeptOut> {
        let mut kept_out = KeptOut::default();
        kept_out.client = client;
        self.read(token)?.into_iter().for_each(|marker| kept_out.add_own(marker));
        Ok(kept_out)
    }

    /// What is kept out of a transcript, by its own marker and by those of its relatives.
    pub(crate) fn of_transcript(&self, path: &Path) -> Result<KeptOut> {
        let mut kept_out = KeptOut::default();
        let Some(opening) = transcript::opening(path)? else { return Ok(kept_out) };
        kept_out.client = opening.client;
        let mut tokens = BTreeSet::from_iter(opening.session_id.as_deref().map(hash::token));
        for root in [opening.root.as_deref(), None] {
            tokens.extend(files::names_in(&self.root_dir(root))?);
        }
        for token in tokens {
            let Some(mut marker) = self.read(&token)? else { continue };
            if marker.is_for(path) {
                kept_out.add_own(marker);
                continue;
            }
            // Its client may have been killed in a turn that no hook has listed.
            let root =
                marker.transcript.as_deref().and_then(|path| transcript::opening(path).ok()?);
            if marker.is_off() && root.is_some_and(|other| other.root == opening.root) {
                marker.turn_off(false)?;
            }
            kept_out.turns.extend(marker.turns);
        }
        Ok(kept_out)
    }
}

fn touch(path: &Path) -> Result<()> {
    if path.is_file() { Ok(()) } else { files::write(path, b"") }
}
