//! Decides whether a hook may capture at all, and leaves the marker when it may not.

use super::codex_daemon::{self, Verdict};
use super::{Call, Reply};
use crate::base::client::Client;
use crate::base::hash;
use crate::config::Config;
use crate::features::relay;
use crate::kept_out::{Marker, Markers};
use crate::session::start::{self, Source};
use crate::session::{self, waiting};
use crate::{Env, Error, Result, transcript};

pub(super) const NOW_PRIVATE: &str =
    "wrapup: this session is private. Nothing of it is kept, now or later.";
const OFF_IN_CODEX: &str =
    "wrapup: this session is not kept, since Codex was started with WRAPUP_DISABLE.";
const ON_IN_CODEX: &str = "wrapup: this session IS kept; WRAPUP_DISABLE seems to be another \
    Codex window's. To keep this one out, send $private.";
const CONFINED_IN_GEMINI: &str = "wrapup: this session is not kept, since Gemini's --sandbox \
    confines the hooks too. Its setting security.toolSandboxing confines only the tools.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    Start,
    Stop,
    End,
}

/// Runs `capture`, unless the user has turned it off or their config cannot say what to keep out.
pub(super) fn unless_off(
    env: &Env,
    call: &Call,
    moment: Moment,
    capture: fn(&Env, &Call) -> Result<Reply>,
) -> Result<Reply> {
    let is_in_geminis_sandbox =
        call.identity.client == Client::Gemini && env.var("SANDBOX").is_some();
    if is_in_geminis_sandbox && relay::is_confined(env) {
        let banner = (moment == Moment::Start).then(|| CONFINED_IN_GEMINI.to_owned());
        return Ok(Reply { banner: Vec::from_iter(banner), ..Reply::default() });
    }
    let (markers, token) = (Markers::new(env), hash::token(&call.identity.session_id));
    let marker = markers.read(&token)?;
    let was_off = marker.as_ref().is_some_and(Marker::is_off);
    let is_forgotten = was_off && markers.is_forgotten(&token);
    let is_launch = moment == Moment::Start && call.source != Source::Compact;
    let (is_off, notice) = wish(env, call, is_launch, was_off);
    let notice = notice.or((is_forgotten && is_launch && !is_off).then_some(NOW_PRIVATE));
    let mut banner = Vec::from_iter(notice.map(str::to_owned));
    if is_off || (was_off && !is_forgotten) {
        let mut marker = located(env, call, marker.unwrap_or_default());
        if !is_off {
            marker.turn_on(moment == Moment::Stop)?;
        } else {
            // Even if the transcript cannot be read, the marker must say that capture is off.
            let requests = marker.turn_off(is_launch);
            markers.save(&token, &marker)?;
            if requests?.ends_private && !is_launch && !is_forgotten {
                markers.forget(&token, marker, &call.identity.folder)?;
                banner = vec![NOW_PRIVATE.to_owned()];
            }
            return Ok(Reply { banner, ..Reply::default() });
        }
        markers.save(&token, &marker)?;
    }
    if moment == Moment::Start
        && let Err(error) = Config::load(env, None)
    {
        return Ok(wait_for_config(env, call, moment, &error));
    }
    match capture(env, call) {
        Ok(reply) => Ok(Reply { banner: [banner, reply.banner].concat(), ..reply }),
        Err(error) if session::is_private(&error) => {
            Ok(Reply { banner: vec![NOW_PRIVATE.to_owned()], ..Reply::default() })
        }
        Err(error) => match Config::load(env, None) {
            Err(error) => Ok(wait_for_config(env, call, moment, &error)),
            Ok(_) => Err(error),
        },
    }
}

/// Whether capture is to be off, and what the user should hear of that.
fn wish(env: &Env, call: &Call, is_launch: bool, was_off: bool) -> (bool, Option<&'static str>) {
    let is_shared = call.identity.client == Client::Codex
        && call.owner_pid().is_some_and(codex_daemon::is_shared_daemon);
    if !is_shared {
        return (env.hooks_disabled(), None);
    }
    // A turn can outlast its window, so only a launch turns capture on again.
    let is_off = match codex_daemon::verdict(env, &call.identity.session_id, &call.identity.folder)
    {
        _ if was_off && !is_launch => true,
        Verdict::Disabled => true,
        Verdict::DisabledElsewhere => return (false, is_launch.then_some(ON_IN_CODEX)),
        Verdict::Enabled => false,
        Verdict::Unknown => is_launch && env.hooks_disabled(),
    };
    (is_off, is_off.then_some(OFF_IN_CODEX))
}

fn located(env: &Env, call: &Call, mut marker: Marker) -> Marker {
    let identity = &call.identity;
    let hint = identity.transcript.clone().or(marker.transcript.clone());
    let found = transcript::locate(env, identity.client, &identity.session_id, hint.as_deref());
    (marker.session_id, marker.transcript) = (Some(identity.session_id.clone()), found.or(hint));
    marker
}

fn wait_for_config(env: &Env, call: &Call, moment: Moment, error: &Error) -> Reply {
    // Without this note a sweep still finds the transcript.
    let _ = waiting::add(env, &call.identity, call.owner(), moment == Moment::End);
    let line = format!(
        "wrapup: nothing is saved until your config is mended, and then it catches up: {error}"
    );
    let token = start::token_line(&hash::token(&call.identity.session_id));
    let context = Vec::from_iter((moment == Moment::Start).then_some(token));
    Reply { context, banner: vec![line], ..Reply::default() }
}
