//! The lines that a start shows the user. Each names what needs them, and what to do.

use chrono::TimeDelta;

use super::Greeting;
use super::previous::Previous;
use crate::Env;
use crate::base::text::{count, head, one_line};
use crate::log::Document;
use crate::log::session_log::Status;
use crate::session::Workspace;
use crate::session::orphans::{Stuck, Waiting};
use crate::store::state::errors;
use crate::store::state::notices::Notices;

const CAUSE_CHARS: usize = 240;
const NAME_CHARS: usize = 80;
const PROBLEMS_SHOWN: usize = 3;
const NUDGE_FOR_MODEL: &str =
    "The previous session was not wrapped up; the user can add its summary with /wrapup last.";

pub(super) fn recovered(logs: &[Document]) -> Option<String> {
    match logs {
        [] => None,
        [log] => {
            let day = log
                .front
                .date("date")
                .map(|date| date.format("%b %-d, ").to_string())
                .unwrap_or_default();
            Some(format!(
                "wrapup: recovered a crashed session ({day}{}) → wrapup show",
                count(log.turns().count(), "turn")
            ))
        }
        several => {
            Some(format!("wrapup: recovered {} crashed sessions → wrapup list", several.len()))
        }
    }
}

pub(super) fn orphans(waiting: &Waiting) -> Option<String> {
    match waiting.recoverable {
        0 => None,
        1 => Some("wrapup: 1 orphaned session has checkpoints → /recover".to_owned()),
        many => Some(format!("wrapup: {many} orphaned sessions have checkpoints → /recover")),
    }
}

fn stuck(files: &[Stuck], notices: &mut Notices) -> Option<String> {
    let all: String = files.iter().map(|file| file.message.as_str()).collect();
    match files {
        [] => None,
        _ if !notices.first_time(&all) => None,
        [file] => Some(format!("wrapup: {} → {}", one_line(&file.message), file.remedy)),
        several => Some(format!(
            "wrapup: {} checkpoints cannot be recovered, and are kept → wrapup doctor",
            several.len()
        )),
    }
}

pub(super) fn failure(env: &Env) -> Option<String> {
    let failure = errors::unreported(env)?;
    // If this fails the user is told twice, which is better than never.
    let _ = errors::mark_reported(env);
    Some(format!("wrapup: a hook failed ({}) → wrapup doctor", head(&failure.message, CAUSE_CHARS)))
}

/// The advice that is given once: a bad config, checkpoints that cannot be recovered, a proposed
/// folder, and an unwrapped session.
pub(super) fn said_once(
    space: &Workspace<'_>,
    waiting: &Waiting,
    previous: Option<&Previous>,
) -> Greeting {
    let before = Notices::read(space.env);
    let mut notices = before.clone();
    let mut said = Greeting { banner: bad_config(space, &mut notices), context: Vec::new() };
    said.banner.extend(stuck(&waiting.stuck, &mut notices));
    said.banner.extend(proposed_store(space, &mut notices));
    if let Some(previous) = previous.filter(|previous| owes_a_nudge(space, previous, &mut notices))
    {
        notices.nudges += 1;
        said.banner.push(nudge(&previous.log));
        said.context.push(NUDGE_FOR_MODEL.to_owned());
    }
    if notices != before {
        super::noted(space.env, notices.save(space.env));
    }
    said
}

fn bad_config(space: &Workspace<'_>, notices: &mut Notices) -> Vec<String> {
    let problems = space.config.problems.iter().cloned().chain(space.rules().redactor.problems());
    let line = |problem: String| {
        format!("wrapup: config: {} → wrapup doctor", head(&one_line(&problem), CAUSE_CHARS))
    };
    problems.filter(|problem| notices.first_time(problem)).take(PROBLEMS_SHOWN).map(line).collect()
}

fn proposed_store(space: &Workspace<'_>, notices: &mut Notices) -> Option<String> {
    let folder = space.proposed_store()?.display().to_string();
    notices.first_time(&format!("{} {folder}", space.project.id)).then(|| {
        let folder = head(&one_line(&folder), NAME_CHARS).into_owned();
        format!("wrapup: this project proposes {folder} for its logs → wrapup init")
    })
}

fn nudge(log: &Document) -> String {
    let title = log.title().map(|title| format!("\"{}\"", head(&one_line(&title), NAME_CHARS)));
    let title = title.as_deref().unwrap_or("The last session");
    format!("wrapup: {title} was saved without a summary → /wrapup last")
}

fn owes_a_nudge(space: &Workspace<'_>, previous: &Previous, notices: &mut Notices) -> bool {
    let (entry, nudge) = (&previous.entry, &space.config.nudge);
    nudge.enabled
        && !notices.nudge_rests()
        && entry.changed
        && entry.status != Status::Wrapped
        && !previous.log.front.flag("unattended")
        && TimeDelta::seconds(space.env.now.timestamp() - entry.ended)
            > TimeDelta::minutes(nudge.minutes.into())
        && notices.first_time(&format!("nudge {}", entry.token))
}
