//! `wrapup report`

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use wrapup::Result;
use wrapup::base::error::IoContext;
use wrapup::base::text::count;
use wrapup::features::recall::Period;
use wrapup::features::recall::report::{self, Options};

use crate::Context;
use crate::output::{plain, warn};

#[derive(clap::Args)]
pub struct Args {
    /// Of every project
    #[arg(long)]
    all: bool,
    /// Only sessions that began by this day, for logs too old to fit on the page
    #[arg(long, value_name = "DAY")]
    until: Option<String>,
    /// Where to write it [default: a private file in wrapup's state folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Open it in the browser
    #[arg(long)]
    open: bool,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let Period { until, .. } = Period::parse(None, args.until.as_deref(), env.today())?;
    let report = report::write(env, &Options { all: args.all, until, out: args.out.as_deref() })?;
    report.warnings.iter().for_each(warn);
    if args.open {
        open(&report.path, env.var("BROWSER")).unwrap_or_else(warn);
    }
    out.report(&report, |report| {
        say!("Wrote {} to {}", count(report.sessions, "session"), plain(env.display(&report.path)));
        report.left_out.sentence().iter().for_each(|sentence| say!("{sentence}"));
    })
}

/// It is not waited for: a browser that was not running stays until it is closed.
fn open(page: &Path, browser: Option<&str>) -> Result<()> {
    let program = browser.unwrap_or(match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    });
    let mut command = Command::new(program);
    command.arg(page).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(drop).at("open the page with", Path::new(program))
}
