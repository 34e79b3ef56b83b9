//! `wrapup list`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::{count, head, one_line};
use wrapup::features::recall;
use wrapup::session::catalog::{self, Listed, State};

use crate::Context;
use crate::branch::BranchFilter;
use crate::output::{FAINT, GOOD, NOTICE, plain, styled, warn};

const USUAL_LIMIT: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Of every project
    #[arg(long)]
    all: bool,
    /// Only logs that were rebuilt from a transcript, and that nobody has verified
    #[arg(long)]
    unverified: bool,
    #[command(flatten)]
    branch: BranchFilter,
    /// At most so many [default: 20; no limit with --json or --unverified]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let usual = if out.json || args.unverified { usize::MAX } else { USUAL_LIMIT };
    let (spaces, limit) = (recall::workspaces(env, args.all)?, args.limit.unwrap_or(usual));
    let branch = args.branch.name(env)?;
    let is_wanted = |session: &Listed| {
        session.is_on(branch.as_deref()) && (!args.unverified || session.document.is_unverified())
    };
    let mut listing = catalog::list_across(&spaces, limit, is_wanted)?;
    listing.warnings.iter().for_each(warn);
    catalog::check_transcripts(env, &mut listing.sessions);
    out.report(&listing.sessions, |sessions| {
        sessions.iter().for_each(|session| say!("{}", row(session, args.all)));
        match sessions.as_slice() {
            [] if args.unverified => say!("No unverified logs."),
            [] if branch.is_some() => say!("No sessions on that branch."),
            [] => say!("No sessions yet. `wrapup sweep` rescues past ones."),
            _ if listing.is_partial => {
                say!("{}", styled(FAINT, "There are older ones: raise --limit."))
            }
            _ => {}
        }
    })
}

fn row(session: &Listed, with_project: bool) -> String {
    let when = match (session.ended, session.date) {
        (Some(ended), _) => ended.format("%Y-%m-%d %H:%M").to_string(),
        (None, date) => date.map(|date| date.to_string()).unwrap_or_default(),
    };
    let style = match session.state {
        State::Wrapped | State::Running => GOOD,
        State::Unverified | State::Orphaned => NOTICE,
        State::AutoSaved | State::Recovered => anstyle::Style::new(),
    };
    let mut remarks = Vec::from_iter(with_project.then(|| session.project.clone()));
    remarks.extend((session.turns > 0).then(|| count(session.turns, "turn")));
    remarks.extend(session.branch.clone());
    remarks.extend(
        (session.resumable == Some(false)).then(|| "transcript gone, cannot be resumed".to_owned()),
    );
    format!(
        "{when:16}  {}  {}  {}  {}",
        styled(
            FAINT,
            format_args!("{:16}", one_line(session.token.as_deref().unwrap_or_default()))
        ),
        styled(style, format_args!("{:10}", session.state.name())),
        plain(head(&one_line(session.title.as_deref().unwrap_or("(untitled)")), 60)),
        styled(FAINT, one_line(&remarks.join(" · "))),
    )
}
