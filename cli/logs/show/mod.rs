//! `wrapup show`

mod markdown;
mod pager;

use std::process::ExitCode;

use wrapup::Result;
use wrapup::features::recall::overview;
use wrapup::features::wrap;
use wrapup::session::Workspace;
use wrapup::session::catalog::{self, Listed, State};

use crate::Context;
use crate::output::{FAINT, plain, styled};

#[derive(clap::Args)]
pub struct Args {
    /// A log's path or name, a token or its start, or a session id [default: the latest session]
    #[arg(value_name = "LOG|TOKEN")]
    name: Option<String>,
    /// The same, as other commands take it
    #[arg(long, value_name = "ID-OR-TOKEN", conflicts_with = "name")]
    session: Option<String>,
    /// The session that `wrapup save --last` would wrap up
    #[arg(long, conflicts_with = "name")]
    last: bool,
    /// Only the overview, a line for each turn, and the decisions and notes
    #[arg(long)]
    short: bool,
}

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    session: Listed,
    markdown: String,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let space = Workspace::here(env)?;
    let mut session = match args.name.as_ref().or(args.session.as_ref()) {
        _ if args.last => Listed::of_log(
            &space,
            &wrap::last_unwrapped(&space, args.session.as_deref())?.entry.path,
        )?,
        Some(name) => catalog::find(&space, name)?,
        None => catalog::latest(&space)?,
    };
    catalog::check_transcripts(env, std::slice::from_mut(&mut session));
    let log = &session.document;
    let markdown = if args.short { overview::short_form(log) } else { log.readable() };
    out.report(&Report { markdown, session }, |Report { session, markdown }| {
        let footer = styled(FAINT, footer(session, env));
        let Some(columns) = pager::columns() else { return say!("{}\n{footer}", plain(markdown)) };
        let opening = (!args.short).then(|| overview::overview(&session.document) + "\n---\n\n");
        let page = markdown::render(&(opening.unwrap_or_default() + markdown), columns);
        pager::show(&format!("{page}\n{footer}\n"), env.var("PAGER"));
    })
}

fn footer(session: &Listed, env: &wrapup::Env) -> String {
    let mut sentences = Vec::from_iter(match session.state {
        State::Running => Some("This session is still running.".to_owned()),
        State::Orphaned => Some(
            "This session is orphaned: `wrapup recover --orphans` gives it its log.".to_owned(),
        ),
        _ => None,
    });
    sentences.extend(
        (session.resumable == Some(false))
            .then(|| "Its transcript is gone, so it cannot be resumed.".to_owned()),
    );
    sentences.extend(session.path.as_ref().map(|path| format!("Log: {}", env.display(path))));
    sentences.join(" ")
}
