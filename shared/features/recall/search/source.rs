//! What a search looks through, and how each becomes documents.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::features::handoff::history::History;
use crate::features::recall::{Origin, open_and_closed};
use crate::log::Document;
use crate::session::Workspace;
use crate::session::catalog::Listed;
use crate::store::{Stored, names};

pub const SESSION: &str = "session";
pub(crate) const PAUSE: &str = "pause";
pub(crate) const LABELLED: &str = "labelled";

pub(crate) enum Source {
    Log(PathBuf),
    /// A session that has checkpoints, merged with its log.
    Open(Box<Listed>),
    Snapshot(PathBuf),
    Labelled(PathBuf),
}

/// A session, a snapshot, or one handoff.
pub(crate) struct Part {
    pub origin: Origin,
    pub source: &'static str,
    pub document: Document,
}

impl Source {
    pub(crate) fn all(space: &Workspace<'_>) -> Result<Vec<Self>> {
        let (open, logs) = open_and_closed(space)?;
        let mut sources: Vec<Self> = logs.into_iter().map(Self::Log).collect();
        sources.extend(open.into_iter().map(Box::new).map(Self::Open));
        let mut snapshots = documents_in(&space.store.pause_dir())?;
        snapshots.retain(|path| *path != space.store.thread_pointer());
        sources.extend(snapshots.into_iter().map(Self::Snapshot));
        sources.extend(documents_in(&space.store.labelled_dir())?.into_iter().map(Self::Labelled));
        Ok(sources)
    }

    /// Its Markdown in UTF-8, unchecked: most files are rejected without being decoded.
    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        let path = match self {
            Self::Open(session) => return Ok(session.document.to_string().into_bytes()),
            Self::Log(path) | Self::Snapshot(path) | Self::Labelled(path) => path,
        };
        let bytes = files::read(path, MAX_DOCUMENT_BYTES)?;
        let is_plain = bytes.first().is_none_or(u8::is_ascii) && bytes.get(1) != Some(&0);
        Ok(if is_plain { bytes } else { files::decode(path, &bytes)?.0.into_bytes() })
    }

    pub(crate) fn parts(&self, space: &Workspace<'_>) -> Result<Vec<Part>> {
        let session = |origin, document| vec![Part { origin, source: SESSION, document }];
        let at = |path: &Path| Origin {
            project: space.project.name(),
            path: Some(path.to_owned()),
            ..Origin::default()
        };
        let mut parts = match self {
            Self::Open(open) => session(Origin::of(open), open.document.clone()),
            Self::Log(path) => {
                let log = Listed::of_log(space, path)?;
                session(Origin::of(&log), log.document)
            }
            Self::Snapshot(path) => {
                let document = Stored::read(path)?.document;
                let (front, name) = (&document.front, files::name_of(path));
                let named = names::split(&name, PAUSE);
                let origin = Origin {
                    token: front.token(),
                    title: front.snapshot_thread().or(named.map(|(_, slug, _)| slug.to_owned())),
                    date: front.day().or(named.map(|(date, ..)| date)),
                    branch: space.branch_of(front),
                    ..at(path)
                };
                vec![Part { origin, source: PAUSE, document }]
            }
            Self::Labelled(path) => labelled_parts(space, path, &at(path))?,
        };
        parts.retain(|part| space.admit(part.origin.token.clone()).is_ok());
        Ok(parts)
    }
}

fn labelled_parts(space: &Workspace<'_>, path: &Path, file: &Origin) -> Result<Vec<Part>> {
    let history = History::parse(&files::read_text(path, MAX_DOCUMENT_BYTES)?);
    let title = path.file_stem().map(|label| label.to_string_lossy().into_owned());
    let file = Origin { title, ..file.clone() };
    let part =
        |origin, text: &str| Part { origin, source: LABELLED, document: Document::parse(text) };
    let mut parts = vec![part(file.clone(), &history.head)];
    for entry in &history.entries {
        let origin = Origin {
            token: entry.token.clone(),
            date: Some(entry.time.date_naive()),
            branch: entry.branch_now(space),
            ..file.clone()
        };
        parts.push(part(origin, entry.readable().split_once('\n').map_or("", |(_, body)| body)));
    }
    Ok(parts)
}

fn documents_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut all = files::names_in(dir)?;
    all.sort();
    Ok(all
        .iter()
        .filter(|name| names::is_document(name, &all))
        .map(|name| dir.join(name))
        .collect())
}
