//! The lines that a start shows the user. Each names what needs them, and what to do.

use chrono::TimeDelta;

use super::briefing::Subject;
use super::previous::{Presence, Previous};
use super::{Additions, Greeting, Start};
use crate::Env;
use crate::base::text::{count, head, one_line};
use crate::config::Briefing;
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
    "The latest session has no summary; the user can add one with /wrapup last.";

/// The one quiet line that shows the hand-off happened.
pub(super) fn briefed(
    start: &Start<'_>,
    subject: &Subject<'_>,
    added: &Additions,
) -> Option<String> {
    let Subject::Work(work) = subject else { return None };
    if start.space.config.briefing == Briefing::Off || added.replacement.is_some() {
        return None;
    }
    let latest = &work.latest.session;
    let verb = if work.is_in_hand { "picking up" } else { "last worked on" };
    let open = if latest.presence == Presence::Open { "still open, " } else { "" };
    let tasks = match added.tasks.len() + subject.todos(added).len() {
        0 => String::new(),
        tasks => format!(" · {} open", count(tasks, "task")),
    };
    let (title, age) = (latest.quoted_title(), latest.age(start.space.env));
    Some(format!("wrapup: {verb} {title} ({open}{age}){tasks}"))
}

pub(super) fn recovered(logs: &[Document]) -> Option<String> {
    match logs {
        [] => None,
        [log] => {
            let day =
                log.front.day().map(|date| date.format("%b %-d, ").to_string()).unwrap_or_default();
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
        let (for_user, for_model) = nudge(previous);
        said.banner.push(for_user);
        said.context.extend(for_model.map(str::to_owned));
    }
    if notices != before {
        super::noted(space.env, notices.save(space.env));
    }
    said
}

fn bad_config(space: &Workspace<'_>, notices: &mut Notices) -> Vec<String> {
    let problems = space.config.problems.iter().cloned();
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

/// For the user, and for the model where the user can act on it here.
fn nudge(previous: &Previous) -> (String, Option<&'static str>) {
    let title = previous.quoted_title();
    match previous.presence {
        Presence::Closed => (
            format!("wrapup: {title} was saved without a summary → /wrapup last"),
            Some(NUDGE_FOR_MODEL),
        ),
        Presence::Open | Presence::Unclosed => (
            format!("wrapup: {title} is still open, with no summary → /wrapup in its window"),
            None,
        ),
    }
}

fn owes_a_nudge(space: &Workspace<'_>, previous: &Previous, notices: &mut Notices) -> bool {
    let (entry, nudge) = (&previous.entry, &space.config.nudge);
    nudge.enabled
        && !notices.nudge_rests()
        && entry.changed
        && entry.status != Status::Wrapped
        && !entry.unattended
        && previous.presence != Presence::Unclosed
        && TimeDelta::seconds(space.env.now.timestamp() - entry.ended)
            > TimeDelta::minutes(nudge.minutes.into())
        && notices.first_time(&format!("nudge {}", entry.token))
}
