//! `wrapup uninstall`

use std::process::ExitCode;

use wrapup::Result;

use super::changes::Args;
use crate::Context;
use crate::install::plan::Plan;
use crate::output::plain;

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    out.report(&args.carry_out(env, Plan::uninstall)?, |changes| {
        changes.print(env);
        if !changes.changed {
            say!("Nothing to remove from {}.", plain(env.display(&changes.plan.target.settings)));
        } else if !changes.dry_run {
            say!(
                "Uninstalled. Your logs are kept, by default in {}.",
                plain(env.display(&env.stores_dir))
            );
        }
    })
}
