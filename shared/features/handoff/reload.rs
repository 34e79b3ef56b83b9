//! The one-shot flag that brings a label's newest entry back after `/clear`.
//!
//! `/clear` changes the session but not the client process, so the flag is named after the process.
//! It points to the entry and holds none of its text. SessionStart calls this: no program is run.

use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::history::{HandoffEntry, History};
use super::label::Label;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_CONFIG_BYTES, MAX_DOCUMENT_BYTES};
use crate::base::{hash, text};
use crate::log::FORMAT;
use crate::store::state::process::Process;
use crate::{Env, Error, Result};

const LIFETIME: TimeDelta = TimeDelta::hours(24);
/// How long a flag, or a session's memory of a reload, may lie about.
const KEPT: TimeDelta = TimeDelta::days(30);
/// The client shows only a preview of a context over 10,000 UTF-16 units, and the briefing takes 1,500.
const MAX_UNITS: usize = 6_500;

#[derive(Serialize, Deserialize)]
struct Flag {
    format: u32,
    armed_at: DateTime<Utc>,
    label: String,
    document: PathBuf,
    compaction_told: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Restart {
    Clear,
    Compaction,
}

#[derive(Debug)]
pub struct Reloaded {
    /// For the model.
    pub context: String,
    /// One line for the user.
    pub banner: String,
}

fn dir(env: &Env) -> PathBuf {
    env.state_dir.join("reload")
}

fn flag_path(env: &Env, client: &Process) -> PathBuf {
    let identity = serde_json::to_vec(client).unwrap_or_default();
    dir(env).join(format!("client-{}", hash::prefix(identity, 16)))
}

/// Where a flag goes once it has reloaded this session.
fn used_path(env: &Env, token: &str) -> PathBuf {
    dir(env).join(format!("session-{token}"))
}

impl Flag {
    fn read(path: &Path) -> Option<Self> {
        let flag: Self = serde_json::from_slice(&files::read(path, MAX_CONFIG_BYTES).ok()?).ok()?;
        (flag.format == FORMAT).then_some(flag)
    }

    fn write(&self, path: &Path) -> Result<()> {
        let json =
            serde_json::to_vec(self).map_err(|error| Error::failed(error.to_string(), ""))?;
        files::write_hint(path, &json)
    }
}

pub fn command(label: &impl std::fmt::Display) -> String {
    format!("wrapup checkpoint show {label} --newest")
}

pub(super) fn arm(env: &Env, client: &Process, label: &Label, document: &Path) -> Result<()> {
    discard_where(env, |flag| env.now.to_utc() - flag.armed_at > KEPT)?;
    let flag = Flag {
        format: FORMAT,
        armed_at: env.now.to_utc(),
        label: label.to_string(),
        document: document.to_owned(),
        compaction_told: false,
    };
    flag.write(&flag_path(env, client))
}

/// Drops what names a forgotten session, or a label that went with it.
pub(super) fn forget(env: &Env, token: &str) -> Result<()> {
    files::discard(&used_path(env, token))?;
    discard_where(env, |flag| !flag.document.exists())
}

fn discard_where(env: &Env, is_spent: impl Fn(Flag) -> bool) -> Result<()> {
    let paths = files::names_in(&dir(env))?.into_iter().map(|name| dir(env).join(name));
    paths
        .filter(|path| Flag::read(path).is_some_and(&is_spent))
        .try_for_each(|path| files::discard(&path))
}

/// The label that a session was reloaded with.
pub(super) fn label_of(env: &Env, token: &str) -> Option<Label> {
    Some(Label::spelled(&Flag::read(&used_path(env, token))?.label))
}

/// What to say when `client` restarts as the session `token`, if it has a flag that is due.
pub fn on_restart(
    env: &Env,
    restart: Restart,
    client: &Process,
    token: &str,
) -> Result<Option<Reloaded>> {
    let path = flag_path(env, client);
    let Some(flag) = Flag::read(&path) else { return Ok(None) };
    if (env.now.to_utc() - flag.armed_at).abs() > LIFETIME {
        return files::discard(&path).map(|()| None);
    }
    let label = Label::spelled(&flag.label);
    if restart == Restart::Compaction {
        if flag.compaction_told {
            return Ok(None);
        }
        Flag { compaction_told: true, ..flag }.write(&path)?;
        return Ok(Some(Reloaded {
            context: format!(
                "The context was compacted. If the summary lacks something, this prints the last handoff: {}",
                command(&label)
            ),
            banner: format!(
                "wrapup: the context was compacted; handoff {label} still reloads at the next /clear"
            ),
        }));
    }
    // Of two hooks that race, only one can rename it.
    if std::fs::rename(&path, used_path(env, token)).is_err() {
        return Ok(None);
    }
    let document = if_present(files::read_text(&flag.document, MAX_DOCUMENT_BYTES))?;
    Ok(History::parse(&document.unwrap_or_default()).entries.first().map(|entry| Reloaded {
        context: briefing(&label, entry),
        banner: format!(
            "wrapup: reloaded handoff {label} after /clear; send a message to carry on"
        ),
    }))
}

fn briefing(label: &Label, entry: &HandoffEntry) -> String {
    let whole = entry.readable();
    let mut units = 0;
    let fitting = whole.chars().take_while(|c| {
        units += c.len_utf16();
        units <= MAX_UNITS
    });
    let shown = text::head(&whole, fitting.count());
    let mut lines = vec![format!(
        "The context was cleared with /clear. This is the newest entry of the handoff {label}, \
         saved so that the work can go on when the user asks:"
    )];
    lines.push(text::printable(&shown).into_owned());
    lines.extend(
        (shown != whole)
            .then(|| format!("It was cut short. Read all of it with: {}", command(label))),
    );
    lines.extend(
        entry
            .field("Resume")
            .map(|step| format!("This work is in a worktree: {}.", text::head(step, 500))),
    );
    lines.join("\n\n")
}
