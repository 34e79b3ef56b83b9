//! `wrapup uninstall`

use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;
use wrapup::features::handoff::browse::Found;
use wrapup::features::handoff::memories::Kind;
use wrapup::session::Workspace;
use wrapup::{Env, Result};

use super::changes::{Args, Changes};
use crate::Context;
use crate::install::plan::Plan;
use crate::output::{plain, warn};

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    changes: Changes,
    /// The files in other tools' memories that hold a handoff of wrapup's.
    left_in_memories: Vec<PathBuf>,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let changes = args.carry_out(env, Plan::uninstall)?;
    let left_in_memories = handoffs_in_memories(env).map_err(warn).unwrap_or_default();
    out.report(&Report { changes, left_in_memories }, |report| print(report, env))
}

fn handoffs_in_memories(env: &Env) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for space in Workspace::one_or_all(env, true)? {
        // A memory has only copies of what the store has, and searching one can be slow.
        if space.store.labelled_dir().exists() {
            let Found { mut documents, problems } = Found::everywhere(&space);
            problems.into_iter().for_each(warn);
            documents.retain(|document| document.kind != Kind::Store);
            documents.retain(|it| it.history.entries.iter().any(|entry| entry.id.is_some()));
            paths.extend(documents.into_iter().map(|document| document.path));
        }
    }
    Ok(paths)
}

fn print(Report { changes, left_in_memories }: &Report, env: &Env) {
    changes.print(env);
    if !changes.changed {
        say!("Nothing to remove from {}.", plain(env.display(&changes.plan.target.settings)));
    } else if !changes.dry_run {
        let stores = plain(env.display(&env.stores_dir));
        say!("Uninstalled. Your logs are kept, by default in {stores}.");
    }
    if !left_in_memories.is_empty() {
        say!(
            "These handoffs stay in other tools' memories, auto-memory's with a line in MEMORY.md:"
        );
        left_in_memories.iter().for_each(|path| say!("  {}", plain(env.display(path))));
    }
}
