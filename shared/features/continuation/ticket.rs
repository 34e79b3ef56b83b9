//! Tells the start hook that the next new session in a folder continues an old one.
//!
//! It is a file, since interactive Codex runs hooks in a shared daemon, which the client's
//! environment does not reach. It holds no text of the session, is used once, and is void when the
//! process that issued it has ended. The next start clears a void one.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::base::client::Client;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::store::state::process::{Liveness, Process};
use crate::store::state::sessions::Record;
use crate::{Env, Error, Result};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Ticket {
    format: u32,
    client: Client,
    folder: PathBuf,
    /// The old session, by a name that the catalog finds.
    pub session: String,
    /// `wrapup continue`, which becomes the client or waits for it.
    issuer: Process,
    issued: DateTime<Utc>,
}

fn dir(env: &Env) -> PathBuf {
    env.state_dir.join("tickets")
}

impl Ticket {
    pub(crate) fn issue(env: &Env, client: Client, folder: &Path, session: &str) -> Result<()> {
        let failed =
            |cause: String| Error::failed(format!("cannot prepare the new session: {cause}"), "");
        let issuer = Process::with_pid(std::process::id())
            .ok_or_else(|| failed("the system does not list this process".into()))?;
        let (path, issued) = (dir(env).join(format!("{}.json", issuer.pid)), env.now.to_utc());
        let (folder, session) = (folder.to_owned(), session.to_owned());
        let ticket = Self { format: FORMAT, client, folder, session, issuer, issued };
        files::write(&path, &serde_json::to_vec(&ticket).map_err(|it| failed(it.to_string()))?)
    }

    /// Uses up the ticket for a new session of this client in this folder, if there is one.
    pub(crate) fn take(
        env: &Env,
        client: Client,
        folder: &Path,
        token: &str,
    ) -> Result<Option<Self>> {
        let mut fitting = Vec::new();
        for path in files::names_in(&dir(env))?.iter().map(|name| dir(env).join(name)) {
            let bytes = files::read(&path, MAX_CONFIG_BYTES).unwrap_or_default();
            let ticket = serde_json::from_slice::<Self>(&bytes).ok();
            let Some(ticket) = ticket.filter(|ticket| ticket.format == FORMAT) else { continue };
            match ticket.issuer.liveness() {
                Liveness::Dead => files::discard(&path)?,
                Liveness::Alive
                    if ticket.client == client && ticket.folder == files::landing_place(folder) =>
                {
                    fitting.push((path, ticket));
                }
                Liveness::Alive | Liveness::Unknown => {}
            }
        }
        let is_in_time = |ticket: &Self| opened_at(env, token).is_none_or(|at| at >= ticket.issued);
        fitting.retain(|(_, ticket)| is_in_time(ticket));
        let latest = fitting.into_iter().max_by_key(|(_, ticket)| ticket.issued);
        latest.map(|(path, ticket)| files::discard(&path).map(|()| ticket)).transpose()
    }
}

/// When a session's window was opened, where its id is a UUID of version 7, which begins with that
/// time. Codex calls the hook only at the first prompt, so an older window may call it first.
fn opened_at(env: &Env, token: &str) -> Option<DateTime<Utc>> {
    let id = Record::read(env, token)?.session_id?;
    let [high, low, version, _, _] = id.split('-').collect::<Vec<_>>()[..] else { return None };
    let millis = i64::from_str_radix(&format!("{high}{low}"), 16).ok()?;
    DateTime::from_timestamp_millis(millis).filter(|_| version.starts_with('7'))
}
