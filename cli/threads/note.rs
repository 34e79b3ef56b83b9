//! `wrapup note`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::features::note::{self, Request};
use wrapup::log::{self, Heading};

use crate::Context;
use crate::input::{BodyArg, SessionArg};
use crate::output::{GOOD, plain, styled, warn};

#[derive(clap::Args)]
pub struct Args {
    /// What to record. Outside a session it goes to a log of the day
    #[arg(required_unless_present = "body", conflicts_with = "body")]
    text: Vec<String>,
    /// What search can filter it by
    #[arg(long, value_enum, ignore_case = true, default_value_t = Kind::Note)]
    kind: Kind,
    /// Where in the log it goes [default: What We Worked On]
    #[arg(long, value_enum, ignore_case = true)]
    section: Option<Section>,
    #[command(flatten)]
    body: BodyArg,
    #[command(flatten)]
    session: SessionArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Note,
    Remember,
    Methodology,
    Research,
    Other,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Section {
    Decision,
    Insight,
    Action,
    Question,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let text = args.body.read(env)?.unwrap_or_else(|| args.text.join(" "));
    let kind = match args.kind {
        Kind::Note => log::Kind::Note,
        Kind::Remember => log::Kind::Remember,
        Kind::Methodology => log::Kind::Methodology,
        Kind::Research => log::Kind::Research,
        Kind::Other => log::Kind::Other,
    };
    let section = match args.section {
        None => Heading::WorkedOn,
        Some(Section::Decision) => Heading::Decisions,
        Some(Section::Insight) => Heading::Insights,
        Some(Section::Action) => Heading::Actions,
        Some(Section::Question) => Heading::Questions,
    };
    let request = Request { session: args.session.given(), kind, section, text: &text };
    let report = note::record(env, &request)?;
    args.body.discard_draft(env);
    report.warnings.iter().for_each(warn);
    out.report(&report, |report| {
        let place = match (&report.token, &report.path) {
            (None, Some(log)) => plain(env.display(log)),
            _ => "this session".to_owned(),
        };
        say!("{} under {} in {place}.", styled(GOOD, "Noted"), report.section);
    })
}
