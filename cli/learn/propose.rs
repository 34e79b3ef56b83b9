//! `wrapup learn propose`

use std::path::PathBuf;
use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::learn;

use super::args::{EvidenceArgs, session_id};
use crate::Context;
use crate::input::{BodyArg, SessionArg};
use crate::output::{plain, warn};

const HELP: &str = r#"The body is JSON. Evidence is a list of the export's line numbers:
  {"add": [{"id": "start-redis", "scope": "Integration tests",
            "lesson": "Start Redis before cargo test.",
            "failure": "Without it they fail with connection refused.",
            "evidence": [41, 58]}],
   "remove": ["an-old-id"]}

Example:
  wrapup learn propose --export ~/exports/login.txt --allowed-root ~/exports \
    --session 4f0c --body lessons.json"#;

#[derive(clap::Args)]
#[command(after_help = HELP, mut_arg("body", |body| body.required(true).help("The lessons as JSON, from FILE or from standard input with -")))]
pub struct Args {
    #[command(flatten)]
    evidence: EvidenceArgs,
    #[command(flatten)]
    session: SessionArg,
    #[command(flatten)]
    body: BodyArg,
    /// Hold unless the export is still the one that this index, relative to the project, was made from
    #[arg(long, value_name = "FILE")]
    index: Option<PathBuf>,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let session = session_id(&args.session, env)?;
    let (workspace, export) = args.evidence.open(env)?;
    if let Some(index) = &args.index {
        export.require_indexed_by(&workspace.root().join(index))?;
    }
    let draft = args.body.read(env).map_err(learn::hold)?.unwrap_or_default();
    let proposed = learn::propose(env, &workspace, &export, &session, &draft)?;
    args.body.discard_draft(env);
    proposed.warnings.iter().for_each(warn);
    out.report(&proposed, |done| {
        let (add, remove) = (count(done.add.len(), "lesson"), done.remove.len());
        say!("Proposed to add {add} and remove {remove}. Review it in your own terminal:");
        let files = [("--proposal", done.proposal.as_path())];
        say!("  {}", plain(args.evidence.next_command(env, &workspace, "review", &files)));
    })
}
