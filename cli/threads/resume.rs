//! `wrapup resume`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::{head, one_line};
use wrapup::features::threads::Slug;
use wrapup::features::threads::resume::{self, Report};

use crate::Context;
use crate::input::SessionArg;
use crate::output::{FAINT, STRONG, plain, styled, warn};

/// A model reads this, so a long thread shows its latest entries. `--json` has them all.
const LISTED: usize = 20;
const ENTRY_CHARS: usize = 400;
const SECTION_CHARS: usize = 3000;
const SESSIONS_LISTED: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The thread's name [default: the active thread]
    slug: Option<String>,
    #[command(flatten)]
    session: SessionArg,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let report = resume::resume(env, args.session.given(), args.slug.as_deref())?;
    report.warnings.iter().for_each(warn);
    out.report(&report, |report| match (&report.slug, report.others.as_slice()) {
        (Some(slug), _) => print_thread(slug, report),
        (None, []) => say!("No thread is active. `wrapup pause SLUG` begins one."),
        (None, others) => {
            let names: Vec<&str> = others.iter().map(Slug::as_str).collect();
            say!("No thread is active. Name one of: {}", names.join(", "));
        }
    })
}

fn print_thread(slug: &Slug, report: &Report) {
    let branch = report.branch.as_ref().map(|branch| format!(", branch {}", one_line(branch)));
    let extent = super::extent(report.snapshots, report.first_date);
    say!("Thread {} ({extent}{})", styled(STRONG, slug), plain(branch.unwrap_or_default()));
    if report.already_resumed {
        say!("It is already resumed: its latest snapshot is this session's.");
    }
    super::print_switch(report.switched_from.as_ref());
    for (title, text) in [
        ("Where I Stopped", &report.where_i_stopped),
        ("At the last deliberate pause", &report.last_pause),
        ("Resume With", &report.resume_with),
    ] {
        if let Some(text) = text {
            say!("\n{}", styled(STRONG, title));
            head(text, SECTION_CHARS).lines().for_each(|line| say!("  {}", plain(line)));
        }
    }
    print_list("Key Decisions", &report.decisions);
    print_list("Open tasks", &report.open_tasks);
    print_list("Open Questions", &report.open_questions);
    let latest = &report.sessions[report.sessions.len().saturating_sub(SESSIONS_LISTED)..];
    if !latest.is_empty() {
        let logs = format!("Its sessions, for `wrapup show`: {}", one_line(&latest.join(", ")));
        say!("\n{}", styled(FAINT, logs));
    }
}

fn print_list(title: &str, entries: &[String]) {
    if entries.is_empty() {
        return;
    }
    say!("\n{} ({})", styled(STRONG, title), entries.len());
    let hidden = entries.len().saturating_sub(LISTED);
    if hidden > 0 {
        say!("  {}", styled(FAINT, format_args!("… {hidden} earlier, which --json lists")));
    }
    for entry in &entries[hidden..] {
        say!("  - {}", plain(head(&one_line(entry), ENTRY_CHARS)));
    }
}
