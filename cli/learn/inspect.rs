//! `wrapup learn inspect`

use std::path::PathBuf;
use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::learn;

use super::args::EvidenceArgs;
use crate::Context;
use crate::output::{plain, warn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    evidence: EvidenceArgs,
    /// The new index, relative to the project
    #[arg(long, value_name = "FILE", default_value = learn::DEFAULT_INDEX)]
    out: PathBuf,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let (workspace, export) = args.evidence.open(env)?;
    let indexed = learn::inspect(&workspace, &export, &args.out)?;
    if indexed.collapsed > 0 {
        warn(format_args!(
            "tool output is collapsed in {} and cannot be cited; for more of it, export from \
                 claude --resume ID --settings '{{\"tui\":\"default\"}}'",
            count(indexed.collapsed, "place")
        ));
    }
    out.report(&indexed, |done| {
        say!("Indexed {} in {}", count(done.lines, "line"), plain(env.display(&done.index)));
        say!("Export SHA-256: {}", done.export_sha256);
    })
}
