//! Proves that the registered commands keep a session and brief the next one.

use wrapup::{Env, Error, Result};

use super::{Act, Stage};
use crate::install::programs::{self, Hook};
use crate::install::target::Target;

const PROMPT: &str = "Check that wrapup keeps this session";

/// What was seen, in order. The first thing that was not is an error.
pub fn run(env: &Env, target: &Target) -> Result<Vec<&'static str>> {
    let mut seen = Vec::new();
    let mut expect = |hook: Hook, what: &'static str, happened: bool| {
        seen.push(what);
        let failure =
            format!("the self-test expected {what} from {}, and saw none", hook.program());
        happened.then_some(()).ok_or_else(|| Error::failed(failure, programs::REINSTALL))
    };
    let stage = Stage::new(env, target)?;
    let is_in = |kind| stage.documents(kind).iter().any(|text| text.contains(PROMPT));

    let mut first = stage.start("5e1f7e57-0000-4000-8000-000000000001", 5)?;
    first.play(&[Act::Prompt(PROMPT), Act::Edit("notes.md"), Act::Reply("Done.")])?;
    expect(Hook::Stop, "a checkpoint after a turn", is_in("checkpoint"))?;
    first.exit()?;
    expect(Hook::End, "a log at exit", is_in("session") && !is_in("checkpoint"))?;
    let second = stage.start("5e1f7e57-0000-4000-8000-000000000002", 0)?;
    expect(Hook::Start, "a briefing at the next start", second.greeting.briefing.contains(PROMPT))?;
    Ok(seen)
}
