//! `wrapup install`

use std::process::ExitCode;

use wrapup::Result;

use super::changes::Args;
use crate::Context;
use crate::install::plan::Plan;

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    out.report(&args.carry_out(env, Plan::install)?, |changes| {
        changes.print(env);
        if !changes.changed {
            say!("Already installed: nothing to change.");
        }
    })
}
