//! `wrapup checkpoint list`

use std::process::ExitCode;

use unicode_width::UnicodeWidthStr;
use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::handoff::{self, browse::Found};

use crate::Context;
use crate::output::{FAINT, STRONG, plain, styled, warn};

pub fn run(Context { env, out }: &Context) -> Result<ExitCode> {
    let found = Found::everywhere(&handoff::workspace(env)?);
    found.problems.iter().for_each(warn);
    out.report(&found.list(), |labels| {
        if labels.is_empty() {
            say!("No handoffs here yet. /handoff saves one.");
        }
        let widest = labels.iter().map(|line| line.label.name().width()).max().unwrap_or(0);
        for line in labels {
            let places: Vec<_> = line.places.iter().map(|kind| kind.title()).collect();
            say!(
                "{}{}  {}  {:>8}  {}{}",
                styled(STRONG, &line.label),
                " ".repeat(widest - line.label.name().width()),
                line.saved.with_timezone(&env.now.timezone()).format("%Y-%m-%d %H:%M"),
                count(line.entries, "save"),
                plain(
                    line.branch.as_ref().map(|name| format!("branch {name}  ")).unwrap_or_default()
                ),
                styled(FAINT, format_args!("({})", places.join(", "))),
            );
        }
    })
}
