//! `wrapup redact`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::recall::redact;

use crate::Context;
use crate::output::{FAINT, plain, styled, warn};

#[derive(clap::Args)]
pub struct Args {
    /// Only list the files that would change
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let report = redact::redact(env, args.dry_run)?;
    report.failures.iter().for_each(warn);
    out.report(&report, |report| {
        for file in &report.changed {
            say!("{:>11}  {}", count(file.secrets, "secret"), plain(env.display(&file.path)));
        }
        for token in &report.states_reset {
            say!("{:>11}  session {}", "the state", plain(token));
        }
        let checked = count(report.checked, "file");
        match report.changed.len() {
            0 => say!("No secret found in {checked}."),
            changed if report.dry_run => say!("Would redact {changed} of {checked}."),
            changed => {
                say!("Redacted {changed} of {checked}.");
                let rest = "Transcripts, project notes, the model's own memories and git history keep their \
                    copies: revoke what leaked.";
                say!("{}", styled(FAINT, rest));
            }
        }
    })?;
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
