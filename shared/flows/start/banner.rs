//! The lines that a start shows the user. Each names what needs them, and what to do.

use chrono::TimeDelta;

use super::Greeting;
use super::briefing::Previous;
use crate::base::text::{count, head, one_line};
use crate::document::Document;
use crate::document::log::Status;
use crate::flows::Workspace;
use crate::flows::orphans;
use crate::flows::threads::{overview, stats};
use crate::store::state::errors;
use crate::store::state::notices::Notices;
use crate::store::state::sessions::Record;
use crate::{Env, Result};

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

pub(super) fn orphans(
    space: &Workspace<'_>,
    records: &[Record],
    own_token: &str,
) -> Result<Option<String>> {
    let is_orphan = |group: &&orphans::Group| group.awaits_recovery() && group.token != own_token;
    Ok(match orphans::survey(space, records)?.iter().filter(is_orphan).count() {
        0 => None,
        1 => Some("wrapup: 1 orphaned session has checkpoints → /recover".to_owned()),
        many => Some(format!("wrapup: {many} orphaned sessions have checkpoints → /recover")),
    })
}

pub(super) fn failure(env: &Env) -> Option<String> {
    let failure = errors::untold(env)?;
    // If this fails the user is told twice, which is better than never.
    let _ = errors::mark_told(env);
    Some(format!("wrapup: a hook failed ({}) → wrapup doctor", head(&failure.message, 240)))
}

/// The advice that is given once: a bad config, a proposed folder, an unwrapped session, and
/// at a fresh start a low wrap rate.
pub(super) fn said_once(
    space: &Workspace<'_>,
    previous: Option<&Previous>,
    is_fresh: bool,
) -> Greeting {
    let mut said = Greeting::default();
    let before = Notices::read(space.env);
    let mut notices = before.clone();
    let problems = space.config.problems.iter().cloned().chain(space.rules().redactor.problems());
    for problem in problems.filter(|problem| notices.first_time(problem)).take(3) {
        said.banner
            .push(format!("wrapup: config: {} → wrapup doctor", head(&one_line(&problem), 240)));
    }
    if let Some(folder) = space
        .proposed_store()
        .filter(|folder| notices.first_time(&format!("{} {}", space.project.id, folder.display())))
    {
        let folder = one_line(&folder.to_string_lossy());
        said.banner.push(format!(
            "wrapup: this project proposes {} for its logs → wrapup init",
            head(&folder, 80)
        ));
    }
    let low_rate = is_fresh.then(|| super::noted(space.env, stats::reminder(space, &mut notices)));
    if let Some(previous) = previous.filter(|previous| owes_a_nudge(space, previous, &mut notices))
    {
        notices.nudges += 1;
        let title = previous.log.title().map_or("The last session".to_owned(), |title| {
            format!("\"{}\"", head(&one_line(&title), 80))
        });
        said.banner.push(format!("wrapup: {title} was saved without a summary → /wrapup last"));
        said.context.push("The previous session was not wrapped up; the user can add its summary with /wrapup last.".to_owned());
    }
    said.banner.extend(low_rate.flatten().flatten().map(|stats| {
        format!(
            "wrapup: your wrap rate is low ({} of {} sessions in {} days) → wrapup stats",
            stats.sessions_wrapped, stats.sessions_opened, stats.days
        )
    }));
    if notices != before {
        super::noted(space.env, notices.save(space.env));
    }
    said
}

/// A pause has said already what a summary would.
fn owes_a_nudge(space: &Workspace<'_>, previous: &Previous, notices: &mut Notices) -> bool {
    let (entry, nudge) = (&previous.entry, &space.config.nudge);
    nudge.enabled
        && !notices.nudge_rests()
        && entry.changed
        && entry.status != Status::Wrapped
        && !previous.log.front.flag("unattended")
        && TimeDelta::seconds(space.env.now.timestamp() - entry.ended)
            > TimeDelta::minutes(nudge.minutes.into())
        && super::noted(space.env, overview::ended_with_pause(space, &previous.log)) != Some(true)
        && notices.first_time(&format!("nudge {}", entry.token))
}
