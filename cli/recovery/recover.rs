//! `wrapup recover`

use std::path::PathBuf;
use std::process::ExitCode;

use chrono::Local;
use clap::ArgGroup;
use wrapup::base::hash;
use wrapup::base::text::{count, head, one_line};
use wrapup::features::backfill::select::{self, Listed};
use wrapup::features::backfill::{PastSession, ProjectCache, Rebuilt, State, review};
use wrapup::features::threads::finalize;
use wrapup::session::Session;
use wrapup::session::Workspace;
use wrapup::session::orphans;
use wrapup::{Env, Result};

use crate::Context;
use crate::input::BodyArg;
use crate::logs::orphan_report;
use crate::output::{FAINT, NOTICE, plain, styled, warn};

#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("what").args(["uuid", "latest", "path", "list", "orphans"]).required(true)),
    mut_arg("body", |body| body.requires("auto").help("Reviewed prose for the log, which then has no banner")),
)]
pub struct Args {
    /// The session with this id, or the only one whose id begins so
    #[arg(long, value_name = "ID")]
    uuid: Option<String>,
    /// This project's latest session, other than the one that asks
    #[arg(long)]
    latest: bool,
    /// The transcript in FILE
    #[arg(long, value_name = "FILE")]
    path: Option<PathBuf>,
    /// List this project's transcripts, and which of them lack a log
    #[arg(long)]
    list: bool,
    /// Fold the checkpoints that dead sessions left
    #[arg(long)]
    orphans: bool,
    /// Show the log and write nothing (the default)
    #[arg(long, conflicts_with_all = ["auto", "list", "orphans"])]
    print: bool,
    /// Write the log
    #[arg(long, conflicts_with_all = ["list", "orphans"])]
    auto: bool,
    #[command(flatten)]
    body: BodyArg,
    /// With --orphans: report, and change nothing
    #[arg(long, conflicts_with_all = ["uuid", "latest", "path", "list"])]
    dry_run: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let Context { env, out } = context;
    if args.orphans {
        return fold_orphans(args, context);
    }
    let projects = ProjectCache::new(env);
    if args.list {
        let (sessions, errors) = select::list(&projects);
        errors.iter().for_each(warn);
        return out.report(sessions.as_slice(), print_list);
    }
    let past = match (&args.uuid, &args.path) {
        (Some(id), _) => PastSession::of(&projects, &select::by_id(env, id)?)?,
        (_, Some(path)) => PastSession::at_path(&projects, &env.resolve(path))?,
        _ => select::latest(&projects)?,
    };
    past.warnings().iter().for_each(warn);
    if !args.auto {
        return out.report(&past.facts(), |_| say!("{}", plain(past.preview().trim_end())));
    }
    let rebuilt = review::save(env, &past, args.body.read(env)?.as_deref())?;
    args.body.discard_draft(env);
    rebuilt.warnings.iter().for_each(warn);
    out.report(&rebuilt, |rebuilt| print_rebuilt(env, rebuilt))
}

fn fold_orphans(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let own_token = Session::current_id(env).map(hash::token);
    let options =
        orphans::Options { dry_run: args.dry_run, own_token: own_token.as_deref(), max: None };
    let report = orphans::recover(
        &Workspace::here(env)?,
        options,
        finalize::before_fold,
        &mut orphan_report::progress(),
    )?;
    let code = out.report(&report, |report| {
        orphan_report::print(env, report);
        if report.recovered.is_empty() && report.swept == 0 {
            say!("No orphaned session was found to recover.");
        }
    })?;
    Ok(if report.has_failures() { ExitCode::FAILURE } else { code })
}

fn print_rebuilt(env: &Env, rebuilt: &Rebuilt) {
    let log = plain(env.display(&rebuilt.log));
    say!("{} {log}", if rebuilt.written { "Saved" } else { "All of it is already in" });
    if rebuilt.unverified {
        say!("It is marked unverified. Once you have read it: wrapup verify {log}");
    }
}

fn print_list(sessions: &[Listed]) {
    let mut ids: Vec<_> = sessions.iter().map(|session| session.session_id.as_str()).collect();
    ids.sort_unstable();
    let shared =
        |pair: &[&str]| pair[0].chars().zip(pair[1].chars()).take_while(|(a, b)| a == b).count();
    let width = ids.windows(2).map(|pair| shared(pair) + 1).max().unwrap_or(0).max(8);
    for session in sessions {
        let style = if session.state == State::Orphan { NOTICE } else { anstyle::Style::new() };
        say!(
            "{}  {}  {}  {}  {}",
            session.modified.with_timezone(&Local).format("%Y-%m-%d %H:%M"),
            styled(FAINT, format_args!("{:width$.width$}", session.session_id)),
            styled(style, format_args!("{:9}", format!("{:?}", session.state).to_lowercase())),
            plain(head(&one_line(session.title.as_deref().unwrap_or("(untitled)")), 60)),
            styled(FAINT, count(session.turns, "turn")),
        );
    }
    if sessions.is_empty() {
        say!("No transcript of this project was found.");
    } else if sessions.iter().any(|session| session.state == State::Orphan) {
        say!(
            "An orphan has no log of its work: `wrapup recover --uuid ID` shows one, `wrapup sweep` saves all."
        );
    }
}
