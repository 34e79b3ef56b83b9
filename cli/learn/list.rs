//! `wrapup learn list`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::{count, one_line};
use wrapup::features::learn::{self, Outcome, Record};

use super::args::ProjectArg;
use crate::Context;
use crate::output::{FAINT, NOTICE, STRONG, plain, styled, warn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArg,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let listing = learn::list(env, &args.project.open(env)?)?;
    listing.problems.iter().for_each(warn);
    out.report(&listing, |listing| {
        let import = if listing.imported {
            "imported by CLAUDE.md".to_owned()
        } else {
            styled(NOTICE, "not imported by CLAUDE.md → wrapup learn init")
        };
        let lessons = count(listing.lessons.len(), "lesson");
        say!("{}: {lessons}, {import}", plain(env.display(&listing.file)));
        listing.lessons.iter().for_each(show);
    })
}

fn show(Record { lesson, checks }: &Record) {
    let tally = Outcome::ALL.map(|outcome| {
        let times = checks.iter().filter(|check| check.seen.result == outcome).count();
        format!("{} {times}", outcome.name())
    });
    let tally = if checks.is_empty() { "not checked yet".to_owned() } else { tally.join(" · ") };
    say!("\n{}  {tally}", styled(STRONG, &lesson.id));
    say!("  {}", plain(&lesson.lesson));
    for check in checks {
        let seen = &check.seen;
        let (day, result) = (check.time.date_naive(), seen.result.name());
        let mut parts = vec![format!("{day} {result} in {}", seen.session)];
        parts.extend(seen.task.iter().chain(&seen.evidence).map(|text| one_line(text)));
        say!("  {}", styled(FAINT, parts.join(" · ")));
    }
}
