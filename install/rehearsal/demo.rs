//! A session that ends well, one that is killed, and what the sessions after them are told.

use serde::Serialize;
use wrapup::base::client::Client;
use wrapup::{Env, Error, Result};

use super::Act::{self, Edit, Prompt, Reply, Run};
use super::{Greeting, Stage};
use crate::install::target::{Scope, Target};

const FINISHED: &[Act] = &[
    Prompt(
        "Invoice totals are off by a cent when there are three or more lines. Fix the rounding.",
    ),
    Edit("src/invoice.rs"),
    Run("cargo test", "test result: ok. 14 passed; 0 failed; 0 ignored"),
    Run(
        "git commit -am 'Round invoice totals once'",
        "[main 3fa91c2] Round invoice totals once\n 1 file changed",
    ),
    Reply(
        "Each line was rounded before the sum. Now only the total is. Should credit notes do the same?",
    ),
];
const KILLED: &[Act] = &[
    Prompt("Yes, round credit notes the same way."),
    Edit("src/credit_note.rs"),
    Run(
        "cargo test",
        "test credit_note::refund_matches_invoice ... FAILED\ntest result: FAILED. 14 passed; 1 failed; 0 ignored",
    ),
    Reply("Credit notes now round once too, but the refund test expects the old total."),
    Prompt("The old total was the bug. Update that test."),
    Edit("tests/refunds.rs"),
];

#[derive(Serialize)]
pub struct Demo {
    /// The first session's log, written at its exit.
    pub log: String,
    /// What the second session was told.
    pub after_exit: Greeting,
    /// All that the second session left when it was killed.
    pub checkpoint: String,
    /// What the third session was told.
    pub after_crash: Greeting,
    pub recovered_log: String,
}

pub fn run(env: &Env) -> Result<Demo> {
    let target = Target::new(env, Client::Claude, Scope::User)?;
    let stage = Stage::new(env, &target)?;
    let nth = |kind: &str, index: usize| {
        let missing =
            || Error::failed(format!("the hooks wrote no {kind} file"), "run `wrapup doctor`");
        stage.documents(kind).into_iter().nth(index).ok_or_else(missing)
    };

    let mut first = stage.start("4f0c1a7e-52b9-4d0e-9a61-0c8f3b7d2e15", 20)?;
    first.play(FINISHED)?;
    first.exit()?;
    let log = nth("session", 0)?;

    let mut second = stage.start("b83d66f0-17c4-4a52-8e0b-95d1c7a4f302", 10)?;
    second.play(KILLED)?;
    let after_exit = second.greeting.clone();
    drop(second);
    let checkpoint = nth("checkpoint", 0)?;

    let after_crash = stage.start("c29e5b14-90ad-4f37-b6c8-2a7e0d413f69", 0)?.greeting.clone();
    Ok(Demo { log, after_exit, checkpoint, after_crash, recovered_log: nth("session", 1)? })
}
