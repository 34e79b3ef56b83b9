//! What the features add to a session's start. Each part fails alone.

use crate::base::text::count;
use crate::config::Briefing;
use crate::features::handoff::reload::{self, Restart};
use crate::features::threads::overview::{self, Overview};
use crate::features::threads::stats;
use crate::session::start::quote::{quoted, short};
use crate::session::start::{Additions, Source, Start, noted};
use crate::store::state::notices::Notices;
use crate::store::state::recent::Recent;

pub fn additions(start: &Start<'_>) -> Additions {
    let mut additions = Additions::default();
    add_thread(start, &mut additions);
    if start.is_rehearsal {
        return additions;
    }
    add_handoff(start, &mut additions);
    if start.attended && start.source.is_fresh() {
        additions.banner.extend(low_rate(start));
        additions.previous_is_saved = start.previous.is_some_and(|log| {
            noted(start.space.env, overview::ended_with_pause(start.space, log)) == Some(true)
        });
    }
    additions
}

fn add_thread(start: &Start<'_>, additions: &mut Additions) {
    let Some(thread) = noted(start.space.env, overview::active(start.space)).flatten() else {
        return;
    };
    if start.source == Source::Resume && !is_news(start, &thread) {
        return;
    }
    if start.space.config.briefing != Briefing::Off {
        additions.thread.push(thread_for_model(&thread));
    }
    if start.source != Source::Compact {
        additions.banner.push(thread_for_user(&thread));
    }
}

fn thread_for_model(thread: &Overview) -> String {
    let step =
        thread.resume_with.as_ref().map(|step| format!(" Resume With: {}", quoted(step, 200)));
    format!(
        "Active thread {} ({}; background until the user takes it up with /unpause).{}",
        thread.slug,
        count(thread.snapshots, "snapshot"),
        step.unwrap_or_default()
    )
}

fn thread_for_user(thread: &Overview) -> String {
    let step = thread.resume_with.as_ref().map(|step| format!(": {}", short(step, 100)));
    format!("wrapup: thread {} is paused{} → /unpause", thread.slug, step.unwrap_or_default())
}

/// Whether another session has moved the thread on since this one was last closed.
fn is_news(start: &Start<'_>, thread: &Overview) -> bool {
    let updated = thread.updated.map(|updated| updated.timestamp());
    let recent = Recent::hints(start.space.env, &start.space.project);
    thread.token.as_deref() != Some(start.token)
        && (recent.entries.iter().find(|entry| entry.token == start.token))
            .is_some_and(|own| Some(own.ended) < updated)
}

fn add_handoff(start: &Start<'_>, additions: &mut Additions) {
    let restart = match start.source {
        Source::Clear => Restart::Clear,
        Source::Compact => Restart::Compaction,
        Source::Startup | Source::Resume => return,
    };
    let (env, Some(owner)) = (start.space.env, start.owner) else { return };
    if let Some(reloaded) =
        noted(env, reload::on_restart(env, restart, owner, start.token)).flatten()
    {
        additions.handoff = Some(reloaded.context);
        additions.banner.push(reloaded.banner);
    }
}

fn low_rate(start: &Start<'_>) -> Option<String> {
    let env = start.space.env;
    let before = Notices::read(env);
    let mut notices = before.clone();
    let stats = noted(env, stats::reminder(start.space, &mut notices)).flatten();
    if notices != before {
        noted(env, notices.save(env));
    }
    stats.map(|stats| {
        format!(
            "wrapup: your wrap rate is low ({} of {} sessions in {} days) → wrapup stats",
            stats.sessions_wrapped, stats.sessions_opened, stats.days
        )
    })
}
