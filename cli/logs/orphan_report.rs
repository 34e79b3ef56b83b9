//! Words and progress for an orphan recovery, which `save`, `recover` and `sweep` all run.

use std::io::Write;

use wrapup::Env;
use wrapup::base::files::name_of;
use wrapup::base::text::{age, count, one_line};
use wrapup::session::fold::Reason;
use wrapup::session::orphans::Report;

use crate::output::{self, plain, warn};

const FILES_SHOWN: usize = 5;
const GROUPS_WITHOUT_PROGRESS: usize = 3;

/// A callback that shows progress once it hears of enough groups: a bar on a terminal, and
/// elsewhere, as in a client's tool call, a line for each tenth.
pub fn progress() -> impl FnMut(usize, usize) {
    let mut bar = None;
    move |done, total| {
        if total <= GROUPS_WITHOUT_PROGRESS {
            return;
        }
        let bar = bar.get_or_insert_with(|| output::progress("Recovering sessions", total));
        bar.set_position(done as u64);
        if bar.is_hidden() && done % total.div_ceil(10) == 0 {
            let _ = writeln!(std::io::stderr(), "Recovering session {} of {total}", done + 1);
        }
    }
}

/// Prints what there is to say, which may be nothing.
pub fn print(env: &Env, report: &Report) {
    report.warnings.iter().for_each(warn);
    if !report.recovered.is_empty() {
        say!(
            "{} {}:",
            if report.dry_run { "Would recover" } else { "Recovered" },
            count(report.recovered.len(), "orphaned session")
        );
    }
    for session in &report.recovered {
        let title = session
            .title
            .as_ref()
            .map(|title| format!(" \"{}\"", one_line(title)))
            .unwrap_or_default();
        say!(
            "  {}",
            plain(format_args!(
                "{}{title} ({})",
                env.display(&session.log),
                count(session.checkpoints.len(), "checkpoint")
            ))
        );
    }
    if report.swept > 0 {
        say!("Cleared {} that a log already held.", count(report.swept, "checkpoint"));
    }
    if report.skipped.is_empty() {
        return;
    }
    let same_reasons = report.skipped.chunk_by(|a, b| a.reason == b.reason);
    let summary: Vec<String> =
        same_reasons.map(|files| format!("{} {}", files.len(), words(files[0].reason).1)).collect();
    say!("{} still on disk: {}.", count(report.skipped.len(), "checkpoint"), summary.join("; "));
    for file in report.skipped.iter().take(FILES_SHOWN) {
        let age = if file.age_minutes < 0 {
            "age unknown".to_owned()
        } else {
            format!("{} old", age(file.age_minutes))
        };
        say!("  {} ({age}, {})", plain(name_of(&file.path)), words(file.reason).0);
    }
    if report.skipped.len() > FILES_SHOWN {
        say!("  and {} more", report.skipped.len() - FILES_SHOWN);
    }
}

fn words(reason: Reason) -> (&'static str, &'static str) {
    match reason {
        Reason::DeleteFailed => ("delete_failed", "safe in a log, but could not be deleted"),
        Reason::ConcurrentDuringRecovery => {
            ("concurrent_during_recovery", "whose session woke during the recovery")
        }
        Reason::LogRemoved => ("log_removed", "whose new log failed and was discarded"),
        Reason::Unread => ("unread", "that could not be read"),
        Reason::AlreadyRecovered => ("already_recovered", "already in a log"),
        Reason::AgeUnknown => ("age_unknown", "whose age cannot be told"),
        Reason::Active => ("active", "of a session that may still be running"),
    }
}
