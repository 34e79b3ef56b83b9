//! Sessions that ran while the user's config could not be read. Only who they are is noted, and
//! they are read from their transcripts once it is mended.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Identity, Session};
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::base::hash;
use crate::store::LockWait;
use crate::store::state::process::Process;
use crate::store::state::sessions::Left;
use crate::{Env, Error, Result};

#[derive(Serialize, Deserialize)]
struct Waiting {
    identity: Identity,
    owner: Option<Process>,
    has_ended: bool,
}

fn dir(env: &Env) -> PathBuf {
    env.state_dir.join("waiting-v1")
}

pub(crate) fn add(
    env: &Env,
    identity: &Identity,
    owner: Option<Process>,
    has_ended: bool,
) -> Result<()> {
    let waiting = Waiting { identity: identity.clone(), owner, has_ended };
    let json = serde_json::to_vec(&waiting)
        .map_err(|error| Error::failed(format!("cannot store state: {error}"), ""))?;
    files::write_hint(&dir(env).join(hash::token(&identity.session_id)), &json)
}

/// Lists each as an open session, so that a start recovers it like any that was not closed.
pub(crate) fn admit_all(env: &Env) -> Result<()> {
    for name in files::names_in(&dir(env))? {
        let path = dir(env).join(name);
        let waiting = serde_json::from_slice::<Waiting>(&files::read(&path, MAX_CONFIG_BYTES)?);
        if let Ok(Waiting { identity, owner, has_ended }) = waiting
            && let Some(mut session) = Session::open(env, identity, LockWait::Hook)?
        {
            let pid = owner.as_ref().map(|owner| owner.pid);
            session.claim(owner);
            if has_ended {
                session.release(pid, Left::Ended);
            }
            session.save()?;
        }
        files::discard(&path)?;
    }
    Ok(())
}
