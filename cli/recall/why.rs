//! `wrapup why`

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anstyle::Style;
use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::recall::why::{self, Basis, Cause, Exchange, Why};
use wrapup::log::plain_line;
use wrapup::session::Workspace;

use super::layout::{self, short};
use crate::Context;
use crate::output::{FAINT, NOTICE, STRONG, plain, styled, warn};

const TURNS_SHOWN: usize = 4;
const DECISIONS_SHOWN: usize = 4;
const LABEL_WIDTH: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// A file, a line of it, a function's name, a commit, or '#NUMBER' of a pull request or issue
    #[arg(value_name = "TARGET")]
    target: String,
    /// At most so many sessions; --json gives all
    #[arg(long, short = 'n', value_name = "N", default_value = "5")]
    limit: NonZeroUsize,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let why = why::why(&Workspace::here(env)?, &args.target)?;
    why.warnings.iter().for_each(warn);
    out.report(&why, |why| {
        subject(why);
        why.sessions.iter().take(args.limit.get()).for_each(session);
        match why.sessions.len().saturating_sub(args.limit.get()) {
            _ if why.sessions.is_empty() => say!("\nNo stored session is behind it."),
            0 => {}
            more => say!("\n{}", styled(FAINT, count(more, "more session") + ": raise --limit.")),
        }
    })
}

fn subject(why: &Why) {
    if let Some(file) = &why.file {
        let line = why.line.map(|line| format!(":{line}")).unwrap_or_default();
        let text = why.line_text.as_ref().map(|text| format!("  {}", short(text, 100)));
        say!("{}{}", styled(STRONG, short(file, 300) + &line), text.unwrap_or_default());
    }
    match &why.commit {
        Some(commit) => {
            let sha = commit.sha.get(..7).unwrap_or(&commit.sha);
            say!("Commit {} {}", styled(NOTICE, sha), short(&commit.subject, 100));
        }
        None if why.line.is_some() => say!("Not committed yet."),
        None => {}
    }
}

/// One turn is the reason itself, and so comes before its session's name.
fn session(cause: &Cause) {
    if let [turn] = &cause.turns[..] {
        exchange(turn);
        decisions(cause);
        heading(cause);
    } else {
        heading(cause);
        exchanges(&cause.turns);
        decisions(cause);
    }
    let session = &cause.session;
    let show = layout::name(session).map(|name| format!("wrapup show {}", short(&name, 80)));
    match &cause.resume {
        Some(command) => field("Resume", &plain(command), Style::new()),
        None => field("Read", &show.unwrap_or_default(), Style::new()),
    }
}

fn heading(cause: &Cause) {
    let session = &cause.session;
    say!("\n{}  {}", layout::date(session.date), styled(STRONG, layout::title(session)));
    say!("  {}", styled(FAINT, layout::whereabouts(session, false).join(" · ")));
    let ground = match cause.basis {
        Basis::Commit | Basis::PullRequest | Basis::File => "",
        Basis::Mention => "this log names the file, and lists no changes.",
        Basis::Named => "it is only named in this session.",
        Basis::Subject => "it made a commit with this subject, under another hash or none.",
        Basis::FilesAndTime => "it changed the same files in the time before this change.",
    };
    field("Inference", ground, NOTICE);
}

fn exchanges(turns: &[Exchange]) {
    let skipped = turns.len().saturating_sub(TURNS_SHOWN);
    for (at, turn) in turns.iter().enumerate() {
        // The first turn says what it was all for.
        if at == 0 || at > skipped {
            exchange(turn);
        } else if at == 1 {
            say!("\n  {}", styled(FAINT, format_args!("… {} …", count(skipped, "more turn"))));
        }
    }
    if !turns.is_empty() {
        say!();
    }
}

fn decisions(cause: &Cause) {
    for decision in &cause.decisions[cause.decisions.len().saturating_sub(DECISIONS_SHOWN)..] {
        field("Decided", &short(decision, 200), Style::new());
    }
}

fn exchange(turn: &Exchange) {
    say!();
    let time = turn.at.map(|at| at.format("%H:%M ").to_string()).unwrap_or_default();
    field("Offered", &short(&plain_line(&turn.in_reply_to), 200), FAINT);
    field("Asked", &format!("{time}{}", short(&turn.asked, 300)), STRONG);
    field("Explained", &short(turn.explained.as_deref().unwrap_or_default(), 400), Style::new());
    field("Answered", &short(&plain_line(&turn.answered), 300), Style::new());
    field("Changed", &short(&turn.files.join(", "), 200), FAINT);
    for commit in &turn.commits {
        field("Committed", &short(&format!("{} {}", commit.sha, commit.subject), 100), FAINT);
    }
}

fn field(label: &str, text: &str, style: Style) {
    let lines = layout::lines(text, LABEL_WIDTH + 1).into_iter().filter(|line| !line.is_empty());
    for (at, line) in lines.enumerate() {
        let label = format!("  {:1$}", if at == 0 { label } else { "" }, LABEL_WIDTH - 2);
        say!("{} {}", styled(FAINT, label), styled(style, &text[line]));
    }
}
