//! What the features add to a session's start. Each part fails alone.

use chrono::{DateTime, Local, TimeDelta};

use crate::base::text::{self, count};
use crate::config::Briefing;
use crate::features::carried::next_step::Step;
use crate::features::carried::tasks::{self, OpenTasks};
use crate::features::carried::{Holders, notes};
use crate::features::continuation;
use crate::features::handoff::latest::Handoff;
use crate::features::handoff::reload::{self, Restart};
use crate::features::threads::overview::{self, Overview};
use crate::features::threads::{since, stats};
use crate::log::{Document, Status, Task};
use crate::session::Workspace;
use crate::session::start::quote::{quoted, short};
use crate::session::start::{Additions, NextStep, OpenTask, Source, Start, noted};
use crate::store::state::notices::Notices;
use crate::store::state::recent::Recent;

/// Once other sessions have followed it, a handoff gives the next step for no longer than this.
const HANDOFF_LASTS: TimeDelta = TimeDelta::days(14);
const NEW_NOTES_SHOWN: usize = 3;

pub fn additions(start: &Start<'_>) -> Additions {
    let (env, mut additions) = (start.space.env, Additions::default());
    let holders = noted(env, Holders::find(start.space)).unwrap_or_default();
    add_notes(start, &holders, &mut additions);
    let handoffs = noted(env, Handoff::recent(start.space)).unwrap_or_default();
    let thread = noted(env, overview::active(start.space, &handoffs)).flatten();
    let thread = thread.filter(|thread| concerns(start, thread));
    let handoff = start.source.is_fresh().then(|| current_handoff(start, &handoffs)).flatten();

    let mut step = None;
    if start.source != Source::Resume {
        let of_wrap_up = add_tasks(start, &holders, &mut additions);
        let here = thread.as_ref().filter(|thread| is_here(start, thread.branch.as_deref()));
        let of_thread = here.and_then(|thread| thread.step.clone());
        step = Step::newest([of_wrap_up, of_thread, handoff.and_then(Handoff::step)]);
    }
    thread.iter().for_each(|thread| add_thread(start, thread, step.as_ref(), &mut additions));
    add_handoff(start, handoff, step.as_ref(), &mut additions);
    additions.next_step = step.map(|step| next_step(start, step));
    noted(env, continuation::add_to_start(start, &mut additions));

    if start.attended && start.source.is_fresh() && !start.is_rehearsal {
        additions.banner.extend(with_notices(start, |notices| low_rate(start, notices)));
        additions.previous_is_saved =
            start.previous.is_some_and(|log| ended_put_aside(start, log, handoff));
    }
    additions
}

/// Whether something that was given on `branch` is about the work here.
fn is_here(start: &Start<'_>, branch: Option<&str>) -> bool {
    branch.zip(start.branch).is_none_or(|(then, now)| then == now)
}

fn ago(start: &Start<'_>, time: DateTime<Local>) -> String {
    text::ago((start.space.env.now - time).num_minutes())
}

/// Whether the session that the briefing tells of began after this time.
fn is_followed(start: &Start<'_>, time: DateTime<Local>) -> bool {
    start.previous.and_then(|log| log.front.started()) > Some(time)
}

fn next_step(start: &Start<'_>, Step { text, at, mut origin }: Step) -> NextStep {
    if let Some(at) = at {
        origin += &format!(", {}", ago(start, at));
        origin += if is_followed(start, at) { ", before the latest session" } else { "" };
    }
    NextStep { text, origin }
}

fn add_notes(start: &Start<'_>, holders: &Holders, additions: &mut Additions) {
    let all = noted(start.space.env, notes::among(start.space, &holders.notes)).unwrap_or_default();
    let (own, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|note| note.own);
    let is_seen =
        start.attended && !start.is_rehearsal && start.space.config.briefing != Briefing::Off;
    if is_seen && !(own.is_empty() && others.is_empty()) {
        let new = noted(start.space.env, notes::announce(start.space, &own)).unwrap_or_default();
        let line = |text| format!("wrapup: remembering {} → wrapup notes", quoted(text, 100));
        additions.banner.extend(new.iter().take(NEW_NOTES_SHOWN).map(|note| line(&note.text)));
        let more = new.len().saturating_sub(NEW_NOTES_SHOWN);
        additions.banner.extend(
            (more > 0).then(|| format!("wrapup: and {} → wrapup notes", count(more, "more note"))),
        );
        let subject = format!("others' notes in {}", start.space.project.id);
        if !others.is_empty() && with_notices(start, |notices| notices.first_time(&subject)) {
            let notes = count(others.len(), "note");
            let line =
                format!("wrapup: ignoring {notes} that came with the repository → wrapup notes");
            additions.banner.push(line);
        }
    }
    additions.notes = own.into_iter().map(|note| note.text).collect();
}

/// This branch's tasks come first. Gives the step of its latest wrap-up that left one open.
fn add_tasks(start: &Start<'_>, holders: &Holders, additions: &mut Additions) -> Option<Step> {
    let (mut open, mut elsewhere, mut step) = (OpenTasks::default(), Vec::new(), None);
    for document in holders.tasks.iter().map(|file| &file.document) {
        let own = open.next(start.space, document, tasks::deliberate(document));
        let listed =
            own.iter().map(|(id, task)| OpenTask { id: id.clone(), text: task.plain_text() });
        if is_here(start, start.space.branch_of(&document.front).as_deref()) {
            additions.tasks.extend(listed);
            let is_open = |task: Task<'_>| own.iter().any(|(_, open)| *open == task);
            step = step.or_else(|| Step::of_wrap_up(document, is_open));
        } else {
            elsewhere.extend(listed);
        }
    }
    additions.tasks.append(&mut elsewhere);
    step
}

/// A thread concerns the starts on its branch, and in the checkout that it was worked on in.
fn concerns(start: &Start<'_>, thread: &Overview) -> bool {
    let in_its_checkout = || {
        Workspace::checkout_of(start.folder).is_none_or(|here| match &thread.checkout {
            Some(root) => here.root == *root,
            None => !here.is_worktree(),
        })
    };
    (start.source != Source::Resume || is_news(start, thread))
        && (is_here(start, thread.branch.as_deref()) || in_its_checkout())
}

/// Whether another session has moved the thread on since this one was last closed.
fn is_news(start: &Start<'_>, thread: &Overview) -> bool {
    let updated = thread.updated.map(|updated| updated.timestamp());
    let recent = Recent::hints(start.space.env, &start.space.project);
    thread.token.as_deref() != Some(start.token)
        && (recent.entries.iter().find(|entry| entry.token == start.token))
            .is_some_and(|own| Some(own.ended) < updated)
}

/// The thread's own step is named only where no other `step` stands against it.
fn add_thread(
    start: &Start<'_>,
    thread: &Overview,
    step: Option<&Step>,
    additions: &mut Additions,
) {
    let own = thread.step.as_ref().filter(|own| step.is_none_or(|step| step.text == own.text));
    let slug = &thread.slug;
    if start.space.config.briefing != Briefing::Off {
        let branch = thread.branch.as_ref().filter(|branch| !is_here(start, Some(branch)));
        let branch = branch.map(|branch| format!(" on branch {}", short(branch, 60)));
        let unsaid = own.filter(|_| step.is_none());
        additions.thread.push(format!(
            "Active thread {slug} ({}{}; background until the user takes it up with /unpause).{}",
            count(thread.snapshots, "snapshot"),
            branch.unwrap_or_default(),
            unsaid
                .map(|own| format!(" Resume With: {}", quoted(&own.text, 200)))
                .unwrap_or_default()
        ));
    }
    if start.source != Source::Compact && !start.is_rehearsal {
        let step = own.map(|own| format!(": {}", short(&own.text, 100))).unwrap_or_default();
        additions.banner.push(format!("wrapup: thread {slug} is paused{step} → /unpause"));
    }
}

/// The latest handoff of the work here, unless a wrap-up or time has overtaken it.
fn current_handoff<'h>(start: &Start<'_>, handoffs: &'h [Handoff]) -> Option<&'h Handoff> {
    let latest = Handoff::latest(handoffs, |entry| {
        start.branch.and_then(|branch| entry.is_on(start.space, branch)) != Some(false)
    });
    latest.filter(|handoff| {
        let is_wrapped = start.previous.is_some_and(|log| {
            log.front.status() == Status::Wrapped && log.front.ended() > Some(handoff.at())
        });
        let is_old = start.space.env.now - handoff.at() > HANDOFF_LASTS;
        !(is_wrapped || is_old && is_followed(start, handoff.at()))
    })
}

/// After `/clear`, the client that saved a handoff gets it whole. Any other next session gets its gist.
fn add_handoff(
    start: &Start<'_>,
    handoff: Option<&Handoff>,
    step: Option<&Step>,
    additions: &mut Additions,
) {
    let restart = match start.source {
        Source::Clear => Some(Restart::Clear),
        Source::Compact => Some(Restart::Compaction),
        Source::Startup | Source::Resume => None,
    };
    let env = start.space.env;
    let reloaded =
        restart.zip(start.owner).filter(|_| !start.is_rehearsal).and_then(|(restart, owner)| {
            noted(env, reload::on_restart(env, restart, owner, start.token))?
        });
    if let Some(reloaded) = reloaded {
        additions.handoff = Some(reloaded.context);
        additions.banner.push(reloaded.banner);
    } else if let Some(handoff) = handoff.filter(|_| start.space.config.briefing != Briefing::Off) {
        let is_last_word = step.is_none_or(|step| step.at <= Some(handoff.at()));
        additions.handoff = (is_last_word && !is_followed(start, handoff.at()))
            .then(|| handoff.gist(&ago(start, handoff.at())));
    }
}

/// Whether the session of this log paused or handed off, and did no more work after that.
fn ended_put_aside(start: &Start<'_>, log: &Document, handoff: Option<&Handoff>) -> bool {
    let handed_off = handoff.filter(|handoff| handoff.entry.token == log.front.token());
    handed_off.is_some_and(|handoff| !since::moved_on(log, Some(handoff.at())))
        || noted(start.space.env, overview::ended_with_pause(start.space, log)) == Some(true)
}

fn with_notices<T>(start: &Start<'_>, work: impl FnOnce(&mut Notices) -> T) -> T {
    let before = Notices::read(start.space.env);
    let mut notices = before.clone();
    let result = work(&mut notices);
    if notices != before {
        noted(start.space.env, notices.save(start.space.env));
    }
    result
}

fn low_rate(start: &Start<'_>, notices: &mut Notices) -> Option<String> {
    let stats = noted(start.space.env, stats::reminder(start.space, notices))??;
    Some(format!(
        "wrapup: your wrap rate is low ({} of {} sessions in {} days) → wrapup stats",
        stats.sessions_wrapped, stats.sessions_opened, stats.days
    ))
}
