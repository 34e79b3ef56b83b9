//! What each hook does.

use super::switch::{self, Moment};
use super::{Call, Reply};
use crate::facts::model::Ending;
use crate::features::recall::forget;
use crate::features::relay::{self, ToolCall};
use crate::features::threads::finalize;
use crate::session::{Closed, Identity, ReadLimit, Session, TurnEnd};
use crate::session::{start, waiting};
use crate::store::LockWait;
use crate::store::state::errors;
use crate::store::state::sessions::Left;
use crate::{Env, Result, features};

/// Stop, StopFailure and Interrupt: adds the turn to the session's open checkpoint.
pub fn on_stop(env: &Env, call: &Call) -> Result<Reply> {
    if let Some(tool) = &call.tool {
        return after_command(env, call, tool);
    }
    switch::unless_off(env, call, Moment::Stop, checkpoint)
}

fn checkpoint(env: &Env, call: &Call) -> Result<Reply> {
    let Some(mut session) = Session::open(env, call.identity.clone(), LockWait::Hook)? else {
        return Ok(Reply::default());
    };
    let pid = call.owner_pid();
    let is_known = session.record.owners.iter().any(|owner| Some(owner.pid) == pid);
    session.claim(if is_known { None } else { call.owner() });
    let caught_up =
        session.catch_up(ReadLimit::Hook, TurnEnd::Ended(call.ending, call.reply.as_deref()));
    let saved = session.save();
    let asks_for_note = caught_up?.closed_checkpoint
        && session.space.config.checkpoint.prose
        && call.ending == Ending::Finished
        && !call.is_forced
        && session.record.quiet_until.is_none_or(|until| env.now >= until);
    saved?;
    Ok(Reply { request: asks_for_note.then(|| note_request(session.token())), ..Reply::default() })
}

/// PostToolUse, which shares Stop's program: does what the command left for outside the sandbox.
fn after_command(env: &Env, call: &Call, tool: &ToolCall) -> Result<Reply> {
    let in_words = |report: Result<String>| match report {
        Ok(report) => format!("wrapup's report:\n{report}"),
        Err(error) => format!("The wrapup command failed:\n{error}"),
    };
    let reports = relay::carry_out(env, &call.identity, tool)?;
    Ok(Reply { after_tool: reports.into_iter().map(in_words).collect(), ..Reply::default() })
}

fn note_request(token: &str) -> String {
    format!(
        "wrapup: a checkpoint has closed. In two or three plain sentences, note what was done since the last note and why, \
         by running `wrapup note --session {token} 'TEXT'`. Then stop, with no further reply."
    )
}

/// SessionEnd: catches up and folds. If it is cut short, the next start finishes the job.
pub fn on_session_end(env: &Env, call: &Call) -> Result<Reply> {
    let reply = switch::unless_off(env, call, Moment::End, close);
    start::noted(env, forget::finish_pending(env));
    reply
}

fn close(env: &Env, call: &Call) -> Result<Reply> {
    let relayed = relay::carry_out(env, &call.identity, &ToolCall::default());
    for error in relayed.unwrap_or_else(|it| vec![Err(it)]).into_iter().filter_map(Result::err) {
        // The fold matters more than a note that cannot be written.
        let _ = errors::record(env, &format!("a save from the sandbox failed: {error}"));
    }
    let Some(mut session) = Session::open(env, call.identity.clone(), LockWait::Hook)? else {
        return Ok(Reply::default());
    };
    session.release(call.owner_pid(), Left::Ended);
    // The log matters more than the note that it was begun.
    let noted = session.save();
    if let Closed::Folded(folded) = session.end(finalize::before_fold)? {
        folded.warnings.iter().try_for_each(|warning| errors::record(env, warning))?;
    }
    noted.map(|()| Reply::default())
}

/// SessionStart: gives the token, recovers crashed sessions, and briefs the model.
pub fn on_session_start(env: &Env, call: &Call) -> Result<Reply> {
    switch::unless_off(env, call, Moment::Start, greet)
}

fn greet(env: &Env, call: &Call) -> Result<Reply> {
    start::noted(env, forget::finish_pending(env));
    start::noted(env, waiting::admit_all(env));
    let identity = Identity { is_new: call.source.is_fresh(), ..call.identity.clone() };
    let project_news = features::projects::at_start(env, &identity.folder, identity.attended);
    let project_news = start::noted(env, project_news).unwrap_or_default();
    let mut greeting = start::start(
        env,
        identity,
        call.source,
        call.owner(),
        finalize::before_fold,
        features::start::additions,
    );
    greeting.banner.extend(project_news);
    Ok(Reply { context: greeting.context, banner: greeting.banner, ..Reply::default() })
}
