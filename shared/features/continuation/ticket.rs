//! Tells the start hook of the client that `wrapup continue` starts which session it continues.
//!
//! A variable names the ticket, so no other window can take it. It is a file so that it is used
//! once, though the client's later sessions inherit the variable. It holds no text of the session,
//! and is void when the process that issued it has ended. The next start clears a void one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::client::Client;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::store::state::process::{Liveness, Process};
use crate::{Env, Error, Result};

const FORMAT: u32 = 1;
/// Holds the issuer's pid.
const VARIABLE: &str = "WRAPUP_TICKET";

#[derive(Serialize, Deserialize)]
pub(crate) struct Ticket {
    format: u32,
    client: Client,
    folder: PathBuf,
    /// The old session, by a name that the catalog finds.
    pub session: String,
    /// `wrapup continue`, which becomes the client or waits for it.
    issuer: Process,
}

fn dir(env: &Env) -> PathBuf {
    env.state_dir.join("tickets")
}

impl Ticket {
    /// Gives the variable that the client must be started with.
    pub(crate) fn issue(
        env: &Env,
        client: Client,
        folder: &Path,
        session: &str,
    ) -> Result<(&'static str, String)> {
        let failed =
            |cause: String| Error::failed(format!("cannot prepare the new session: {cause}"), "");
        let pid = std::process::id();
        let issuer = Process::with_pid(pid)
            .ok_or_else(|| failed("the system does not list this process".into()))?;
        let (folder, session) = (folder.to_owned(), session.to_owned());
        let ticket = Self { format: FORMAT, client, folder, session, issuer };
        let json = serde_json::to_vec(&ticket).map_err(|it| failed(it.to_string()))?;
        files::write(&dir(env).join(format!("{pid}.json")), &json)?;
        Ok((VARIABLE, pid.to_string()))
    }

    /// Uses up the ticket for a new session of this client in this folder, if there is one.
    pub(crate) fn take(env: &Env, client: Client, folder: &Path) -> Result<Option<Self>> {
        let is_ours = |ticket: &Self| {
            env.var(VARIABLE) == Some(&ticket.issuer.pid.to_string())
                && ticket.client == client
                && ticket.folder == files::landing_place(folder)
        };
        for path in files::names_in(&dir(env))?.iter().map(|name| dir(env).join(name)) {
            let bytes = files::read(&path, MAX_CONFIG_BYTES).unwrap_or_default();
            let ticket = serde_json::from_slice::<Self>(&bytes).ok();
            let Some(ticket) = ticket.filter(|ticket| ticket.format == FORMAT) else { continue };
            match ticket.issuer.liveness() {
                Liveness::Dead => files::discard(&path)?,
                Liveness::Alive if is_ours(&ticket) => {
                    return files::discard(&path).map(|()| Some(ticket));
                }
                Liveness::Alive | Liveness::Unknown => {}
            }
        }
        Ok(None)
    }
}
